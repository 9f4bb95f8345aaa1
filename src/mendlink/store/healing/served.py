"""The documents that the middleware has registered. They are pushed ones, told apart by their names."""

import sqlalchemy as sa

from mendlink.store.records import Site, StoredDocument
from mendlink.store.tables import service as t

PREFIX = "served:"

_document = t.document.c
_IS_SERVED = sa.and_(_document.pushed, _document.name.startswith(PREFIX))


def is_served(document: StoredDocument) -> bool:
    return document.pushed and document.name.startswith(PREFIX)


def count_served(db: sa.Connection, site: Site) -> int:
    return db.execute(sa.select(sa.func.count()).where(_document.site_id == site.id, _IS_SERVED)).scalar_one()


def served_before(db: sa.Connection, site: Site, before: float) -> list[str]:
    """The names of those that have not been registered again since."""
    old = (_document.site_id == site.id, _IS_SERVED, _document.updated_at < before)
    return list(db.scalars(sa.select(_document.name).where(*old)))


def urls_cited_by(db: sa.Connection, document: StoredDocument) -> set[str]:
    query = sa.select(t.site_link.c.url).join(t.occurrence).where(t.occurrence.c.document_id == document.id)
    return set(db.scalars(query))
