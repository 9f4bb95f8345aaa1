"""The archive's copy of a drifted link, from when its fingerprint was taken."""

import asyncio
import datetime as dt

from msgspec import Struct

from mendlink.model import MendlinkError
from mendlink.repair.addresses import carries_credentials
from mendlink.repair.drift.verdict import drift_sentence
from mendlink.repair.remedies import Remedies
from mendlink.store.queries.archive import ArchiveAnswers
from mendlink.store.records import Site, SiteLink, datetime_of
from mendlink.suggest.drift import Fingerprint
from mendlink.watch.gateways import Gateways
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service

MAX_SECONDS = 90

_DAYS_BEFORE = (0, 180, 730)  # The nearest copy may already show what took the page's place.
_BY_HAND = "set a replacement yourself"


class EarlierPage(Struct, frozen=True):
    """`archive_url` asks the archive for whatever it has nearest to `at`; nobody has checked that it has anything."""

    title: str
    at: float
    archive_url: str | None


def earlier_page(policy: Policy, link: SiteLink) -> EarlierPage | None:
    if link.fingerprint is None:
        return None
    then, archive = Fingerprint.from_bytes(link.fingerprint), policy.settings.archive_url.rstrip("/")
    at = (then.day + 0.5) * 86400
    url = f"{archive}/{datetime_of(at):%Y%m%d%H%M%S}/{link.url}"
    return EarlierPage(then.title, at, None if _why_not_asked(policy, link) else url)


async def find_earlier_copy(service: Service, site: Site, link: SiteLink) -> str:
    """The address of a copy that matches the link's fingerprint. Raises `MendlinkError` if there is none."""
    if link.drift is None or link.fingerprint is None:
        raise MendlinkError("this link has not drifted")
    why_not = _why_not_asked(await service.read(service.policy, site), link)
    async with Gateways(service) as gateways:
        remedies = Remedies(gateways.shared, service.settings, ArchiveAnswers(service.engine))
        if why_not := why_not or remedies.why_not_asked(link.url):
            raise MendlinkError(f"no copy can be looked up, because {why_not}; {_BY_HAND}")
        try:
            async with asyncio.timeout(MAX_SECONDS):
                return await _matching_copy(remedies, link.url, Fingerprint.from_bytes(link.fingerprint))
        except TimeoutError:
            raise MendlinkError(f"the archive did not answer within {MAX_SECONDS} s; try again later") from None


async def _matching_copy(remedies: Remedies, url: str, then: Fingerprint) -> str:
    page, date = url.partition("#")[0], datetime_of((then.day + 0.5) * 86400)
    for days in _DAYS_BEFORE:
        copy = await remedies.snapshot(url, date - dt.timedelta(days=days))
        if copy and copy.main and not drift_sentence(page, then, page, copy.main):
            return copy.url
    raise MendlinkError(f"the archive has no copy of the page as it was on {date:%Y-%m-%d}; {_BY_HAND}")


def _why_not_asked(policy: Policy, link: SiteLink) -> str | None:
    if not policy.settings.archive:
        return "the archive is turned off"
    if not policy.site.outbound or policy.settings.offline:
        return "outbound checking is off"
    is_secret = link.secret_url or policy.has_credentials(link.url) or carries_credentials(link.url)
    return "the link needs or holds credentials" if is_secret else None
