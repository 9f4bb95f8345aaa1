"""Having the archive capture what the sites that ask for it cite. One worker at a time uses the account."""

import contextlib
import secrets
from collections import defaultdict
from typing import NamedTuple

import sqlalchemy as sa

from mendlink import urls
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.lookup import KEPT_SECONDS
from mendlink.repair.preserve.pages import ALIVE, CitedPage, Outcome, Result, describe_counts
from mendlink.repair.preserve.preserver import Preserver
from mendlink.settings.service import DAY
from mendlink.store.columns import storable
from mendlink.store.queries import preservation as store
from mendlink.store.queries.archive import ArchiveAnswers
from mendlink.store.queries.preservation import DueLink, Preservation
from mendlink.store.queries.sites import preserving_sites, site_by_id
from mendlink.store.records import Site
from mendlink.watch.logs import log
from mendlink.watch.policy import Policy
from mendlink.watch.service import NotFound, Service

TURN_SECONDS = 60  # After this a site's turn starts no more pages.
PAUSE_SECONDS = 3600  # After the day's limit, refused keys or repeated failures.
LINKS_AT_ONCE = 200
TROUBLES_SHOWN = 10

_LEASE_SECONDS = 1800  # Longer than one page can take. After a crash, this is how long nothing is captured.
_UNFINISHED = (Result.LEFT, Result.PENDING)


class PreservingStatus(NamedTuple):
    """`troubles` are the latest links that got no capture, each with the reason."""

    counts: str
    troubles: list[tuple[str, str]]


def obstacle_of(service: Service, site: Site) -> str | None:
    """Why nothing is captured even if the site's switch is on."""
    return service.settings.why_no_captures if site.outbound else "nothing is captured while outbound checking is off"


def status_of(db: sa.Connection, site: Site) -> PreservingStatus:
    troubles = store.latest(db, site, (*_UNFINISHED, Result.REFUSED), TROUBLES_SHOWN)
    return PreservingStatus(describe_counts(store.counts(db, site)), troubles)


async def preserve_due(service: Service, gateway: Gateway, site_id: int | None = None) -> bool:
    """Gives each site, or that one, a turn. False if there is nothing more to do for now."""
    if service.settings.why_no_captures:
        return False
    sites = [site for site in await service.read(preserving_sites) if site_id in (None, site.id)]
    turns = _Turns(service, gateway)
    try:
        has_more = any([await turns.take(site.id) for site in sites]) and not turns.is_over
        if has_more and site_id is None:
            await turns.wait_out_the_gap()  # Or the worker's next round would find the lease taken.
        return has_more
    finally:
        await turns.end()


class _Turns:
    def __init__(self, service: Service, gateway: Gateway) -> None:
        self._service, self._clock, self._holder = service, service.clock, secrets.token_hex(8)
        self._preserver = Preserver(gateway, service.settings, ArchiveAnswers(service.engine), self._record)
        self._links: dict[str, list[DueLink]] = {}
        self._has_leased = self._is_anothers = False

    @property
    def is_over(self) -> bool:
        return self._is_anothers or bool(self._preserver.stopped)

    async def take(self, site_id: int) -> bool:
        """False if the site has nothing due."""
        policy = None if self.is_over else await self._service.read(self._policy, site_id)
        if policy is None:
            return False
        own = {urls.origin_of(url) + "/" for url in policy.own_urls}
        due = await self._service.read(store.due_links, policy.site, ALIVE, own, self._clock.now(), LINKS_AT_ONCE)
        self._links = await self._outside_pages(policy, due)
        deadline = self._clock.monotonic() + TURN_SECONDS
        for url, links in self._links.items():
            # The switch may have been turned off, or the link ignored, since the turn began.
            policy = await self._service.read(self._policy, site_id)
            if (
                not policy
                or self._clock.monotonic() > deadline
                or self.is_over
                or not await self._lease(_LEASE_SECONDS)
            ):
                break
            if not policy.ignored(links[0].link.url):
                await self._preserver.add(_page(url, links, policy))
        await self._preserver.finish()
        return bool(due)

    async def end(self) -> None:
        """The lease runs on for as long as the account is to be left alone."""
        if stopped := self._preserver.stopped:
            log("preserving.paused", reason=stopped, seconds=PAUSE_SECONDS)
        if self._has_leased:
            await self._lease(PAUSE_SECONDS if stopped else self._preserver.seconds_to_next_submission)

    async def wait_out_the_gap(self) -> None:
        await self._clock.sleep(self._preserver.seconds_to_next_submission)

    def _policy(self, db: sa.Connection, site_id: int) -> Policy | None:
        site = site_by_id(db, site_id)
        return self._service.policy(db, site) if site and site.outbound and site.settings.preserve else None

    async def _outside_pages(self, policy: Policy, due: list[DueLink]) -> dict[str, list[DueLink]]:
        pages, own, now = defaultdict[str, list[DueLink]](list), [], self._clock.now()
        for each in due:
            url = each.link.url
            if policy.is_own(url) or (
                each.cited_by and urls.is_web(each.cited_by) and urls.site_of(each.cited_by) == urls.site_of(url)
            ):
                own.append(Preservation(each.link.id, None, "", now, now + KEPT_SECONDS))
            else:
                pages[url.partition("#")[0]].append(each)
        if own:
            await self._service.call(self._save, policy.site.id, own)
        return pages

    async def _lease(self, seconds: float) -> bool:
        now = self._clock.now()
        is_ours = await self._service.write(store.lease, self._holder, now, now + seconds)
        self._has_leased, self._is_anothers = is_ours, not is_ours
        return is_ours

    async def _record(self, outcome: Outcome) -> None:
        links, now = [each.link for each in self._links[outcome.url]], self._clock.now()
        # A page with a copy is due again only when a later document cites it.
        serves_until = outcome.copied_at and outcome.copied_at + self._service.settings.preserve_within
        if outcome.result in _UNFINISHED:
            wait = DAY if outcome.retry_at else PAUSE_SECONDS  # The archive allows few tries of one page a day.
        else:
            wait = DAY if serves_until else KEPT_SECONDS
        due_at, reason = max(outcome.retry_at, now + wait), storable(outcome.reason)
        rows = [Preservation(link.id, outcome.result.value, reason, now, due_at, serves_until) for link in links]
        await self._service.call(self._save, links[0].site_id, rows)
        log("preserving.page", site_id=links[0].site_id, link=links[0].key.hex(), result=outcome.result.value)

    def _save(self, site_id: int, rows: list[Preservation]) -> None:
        with contextlib.suppress(NotFound), self._service.changing(site_id) as (db, _):
            store.save(db, rows)


def _page(url: str, links: list[DueLink], policy: Policy) -> CitedPage:
    link = links[0].link
    hops = tuple(hop.url for hop in link.finding.redirects) if link.finding else ()
    signs_in = any(each.link.secret_url for each in links) or any(map(policy.has_credentials, (url, *hops)))
    return CitedPage(url, links[0].date, hops, signs_in)
