"""Looking up replacements for dead links, one link at a time, since the archive is slow."""

import contextlib

from msgspec.structs import replace

from mendlink.net.gateway import Gateway
from mendlink.repair.remedies import ArchiveUnavailable, Remedies
from mendlink.store.queries import proposals as store
from mendlink.store.queries.archive import ArchiveAnswers
from mendlink.store.queries.links import links_by_id, save_links
from mendlink.store.queries.sites import raise_revision
from mendlink.store.records import UNDATED, Proposal, SiteLink, datetime_of
from mendlink.watch.logs import log, log_failure
from mendlink.watch.service import NotFound, Service

DAYS_AT_ONCE = 20  # A link that is cited under more dates goes to the back of the queue for the rest.
UNAVAILABLE_SECONDS = 900
NOT_FOUND_SECONDS = 30 * 86400

_LEASE_SECONDS = 3600  # After this, a link whose lookup never ended is looked up again.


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
        self._remedies = self._remedies or Remedies(self._gateway, service.settings, ArchiveAnswers(service.engine))
        days = await service.read(store.days_without_proposal, link)
        found: list[Proposal] = []
        try:
            link = await self._with_second_sign(link, self._remedies)
            for day, embed in () if link.withheld else days[:DAYS_AT_ONCE]:
                date = None if day == UNDATED else datetime_of((day + 0.5) * 86400)
                if remedy := await self._remedies.find(link.url, date, embed=embed):
                    captured = remedy.captured.timestamp() if remedy.captured else None
                    found.append(Proposal(link.id, day, embed, remedy.kind.value, remedy.url, remedy.reason, captured))
        except ArchiveUnavailable as error:
            log_failure("archive.unavailable", error)
            await service.call(self._save, link, found, UNAVAILABLE_SECONDS)
            return False
        await service.call(self._save, link, found, 0 if found and len(days) > DAYS_AT_ONCE else NOT_FOUND_SECONDS)
        if found:
            log("replacement.found", site_id=link.site_id, link=link.key.hex(), dates=len(found))
        return True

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

    def _save(self, link: SiteLink, found: list[Proposal], again_in: float, *, leasing: bool = False) -> bool:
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
                        store.save_proposals(db, found)
                        if found:
                            raise_revision(db, site.id, "mends_revision")
                    save_links(db, site, [(current, after)], now)
                    return wanted
        except NotFound:
            pass
        return False
