"""The paths that answered 404, and what their visitors were shown and chose. Change them under the site's lock."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.store.database import batches, insert_into, upsert
from mendlink.store.records import Site
from mendlink.store.rows import Paged, count_rows, paged, rows_in
from mendlink.store.tables import healing as t
from mendlink.suggest.pages import Candidate

MAX_PATHS = 5_000
MAX_VISITORS = 100  # Of one path: the latest.

_path, _visit = t.missing_path.c, t.missing_visit.c


class MissingPathRow(Struct, frozen=True):
    """`candidates` are the suggestions that were last made for it, and `sure` the one that it was redirected to."""

    site_id: int
    key: bytes
    path: str
    hits: int
    seen_at: float
    candidates: tuple[Candidate, ...] = ()
    sure: str | None = None


class MissingPathVisit(Struct, frozen=True):
    """One visitor's part in one missing path. The visitor and the pages are short hashes."""

    site_id: int
    key: bytes
    visitor: str
    shown: tuple[str, ...]
    clicked: str | None
    seen_at: float


def most_frequent(db: sa.Connection, site: Site, offset: int = 0, limit: int = 50) -> Paged[MissingPathRow]:
    query = sa.select(t.missing_path).where(_path.site_id == site.id)
    return paged(db, MissingPathRow, query.order_by(_path.hits.desc(), _path.seen_at.desc(), _path.key), offset, limit)


def sure_page(db: sa.Connection, site: Site, key: bytes) -> str | None:
    page: str | None = db.scalar(sa.select(_path.sure).where(_path.site_id == site.id, _path.key == key))
    return page


def last_seen(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> dict[str, float]:
    """When each of these paths last answered 404, if it has."""
    ours = sa.select(_path.path, _path.seen_at).where(_path.site_id == site.id)
    return dict(rows_in(db, ours, _path.key, keys))


def add_hits(db: sa.Connection, paths: Sequence[MissingPathRow]) -> None:
    """One without candidates leaves the earlier ones as they are."""
    insert = insert_into(db, t.missing_path)
    counted = {"hits": _path.hits + insert.excluded.hits, "seen_at": insert.excluded.seen_at}
    suggested = counted | {"candidates": insert.excluded.candidates, "sure": insert.excluded.sure}
    for has_candidates, changes in (False, counted), (True, suggested):
        if rows := [structs.asdict(path) for path in paths if bool(path.candidates) is has_candidates]:
            db.execute(insert.on_conflict_do_update(index_elements=["site_id", "key"], set_=changes), rows)


def visits(db: sa.Connection, site: Site, keys: Sequence[bytes]) -> list[MissingPathVisit]:
    ours = sa.select(t.missing_visit).where(_visit.site_id == site.id)
    return [MissingPathVisit(*row) for row in rows_in(db, ours, _visit.key, keys)]


def save_visits(db: sa.Connection, changed: Sequence[MissingPathVisit], dropped: Sequence[MissingPathVisit]) -> None:
    upsert(db, t.missing_visit, [structs.asdict(visit) for visit in changed])
    for batch in batches(dropped):
        which = sa.tuple_(_visit.key, _visit.visitor).in_([(visit.key, visit.visitor) for visit in batch])
        db.execute(sa.delete(t.missing_visit).where(_visit.site_id == batch[0].site_id, which))


def delete_visits(db: sa.Connection, site: Site, key: bytes) -> None:
    db.execute(sa.delete(t.missing_visit).where(_visit.site_id == site.id, _visit.key == key))


def trim(db: sa.Connection, site: Site) -> None:
    """Past the limit the rarest go, and a tenth more, so that a new path has time to prove frequent."""
    if (excess := count_rows(db, _path.site_id == site.id) - MAX_PATHS) > 0:
        rarest = sa.select(_path.key).where(_path.site_id == site.id).order_by(_path.hits, _path.seen_at)
        spare = rarest.limit(excess + MAX_PATHS // 10)
        db.execute(sa.delete(t.missing_path).where(_path.site_id == site.id, _path.key.in_(spare)))


def delete_before(db: sa.Connection, site: Site, before: float) -> None:
    db.execute(sa.delete(t.missing_path).where(_path.site_id == site.id, _path.seen_at < before))
    db.execute(sa.delete(t.missing_visit).where(_visit.site_id == site.id, _visit.seen_at < before))
