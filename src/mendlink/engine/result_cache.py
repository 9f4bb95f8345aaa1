"""What a run takes from the cache, and what it leaves there. A cache that fails costs a warning, not the run."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

from mendlink import urls
from mendlink.judge.comparison import intercepting_issuer, interception_notice
from mendlink.judge.host import HostState
from mendlink.judge.standing import OUTAGE, History, is_our_outage
from mendlink.model import Finding, Problem, Verdict
from mendlink.net.gateway import Gateway

if TYPE_CHECKING:
    from mendlink.store.cache import Cache

T = TypeVar("T")


class ResultCache:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._settings = gateway, gateway.settings
        self._cache: Cache | None = None
        self._usable = self._settings.cache
        self._asked: dict[str, bool] = {}
        self.hosts: dict[str, HostState] = {}
        self.histories: dict[str, History] = {}
        self.problems: list[Problem] = []
        self.reused = 0

    async def recall(self, links: Mapping[str, bool]) -> dict[str, Finding]:
        """The findings that are fresh enough to reuse. `links` maps each link to whether it is trusted."""
        if not self._usable or not links:
            return {}
        now = self._gateway.clock.now()
        origins = list({urls.origin_of(link) for link in links} - self.hosts.keys())
        found = await self._use(lambda cache: (cache.recall(list(links)), cache.recall_hosts(origins, now)))
        entries, hosts = found or ({}, {})
        self.hosts |= {origin: host for origin, host in hosts.items() if origin not in self.hosts}
        fresh = {}
        for link, entry in entries.items():
            self.histories[link] = entry.history
            recent = 0 <= now - entry.checked_at < self._settings.cache_max_age
            if entry.finding and recent and entry.method == self._method(link, links[link]):
                fresh[link] = entry.finding
        self._asked |= {link: trusted for link, trusted in links.items() if link not in fresh}
        self.reused += len(fresh)
        return fresh

    def note(self, links: Iterable[str]) -> None:
        """Keeps the history of links that are asked for whatever the cache holds."""
        if self._usable:
            self._asked |= dict.fromkeys(links, False)

    async def record(self, findings: Mapping[str, Finding]) -> None:
        checked = {link: findings[link] for link in self._asked if link in findings}
        if issuer := intercepting_issuer(findings):
            self.problems.append(Problem("network", interception_notice(issuer), incomplete=False))
            checked = {link: finding for link, finding in checked.items() if finding.issuer != issuer}
        if self._is_outage(checked):
            self.problems.append(Problem("network", OUTAGE, incomplete=False))
        elif checked:
            now, confirm_after = self._gateway.clock.now(), self._settings.confirm_after
            checks = [(link, finding, self._method(link, self._asked[link])) for link, finding in checked.items()]
            recorded = await self._use(lambda cache: cache.record(checks, now, confirm_after))
            self.histories |= recorded or {
                link: self.histories.get(link, History()).after(finding.verdict, now, confirm_after)
                for link, finding in checked.items()
            }
            await self._use(lambda cache: cache.record_hosts(self.hosts, now))
        if self._cache:
            self._cache.close()

    def _is_outage(self, checked: Mapping[str, Finding]) -> bool:
        if not any(finding.verdict is Verdict.UNREACHABLE for finding in checked.values()):
            return False
        # A host that has been failing for days proves nothing about our network; one that last worked does.
        healthy = {urls.host_of(link) for link, past in self.histories.items() if past.last_ok_at and not past.failures}
        return is_our_outage(((urls.host_of(link), finding.reason) for link, finding in checked.items()), healthy)

    def _method(self, link: str, trusted: bool) -> str | None:
        """An `ok` is reused only by a check with the same settings, and never if it took the user's credentials."""
        if self._gateway.headers_for(link):
            return None
        settings = self._settings
        soft_404 = settings.soft_404_threshold if settings.soft_404 else 0
        method = f"{'#' not in link or settings.checks_anchor(link):d} {soft_404} {trusted and settings.private:d}"
        return method if settings.render == "never" else f"{method} rendered"

    async def _use(self, action: Callable[["Cache"], T]) -> T | None:
        return await asyncio.to_thread(self._use_now, action) if self._usable else None

    def _use_now(self, action: Callable[["Cache"], T]) -> T | None:
        from mendlink.store.cache import Cache, CacheError

        try:
            self._cache = self._cache or Cache(self._settings.cache_dir)
            return action(self._cache)
        except CacheError as error:
            self._usable = False
            self.problems.append(Problem("cache", str(error), incomplete=False))
            return None
