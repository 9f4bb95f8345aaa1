"""Writing a site's documents and occurrences, under the site's lock."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.model import Kind
from mendlink.store.database import batches, insert_into, upsert
from mendlink.store.queries.rollups import LinkCounts, recount_pages
from mendlink.store.records import Site, StoredDocument
from mendlink.store.rows import rows_in, values_of
from mendlink.store.tables import service as t
from mendlink.store.tables.cache import key_of

_document, _occurrence, _link = t.document.c, t.occurrence.c, t.site_link.c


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


class DocumentMark(Struct, frozen=True, gc=False):
    """What a sweep needs to know of a document to keep it or delete it."""

    id: int
    name: str
    has_url: bool
    stamp: int
    unread_since: float | None
    links: int


def document_key(name: str, *, pushed: bool) -> bytes:
    return key_of(f"{'pushed' if pushed else 'scanned'} {name}")


def documents_by_key(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> list[StoredDocument]:
    ours = sa.select(t.document).where(_document.site_id == site.id)
    return [StoredDocument(*row) for row in rows_in(db, ours, _document.key, keys)]


def save_documents(db: sa.Connection, site: Site, documents: Sequence[StoredDocument]) -> dict[bytes, int]:
    """Gives their ids. The counts of one that is there already are left alone."""
    rows = {document.key: values_of(document) for document in documents}
    insert = insert_into(db, t.document)
    kept = ("id", "site_id", "key", "unread_since", *LinkCounts._fields)
    values = {name: insert.excluded[name] for name in StoredDocument.__struct_fields__ if name not in kept}
    db.execute(insert.on_conflict_do_update(index_elements=["site_id", "key"], set_=values), list(rows.values()))
    ours = sa.select(_document.key, _document.id).where(_document.site_id == site.id)
    return dict(rows_in(db, ours, _document.key, list(rows)))


def save_occurrences(db: sa.Connection, occurrences: Sequence[StoredOccurrence]) -> None:
    upsert(db, t.occurrence, [structs.asdict(occurrence) for occurrence in occurrences])


def scanned_documents(db: sa.Connection, site: Site) -> Iterator[DocumentMark]:
    columns = (_document.id, _document.name, _document.url.is_not(None), _document.stamp, _document.unread_since)
    query = (
        sa.select(*columns, _document.links)
        .where(_document.site_id == site.id, ~_document.pushed)
        .order_by(_document.id)
    )
    return (DocumentMark(*row) for row in db.execute(query))


def entry_stamps(db: sa.Connection, site: Site) -> dict[str, str]:
    """Of the documents that are a CMS's entries, by their names."""
    query = sa.select(_document.name, _document.entry_stamp).where(_document.site_id == site.id)
    return dict(db.execute(query.where(_document.entry_stamp.is_not(None))).all())


def last_scanned_id(db: sa.Connection, site: Site) -> int:
    """Documents that are stored later have higher ones. 0 if there is none."""
    return db.scalar(sa.select(sa.func.max(_document.id)).where(_document.site_id == site.id, ~_document.pushed)) or 0


def link_keys_of(db: sa.Connection, document_ids: Sequence[int]) -> dict[int, frozenset[bytes]]:
    keys: dict[int, set[bytes]] = {id: set() for id in document_ids}
    query = sa.select(_occurrence.document_id, _link.key).join_from(t.occurrence, t.site_link)
    for id, key in rows_in(db, query, _occurrence.document_id, document_ids):
        keys[id].add(key)
    return {id: frozenset(each) for id, each in keys.items()}


def addresses_linked_from(db: sa.Connection, document_ids: Sequence[int]) -> Iterator[str]:
    """The URLs of these documents' links, and those that they were last seen to redirect to."""
    for ids in batches(document_ids, 500):
        cited = sa.select(_occurrence.link_id).where(_occurrence.document_id.in_(ids))
        for url, finding in db.execute(sa.select(_link.url, _link.finding).where(_link.id.in_(cited))):
            yield url
            yield from (hop.url for hop in (finding.redirects[-1:] if finding else ()))


def set_unread_since(db: sa.Connection, document_ids: Sequence[int], since: float | None) -> None:
    for ids in batches(document_ids):
        db.execute(sa.update(t.document).where(_document.id.in_(ids)).values(unread_since=since))


def unstamp_occurrences(db: sa.Connection, document_id: int) -> None:
    """For a document that is about to be stored again under the stamp that it has."""
    db.execute(sa.update(t.occurrence).where(_occurrence.document_id == document_id).values(stamp=0))


def scanned_documents_citing(db: sa.Connection, link_ids: Sequence[int], limit: int) -> dict[int, str]:
    """Their names by their ids; about `limit` of them at most."""
    found: dict[int, str] = {}
    for ids in batches(link_ids):
        citing = sa.select(_occurrence.document_id).where(_occurrence.link_id.in_(ids))
        query = sa.select(_document.id, _document.name).where(_document.id.in_(citing), ~_document.pushed)
        found |= dict(db.execute(query.limit(limit)).all())
    return found


def set_reread_time(db: sa.Connection, document_ids: Sequence[int], at: float | None) -> None:
    db.execute(sa.update(t.document).where(_document.id.in_(document_ids)).values(reread_at=at))


def documents_to_reread(db: sa.Connection, now: float, limit: int) -> list[StoredDocument]:
    """Of one site: that which has waited longest."""
    due = sa.select(t.document).where(_document.reread_at <= now).order_by(_document.reread_at).limit(limit)
    documents = [StoredDocument(*row) for row in db.execute(due)]
    return [document for document in documents if document.site_id == documents[0].site_id]


def awaits_rereading(db: sa.Connection, site: Site) -> bool:
    waiting = sa.select(_document.id).where(_document.reread_at.is_not(None), _document.site_id + 0 == site.id)
    return db.scalar(waiting.limit(1)) is not None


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
    uncited = sa.select(_link.id).where(~sa.exists().where(_occurrence.link_id == _link.id))
    link_ids = list({link_id for _, link_id in gone})
    return len(gone), [row.id for row in rows_in(db, uncited, _link.id, link_ids)]
