"""What a dead web link should become: its live new home, else its archived copy."""

import datetime as dt
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.checker import Checker
from mendlink.extract.main_content import MainContent
from mendlink.judge.check import CheckResult
from mendlink.judge.host import HostState
from mendlink.judge.standing import NO_CONNECTION
from mendlink.model import Reason, Verdict
from mendlink.net.gateway import Gateway
from mendlink.repair import addresses
from mendlink.repair.archive.client import ArchiveUnavailable
from mendlink.repair.archive.lookup import Answers, Archive
from mendlink.repair.archive.second_sign import second_sign
from mendlink.repair.new_homes.search import HomeSearch
from mendlink.settings.fix import FixSettings
from mendlink.suggest.words import FILLERS, stems
from mendlink.urls.fragments import anchor_of
from mendlink.urls.media import names_a_file
from mendlink.urls.networks import is_private_host
from mendlink.urls.secrets import is_private_link

__all__ = ["ArchiveUnavailable", "Remedies", "Remedy", "RemedyKind"]

# A link may have been failing us long before we first asked, so a good capture this recent suggests that it works.
RECENT_SECONDS = 180 * 86400

_MAX_KNOWN_HOSTS = 10_000
_COMMON_URL_WORDS = stems("html htm php asp aspx index www en") | FILLERS


class RemedyKind(StrEnum):
    MOVED = "moved"
    ARCHIVED = "archived"


class Remedy(Struct, frozen=True):
    """`url` keeps the link's fragment. For a snapshot it is `prefix` and then the link, with `captured` and `main`."""

    kind: RemedyKind
    url: str
    reason: str
    captured: dt.datetime | None = None
    prefix: str = ""
    main: MainContent | None = None


class Remedies:
    """Use it on the gateway's event loop. Links are serialised web URLs, with or without a fragment.

    Without `answers`, nothing is kept between calls. `trusted` says that the user wrote the links.
    """

    def __init__(
        self, gateway: Gateway, settings: FixSettings, answers: Answers | None, *, trusted: bool = False
    ) -> None:
        self._gateway, self._settings = gateway, settings
        self._archive = Archive(gateway, settings, answers)
        self._hosts: dict[str, HostState] = {}
        self._trusted = trusted
        self.home_search = HomeSearch(gateway, self._archive, answers, trusted=trusted)

    async def find(self, url: str, date: dt.datetime | None, *, embed: bool = False, text: str = "") -> Remedy | None:
        """`date` is when the link was written. Raises `ArchiveUnavailable` if the archive did not answer."""
        home, candidates = await self.new_home(url, embed=embed), tuple[str, ...]()
        if home is None and not embed:
            home, candidates = await self.search_site(url, date, text)
        remedy = home or await self.snapshot(url, date, embed=embed)
        if remedy and candidates:
            return replace(remedy, reason=f"{remedy.reason}; the page may now be at {' or '.join(candidates)}")
        return remedy

    async def search_site(self, url: str, date: dt.datetime | None, text: str) -> tuple[Remedy | None, tuple[str, ...]]:
        """The page's sure new home on its live site, or else the likely ones. `text` is the link's."""
        if not self._settings.search_sites or self._is_secret(url) or addresses.is_archived(url, self._archive.url):
            return None, ()
        page = url.partition("#")[0]
        found = await self.home_search.find(page, _aware(date), text, ask_archive=not self.why_not_asked(url))
        if found.home is None:
            return None, found.candidates
        home = addresses.with_fragment_of(url, found.home)
        if await self._check_new_address(url, home, trusted=self._trusted, embed=False):
            return Remedy(RemedyKind.MOVED, home, found.evidence), ()
        return None, (found.home,)  # It lacks the link's anchor, or fails some other part of a full check.

    async def new_home(self, url: str, *, embed: bool = False) -> Remedy | None:
        """Where the user's rules, or else a redirect that the archive recorded, say that the page lives now."""
        if addresses.is_archived(url, self._archive.url):
            return None
        ruled = addresses.by_rule(url, self._settings.moved)
        if ruled and (result := await self._check_new_address(url, ruled, trusted=True, embed=embed)):
            return Remedy(
                RemedyKind.MOVED, self._final_url(ruled, result), "a rule in `moved` says that it lives there"
            )
        if self.why_not_asked(url):
            return None
        page = url.partition("#")[0]
        seen = {page}
        async for capture, replay in self._archive.moves(page):
            if replay.location in seen or addresses.carries_credentials(replay.location):
                continue
            seen.add(replay.location)
            home = addresses.with_fragment_of(url, replay.location)
            if addresses.is_fallback_page(url, home):
                continue
            result = await self._check_new_address(url, home, trusted=replay.private, embed=embed)
            if result and not await self._is_unrelated_site(page, capture.date, home, result):
                self.home_search.learn(page, replay.location)
                reason = f"the archive recorded a permanent redirect on {capture.date:%Y-%m-%d}"
                return Remedy(RemedyKind.MOVED, self._final_url(home, result), reason)
        return None

    async def snapshot(self, url: str, date: dt.datetime | None, *, embed: bool = False) -> Remedy | None:
        """The good capture nearest to the date, or with no date the latest; in its raw form for an embedded file."""
        if self.why_not_asked(url):
            return None
        found = await self._archive.nearest(url.partition("#")[0], _aware(date), embed=embed)
        if found is None:
            return None
        prefix = f"{self._archive.url}/{found.capture.timestamp}{'id_' if embed else ''}/"
        which = f"the nearest good copy to {date:%Y-%m-%d}" if date else "the latest good copy"
        reason = f"archived on {found.capture.date:%Y-%m-%d}, {which}"
        return Remedy(RemedyKind.ARCHIVED, prefix + url, reason, found.capture.date, prefix, found.replay.main)

    async def archive_sign(self, url: str, reason: Reason, last_ok_at: float | None) -> str:
        """The archive's second sign that a link which fails for this reason is dead, as a sentence; else "".

        Most pages go uncaptured for months, so the lack of a capture counts only where a failure would leave none.
        """
        if self.why_not_asked(url):
            return ""
        since = dt.datetime.fromtimestamp(max(last_ok_at or 0, self._gateway.clock.now() - RECENT_SECONDS), dt.UTC)
        return await second_sign(self._archive, url.partition("#")[0], since, silence_counts=reason in NO_CONNECTION)

    async def redirected(self, url: str, *, trusted: bool = False) -> Remedy | None:
        """Where a live link's permanent redirects lead, if it can be replaced by that and lose nothing."""
        result = await self._read(url, trusted)
        if names_a_file(url) and _is_a_page(result):
            return None
        end = addresses.permanent_end(url, result.finding.redirects)
        # The chain does not record a fragment that a redirect adds.
        if (
            not end
            or not result.response
            or result.response.own_fragment
            or addresses.is_archived(url, self._archive.url)
        ):
            return None
        if await self._check_new_address(url, end, trusted=trusted and result.response.reply.private, embed=False):
            return Remedy(RemedyKind.MOVED, end, "it redirects there for good")
        return None

    def why_not_asked(self, url: str) -> str | None:
        """The reason why the archive is never told of this link, if there is one."""
        if not self._settings.archive:
            return "the archive is turned off"
        if addresses.is_archived(url, self._archive.url):
            return "it already points into an archive"
        if self._is_secret(url):
            return "it needs or holds credentials, so it is not sent to an archive"
        if is_private_host(urls.host_of(url)) and not is_private_host(urls.host_of(self._archive.url)):
            return "its host is a private one, so it is not sent to a public archive"
        return None

    def _is_secret(self, url: str) -> bool:
        has_headers = bool(self._gateway.headers_for(url))
        return has_headers or addresses.carries_credentials(url) or is_private_link(urls.target_of(url))

    async def _check_new_address(self, old: str, new: str, *, trusted: bool, embed: bool) -> CheckResult | None:
        """The result of checking a new address, if it works and is not a fallback page."""
        result = await self._read(new, trusted)
        finding = result.finding_for(anchor_of(new.partition("#")[2]) if self._settings.checks_anchor(new) else None)
        if finding.verdict is not Verdict.OK:
            return None
        end = finding.redirects[-1].url if finding.redirects else new
        # A rule may send a manual's front page to the root of a host of its own.
        is_named = new.rstrip("/") in (prefix.rstrip("/") for prefix in self._settings.moved.values())
        if addresses.is_fallback_page(new, end) or (addresses.is_fallback_page(old, new) and not is_named):
            return None
        return None if embed and _is_a_page(result) and names_a_file(old) else result

    async def _read(self, url: str, trusted: bool) -> CheckResult:
        if len(self._hosts) > _MAX_KNOWN_HOSTS:
            self._hosts = {}
        with Checker(self._gateway, lambda *_: None, hosts=self._hosts) as checker:
            return await checker.read(url.partition("#")[0], trusted=trusted)

    async def _is_unrelated_site(self, old: str, moved_at: dt.datetime, new: str, result: CheckResult) -> bool:
        """A lapsed domain's buyer redirects it too: to another host, with an unrelated path and title."""
        page = result.response.page if result.response else None
        if page is None or urls.domain_of(old) == urls.domain_of(new):
            return False
        if stems(urls.target_of(old)) & stems(urls.target_of(new)) - _COMMON_URL_WORDS:
            return False
        before = await self._archive.nearest(old, moved_at)
        was = stems(before.replay.title) - FILLERS if before else frozenset()
        return bool(was) and was.isdisjoint(stems(f"{page.title} {page.heading}"))

    def _final_url(self, url: str, result: CheckResult) -> str:
        """With `redirects`, the next run would otherwise change the link again."""
        follows = self._settings.redirects and result.response and not result.response.own_fragment
        return (addresses.permanent_end(url, result.finding.redirects) if follows else None) or url


def _aware(date: dt.datetime | None) -> dt.datetime | None:
    return date.replace(tzinfo=dt.UTC) if date and not date.tzinfo else date


def _is_a_page(result: CheckResult) -> bool:
    return result.response is not None and result.response.reply.is_html and bool(result.response.reply.media_type)
