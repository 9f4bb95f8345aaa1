"""Queries that only the dashboard and the API need, beside those of `views`."""

from collections.abc import Sequence

import sqlalchemy as sa

from mendlink.store import tables as t
from mendlink.store.records import Place, Site, SiteLink
from mendlink.store.views import Paged, place_counts, places, places_of

_FEW_PLACES = 20

_document, _sweep = t.document.c, t.sweep.c


def sweep_count(db: sa.Connection, site: Site) -> int:
    return db.execute(sa.select(sa.func.count()).where(_sweep.site_id == site.id)).scalar_one()


def any_page_url(db: sa.Connection, site: Site) -> str | None:
    """It tells where a site lives that has neither a source nor an address of its own."""
    query = sa.select(_document.url).where(_document.site_id == site.id, _document.url_key.is_not(None))
    url: str | None = db.scalar(query.limit(1))
    return url


def first_places(db: sa.Connection, links: Sequence[SiteLink], limit: int) -> dict[int, Paged[Place]]:
    """By the link's `id`. One query serves all but those that, like a footer's, are written in many places."""
    counts = place_counts(db, links)
    few = places_of(db, [link for link in links if counts.get(link.id, 0) <= _FEW_PLACES])
    return {
        link.id: Paged(few[link.id][:limit], len(few[link.id])) if link.id in few else places(db, link, limit=limit)
        for link in links
    }
