"""Reading again, ahead of the next sweep, the pages that hold a link which a person wants checked again."""

import asyncio

from mendlink.crawl.crawler import Crawl
from mendlink.engine.checker import Checker
from mendlink.engine.url_filter import UrlFilter
from mendlink.model import Note, Problem, Scanned
from mendlink.store.queries import documents as store
from mendlink.store.records import StoredDocument
from mendlink.watch.decisions import MAX_REREAD
from mendlink.watch.gateways import Gateways
from mendlink.watch.ingest.changed_pages import ChangedPages
from mendlink.watch.ingest.coverage import Coverage, Unread
from mendlink.watch.ingest.documents import IngestOptions, drop_unseen, in_batches, ingest, parts_of, stored_document
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service
from mendlink.watch.sweeps import queue_sweep

_GONE = (Unread.GONE, Unread.MOVED, Unread.SOFT_404)
_RETRY_SECONDS = 600  # If the process ends meanwhile.


async def reread_due(service: Service, gateways: Gateways) -> bool:
    """Reads the pages that one site is waiting for. False if there are none."""
    claimed = await service.call(_claim, service)
    if claimed is None:
        return False
    policy, documents = claimed
    if not policy.settings.offline:
        coverage = Coverage(policy)
        pages = await _read(gateways, policy, documents, coverage)
        await service.call(_store, service, policy, pages)
        # Only a sweep can tell a page that has gone from a site that has.
        if any(coverage.cause_of(each.name, seen=False) in _GONE for each in documents):
            await service.call(queue_sweep, service, policy.site)
    await service.write(store.set_reread_time, [document.id for document in documents], None)
    return True


def _claim(service: Service) -> tuple[Policy, list[StoredDocument]] | None:
    now = service.clock.now()
    with service.reading() as db:
        due = store.documents_to_reread(db, now, MAX_REREAD)
    if not due:
        return None
    with service.changing(due[0].site_id) as (db, site):
        current = store.documents_by_key(db, site, [document.key for document in due])
        ours = [document for document in current if document.reread_at and document.reread_at <= now]
        store.set_reread_time(db, [document.id for document in ours], now + _RETRY_SECONDS)
        return service.policy(db, site), ours


async def _read(
    gateways: Gateways, policy: Policy, documents: list[StoredDocument], coverage: Coverage
) -> list[Scanned]:
    """Those that were read whole. A crawl of depth 0 gives a page the care that a sweep gives it."""
    pages: dict[str, Scanned] = {}
    in_part: set[str] = set()

    def emit(item: Scanned | Note | Problem) -> None:
        if isinstance(item, Scanned):
            pages[item.document.source] = item
        elif isinstance(item, Problem) and item.cut_short:
            in_part.add(item.source)

    async with gateways.of_site(policy, depth=0) as gateway:
        with Checker(gateway, lambda *_: None, remember=True) as checker:
            crawls = [Crawl(checker, UrlFilter(policy.settings.exclude), emit, with_text=True) for _ in documents]
            await asyncio.gather(*(crawl.run(each.name) for crawl, each in zip(crawls, documents, strict=True)))
    for crawl in crawls:
        for url, finding in crawl.not_read.items():
            coverage.add_answer(url, finding)
    return [pages[each.name] for each in documents if each.name in pages and each.name not in in_part]


def _store(service: Service, policy: Policy, pages: list[Scanned]) -> None:
    changed = ChangedPages(policy, accepts=lambda _: False)
    with service.reading() as db:
        pages = changed.unchanged(db, pages) + changed.release(db, {})
    for page in pages:
        with service.changing(policy.site.id) as (db, site):
            policy, now, name = service.policy(db, site), service.clock.now(), page.document.source
            for before in store.documents_by_key(db, site, [store.document_key(name, pushed=False)]):
                # During an outage, one page alone cannot show that it is no notice.
                if before.unread_since and site.outage_since:
                    continue
                # It keeps its stamp, so that a sweep that is under way still knows whether it has seen it.
                document = stored_document(site, name, page.document, before.stamp, now, pushed=False)
                store.unstamp_occurrences(db, before.id)
                for parts in in_batches(parts_of(document, page, policy)):
                    ingest(db, policy, parts, IngestOptions(now), now)
                drop_unseen(db, policy, [before.id], before.stamp, now)
