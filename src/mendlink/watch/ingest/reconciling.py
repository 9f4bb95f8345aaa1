"""The end of a scan: a document that was read whole keeps only the links that it has now, one that is gone loses
them all, and one that could not be read keeps them. So does whatever can be reached only through such a one."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from mendlink import urls
from mendlink.store.database import batches
from mendlink.store.queries import documents as store
from mendlink.store.queries.documents import DocumentMark
from mendlink.store.queries.sites import update_site
from mendlink.store.records import Site
from mendlink.store.tables.cache import key_of
from mendlink.urls.sessions import without_session_id
from mendlink.watch.ingest.coverage import FEWEST_GONE, Coverage, Unread, collapse_of
from mendlink.watch.ingest.documents import drop_unseen
from mendlink.watch.ingest.lease import Lease
from mendlink.watch.ingest.scan_record import ScanRecord
from mendlink.watch.policy import Policy

_DOCUMENTS_AT_ONCE = 200
_SCOPE_SETTINGS = ("exclude", "exclude_paths", "also_read", "project", "built", "depth", "crawl_all", "render")


class Reconciled(NamedTuple):
    """`removed` counts occurrences, and `unread` the documents that were kept. `outage` says what has collapsed."""

    removed: int
    unread: int
    outage: str | None


def reconcile(record: ScanRecord) -> Reconciled:
    lease, coverage = record.lease, record.coverage
    service, scope = lease.service, _scope_of(record.policy)
    with lease.changing() as (_, site, _):
        is_accepted = lease.accepts(site.outage_since)
    with service.reading() as db:
        documents = list(store.scanned_documents(db, site))
        causes = _causes(db, lease, coverage, documents)
    outage = None if is_accepted else _outage(record, site, documents, causes, scope)
    kept = {id for id, cause in causes.items() if cause.keeps or outage}
    with lease.changing() as (db, site, _):
        store.set_unread_since(db, [each.id for each in documents if each.unread_since and each.id not in kept], None)
        newly_unread = [each.id for each in documents if not each.unread_since and each.id in kept]
        store.set_unread_since(db, newly_unread, lease.since)
        since = (site.outage_since or lease.since) if outage else None
        update_site(db, site.id, outage_since=since, scope=site.scope if outage else scope)
    removed = 0
    changed = [each.id for each in documents if each.id not in kept and each.name not in coverage.unchanged]
    for ids in batches(changed, _DOCUMENTS_AT_ONCE):
        with lease.changing() as (db, site, sweep):
            removed += drop_unseen(db, service.policy(db, site), ids, sweep.number, service.clock.now())
    return Reconciled(removed, len(kept), outage)


def _causes(
    db: sa.Connection, lease: Lease, coverage: Coverage, documents: Sequence[DocumentMark]
) -> dict[int, Unread]:
    """Of every document that was not read whole, by its id."""
    causes: dict[int, Unread] = {}
    unreached: dict[str, list[int]] = {}
    for document in documents:
        if document.name in coverage.unchanged:
            continue
        seen = document.stamp >= lease.sweep.number
        cause = coverage.cause_of(document.name, seen=seen)
        if cause is Unread.EMPTY and not document.links:
            cause = None
        elif cause and _is_overruled(cause, lease, document):
            cause = None if seen else Unread.GONE
        if cause:
            causes[document.id] = cause
        elif not seen:
            unreached.setdefault(without_session_id(document.name), []).append(document.id)
    crawled = {document.id for document in documents if document.id in causes and coverage.is_crawled(document.name)}
    for cause in filter(lambda each: each.keeps, Unread):
        level = [id for id in crawled if causes[id] is cause]
        while level and unreached:
            linked = (without_session_id(url.partition("#")[0]) for url in store.addresses_linked_from(db, level))
            level = [id for url in set(linked) for id in unreached.pop(url, ())]
            causes |= dict.fromkeys(level, cause)
    return causes | {id: Unread.UNREACHED for ids in unreached.values() for id in ids}


def _is_overruled(cause: Unread, lease: Lease, document: DocumentMark) -> bool:
    """A notice that lasts is the page. That a page cannot be read may last too, but only a person can give it up."""
    if cause in (Unread.DOUBTED, Unread.LIMIT):
        return lease.accepts(document.unread_since)
    return lease.sweep.accepts and cause is Unread.FAILED


def _outage(
    record: ScanRecord, site: Site, documents: Sequence[DocumentMark], causes: dict[int, Unread], scope: bytes
) -> str | None:
    """What has collapsed, of the whole site or else of one of its sources."""
    began, sweep = site.outage_since or math.inf, record.lease.sweep.number
    reads_less = site.scope not in (None, scope)  # As its owner has chosen.

    def collapse(pages: list[DocumentMark]) -> str | None:
        # A page that could not be read before the outage began says nothing of it.
        known = [each for each in pages if each.id <= record.last_known_id and (each.unread_since or began) >= began]
        in_part = {each.id for each in known if each.stamp >= sweep and causes.get(each.id) is Unread.FAILED}
        missed = Counter(causes[each.id] for each in known if each.id in causes and each.id not in in_part)
        if reads_less:
            del missed[Unread.UNREACHED]
        return collapse_of(missed, len(known), sum(each.id > record.last_known_id for each in pages))

    pages = [each for each in documents if each.has_url or not urls.is_web(each.name)]  # No stylesheets or comments.
    folders, by_source = set(map(record.name_of, site.folders)), defaultdict[str, list[DocumentMark]](list)
    for page in pages:
        above = (str(folder) for folder in PurePosixPath(page.name).parents if str(folder) in folders)
        by_source[urls.site_of(page.name) if urls.is_web(page.name) else next(above, "")].append(page)
    of_sources = (collapse(some) for some in by_source.values() if len(some) > FEWEST_GONE and len(by_source) > 1)
    return collapse(pages) or next(filter(None, of_sources), None)


def _scope_of(policy: Policy) -> bytes:
    settings = [getattr(policy.settings, key) for key in _SCOPE_SETTINGS]
    return key_of(msgspec.json.encode([policy.site.sources, *settings]).decode())
