"""A run, in steps that its caller takes: read the files, ask the web, make the report."""

import datetime as dt
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec import structs

from mendlink.engine.collector import LinkCollector
from mendlink.engine.selection import LinkSelection
from mendlink.engine.url_filter import UrlFilter
from mendlink.judge.standing import History
from mendlink.model import (
    Basis,
    EditScreen,
    Finding,
    Link,
    MendlinkError,
    Note,
    Occurrence,
    Problem,
    Reason,
    Report,
    Scanned,
    Verdict,
)
from mendlink.model.results import ShortReport
from mendlink.settings.check import CheckSettings
from mendlink.sources.cms.interface import Entry
from mendlink.sources.cms.systems import check_sources, is_cms
from mendlink.sources.counting import FineLinks
from mendlink.sources.files import absolute
from mendlink.sources.scan import scan
from mendlink.sources.workspace import Workspace
from mendlink.urls import has_web_scheme, without_credentials

_MAX_INPUTS_IN_HINT = 3


class Session:
    """Holds all that is known so far, so that a report can be made at any moment.

    `short` is for output that lists no fine or skipped links; the report may then be a `ShortReport`.
    """

    def __init__(self, inputs: Sequence[str], settings: CheckSettings, *, short: bool = False) -> None:
        if settings.render != "never" and not settings.offline:
            from mendlink.browser.installation import find_browser

            find_browser(settings.browser)
        self.settings = settings
        self.inputs = list(dict.fromkeys(inputs)) or ["."]
        self.seeds = [name for name in self.inputs if has_web_scheme(name)]
        self._short = short and not self.seeds  # A crawl's links are put in order by their places.
        self.cms_sources = [name for name in self.inputs if is_cms(name)]
        check_sources(self.cms_sources, has_password=bool(settings.wordpress_auth))
        self.own_sites: set[str] = set()  # Those of the CMS sources.
        self._selection = LinkSelection(settings) if settings.include or settings.only != "all" else None
        self.collector = LinkCollector(UrlFilter(settings.exclude, settings.offline, self._selection))
        self.workspace: Workspace | None = None  # Of the files that were read, for hints and repairs.
        self.narrow: Callable[[Workspace], Note] | None = None  # It takes documents out before any is read.
        self._has_unread_inputs = False
        self._fine_links: FineLinks = {}  # Those that no document gave.
        self.on_document: Callable[[Scanned], None] = lambda _: None
        self.on_entry: Callable[[str, Entry], None] = lambda *_: None  # It is told an entry's source too.
        self.edit_screens: dict[str, EditScreen] = {}
        self.side_effects: list[str] = []  # Of saving to the CMS sources.
        self.hints: list[str] = []
        self.notes: list[str] = []
        self.caveats: list[str] = []
        self.problems: list[Problem] = []
        self.orphans: list[str] = []
        self.dates: dict[str, dt.datetime] = {}  # Of the documents that state one.
        self.histories: Mapping[str, History] = {}
        self.now = time.time()
        self.to_check = self.troubles = 0
        self._failing = {reason for reason in Reason if reason.verdict in settings.fail_on}
        self._started = time.monotonic()

    def take(self, item: Scanned | Note | Problem) -> None:
        if isinstance(item, Scanned):
            if self._selection:
                self.collector.offer_again(self._selection.add(item))
            if item.document.date:
                self.dates[item.document.source] = item.document.date
            if item.document.edit_url:
                self.edit_screens[item.document.source] = EditScreen(item.document.edit_url, item.document.title)
            self.on_document(item)
            self.collector.add(item)
        elif isinstance(item, Note):
            (self.caveats if item.caveat else self.notes).append(item.message)
            self.hints += [item.message] * item.hint
        else:
            self.problems.append(item)

    def note_finding(self, link: str, finding: Finding) -> None:
        self.collector.findings[link] = finding
        self.troubles += finding.reason in self._failing

    def read_files(self) -> None:
        if paths := [name for name in self.inputs if not has_web_scheme(name) and not is_cms(name)]:
            # `include` is matched with links as they are written.
            count = self._fine_links.update if self._short and not self._selection else None
            for item in scan(paths, self.settings, keep=self._keep, count=count):
                self.take(item)
        if self.settings.offline:
            for seed in self.seeds:
                self.take(Problem(without_credentials(seed), "cannot be crawled with --offline", fatal=True))
            for source in self.cms_sources:
                self.take(Problem(source, "cannot be read with --offline", fatal=True))
        elif not self.seeds and (self.settings.headers or self.settings.cookies or self.settings.basic_auth):
            self.notes.append("Headers, cookies and basic auth go to crawled sites only; for other hosts, set `hosts`.")

    def _keep(self, workspace: Workspace) -> None:
        self.workspace = workspace
        if self.narrow and workspace.paths:
            self.take(self.narrow(workspace))
            self._has_unread_inputs = not workspace.paths

    @property
    def needs_the_web(self) -> bool:
        return not self.settings.offline and (bool(self.seeds or self.cms_sources) or self.collector.has_web_links)

    def report(self, *, interrupted: bool = False) -> Report:
        """Can be called once. Raises `MendlinkError` if there was nothing to read."""
        if not self.collector.documents and not interrupted and not self._has_unread_inputs:
            causes = [f"{problem.source}: {problem.message}" for problem in self.problems[:5]]
            names = without_credentials(", ".join(self.inputs))
            raise MendlinkError("; ".join(causes) or " ".join([f"found nothing to read in {names}.", *self.notes]))
        only_counted = self._count_unlisted() if self._short else None
        links = list(self.collector.links(self.settings.fail_on, self.histories, self.now))
        if unchecked := [link for link in links if link.reason is Reason.OUR_FAULT]:
            count = "1 link was" if len(unchecked) == 1 else f"{len(unchecked):,} links were"
            self.take(Problem(unchecked[0].url, unchecked[0].detail, fatal=True, incomplete=False))
            self.take(Note(f"{count} not checked, because of {Reason.OUR_FAULT.label}.", caveat=True))
        if self.settings.render == "never" and self.to_check:
            self._note_doubts(links)
        for pattern in self._selection.unmatched if self._selection and not interrupted else ():
            self.take(Note(f"No link matches the pattern {pattern.pattern} of `include`.", caveat=True))
        if self.seeds:
            links = _in_stable_order(links)
            self.problems.sort(key=lambda problem: problem.source)
            self.notes.sort()
        report = Report(
            tuple(links),
            self.collector.documents,
            tuple(dict.fromkeys(self.caveats + self.notes)),
            tuple(self.problems),
            tuple(sorted(set(self.orphans))),
            round(time.monotonic() - self._started, 3),
            interrupted,
            tuple(dict.fromkeys(self.caveats)),
            self.settings.built or None,
            self._built_command(links),
            tuple(dict.fromkeys(self.hints)),
            self.edit_screens,
        )
        return ShortReport(**structs.asdict(report), only_counted=only_counted) if only_counted else report

    def _count_unlisted(self) -> Counter[Reason]:
        # A baseline keeps its entry for a link that was skipped.
        verdicts = (Verdict.OK,) if self.settings.baseline else (Verdict.OK, Verdict.SKIPPED)
        # Drift is looked for among the links that are fine, and a selection can drop a link after it was asked for.
        needs_all = self.settings.drift or "drifted" in self.settings.fail_on or self._selection
        answered = 0 if needs_all else self.collector.take_out_answered()
        return self.collector.take_out(verdicts, self._fine_links) + Counter({Reason.OK: answered})

    def _note_doubts(self, links: list[Link]) -> None:
        from mendlink.judge.rendering.doubts import browser_could_settle

        if doubts := sum(
            browser_could_settle(link.url, link) for link in links if link.reason is not Reason.OK or "#" in link.url
        ):
            self.notes.append(f"A browser could settle {doubts:,} link{'s' * (doubts != 1)}; --render doubts asks one.")

    def _built_command(self, links: list[Link]) -> str:
        if self.workspace is None or self.settings.built:
            return ""
        doubted = (absolute(link.occurrences[0].source) for link in links if _needs_a_build(link))
        source = next(doubted, None) or self.workspace.unknown_builds.example
        if source is None:
            return ""
        from mendlink.sources.built_output.usual_folders import built_command

        inputs = [name for name in self.inputs if name not in self.seeds]
        return built_command(self.workspace, inputs if len(inputs) <= _MAX_INPUTS_IN_HINT else ["."], source)


def _needs_a_build(link: Link) -> bool:
    return link.reason is Reason.GENERATED or (link.basis is Basis.INFERENCE and link.url.startswith("file:"))


def _in_stable_order(links: list[Link]) -> list[Link]:
    """Pages arrive in whatever order their host answers."""

    def place(occurrence: Occurrence) -> tuple[str, int, int]:
        return occurrence.source, occurrence.line, occurrence.column

    links = [structs.replace(link, occurrences=tuple(sorted(link.occurrences, key=place))) for link in links]
    return sorted(links, key=lambda link: (place(link.occurrences[0]), link.url))
