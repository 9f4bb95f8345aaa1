"""Redirect rules as people are shown them: where each ends, and what looks wrong with it."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from mendlink.heal.pages.stored import live_pages
from mendlink.heal.redirects.rules import read_table
from mendlink.heal.site_address import SiteAddress, page_key
from mendlink.store.healing import missing
from mendlink.store.healing.redirects import RedirectState, StoredRedirect, latest_redirects
from mendlink.store.records import Site
from mendlink.store.rows import Paged
from mendlink.store.tables.cache import key_of
from mendlink.watch.service import Service


class RedirectReport(NamedTuple):
    """`target` is as it was written, and `destination` the end of its chain. `state` is that of the whole chain."""

    path: str
    target: str
    destination: str | None
    state: RedirectState
    author: str | None
    changed_at: float
    warnings: list[str]

    @property
    def is_chained(self) -> bool:
        return self.destination not in (None, self.target)


def latest_reports(db: sa.Connection, site: Site, offset: int, limit: int) -> Paged[RedirectReport]:
    rules = latest_redirects(db, site, offset, limit)
    return Paged(report_on(db, site, rules.items), rules.total)


def report_of(service: Service, site: Site, rule: StoredRedirect) -> RedirectReport:
    with service.reading() as db:
        return report_on(db, site, [rule])[0]


def report_on(db: sa.Connection, site: Site, rules: Sequence[StoredRedirect]) -> list[RedirectReport]:
    """From what the store knows: nothing is fetched."""
    site_address = SiteAddress.of(site)
    table = read_table(db, site, site_address, [rule.path for rule in rules])
    ends = [table.destination(rule.path) for rule in rules]
    seen = live_pages(db, site, site_address, [*(rule.path for rule in rules), *filter(None, ends)])
    missed = missing.last_seen(db, site, list(map(key_of, seen)))
    live = {"/", *(key for key, at in seen.items() if at > missed.get(key, 0))}
    reports = []
    for rule, end in zip(rules, ends, strict=True):
        is_revoked = rule.state is RedirectState.REVOKED
        state = rule.state if is_revoked else RedirectState.ACTIVE if end else RedirectState.WITHDRAWN
        warnings = [] if is_revoked else list(_warnings(rule, end, live))
        reports.append(RedirectReport(rule.path, rule.target, end, state, rule.author, rule.changed_at, warnings))
    return reports


def _warnings(rule: StoredRedirect, end: str | None, live: Container[str]) -> Iterator[str]:
    if page_key(rule.path) in live:
        yield f"{rule.path} is a live page. The redirect waits for it to answer 404, but an export applies at once."
    if end and page_key(end) not in live:
        yield f"{end} is not known to be a live page. Check the spelling, or sweep the site if the page is new."
