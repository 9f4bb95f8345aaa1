"""Looking up replacements for dead links, one link at a time, since the archive and the search of a site are slow."""

import asyncio
import contextlib

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.net.gateway import Gateway
from mendlink.repair.remedies import ArchiveUnavailable, Remedies, RemedyKind
from mendlink.store.queries import proposals as store
from mendlink.store.queries.archive import ArchiveAnswers
from mendlink.store.queries.links import links_by_id, save_links
from mendlink.store.queries.sites import raise_revision, site_by_id
from mendlink.store.records import UNDATED, Proposal, SiteLink, datetime_of
from mendlink.watch.logs import log, log_failure
from mendlink.watch.service import NotFound, Service, StoreError

DAYS_AT_ONCE = 20  # A link that is cited under more dates goes to the back of the queue for the rest.
UNAVAILABLE_SECONDS = 900
NOT_FOUND_SECONDS = 30 * 86400

_LEASE_SECONDS = 600  # After this, a link whose worker was killed is looked up again.
_WATCH_SECONDS = 1.0


class ReplacementFinder:
    def __init__(self, service: Service, gateway: Gateway) -> None:
        self._service, self._gateway = service, gateway
        self._remedies: Remedies | None = None

    async def look_up_one(self, site_id: int | None = None) -> bool:
        """False if there is nothing to do for now."""
        service = self._service
        if service.settings.offline:
            return False
        link = await service.read(store.next_to_look_up, service.clock.now(), site_id)
        if link is None:
            return False
        if not await service.call(self._save, link, [], _LEASE_SECONDS, leasing=True):
            return True
        lookup = asyncio.create_task(self._look_up(link))
        try:
            while not (await asyncio.wait([lookup], timeout=_WATCH_SECONDS))[0]:
                if not await self._keep_lease(link):
                    return True
            return lookup.result()
        finally:
            if lookup.cancel():
                self._remedies = None  # Its index of the site may be half made. What was read is in the store.
                await asyncio.wait([lookup])
                with contextlib.suppress(StoreError):
                    await service.call(self._save, link, [], 0)

    async def _keep_lease(self, link: SiteLink) -> bool:
        """False once the lookup is not wanted: outbound checking is off, or the link is ignored, replaced or back."""
        service = self._service
        due_at = next((current.remedy_due_at for current in await service.read(links_by_id, [link.id])), None)
        if due_at is not None and due_at < service.clock.now() + _LEASE_SECONDS / 2:
            return await service.call(self._save, link, [], _LEASE_SECONDS)
        return due_at is not None

    async def _look_up(self, link: SiteLink) -> bool:
        service = self._service
        remedies = self._remedies or Remedies(self._gateway, service.settings, ArchiveAnswers(service.engine))
        self._remedies = remedies
        days, text = await service.read(store.days_without_proposal, link), await service.read(store.link_text, link)
        # Where a page of the site's own went is told by its history, which a search would not heed.
        search = not await service.read(self._is_own, link)
        found: list[Proposal] = []
        candidates: tuple[str, ...] | None = None
        try:
            link = await self._with_second_sign(link, remedies)
            for day, embed in () if link.withheld else days[:DAYS_AT_ONCE]:
                date = None if day == UNDATED else datetime_of((day + 0.5) * 86400)
                if remedy := await remedies.find(link.url, date, embed=embed, text=text, search=search):
                    captured = remedy.captured.timestamp() if remedy.captured else None
                    found.append(Proposal(link.id, day, embed, remedy.kind.value, remedy.url, remedy.reason, captured))
                if remedy and remedy.kind is RemedyKind.MOVED:
                    candidates = ()
                elif candidates is None and search and not embed:  # `find` has read all that this needs.
                    candidates = (await remedies.search_site(link.url, date, text))[1]
        except ArchiveUnavailable as error:
            log_failure("archive.unavailable", error)
            await service.call(self._save, link, found, UNAVAILABLE_SECONDS, candidates=candidates)
            return False
        again_in = 0 if found and len(days) > DAYS_AT_ONCE else NOT_FOUND_SECONDS
        await service.call(self._save, link, found, again_in, candidates=candidates)
        if found:
            log("replacement.found", site_id=link.site_id, link=link.key.hex(), dates=len(found))
        return True

    def _is_own(self, db: sa.Connection, link: SiteLink) -> bool:
        site = site_by_id(db, link.site_id)
        return site is not None and self._service.policy(db, site).is_own(link.url)

    async def _with_second_sign(self, link: SiteLink, remedies: Remedies) -> SiteLink:
        finding, service = link.finding, self._service
        if finding is None or link.withheld is None or not link.withheld.lacks_second_sign:
            return link
        sign = await remedies.archive_sign(link.url, finding.reason, link.history.last_ok_at)
        if not sign:
            return link
        confirmed = replace(link, finding=replace(finding, second_sign=sign), lendable=False)
        with contextlib.suppress(NotFound):
            await service.call(self._save_finding, link, confirmed)
        return confirmed

    def _save_finding(self, was: SiteLink, link: SiteLink) -> None:
        with self._service.changing(link.site_id) as (db, site):
            unchanged = [current for current in links_by_id(db, [link.id]) if current.finding == was.finding]
            edits = [(current, replace(current, finding=link.finding, lendable=False)) for current in unchanged]
            save_links(db, site, edits, self._service.clock.now())

    def _save(
        self,
        link: SiteLink,
        found: list[Proposal],
        again_in: float,
        *,
        leasing: bool = False,
        candidates: tuple[str, ...] | None = None,
    ) -> bool:
        """False if the link wants no lookup any more, or another worker has taken it."""
        service = self._service
        try:
            with service.changing(link.site_id) as (db, site):
                policy, now = service.policy(db, site), service.clock.now()
                for current in links_by_id(db, [link.id]):
                    after = policy.apply(current, now)
                    if wanted := after.remedy_due_at is not None and (not leasing or after.remedy_due_at <= now):
                        proposed = found[-1].url if found else after.proposed
                        after = policy.replan(replace(after, proposed=proposed, remedy_due_at=now + again_in), now)
                        if again_in == NOT_FOUND_SECONDS and not link.withheld:
                            after = replace(after, looked_up_at=now)  # Only now may it be unlinked.
                        if candidates is not None:
                            after = replace(after, candidates=candidates or None)
                        store.save_proposals(db, found)
                        if found:
                            raise_revision(db, site.id, "mends_revision")
                    save_links(db, site, [(current, after)], now)
                    return wanted
        except NotFound:
            pass
        return False
