"""Holding back the crawled pages that have changed, until it is known which of them are outage notices."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import sqlalchemy as sa

from mendlink import urls
from mendlink.model import Finding, Scanned, Verdict
from mendlink.store.queries.documents import document_key, documents_by_key, link_keys_of
from mendlink.store.queries.views import find_links
from mendlink.store.records import BROKEN, StoredDocument
from mendlink.watch.ingest.coverage import is_moved_for_good
from mendlink.watch.ingest.documents import parts_of, stored_document
from mendlink.watch.ingest.notices import Change, Content, Look, notices_among
from mendlink.watch.policy import Policy

_MOST_OCCURRENCES = 200_000  # Past these, the pages so far are judged, so that a redesign does not fill the memory.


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
        held, self._held, self._occurrences = self._held, {}, 0
        shown = {name: self._look(page) for name, page in held.items()}
        redirected = self._looks_behind_redirects(not_read, shown)
        asked = {page.document.source: self._look(page) for page in witnesses}
        known = self._known(db, [*shown, *redirected, *asked])
        links = link_keys_of(db, [document.id for document in known.values()])
        before = {name: Look(each.title, each.text, links[each.id]) for name, each in known.items()}
        was_broken = self._broken_since(db, shown.keys() - known.keys())

        seeds, looks = self._policy.seeds, asked | shown
        changes = [Change(before[name], look, name in seeds) for name, look in looks.items() if name in before]
        for url in redirected.keys() & before.keys():
            change, hops = Change(before[url], redirected[url]), not_read[url].redirects
            # Pages that have moved for good, or to a page that was there before, are simply gone.
            if (hops[-1].url not in before and not is_moved_for_good(not_read[url])) or change.announces_outage:
                changes.append(change)
        self._contents |= notices_among(changes, [shown[name] for name in was_broken])

        suspects = {name for name, look in (shown | redirected).items() if look.content in self._contents}
        doubted_since = {name: document.unread_since for name, document in known.items()} | was_broken
        if not all(self._accepts(doubted_since[name]) for name in suspects & doubted_since.keys()):
            self.notices |= suspects
        return [page for name, page in held.items() if name not in self.notices]

    def _looks_behind_redirects(self, not_read: Mapping[str, Finding], shown: Mapping[str, Look]) -> dict[str, Look]:
        """Of a page on another site, only the address is known."""
        ends = {
            url: found.redirects[-1].url
            for url, found in not_read.items()
            if found.redirects and found.verdict is Verdict.OK
        }
        away = {url: Look(end.partition("?")[0], "") for url, end in ends.items() if not self._policy.is_own(end)}
        return away | {url: shown[end] for url, end in ends.items() if end in shown}

    def _broken_since(self, db: sa.Connection, addresses: Collection[str]) -> dict[str, float | None]:
        """Those that were broken links at their last check, with its time."""
        links = find_links(db, self._policy.site, list(addresses))
        return {url: link.checked_at for url, link in links.items() if link.state in BROKEN}

    def _known(self, db: sa.Connection, names: Iterable[str]) -> dict[str, StoredDocument]:
        keys = {document_key(name, pushed=False): name for name in names if urls.is_web(name)}
        return {keys[document.key]: document for document in documents_by_key(db, self._policy.site, list(keys))}

    def _stored(self, page: Scanned) -> StoredDocument:
        return stored_document(self._policy.site, page.document.source, page.document, 0, 0, pushed=False)

    def _look(self, page: Scanned) -> Look:
        document = self._stored(page)
        links = frozenset(entry.key for part in parts_of(document, page, self._policy) for entry in part.entries)
        return Look(document.title, document.text, links)
