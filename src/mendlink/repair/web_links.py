"""The decisions that need the web: new homes, snapshots and redirects, for all the occurrences of a run."""

import asyncio
import datetime as dt
import threading
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.checker import check_links
from mendlink.engine.url_filter import UrlFilter
from mendlink.model import Kind, Link, Reason, Standing, Verdict
from mendlink.net.gateway import Gateway
from mendlink.repair.addresses import permanent_end
from mendlink.repair.archive.client import PAGES_AT_ONCE
from mendlink.repair.archive.lookup import Answers
from mendlink.repair.archive.robust_links import robust_link
from mendlink.repair.drift.finder import Drift, DriftFinder
from mendlink.repair.plan import Action, Case, Change, Decision, LastOk, Leftover, Obstacle, Watcher
from mendlink.repair.remedies import ArchiveUnavailable, Remedies, Remedy
from mendlink.repair.triage import as_spelled, why_not_touched, withheld
from mendlink.settings.fix import FixSettings

_TICK_SECONDS = 0.1

DateOf = Callable[[Case], dt.datetime | None]


class WebMender:
    """`date_of` may block. `watch(done, total)` is called ten times a second, counting pages.

    `trusted` says that the links may lead to private addresses.
    """

    def __init__(
        self,
        gateway: Gateway,
        settings: FixSettings,
        answers: Answers,
        date_of: DateOf,
        last_ok: LastOk,
        *,
        trusted: bool,
    ) -> None:
        self._gateway, self._settings, self._date_of, self._last_ok = gateway, settings, date_of, last_ok
        self._remedies = Remedies(gateway, settings, answers, trusted=trusted)
        self._trusted = trusted
        self._dating = threading.Lock()
        self._done = 0
        self._candidates: dict[str, tuple[str, ...]] = {}

    async def decide(self, cases: Sequence[Case], watch: Watcher) -> list[Decision]:
        """For links that are dead, or fine but redirected; of those, only the ones to change are in the result."""
        pages: dict[str, list[Case]] = {}
        for case in cases:
            pages.setdefault(case.link.url.partition("#")[0], []).append(case)
        self._remedies.home_search.expect(case.link.url.partition("#")[0] for case in cases if case.link.basis)
        waiting, decisions = iter(pages.values()), list[Decision]()

        async def work() -> None:
            # A page's links go one after another, so that the later ones find the archive's answers kept.
            for group in waiting:
                homes: dict[tuple[str, bool], Remedy | None] = {}
                decisions.extend([found for case in group if (found := await self._decide(case, homes))])
                self._done += 1

        async with asyncio.TaskGroup() as tasks:
            busy = {tasks.create_task(work()) for _ in range(PAGES_AT_ONCE)}
            while busy:
                watch(self._done, len(pages))
                _, busy = await asyncio.wait(busy, timeout=_TICK_SECONDS)
        return [await self._with_later_patterns(decision) for decision in decisions]

    def learn_moves(self, links: Iterable[Link]) -> None:
        """From links whose redirects still work."""
        for link in links:
            if link.verdict is Verdict.OK and link.redirects and (end := permanent_end(link.url, link.redirects)):
                self._remedies.home_search.learn(link.url.partition("#")[0], end.partition("#")[0])

    async def _with_later_patterns(self, decision: Decision) -> Decision:
        """Links that were searched for after this one may have proved a pattern."""
        url = decision.case.link.url
        is_open = url in self._candidates and self._remedies.home_search.has_pattern_for(url.partition("#")[0])
        again = await self._decide(decision.case, {}) if is_open else None
        return again if isinstance(again, Change) else decision

    async def review(self, changes: Sequence[Change]) -> list[Decision]:
        """For links that only now get a scheme: they are web links, which the next run would otherwise mend."""
        url_filter = UrlFilter(self._settings.exclude)
        targets = [urls.resolve(change.destination or "") for change in changes]
        wanted = {target.url for target in targets if url_filter.finding_of(target) is None}
        findings = await check_links(self._gateway, wanted, trusted=self._trusted)
        decisions: list[Decision] = []
        for change, target in zip(changes, targets, strict=True):
            found: Decision | None = None
            if finding := findings.get(target.url):
                link = replace(change.case.link, url=target.url, verdict=finding.verdict, reason=finding.reason)
                link = replace(link, standing=Standing.UNKNOWN, basis=finding.basis, second_sign=finding.second_sign)
                is_moved = self._settings.redirects and finding.verdict is Verdict.OK and finding.redirects
                if is_moved or not why_not_touched(link, self._settings):
                    found = await self._decide(replace(change.case, link=link), {})
            decisions.append(replace(found, case=change.case) if isinstance(found, Change) else change)
        return decisions

    async def _decide(self, case: Case, homes: dict[tuple[str, bool], Remedy | None]) -> Decision | None:
        remedies, url, embed = self._remedies, case.link.url, case.occurrence.kind is Kind.EMBED
        is_alive = case.link.verdict is Verdict.OK
        try:
            if case.link.reason is Reason.DRIFTED:
                return await self._copy_from_then(case)
            if not is_alive:
                case = await self._with_second_sign(case)
                if why := withheld(case.link, self._settings):
                    return Leftover(case, Obstacle.UNCONFIRMED, why.value)
            if (url, embed) not in homes:
                search = (
                    remedies.redirected(url, trusted=self._trusted) if is_alive else remedies.new_home(url, embed=embed)
                )
                homes[url, embed] = await search or (None if is_alive or embed else await self._search_site(case))
            if home := homes[url, embed]:
                return Change(case, Action.REDIRECTED if is_alive else Action.MOVED, home.url, home.reason)
            return None if is_alive else await self._archived(case, embed)
        except ArchiveUnavailable as error:
            return Leftover(case, Obstacle.ARCHIVE_UNAVAILABLE, str(error))

    async def _copy_from_then(self, case: Case) -> Decision | None:
        """A link that was written after its page had changed is right as it is."""
        date = await asyncio.to_thread(self._date, case)
        found = date and await DriftFinder(self._gateway, self._remedies).find(
            case.link.url, date, trusted=self._trusted
        )
        return self._to_snapshot(case, found.copy, date) if isinstance(found, Drift) else None

    async def _search_site(self, case: Case) -> Remedy | None:
        date = await asyncio.to_thread(self._date, case)
        home, candidates = await self._remedies.search_site(case.link.url, date, case.occurrence.text)
        if home is None:
            self._candidates[case.link.url] = candidates
        return home

    async def _with_second_sign(self, case: Case) -> Case:
        link, why = case.link, withheld(case.link, self._settings)
        if why is None or not why.lacks_second_sign:
            return case
        sign = await self._remedies.archive_sign(link.url, link.reason, self._last_ok(link.url))
        return replace(case, link=replace(link, second_sign=sign))

    async def _archived(self, case: Case, embed: bool) -> Decision:
        url = case.link.url
        candidates = self._candidates.get(url, ())
        no_remedy = Obstacle.AMBIGUOUS if candidates else Obstacle.NO_REMEDY
        if why_not := self._remedies.why_not_asked(url):
            return Leftover(case, Obstacle.NOT_TOUCHED if self._settings.archive else no_remedy, why_not, candidates)
        date = await asyncio.to_thread(self._date, case)
        snapshot = await self._remedies.snapshot(url, date, embed=embed)
        if snapshot is None:
            return Leftover(case, no_remedy, "the archive has no good copy", candidates)
        return replace(self._to_snapshot(case, snapshot, date), candidates=candidates)

    def _to_snapshot(self, case: Case, snapshot: Remedy, date: dt.datetime | None) -> Change:
        original = as_spelled(case.occurrence.written, case.link.url)
        destination, day = snapshot.prefix + original, f"{date or snapshot.captured:%Y-%m-%d}"
        attributes = robust_link(original, destination, day) if self._settings.robust_links else {}
        return Change(case, Action.ARCHIVED, destination, snapshot.reason, attributes)

    def _date(self, case: Case) -> dt.datetime | None:
        with self._dating:
            return self._date_of(case)
