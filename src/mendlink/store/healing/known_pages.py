"""When each of a site's pages was there. A row outlives its document. Change them under the site's lock."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.store.database import batches, execute_many, insert_into
from mendlink.store.records import Site, StoredDocument
from mendlink.store.rows import count_rows, rows_in
from mendlink.store.tables.cache import key_of
from mendlink.store.tables.healing import known_page

MAX_KNOWN_PAGES = 200_000

_page = known_page.c


class KnownPage(Struct, frozen=True, gc=False):
    """`address` is a URL, or the name of a file that has none. All pages of one sweep or list have the same time.

    A pushed page is taken to be there until it is withdrawn; till then `listed_until` is None. `digest` is that of
    its title and opening words, if it has any.
    """

    site_id: int
    key: bytes
    address: str
    first_seen_at: float
    last_seen_at: float
    listed_until: float | None
    digest: bytes | None = None
    canonical: str | None = None

    @classmethod
    def of(cls, document: StoredDocument, at: float) -> Self:
        digest = key_of(f"{document.title}\n{document.text}") if document.text else None
        key, address = document.url_key or document.key, document.url or document.name
        return cls(document.site_id, key, address, at, at, None if document.pushed else at, digest, document.canonical)


def record_documents(db: sa.Connection, documents: Iterable[StoredDocument], at: float) -> None:
    save_known_pages(db, [KnownPage.of(document, at) for document in documents if _is_a_page(document)])


def save_known_pages(db: sa.Connection, pages: Sequence[KnownPage]) -> None:
    """A page that is known already keeps the time at which it was first seen."""
    insert = insert_into(db, known_page)
    new = insert.excluded
    changes = {
        "last_seen_at": sa.case((new.last_seen_at > _page.last_seen_at, new.last_seen_at), else_=_page.last_seen_at),
        "listed_until": new.listed_until,
        "digest": sa.func.coalesce(new.digest, _page.digest),
        "canonical": new.canonical,
    }
    rows = list({page.key: structs.asdict(page) for page in pages}.values())
    execute_many(db, insert.on_conflict_do_update(index_elements=["site_id", "key"], set_=changes), rows)


def record_withdrawn(db: sa.Connection, site: Site, documents: Iterable[StoredDocument], now: float) -> None:
    for keys in batches([document.url_key for document in documents if document.url_key]):
        listed = (_page.site_id == site.id, _page.key.in_(keys), _page.listed_until.is_(None))
        db.execute(sa.update(known_page).where(*listed).values(listed_until=now))


def withdrawal_times(db: sa.Connection, site: Site, addresses: Sequence[str]) -> dict[str, float]:
    """Of those of these pages that were pushed and have been withdrawn."""
    withdrawn = (_page.site_id == site.id, _page.listed_until > _page.last_seen_at)
    query = sa.select(_page.address, _page.listed_until).where(*withdrawn)
    return dict(rows_in(db, query, _page.key, list(map(key_of, addresses))))


def known_pages(db: sa.Connection, site: Site) -> Iterator[KnownPage]:
    query = sa.select(known_page).where(_page.site_id == site.id).order_by(_page.last_seen_at.desc())
    return (KnownPage(*row) for row in db.execute(query.limit(MAX_KNOWN_PAGES)))


def trim_known_pages(db: sa.Connection, site: Site) -> None:
    """Past the limit, those go that have not been seen for longest."""
    ours = _page.site_id == site.id
    oldest = sa.select(_page.key).where(ours).order_by(_page.last_seen_at.desc()).offset(MAX_KNOWN_PAGES)
    if count_rows(db, ours) > MAX_KNOWN_PAGES:
        db.execute(sa.delete(known_page).where(ours, _page.key.in_(oldest)))


def _is_a_page(document: StoredDocument) -> bool:
    is_built = not document.pushed and document.name.endswith((".html", ".htm"))
    return document.published and (document.url is not None or is_built)
