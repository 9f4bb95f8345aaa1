"""A sweep of a CMS: it lists all that is published, and reads only what has changed."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from mendlink.model import MendlinkError, Note, Problem
from mendlink.sources.cms.documents import scan_entry
from mendlink.sources.cms.interface import Cms, Entry
from mendlink.sources.cms.systems import connect
from mendlink.store.database import batches
from mendlink.store.healing.known_pages import record_documents
from mendlink.store.queries.documents import document_key, documents_by_key, entry_stamps
from mendlink.store.tables.cache import key_of
from mendlink.watch.gateways import Gateways
from mendlink.watch.ingest.coverage import Unread
from mendlink.watch.ingest.documents import BATCH, check_links_to_published, check_links_to_withdrawn
from mendlink.watch.ingest.scan_record import ScanRecord
from mendlink.watch.service import NotFound, StoreError

_AT_ONCE = 100


class EntryScan:
    def __init__(self, record: ScanRecord, source: str) -> None:
        self._record, self._source, self._service = record, source, record.lease.service
        policy = record.policy
        # These are applied as an entry is stored, so a change of them has every entry read again.
        self._settings = key_of(repr((policy.settings.exclude, policy.site.settings.own_media))).hex()[:8]

    async def run(self, gateways: Gateways) -> None:
        record = self._record
        try:
            if record.policy.settings.offline:
                raise MendlinkError("cannot be read while `offline` is set")
            async with gateways.of_site(record.policy) as gateway:
                await self._read(await connect(self._source, gateway))
        except (NotFound, StoreError):
            raise
        except MendlinkError as error:
            record.add(Problem(self._source, str(error), fatal=True))
            record.coverage.files_failed = True

    async def _read(self, cms: Cms) -> None:
        record, unchanged = self._record, self._record.coverage.unchanged
        stored = await self._service.read(entry_stamps, record.policy.site)
        changed = []
        async for id, name, stamp in cms.stamps():
            if stored.pop(name, None) == stamp + self._settings:
                unchanged.add(name)
            elif name not in unchanged:
                changed.append(id)
        for ids in batches(list(dict.fromkeys(changed)), _AT_ONCE):
            entries = []
            async for item in cms.read(ids):
                if isinstance(item, Entry):
                    entries.append(item)
                else:
                    record.add(item)
                    record.coverage.add(item.source, Unread.FAILED)
            await self._service.call(self._store, entries)
        await self._service.call(self._note_the_rest, unchanged, stored.keys())
        for note in cms.notes:
            record.add(note)
        record.add(Note(f"Posts and comments that had not changed, and were not read again: {len(unchanged):,}."))

    def _store(self, entries: Sequence[Entry]) -> None:
        record, documents = self._record, []
        for entry in entries:
            scanned = scan_entry(entry, with_text=not entry.is_comment)
            document = replace(record.to_store(scanned), entry_id=entry.id, entry_stamp=entry.stamp + self._settings)
            # A comment is no page, although it has its post's address.
            documents.append((replace(document, url=None, url_key=None) if entry.is_comment else document, scanned))
        with record.lease.changing() as (db, site, _):
            now, addresses = self._service.clock.now(), {document.url for document, _ in documents}
            before = documents_by_key(db, site, [document.key for document, _ in documents])
            check_links_to_withdrawn(db, site, [each for each in before if each.url not in addresses], now)
            check_links_to_published(db, site, [document for document, _ in documents], now)
        record.store_as(documents)

    def _note_the_rest(self, unchanged: Collection[str], deleted: Collection[str]) -> None:
        lease = self._record.lease
        for names in batches([*unchanged, *deleted], BATCH):
            with lease.changing() as (db, site, _):
                documents = documents_by_key(db, site, [document_key(name, pushed=False) for name in names])
                record_documents(db, [each for each in documents if each.name in unchanged], lease.since)
                gone = [each for each in documents if each.name in deleted]
                check_links_to_withdrawn(db, site, gone, self._service.clock.now())
