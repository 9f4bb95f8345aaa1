"""The links that wait to be preserved, and what became of the others."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from mendlink.model import Kind, Reason
from mendlink.store.database import insert_into, upsert
from mendlink.store.queries.links import links_by_id
from mendlink.store.records import Site, SiteLink, State
from mendlink.store.tables import service as t

_LEASE = "(preserving)"  # No host has this name.
_link, _kept, _document, _lease = t.site_link.c, t.preservation.c, t.document.c, t.host_lease.c


class DueLink(NamedTuple):
    """`date` is that of its latest citation. `cited_by` is the address of a document that cites it, if one has any."""

    link: SiteLink
    date: float
    cited_by: str | None


class Preservation(NamedTuple):
    link_id: int
    result: str | None
    reason: str
    at: float
    due_at: float
    serves_until: float | None = None


def due_links(
    db: sa.Connection, site: Site, reasons: Collection[Reason], own: Collection[str], now: float, limit: int
) -> list[DueLink]:
    """Newest citation first, and none that starts with a prefix in `own`. With no date, a link's is when it came."""
    date = sa.func.max(sa.func.coalesce(_document.date, _link.cited_at))
    query = (
        sa.select(_link.id, date, sa.func.max(_document.url))
        .select_from(t.site_link.join(t.occurrence).join(t.document))
        .outerjoin(t.preservation, _kept.link_id == _link.id)
        .where(_link.site_id == site.id, _link.subject.is_not(None), _link.reason.in_(reasons))
        .where(t.occurrence.c.kind != Kind.EMBED, sa.func.coalesce(_kept.due_at, now) <= now)
        .where(*(~_link.url.startswith(prefix, autoescape=True) for prefix in own))
        .group_by(_link.id, _kept.serves_until)
        .having(_kept.serves_until.is_(None) | (date > _kept.serves_until))
        .order_by(date.desc(), _link.id)
    )
    rows = db.execute(query.limit(limit)).all()
    links = {link.id: link for link in links_by_id(db, [row[0] for row in rows])}
    return [DueLink(links[link_id], cited, url) for link_id, cited, url in rows if link_id in links]


def save(db: sa.Connection, rows: Sequence[Preservation]) -> None:
    """The site must be locked. A link may have been deleted while it was being captured."""
    there = {link.id for link in links_by_id(db, [row.link_id for row in rows])}
    upsert(db, t.preservation, [row._asdict() for row in rows if row.link_id in there])


def counts(db: sa.Connection, site: Site) -> dict[str, int]:
    query = _of_site(site, _kept.result, sa.func.count()).where(_kept.result.is_not(None)).group_by(_kept.result)
    return {row[0]: row[1] for row in db.execute(query)}


def latest(db: sa.Connection, site: Site, results: Collection[str], limit: int) -> list[tuple[str, str]]:
    """The links that last had one of these results, each with the reason."""
    query = _of_site(site, _link.url, _kept.reason).where(_kept.result.in_(results)).order_by(_kept.at.desc())
    return [(url, reason) for url, reason in db.execute(query.limit(limit))]


def lease(db: sa.Connection, holder: str, now: float, until: float) -> bool:
    """Takes or extends the one right to use the archive's account. False if another has it."""
    taken, free = {"holder": holder, "leased_until": until}, (_lease.leased_until <= now) | (_lease.holder == holder)
    insert = insert_into(db, t.host_lease).values(host=_LEASE, **taken)
    statement = insert.on_conflict_do_update(index_elements=["host"], set_=taken, where=free)
    return db.scalar(statement.returning(_lease.host)) is not None


def _of_site(site: Site, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(*columns).select_from(t.preservation.join(t.site_link))
    return query.where(_link.site_id == site.id, _link.state != State.UNCITED)
