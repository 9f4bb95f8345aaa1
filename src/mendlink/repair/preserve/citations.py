"""The outside pages that a run's documents cite, each with the date of its latest citation."""

from mendlink import urls
from mendlink.model import Kind, Link, Report, Scanned, Verdict
from mendlink.repair.dates import LinkDates
from mendlink.repair.preserve.pages import ALIVE, CitedPage, Outcome, Result
from mendlink.run.session import Session


class Citations:
    """Make it before the session reads anything: a report has no credentials."""

    def __init__(self, session: Session) -> None:
        self._session = session
        session.on_document = self._note
        named = (urls.serialise(url) for url in (*session.seeds, session.settings.base_url or ""))
        self._own = {urls.site_of(urls.without_credentials(url)) for url in named if url}
        self._with_credentials: set[str] = set()

    def pages(self, report: Report, now: float) -> tuple[list[CitedPage], list[Outcome]]:
        """Those that are alive, newest citation first, and the others. A link with no date counts as written now."""
        cited: dict[str, list[Link]] = {}
        for link in report.links:
            is_outside = urls.is_web(link.url) and urls.site_of(link.url) not in self._own
            is_cited = any(occurrence.kind is not Kind.EMBED for occurrence in link.occurrences)
            if is_outside and is_cited and link.verdict is not Verdict.SKIPPED:
                cited.setdefault(link.url.partition("#")[0], []).append(link)
        dates = LinkDates(self._session.dates, self._session.workspace)
        pages, others = [], []
        for url, links in cited.items():
            if alive := next((link for link in links if link.reason in ALIVE), None):
                written = (dates.of(link, occurrence) for link in links for occurrence in link.occurrences)
                date = max(min(each.timestamp(), now) if each else now for each in written)
                hops = tuple(hop.url for hop in alive.redirects)
                pages.append(CitedPage(url, date, hops, url in self._with_credentials))
            else:
                others.append(Outcome(url, Result.NOT_ALIVE, links[0].reason.label))
        return sorted(pages, key=lambda page: -page.date), others

    def _note(self, scanned: Scanned) -> None:
        document = scanned.document
        if document.url and urls.is_web(document.url):
            self._own.add(urls.site_of(document.url))
        for target in scanned.targets:
            if "@" in target.url and (plain := urls.without_credentials(target.url)) != target.url:
                self._with_credentials.add(plain.partition("#")[0])
