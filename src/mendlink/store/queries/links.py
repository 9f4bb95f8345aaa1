"""Reading and changing a site's links. Every change goes through `save_links`, under the site's lock."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.model import Kind
from mendlink.store.database import execute_many, insert_into, insert_returning, update_by_id
from mendlink.store.queries.proposals import delete_proposals
from mendlink.store.queries.rollups import LinkEdit, roll_up
from mendlink.store.queries.search_blocks import add_to_blocks
from mendlink.store.queries.sites import raise_revision, update_site
from mendlink.store.records import Check, Site, SiteLink, State
from mendlink.store.rows import rows_in, values_of
from mendlink.store.tables import service as t
from mendlink.urls.readable import search_text

_link = t.site_link.c
_ALL = sa.select(t.site_link)
_FIELDS = SiteLink.__struct_fields__
_PAGE = 5_000
_ANALYSED_AT = (5_000, 25_000, 125_000)  # Sizes of a site.


def links_by_key(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> list[SiteLink]:
    return [SiteLink(*row) for row in rows_in(db, _ALL.where(_link.site_id == site.id), _link.key, keys)]


def links_by_id(db: sa.Connection, ids: Sequence[int]) -> list[SiteLink]:
    return [SiteLink(*row) for row in rows_in(db, _ALL, _link.id, ids)]


def links_by_subject(db: sa.Connection, subjects: Sequence[bytes]) -> list[SiteLink]:
    return [SiteLink(*row) for row in rows_in(db, _ALL, _link.subject, subjects)]


def sites_citing(db: sa.Connection, subjects: Sequence[bytes]) -> set[int]:
    return {row.site_id for row in rows_in(db, sa.select(_link.site_id).distinct(), _link.subject, subjects)}


def addresses_after(db: sa.Connection, site: Site, key: bytes) -> list[tuple[bytes, str]]:
    """The next few thousand keys and URLs, for going through a whole site in short transactions."""
    query = sa.select(_link.key, _link.url).where(_link.site_id == site.id, _link.key > key)
    return [(key, url) for key, url in db.execute(query.order_by(_link.key).limit(_PAGE))]


def working_links_on(db: sa.Connection, site: Site, hosts: Iterable[str]) -> list[tuple[int, str]]:
    """The ids and URLs of those on these hosts that are not known to fail."""
    query = sa.select(_link.id, _link.url).where(_link.site_id == site.id, _link.host.in_(list(hosts)))
    return [(id, url) for id, url in db.execute(query.where(_link.state.in_((State.HEALTHY, State.UNVERIFIED))))]


def unnotified_links(db: sa.Connection, site: Site) -> list[SiteLink]:
    """Those that have died or recovered since the last notification."""
    ours, notified = _link.site_id == site.id, sa.literal_column("told_dead", sa.Boolean)
    recovered = sa.text("told_dead")  # Spelled as in its index, which SQLite would otherwise pass over.
    return select_links(db, ours, _link.state == State.DEAD, ~notified) + select_links(
        db, ours, _link.state == State.HEALTHY, recovered
    )


def unnotified_drift(db: sa.Connection, site: Site) -> list[SiteLink]:
    drifted = select_links(db, _link.site_id == site.id, _link.state == State.DRIFTED)
    return [link for link in drifted if link.has_untold_drift]


def ignored_for_their_target(db: sa.Connection, site: Site) -> list[SiteLink]:
    """Those that redirect to an ignored URL. Unlike other ignored links, they are still checked."""
    return select_links(db, _link.site_id == site.id, _link.state == State.IGNORED, _link.subject.is_not(None))


def only_embedded(db: sa.Connection, ids: Sequence[int]) -> set[int]:
    """Those of these links that no reader can follow."""
    followed = sa.exists().where(t.occurrence.c.link_id == _link.id, t.occurrence.c.kind != Kind.EMBED)
    return {row.id for row in rows_in(db, sa.select(_link.id).where(~followed), _link.id, ids)}


def select_links(db: sa.Connection, *conditions: Any) -> list[SiteLink]:
    return [SiteLink(*row) for row in db.execute(_ALL.where(*conditions))]


def save_links(db: sa.Connection, site: Site, edits: Iterable[LinkEdit], now: float) -> dict[bytes, int]:
    """Writes what has changed, with the checks behind it and every count that follows. Gives the ids of new links."""
    changed = [(before, after) for before, after in edits if before != after]
    ids = _insert(db, [after for before, after in changed if before is None])
    _update(db, ((before, after) for before, after in changed if before))
    if checks := [structs.asdict(check) for check in _checks(changed, ids)]:
        execute_many(db, insert_into(db, t.link_check).on_conflict_do_nothing(), checks)
    delete_proposals(db, [after.id for before, after in changed if before and before.proposed and not after.proposed])
    roll_up(db, site.id, changed)
    if any(link and (link.state is State.DEAD or link.is_replaced_for_drift) for edit in changed for link in edit):
        raise_revision(db, site.id, "mends_revision")
    if any(
        link.state is (State.HEALTHY if link.told_dead else State.DEAD) or link.has_untold_drift for _, link in changed
    ):
        update_site(db, site.id, news_since=sa.func.coalesce(t.site.c.news_since, now))
    return ids


def _insert(db: sa.Connection, links: Sequence[SiteLink]) -> dict[bytes, int]:
    if not links:
        return {}
    rows: list[dict[str, Any]] = [values_of(link) | {"search_text": search_text(link.url)} for link in links]
    if db.dialect.name == "postgresql":
        ids = dict(insert_returning(db, sa.insert(t.site_link).returning(_link.key, _link.id), rows).all())
        _note_growth(db, links[0].site_id, len(links))
    else:
        execute_many(db, sa.insert(t.site_link), rows)
        ours = sa.select(_link.key, _link.id).where(_link.site_id == links[0].site_id)
        ids = dict(rows_in(db, ours, _link.key, [link.key for link in links]))
    add_to_blocks(db, links[0].site_id, {ids[row["key"]]: row["search_text"] or row["url"] for row in rows})
    return ids


def _note_growth(db: sa.Connection, site_id: int, added: int) -> None:
    """PostgreSQL takes a site that it has no statistics of to be tiny, and reads all of it to find a few links.

    By itself it takes new ones only when the whole table has grown by a tenth.
    """
    cause = t.site_cause.c
    had = db.scalar(sa.select(sa.func.sum(cause.links)).where(cause.site_id == site_id)) or 0
    if any(had < size <= had + added for size in _ANALYSED_AT):
        db.exec_driver_sql("ANALYZE (SKIP_LOCKED) site_link (site_id)")


def _update(db: sa.Connection, edits: Iterable[tuple[SiteLink, SiteLink]]) -> None:
    """Only the columns that differ are named, because SQLite rewrites every index on a column that is."""
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for before, after in edits:
        fields = zip(_FIELDS, structs.astuple(before), structs.astuple(after), strict=True)
        row = {name: new for name, old, new in fields if old != new}
        row["id"] = after.id
        alike.setdefault(tuple(row), []).append(row)
    for rows in alike.values():
        update_by_id(db, t.site_link, rows)


def _checks(edits: Sequence[LinkEdit], new_ids: dict[bytes, int]) -> Iterator[Check]:
    for before, after in edits:
        if after.finding is None or after.checked_at is None or (before and before.checked_at == after.checked_at):
            continue
        # A file that is still there is not worth a row, and a site can have millions of links to such.
        if not (after.local and before and before.finding == after.finding and not after.history.failures):
            yield Check(after.id or new_ids[after.key], after.checked_at, after.finding)
