"""Queries that only the dashboard and the API need, beside those of `views`."""

from collections.abc import Sequence

import sqlalchemy as sa

from mendlink.store.columns import storable
from mendlink.store.queries.links import links_by_id
from mendlink.store.queries.views import LinkFilter, Paged, list_links, place_counts, places, places_of, totals
from mendlink.store.records import OccurrenceInDocument, Site, SiteLink, State
from mendlink.store.tables import service as t

_FEW_PLACES = 20
_WORTH_A_SCAN = 0.2  # The share of all rows past which reading the table in order beats going through an index.

_document, _link, _sweep = t.document.c, t.site_link.c, t.sweep.c


def sweep_count(db: sa.Connection, site: Site) -> int:
    return db.execute(sa.select(sa.func.count()).where(_sweep.site_id == site.id)).scalar_one()


def any_page_url(db: sa.Connection, site: Site) -> str | None:
    """It tells where a site lives that has neither a source nor an address of its own."""
    query = sa.select(_document.url).where(_document.site_id == site.id, _document.url_key.is_not(None))
    url: str | None = db.scalar(query.limit(1))
    return url


def first_places(db: sa.Connection, links: Sequence[SiteLink], limit: int) -> dict[int, Paged[OccurrenceInDocument]]:
    """By the link's `id`. One query serves all but those that, like a footer's, are written in many places."""
    counts = place_counts(db, links)
    few = places_of(db, [link for link in links if counts.get(link.id, 0) <= _FEW_PLACES])
    return {
        link.id: Paged(few[link.id][:limit], len(few[link.id])) if link.id in few else places(db, link, limit=limit)
        for link in links
    }


def browse_links(db: sa.Connection, site: Site, wanted: LinkFilter, offset: int, limit: int) -> Paged[SiteLink]:
    """`views.list_links`, but a plain search reads its links once, where that would read them to count and to list."""
    if not wanted.search or wanted != LinkFilter(states=wanted.states, search=wanted.search):
        return list_links(db, site, wanted, offset, limit)
    counts, rows = totals(db, site), db.scalar(sa.select(sa.func.max(_link.id))) or 0
    is_wide = sum(counts[state] for state in wanted.states) > _WORTH_A_SCAN * rows
    contains = _link.url.contains if db.dialect.name == "sqlite" else _link.url.icontains  # SQLite's ignores case.
    worst_first = sa.case({state.value: rank for rank, state in enumerate(State)}, value=_link.state)
    query = (
        sa.select(_link.id, sa.func.count().over())
        .where(contains(storable(wanted.search), autoescape=True), _link.state.in_(wanted.states))
        .where((_link.site_id + 0 if is_wide else _link.site_id) == site.id)
        .order_by(worst_first, _link.host, _link.id)
    )
    found = db.execute(query.offset(offset).limit(limit)).all()
    if not found:
        return Paged([], browse_links(db, site, wanted, 0, 1).total if offset else 0)
    links = {link.id: link for link in links_by_id(db, [id for id, _ in found])}
    return Paged([links[id] for id, _ in found if id in links], found[0][1])
