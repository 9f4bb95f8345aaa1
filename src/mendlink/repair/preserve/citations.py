"""The outside pages that a run's documents cite, each with the date of its latest citation."""

from collections.abc import Iterator

from mendlink import urls
from mendlink.model import Kind, Link, Report, Scanned, Verdict
from mendlink.repair.documents import EditableFiles
from mendlink.repair.local.search import LocalTargets
from mendlink.repair.plan import Case
from mendlink.repair.preserve.pages import ALIVE, CitedPage, Outcome, Result
from mendlink.run.session import Session
from mendlink.vcs.history import MAX_COMMITS


class Citations:
    """Make it before the session reads anything: a report has neither dates nor credentials."""

    def __init__(self, session: Session) -> None:
        self._session = session
        session.on_document = self._note
        named = (urls.serialise(url) for url in (*session.seeds, session.settings.base_url or ""))
        self._own = {urls.site_of(urls.without_credentials(url)) for url in named if url}
        self._dates: dict[str, float] = {}
        self._with_credentials: set[str] = set()

    def pages(self, report: Report, now: float) -> tuple[list[CitedPage], list[Outcome]]:
        """Those that are alive, newest citation first, and the others. A link with no date counts as written now."""
        cited: dict[str, list[Link]] = {}
        for link in report.links:
            is_outside = urls.is_web(link.url) and urls.site_of(link.url) not in self._own
            is_cited = any(occurrence.kind is not Kind.EMBED for occurrence in link.occurrences)
            if is_outside and is_cited and link.verdict is not Verdict.SKIPPED:
                cited.setdefault(link.url.partition("#")[0], []).append(link)
        workspace = self._session.workspace
        files = (
            EditableFiles(workspace, LocalTargets(workspace, max_commits=MAX_COMMITS, thorough=True))
            if workspace
            else None
        )
        pages, others = [], []
        for url, links in cited.items():
            if alive := next((link for link in links if link.reason in ALIVE), None):
                date = max(now if date is None else min(date, now) for date in self._dates_of(links, files))
                hops = tuple(hop.url for hop in alive.redirects)
                pages.append(CitedPage(url, date, hops, url in self._with_credentials))
            else:
                others.append(Outcome(url, Result.NOT_ALIVE, links[0].reason.label))
        return sorted(pages, key=lambda page: -page.date), others

    def _note(self, scanned: Scanned) -> None:
        document = scanned.document
        if document.date:
            self._dates[document.source] = document.date.timestamp()
        if document.url and urls.is_web(document.url):
            self._own.add(urls.site_of(document.url))
        for target in scanned.targets:
            if "@" in target.url and (plain := urls.without_credentials(target.url)) != target.url:
                self._with_credentials.add(plain.partition("#")[0])

    def _dates_of(self, links: list[Link], files: EditableFiles | None) -> Iterator[float | None]:
        for link in links:
            for occurrence in link.occurrences:
                if occurrence.source in self._dates or not (files and (path := files.path_of(occurrence.source))):
                    yield self._dates.get(occurrence.source)
                else:
                    date = files.date_of(Case(link, occurrence, path))
                    yield date.timestamp() if date else None
