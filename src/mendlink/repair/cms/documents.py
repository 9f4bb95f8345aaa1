"""The entries that `fix` works on, as they were when they were read. The counterpart of `EditableFiles`."""

import datetime as dt
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from mendlink import urls
from mendlink.extract.readers.html import extract_html
from mendlink.model import Kind, Occurrence, Problem, Reason
from mendlink.repair.addresses import by_rule
from mendlink.repair.cms.rewriting import rewrite_entry, why_not_editable
from mendlink.repair.documents import CREDENTIALS, revision_of
from mendlink.repair.edit.editor import Editor
from mendlink.repair.legal_texts import LegalBlocks
from mendlink.repair.plan import Action, Case, Change, Decision, Leftover, Obstacle, Revision
from mendlink.sources.cms.interface import Entry
from mendlink.suggest.pages import SitePage
from mendlink.suggest.titles import BY_TITLE, TitleIndex

_PAGE_IS_MISSING = (Reason.NOT_FOUND, Reason.GONE, Reason.SOFT_404)


class EditableEntries:
    """`entries` are by source, which also serves as an entry's path. `moved` is the setting."""

    def __init__(self, entries: Mapping[str, Entry], moved: Mapping[str, str]) -> None:
        self._entries, self._moved = entries, moved
        self.problems: list[Problem] = []
        self._legal_blocks = lru_cache(maxsize=1024)(lambda source: LegalBlocks(entries[source].content))

    @property
    def are_own(self) -> bool:
        return any(entry.own for entry in self._entries.values())

    def path_of(self, source: str) -> str | None:
        return source

    def why_not_editable(self, occurrence: Occurrence) -> str | None:
        return why_not_editable(self._entries[occurrence.source], occurrence)

    def holds_credentials(self, case: Case) -> bool:
        """A report leaves them out, so only the entry can tell."""
        at = case.occurrence
        entry = self._entries[at.source]
        links = entry.format.extract(entry.content, at.source).occurrences if "@" in entry.content else []
        return any(
            (link.line, link.column) == (at.line, at.column) and CREDENTIALS.match(link.written) for link in links
        )

    def is_legal_text(self, case: Case) -> bool:
        return self._legal_blocks(case.occurrence.source).hold(case.occurrence.line, case.occurrence.column)

    def attribute_of(self, case: Case, name: str) -> str:
        entry = self._entries[case.occurrence.source]
        return Editor(entry.content, entry.format).attribute(case.occurrence, name)

    def date_of(self, case: Case) -> dt.datetime | None:
        return self._entries[case.occurrence.source].date

    def local_remedy(self, case: Case, text: str = "") -> Decision | None:
        """The site's own page that has another slug by now, if there is one, and no rule says otherwise."""
        link, written = case.link, case.occurrence.written.strip()
        if (
            link.reason not in _PAGE_IS_MISSING
            or case.occurrence.kind is not Kind.LINK
            or by_rule(link.url, self._moved)
        ):
            return None
        path = self._titles.renamed(urls.target_of(link.url), (at.text for at in link.occurrences))
        page = self._pages.get(path or "")
        if not path or not page or urls.site_of(page.url) != urls.site_of(link.url):
            return None
        fragment = link.url.partition("#")[2]
        new = page.url if written.startswith("//") or urls.scheme_of(written) else path
        if fragment and fragment not in extract_html(page.content, page.name).ids:
            return Leftover(case, Obstacle.AMBIGUOUS, "the page with that title lacks the anchor", (new,))
        return Change(case, Action.LOCAL, f"{new}#{fragment}" if fragment else new, BY_TITLE)

    def revise(self, changes: Iterable[Change]) -> tuple[list[Revision], list[Leftover]]:
        by_source: dict[str, list[Change]] = {}
        for change in changes:
            by_source.setdefault(change.case.occurrence.source, []).append(change)
        revisions, leftovers = [], []
        for source, own in by_source.items():
            entry, name = self._entries[source], source.partition("://")[2].rstrip("/")
            new = rewrite_entry(entry, [change.edit for change in own])
            revision, refused = revision_of(source, name, entry.content.encode(), new, own)
            revisions += [revision] if revision else []
            leftovers += refused
        return revisions, leftovers

    @cached_property
    def _pages(self) -> dict[str, Entry]:
        return {urls.target_of(entry.url): entry for entry in self._entries.values() if not entry.is_comment}

    @cached_property
    def _titles(self) -> TitleIndex:
        return TitleIndex([SitePage(path, entry.title) for path, entry in self._pages.items()])
