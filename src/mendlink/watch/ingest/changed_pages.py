"""Holding back the crawled pages that have changed, until it is known which of them are outage notices."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import sqlalchemy as sa

from mendlink import urls
from mendlink.model import Finding, Scanned, Verdict
from mendlink.store.queries.documents import document_key, documents_by_key, link_keys_of
from mendlink.store.records import StoredDocument
from mendlink.watch.ingest.documents import parts_of, stored_document
from mendlink.watch.ingest.notices import Change, Content, Look, announces_outage, notices_among
from mendlink.watch.policy import Policy

_MOST_OCCURRENCES = 200_000  # Past these, the pages so far are judged, so that a redesign does not fill the memory.
_PERMANENT = (301, 308)


class ChangedPages:
    """A notice is never stored, so that the page keeps its title and links. `notices` are the addresses that gave one.

    `accepts` says whether a page that has been unread since then is to be taken as it is now.
    """

    def __init__(self, policy: Policy, accepts: Callable[[float | None], bool]) -> None:
        self._policy, self._accepts = policy, accepts
        self._held: dict[str, Scanned] = {}
        self._occurrences = 0
        self._contents: set[Content] = set()
        self.notices: set[str] = set()
        self.has_held_any = False

    @property
    def is_full(self) -> bool:
        return self._occurrences > _MOST_OCCURRENCES

    def unchanged(self, db: sa.Connection, pages: Sequence[Scanned]) -> list[Scanned]:
        """Those that can be stored at once. The rest are held."""
        known = self._known(db, (page.document.source for page in pages))
        same = []
        for page in pages:
            before, now = known.get(page.document.source), self._stored(page)
            if now.url is None or (before and (before.title, before.text) == (now.title, now.text)):
                same.append(page)
            else:
                self._held[page.document.source] = page
                self._occurrences += len(page.occurrences) + 1
                self.has_held_any = True
        return same

    def release(
        self, db: sa.Connection, not_read: Mapping[str, Finding], witnesses: Sequence[Scanned] = ()
    ) -> list[Scanned]:
        """The held pages but for the notices. `witnesses` are what known pages show that nothing links to any more."""
        pages = {page.document.source: page for page in witnesses} | self._held
        looks = {name: self._look(page) for name, page in pages.items()}
        redirected = {url: found for url, found in not_read.items() if found.redirects and found.verdict is Verdict.OK}
        known = self._known(db, [*looks, *redirected])
        links = link_keys_of(db, [document.id for document in known.values()])
        before = {name: Look(each.title, each.text, links[each.id]) for name, each in known.items()}
        changes = [Change(before[name], look) for name, look in looks.items() if name in before]
        shown = dict(looks)
        for url, finding in redirected.items():
            end = finding.redirects[-1].url
            look = looks.get(end) or (None if self._policy.is_own(end) else Look(end.partition("?")[0], ""))
            if look is None or url not in before:
                continue
            shown[url], change = look, Change(before[url], look)
            # Pages that have moved for good, or to a page that was there before, are simply gone.
            is_for_now = end not in before and any(hop.status not in _PERMANENT for hop in finding.redirects)
            if is_for_now or announces_outage(change):
                changes.append(change)
        self._contents |= notices_among(changes)
        unlinked = {page.document.source for page in witnesses}
        suspects = {name for name, look in shown.items() if look.content in self._contents} - unlinked
        waits = [known[name].unread_since for name in suspects if name in known]
        self.notices |= set() if waits and all(map(self._accepts, waits)) else suspects
        held, self._held, self._occurrences = self._held, {}, 0
        return [page for name, page in held.items() if name not in self.notices]

    def _known(self, db: sa.Connection, names: Iterable[str]) -> dict[str, StoredDocument]:
        keys = {document_key(name, pushed=False): name for name in names if urls.is_web(name)}
        return {keys[document.key]: document for document in documents_by_key(db, self._policy.site, list(keys))}

    def _stored(self, page: Scanned) -> StoredDocument:
        return stored_document(self._policy.site, page.document.source, page.document, 0, 0, pushed=False)

    def _look(self, page: Scanned) -> Look:
        document = self._stored(page)
        links = frozenset(entry.key for part in parts_of(document, page, self._policy) for entry in part.entries)
        return Look(document.title, document.text, links)
