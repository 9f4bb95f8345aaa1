"""The documents that a sweep has read from a folder of HTML, with no `base_url` to give them an address."""

from collections.abc import Iterator

import sqlalchemy as sa

from mendlink.store.records import Site, StoredDocument
from mendlink.store.tables import service as t

_document = t.document.c
_IS_HTML = sa.or_(_document.name.endswith(".html"), _document.name.endswith(".htm"))


def html_files(db: sa.Connection, site: Site) -> Iterator[StoredDocument]:
    ours = (_document.site_id == site.id, _document.published, ~_document.pushed, _document.url.is_(None), _IS_HTML)
    return (StoredDocument(*row) for row in db.execute(sa.select(t.document).where(*ours)))
