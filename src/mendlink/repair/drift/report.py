"""Marking the links of a report that have drifted."""

import asyncio
import datetime as dt
from collections import Counter
from collections.abc import Callable

from msgspec import structs

from mendlink import urls
from mendlink.model import Kind, Link, Occurrence, Problem, Reason, Report, Verdict
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.cache import AnswerCache
from mendlink.repair.archive.client import PAGES_AT_ONCE
from mendlink.repair.drift.finder import Drift, DriftFinder, NoDrift
from mendlink.repair.plan import Watcher
from mendlink.repair.remedies import ArchiveUnavailable, Remedies
from mendlink.report.text import counted
from mendlink.run import loop
from mendlink.settings.check import CheckSettings
from mendlink.settings.fix import FixSettings
from mendlink.urls.media import names_a_file


class DriftCheck:
    """`date_of` may block. After an interrupted `run`, `report` still has what was found."""

    def __init__(
        self, report: Report, settings: CheckSettings, date_of: Callable[[Link, Occurrence], dt.datetime | None]
    ) -> None:
        self._report, self._settings, self._date_of = report, settings, date_of
        self._links = [link for link in report.links if _is_a_cited_page(link)]
        self._drifted: dict[str, Drift] = {}
        self._outcomes: Counter[str] = Counter()
        self._problems: list[Problem] = []

    def run(self, watch: Watcher) -> None:
        answers = AnswerCache(self._settings)
        try:
            if self._links:
                loop.run(self._compare_all(answers, watch))
        finally:
            answers.close()
            self._problems += answers.problems

    def report(self) -> Report:
        report, outcomes = self._report, self._outcomes
        left_out = [f"{count:,} {why}" for why, count in outcomes.items() if why]
        note = f"Compared {counted(outcomes[''], 'live link')} with the archive's copies"
        note += f"; not compared: {', '.join(left_out)}." if left_out else "."
        links = tuple(map(self._marked, report.links))
        problems = (*report.problems, *dict.fromkeys(self._problems))
        return structs.replace(report, links=links, notes=(*report.notes, note), problems=problems)

    async def _compare_all(self, answers: AnswerCache, watch: Watcher) -> None:
        settings = FixSettings(**{key: getattr(self._settings, key) for key in CheckSettings.__struct_fields__})
        dated = [(link, self._dates(link)) for link in self._links]
        waiting = iter(dated)

        async def work() -> None:
            for link, dates in waiting:
                why_not = await self._compare(finder, link, dates)
                self._outcomes[why_not] += 1
                watch(self._outcomes.total(), len(dated))

        async with Gateway(settings) as gateway:
            finder = DriftFinder(gateway, Remedies(gateway, settings, answers))
            await asyncio.gather(*(work() for _ in range(PAGES_AT_ONCE)))

    def _dates(self, link: Link) -> list[dt.date]:
        """Those of its first and its last citation."""
        dates = sorted(date.date() for at in link.occurrences if (date := self._date_of(link, at)))
        return list(dict.fromkeys(dates[:1] + dates[-1:]))

    async def _compare(self, finder: DriftFinder, link: Link, dates: list[dt.date]) -> str:
        """Gives why the link was not compared, if it was not."""
        why_not = "with no copy or no text to compare" if dates else "with no date"
        trusted = any(not urls.has_web_scheme(at.source) for at in link.occurrences)
        for date in dates:
            try:
                found = await finder.find(link.url, dt.datetime.combine(date, dt.time(12), dt.UTC), trusted=trusted)
            except ArchiveUnavailable as error:
                self._problems.append(
                    Problem(
                        "archive",
                        f"drift was not looked for in full: {error}",
                        fatal=True,
                        incomplete=False,
                        cut_short=True,
                    )
                )
                return "for which the archive did not answer"
            if isinstance(found, Drift):
                self._drifted[link.url] = found
                return ""
            if found is NoDrift.WITHHELD:
                return "of which the archive is not told"
            why_not = "" if found is NoDrift.SAME else why_not
        return why_not

    def _marked(self, link: Link) -> Link:
        if (drift := self._drifted.get(link.url)) is None:
            return link
        fails = not {"drifted", "unverified"}.isdisjoint(self._settings.fail_on)
        verdict, reason, copies = Verdict.UNVERIFIED, Reason.DRIFTED, (drift.copy.url,)
        return structs.replace(
            link, verdict=verdict, reason=reason, detail=drift.detail, fails=fails, suggestions=copies
        )


def _is_a_cited_page(link: Link) -> bool:
    """A crawled site's links to itself are meant to show its pages as they are now."""
    if link.verdict is not Verdict.OK or not urls.is_web(link.url) or names_a_file(link.url):
        return False
    site = urls.site_of(link.url)
    return any(
        at.kind is not Kind.EMBED and not (urls.is_web(at.source) and urls.site_of(at.source) == site)
        for at in link.occurrences
    )
