"""Documents as healing reads them. Those that the middleware registers are pushed ones, with `PREFIX` in the name."""

from collections.abc import Iterator

import sqlalchemy as sa

from mendlink.store.records import Site, StoredDocument
from mendlink.store.rows import count_rows
from mendlink.store.tables import service as t

PREFIX = "served:"

_document = t.document.c
_IS_HTML = sa.or_(_document.name.endswith(".html"), _document.name.endswith(".htm"))
_IS_SERVED = sa.and_(_document.pushed, _document.name.startswith(PREFIX))


def is_served(document: StoredDocument) -> bool:
    return document.pushed and document.name.startswith(PREFIX)


def count_served(db: sa.Connection, site: Site) -> int:
    return count_rows(db, _document.site_id == site.id, _IS_SERVED)


def served_before(db: sa.Connection, site: Site, before: float) -> list[str]:
    """The names of those that have not been registered again since."""
    old = (_document.site_id == site.id, _IS_SERVED, _document.updated_at < before)
    return list(db.scalars(sa.select(_document.name).where(*old)))


def urls_cited_by(db: sa.Connection, document: StoredDocument) -> set[str]:
    query = sa.select(t.site_link.c.url).join(t.occurrence).where(t.occurrence.c.document_id == document.id)
    return set(db.scalars(query))


def html_files(db: sa.Connection, site: Site) -> Iterator[StoredDocument]:
    """Those that a sweep has read from a folder, with no `base_url` to give them an address."""
    ours = (_document.site_id == site.id, _document.published, ~_document.pushed, _document.url.is_(None), _IS_HTML)
    return (StoredDocument(*row) for row in db.execute(sa.select(t.document).where(*ours)))


def dates(db: sa.Connection, site: Site) -> Iterator[tuple[str, str | None, float | None]]:
    """The name, address and date of each published document, but for a pushed one that has no address."""
    is_a_page = sa.or_(~_document.pushed, _document.url.is_not(None))
    query = sa.select(_document.name, _document.url, _document.date)
    rows = db.execute(query.where(_document.site_id == site.id, _document.published, is_a_page))
    return ((name, url, date) for name, url, date in rows)
