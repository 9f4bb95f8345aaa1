"""Writing down what checks have found, for every site that cites the link."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.model import Finding
from mendlink.store.queries import sweeps
from mendlink.store.queries.links import links_by_subject, only_embedded, save_links, sites_citing
from mendlink.store.queries.screenshots import delete_screenshots, save_screenshots
from mendlink.store.queries.sites import lock_sites
from mendlink.store.queries.views import any_page_url
from mendlink.store.records import Site, SiteLink, SweepState
from mendlink.watch.policy import Policy, without_drift
from mendlink.watch.service import Service

OUTAGE_SECONDS = 300


def record(
    db: sa.Connection,
    service: Service,
    findings: Mapping[bytes, Finding],
    begun: float | Mapping[bytes, float],
    lock_too: Collection[int] = (),
    contents: Mapping[bytes, MainContent] = {},
) -> None:
    """`findings` and `contents` are by subject. `begun` is the earliest that their checks began, for all or by subject.

    If a link has been checked since then, that check overlapped with this one, and the two count once.
    """
    since = begun if isinstance(begun, Mapping) else dict.fromkeys(findings, begun)
    images = {subject: finding.screenshot for subject, finding in findings.items() if finding.screenshot}
    findings = {**findings, **{subject: replace(findings[subject], screenshot=b"") for subject in images}}
    for site, links in _citing(db, findings, lock_too):
        policy, now = service.policy(db, site), service.clock.now()
        not_cited = _not_citations(db, policy, [link for link in links if link.subject in contents])
        edits = []
        for link in links:
            if not link.subject or _is_checked_since(link, since[link.subject]):
                continue
            found = findings[link.subject]
            if policy.is_hidden_by_outage(link, found, now, in_outage=site.outage_since is not None):
                edits.append((link, replace(link, due_at=now + policy.settings.failing_every)))
            elif link.id in not_cited:
                edits.append((link, policy.after(without_drift(link), found, now)))
            else:
                edits.append((link, policy.after(link, found, now, content=contents.get(link.subject))))
        save_links(db, site, edits, now)
        sweeps.count_checks(db, site, len(edits))
        delete_screenshots(db, [old.id for old, new in edits if _fails_in_browser(old) and not _fails_in_browser(new)])
        failing = (new for _, new in edits if new.subject in images and _fails_in_browser(new))
        save_screenshots(db, {link.id: images[link.subject] for link in failing if link.subject}, now)


def _is_checked_since(link: SiteLink, begun: float) -> bool:
    return (link.checked_at or 0) >= begun and (link.due_at or 0) > begun


def _not_citations(db: sa.Connection, policy: Policy, links: list[SiteLink]) -> set[int]:
    """Embeds, and the site's own pages if only its documents tell its address. They are meant to change."""
    if not links:
        return set()
    own = None if policy.own_urls else any_page_url(db, policy.site)
    internal = {link.id for link in links if own and urls.site_of(link.url) == urls.site_of(own)}
    return internal | only_embedded(db, [link.id for link in links])


def _fails_in_browser(link: SiteLink) -> bool:
    return link.finding is not None and link.finding.rendered and link.finding.basis is not None


def postpone(db: sa.Connection, service: Service, subjects: Collection[bytes], why: str) -> None:
    """For links that failed during our own outage: nothing is recorded of them, and their sites' sweeps say why."""
    for site, links in _citing(db, subjects, ()):
        now = service.clock.now()
        later = now + min(OUTAGE_SECONDS, service.policy(db, site).slack)
        waiting = [link for link in links if link.due_at is not None and link.due_at < later]
        save_links(db, site, [(link, replace(link, due_at=later)) for link in waiting], now)
        for sweep in sweeps.open_sweeps(db, site.id) if waiting else ():
            if sweep.state is SweepState.RUNNING and not sweep.error:
                sweeps.update_sweep(db, sweep, error=why)


def _citing(
    db: sa.Connection, subjects: Collection[bytes], lock_too: Collection[int]
) -> Iterator[tuple[Site, list[SiteLink]]]:
    """The links are read once their sites are locked, since until then another worker may be changing them."""
    sites = lock_sites(db, {*sites_citing(db, list(subjects)), *lock_too})
    links = defaultdict(list)
    for link in links_by_subject(db, list(subjects)):
        links[link.site_id].append(link)
    return ((site, links[site.id]) for site in sites if site.id in links)
