"""The decisions that need the web: new homes, snapshots and redirects, for all the occurrences of a run."""

import asyncio
import datetime as dt
import threading
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.checker import check_links
from mendlink.engine.url_filter import UrlFilter
from mendlink.model import Kind, Standing, Verdict
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.lookup import Answers
from mendlink.repair.archive.robust_links import robust_link
from mendlink.repair.plan import Action, Case, Change, Decision, LastOk, Leftover, Obstacle
from mendlink.repair.remedies import ArchiveUnavailable, Remedies, Remedy
from mendlink.repair.triage import as_spelled, why_not_touched, withheld
from mendlink.settings.fix import FixSettings

PAGES_AT_ONCE = 6
_TICK_SECONDS = 0.1

DateOf = Callable[[Case], dt.datetime | None]
Watcher = Callable[[int, int], None]


class WebMender:
    """`date_of` may block. `watch(done, total)` is called ten times a second, counting pages."""

    def __init__(
        self, gateway: Gateway, settings: FixSettings, answers: Answers, date_of: DateOf, last_ok: LastOk
    ) -> None:
        self._gateway, self._settings, self._date_of, self._last_ok = gateway, settings, date_of, last_ok
        self._remedies = Remedies(gateway, settings, answers)
        self._dating = threading.Lock()
        self._done = 0

    async def decide(self, cases: Sequence[Case], watch: Watcher) -> list[Decision]:
        """For links that are dead, or fine but redirected; of those, only the ones to change are in the result."""
        pages: dict[str, list[Case]] = {}
        for case in cases:
            pages.setdefault(case.link.url.partition("#")[0], []).append(case)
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
        return decisions

    async def review(self, changes: Sequence[Change]) -> list[Decision]:
        """For links that only now get a scheme: they are web links, which the next run would otherwise mend."""
        url_filter = UrlFilter(self._settings.exclude)
        targets = [urls.resolve(change.destination or "") for change in changes]
        wanted = {target.url for target in targets if url_filter.finding_of(target) is None}
        findings = await check_links(self._gateway, wanted, trusted=True)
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
            if not is_alive:
                case = await self._with_second_sign(case)
                if why := withheld(case.link, self._settings):
                    return Leftover(case, Obstacle.UNCONFIRMED, why.value)
            if (url, embed) not in homes:
                search = remedies.redirected(url, trusted=True) if is_alive else remedies.new_home(url, embed=embed)
                homes[url, embed] = await search
            if home := homes[url, embed]:
                return Change(case, Action.REDIRECTED if is_alive else Action.MOVED, home.url, home.reason)
            return None if is_alive else await self._archived(case, embed)
        except ArchiveUnavailable as error:
            return Leftover(case, Obstacle.ARCHIVE_UNAVAILABLE, str(error))

    async def _with_second_sign(self, case: Case) -> Case:
        link, why = case.link, withheld(case.link, self._settings)
        if why is None or not why.lacks_second_sign:
            return case
        sign = await self._remedies.archive_sign(link.url, link.reason, self._last_ok(link.url))
        return replace(case, link=replace(link, second_sign=sign))

    async def _archived(self, case: Case, embed: bool) -> Decision:
        url = case.link.url
        if why_not := self._remedies.why_not_asked(url):
            return Leftover(case, Obstacle.NOT_TOUCHED if self._settings.archive else Obstacle.NO_REMEDY, why_not)
        date = await asyncio.to_thread(self._date, case)
        snapshot = await self._remedies.snapshot(url, date, embed=embed)
        if snapshot is None:
            return Leftover(case, Obstacle.NO_REMEDY, "the archive has no good copy")
        original = as_spelled(case.occurrence.written, url)
        destination, day = snapshot.prefix + original, f"{date or snapshot.captured:%Y-%m-%d}"
        attributes = robust_link(original, destination, day) if self._settings.robust_links else {}
        return Change(case, Action.ARCHIVED, destination, snapshot.reason, attributes)

    def _date(self, case: Case) -> dt.datetime | None:
        with self._dating:
            return self._date_of(case)
