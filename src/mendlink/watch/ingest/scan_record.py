"""What a scan has found so far: it stores the documents, and gathers the notes and problems for the sweep."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from mendlink import urls
from mendlink.model import Note, Problem, Scanned
from mendlink.store.columns import storable
from mendlink.store.queries import sweeps
from mendlink.store.queries.documents import last_scanned_id
from mendlink.store.records import StoredDocument
from mendlink.watch.ingest.coverage import Coverage
from mendlink.watch.ingest.documents import IngestOptions, in_batches, ingest, parts_of, stored_document
from mendlink.watch.ingest.lease import Lease

MAX_KEPT = 1_000  # Of a scan's notes, of its problems, and of its orphans.


class ScanRecord:
    def __init__(self, lease: Lease) -> None:
        with lease.changing() as (db, site, _):
            self.lease, self.policy = lease, lease.service.policy(db, site)
            self.last_known_id = last_scanned_id(db, site)
        self.coverage = Coverage(self.policy)
        self.notes: dict[str, None] = {}
        self.problems: list[Problem] = []
        self.orphans: list[str] = []
        self.error: str | None = None
        self.is_complete = True

    def store(self, documents: Iterable[Scanned], *, crawled: bool = False) -> None:
        """A crawl counts its pages itself, because it holds some back for a while."""
        self.store_as(((self.to_store(scanned), scanned) for scanned in documents), crawled=crawled)

    def to_store(self, scanned: Scanned) -> StoredDocument:
        name, now = self.name_of(scanned.document.source), self.lease.service.clock.now()
        return stored_document(self.policy.site, name, scanned.document, self.lease.sweep.number, now, pushed=False)

    def store_as(self, documents: Iterable[tuple[StoredDocument, Scanned]], *, crawled: bool = False) -> None:
        lease, service = self.lease, self.lease.service
        options = IngestOptions(lease.since, reuse=not lease.sweep.everything, crawled=crawled)
        for batch in in_batches(part for each in documents for part in parts_of(*each, self.policy)):
            with lease.changing() as (db, current, sweep):
                ingest(db, service.policy(db, current), batch, options, service.clock.now())
                read = sweep.documents + (0 if crawled else sum(part.is_last for part in batch))
                seen = sweep.occurrences + sum(len(part.entries) for part in batch)
                sweeps.update_sweep(db, sweep, documents=read, occurrences=seen)

    def count_documents(self, more: int) -> None:
        with self.lease.changing() as (db, _, sweep):
            sweeps.update_sweep(db, sweep, documents=sweep.documents + more)

    def add(self, item: Note | Problem) -> None:
        if isinstance(item, Note):
            self.notes[storable(item.message)] = None
            return
        problem = replace(item, source=storable(urls.without_credentials(item.source)), message=storable(item.message))
        self.is_complete = self.is_complete and not problem.incomplete and not problem.fatal
        if problem.fatal:
            self.error = self.error or f"{problem.source}: {problem.message}"
        is_repeat = problem.fatal and any(known.fatal and known.source == problem.source for known in self.problems)
        if len(self.problems) < MAX_KEPT and not is_repeat:
            self.problems.append(problem)

    def name_of(self, source: str) -> str:
        """A scan names files from this process's working folder, which is not the same from sweep to sweep."""
        folder = self.policy.site.folder
        if urls.is_web(source) or folder is None:
            return source
        try:
            return os.path.relpath(source, folder).replace(os.sep, "/")
        except ValueError:  # On another drive.
            return os.path.abspath(source)
