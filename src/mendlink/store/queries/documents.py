"""Writing a site's documents and occurrences, under the site's lock."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.model import Kind
from mendlink.store.database import insert_into, upsert
from mendlink.store.queries.rollups import LinkCounts, recount_pages
from mendlink.store.records import Site, StoredDocument
from mendlink.store.rows import rows_in, values_of
from mendlink.store.tables import service as t
from mendlink.store.tables.cache import key_of

_document, _occurrence = t.document.c, t.occurrence.c


class StoredOccurrence(Struct, frozen=True, gc=False):
    document_id: int
    link_id: int
    ordinal: int
    line: int
    col: int
    written: str
    text: str
    kind: Kind
    stamp: int


def document_key(name: str, *, pushed: bool) -> bytes:
    return key_of(f"{'pushed' if pushed else 'scanned'} {name}")


def documents_by_key(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> list[StoredDocument]:
    ours = sa.select(t.document).where(_document.site_id == site.id)
    return [StoredDocument(*row) for row in rows_in(db, ours, _document.key, keys)]


def save_documents(db: sa.Connection, site: Site, documents: Sequence[StoredDocument]) -> dict[bytes, int]:
    """Gives their ids. The counts of one that is there already are left alone."""
    rows = {document.key: values_of(document) for document in documents}
    insert = insert_into(db, t.document)
    kept = ("id", "site_id", "key", *LinkCounts._fields)
    values = {name: insert.excluded[name] for name in StoredDocument.__struct_fields__ if name not in kept}
    db.execute(insert.on_conflict_do_update(index_elements=["site_id", "key"], set_=values), list(rows.values()))
    ours = sa.select(_document.key, _document.id).where(_document.site_id == site.id)
    return dict(rows_in(db, ours, _document.key, list(rows)))


def save_occurrences(db: sa.Connection, occurrences: Sequence[StoredOccurrence]) -> None:
    upsert(db, t.occurrence, [structs.asdict(occurrence) for occurrence in occurrences])


def scanned_documents_after(db: sa.Connection, site: Site, key: bytes, limit: int) -> list[tuple[bytes, int]]:
    """The next keys and ids, for going through a whole site in short transactions."""
    query = sa.select(_document.key, _document.id).where(_document.site_id == site.id, _document.key > key)
    return [(key, id) for key, id in db.execute(query.where(~_document.pushed).order_by(_document.key).limit(limit))]


def delete_unstamped(db: sa.Connection, document_ids: Sequence[int], stamp: int | None) -> tuple[int, list[int]]:
    """Deletes those of these documents and their occurrences that have an older stamp; with None, all of them.

    Gives the number of occurrences deleted, and the links that are now written nowhere.
    """

    def unseen(column: sa.Column[Any]) -> sa.ColumnElement[bool]:
        return sa.true() if stamp is None else column < stamp

    delete = sa.delete(t.occurrence).where(_occurrence.document_id.in_(document_ids), unseen(_occurrence.stamp))
    gone = db.execute(delete.returning(_occurrence.document_id, _occurrence.link_id)).all()
    db.execute(sa.delete(t.document).where(_document.id.in_(document_ids), unseen(_document.stamp)))
    recount_pages(db, list({document_id for document_id, _ in gone}))
    link = t.site_link.c
    uncited = sa.select(link.id).where(~sa.exists().where(_occurrence.link_id == link.id))
    link_ids = list({link_id for _, link_id in gone})
    return len(gone), [row.id for row in rows_in(db, uncited, link.id, link_ids)]
