"""Whether a page may be sent to the archive, and whether the archive lacks a copy of it."""

from mendlink import urls
from mendlink.judge.actions.action_urls import why_it_may_act
from mendlink.net.gateway import Destination, Gateway
from mendlink.repair.archive.lookup import Answers, Archive
from mendlink.repair.preserve.pages import CitedPage, Outcome, Result
from mendlink.repair.remedies import Remedies
from mendlink.settings.fix import FixSettings
from mendlink.urls.networks import is_private_host
from mendlink.urls.secrets import holds_secret
from mendlink.urls.sessions import has_session_id


class CaptureNeed:
    def __init__(self, gateway: Gateway, settings: FixSettings, answers: Answers) -> None:
        self._gateway, self._within = gateway, settings.preserve_within
        self._remedies, self._archive = Remedies(gateway, settings, answers), Archive(gateway, settings, answers)

    def why_withheld(self, page: CitedPage) -> str | None:
        """The archive follows redirects and publishes where they led, so each hop must pass too."""
        if page.signs_in:
            return "it needs or holds credentials, so it is not sent to an archive"
        if why := self._why_not_sent(page.url):
            return why
        why = next(filter(None, map(self._why_not_sent, page.hops)), None)
        return why and f"it redirects to an address that is not sent: {why}"

    async def without_a_capture(self, page: CitedPage) -> Outcome | None:
        """None if the page should be captured. Raises `ArchiveUnavailable`."""
        if await self._is_on_a_private_network(page):
            return Outcome(page.url, Result.WITHHELD, "its host has a private address, so it is not sent to an archive")
        # A copy from after the link's date is nearer to it than one made now could be.
        since = min(page.date, self._gateway.clock.now()) - self._within
        if found := await self._copy(page, page.url, since):
            return found
        history = await self._archive.recent_history(page.url)  # The listing above may have been weeks old.
        if history.excluded:
            return Outcome(page.url, Result.REFUSED, "its owner has had it excluded from the archive")
        # The copy of where a link leads can be found only if the archive has the redirect too.
        has_redirect = any(each.status[0] == "3" and each.date.timestamp() >= since for each in history.captures)
        found = await self._copy(page, page.url, since)
        return found or (await self._copy(page, page.hops[-1], since) if page.hops and has_redirect else None)

    def _why_not_sent(self, url: str) -> str | None:
        if why := self._remedies.why_not_asked(url):
            return why
        if has_session_id(url) or holds_secret(urls.target_of(url)):
            return "its address may hold a secret"
        # The archive's browser runs scripts, and a link from an e-mail acts without signing in: so the stricter test.
        if not self._gateway.access.is_declared_content(url) and (why := why_it_may_act(url, signed_in=True)):
            return f"a visit may change something, because {why}"
        return None

    async def _is_on_a_private_network(self, page: CitedPage) -> bool:
        """An intranet's names may look like public ones."""
        if is_private_host(urls.host_of(self._archive.url)):
            return False
        found = [await self._gateway.destination(url, trusted=True) for url in (page.url, *page.hops)]
        return any(isinstance(each, Destination) and each.is_private for each in found)

    async def _copy(self, page: CitedPage, url: str, since: float) -> Outcome | None:
        url = url.partition("#")[0]
        latest = await self._archive.nearest(url, None)
        if latest is None or latest.capture.date.timestamp() < since:
            return None
        date, snapshot = latest.capture.date, f"{self._archive.url}/{latest.capture.timestamp}/{url}"
        return Outcome(page.url, Result.HAS_COPY, f"archived on {date:%Y-%m-%d}", snapshot, date.timestamp())
