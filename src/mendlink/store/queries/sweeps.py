"""Sweeps, as recorded jobs."""

from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.database import upsert
from mendlink.store.records import Site, State, Sweep, SweepState, day_of
from mendlink.store.rows import count_rows, first
from mendlink.store.tables import service as t

_sweep = t.sweep.c
_OPEN = _sweep.state.in_([SweepState.QUEUED, SweepState.RUNNING])


def list_sweeps(db: sa.Connection, site: Site, offset: int = 0, limit: int = 50) -> list[Sweep]:
    """The newest first."""
    query = sa.select(t.sweep).where(_sweep.site_id == site.id).order_by(_sweep.number.desc())
    return [Sweep(*row) for row in db.execute(query.offset(offset).limit(limit))]


def sweep_count(db: sa.Connection, site: Site) -> int:
    return count_rows(db, _sweep.site_id == site.id)


def find_sweep(db: sa.Connection, site_id: int, number: int) -> Sweep | None:
    return first(db, Sweep, sa.select(t.sweep).where(_sweep.site_id == site_id, _sweep.number == number))


def open_sweeps(db: sa.Connection, site_id: int | None = None) -> list[Sweep]:
    """The queued and the running, oldest first; of every site unless one is named."""
    query = sa.select(t.sweep).where(_OPEN, sa.true() if site_id is None else _sweep.site_id == site_id)
    return [Sweep(*row) for row in db.execute(query.order_by(_sweep.queued_at, _sweep.number))]


def has_completed_one(db: sa.Connection, site: Site) -> bool:
    completed = sa.select(_sweep.number).where(_sweep.site_id == site.id, _sweep.state == SweepState.COMPLETED)
    return db.scalar(completed.limit(1)) is not None


def insert_sweep(db: sa.Connection, site: Site, everything: bool, now: float) -> Sweep:
    last = db.scalar(sa.select(sa.func.max(_sweep.number)).where(_sweep.site_id == site.id))
    sweep = Sweep(site.id, (last or 0) + 1, SweepState.QUEUED, everything, now)
    db.execute(sa.insert(t.sweep), structs.asdict(sweep))
    return sweep


def update_sweep(db: sa.Connection, sweep: Sweep, **values: Any) -> Sweep:
    db.execute(sa.update(t.sweep).where(_sweep.site_id == sweep.site_id, _sweep.number == sweep.number).values(values))
    return structs.replace(sweep, **values)


def count_checks(db: sa.Connection, site: Site, number: int) -> None:
    """Adds to the progress of the site's running sweep, if it has one."""
    running = sa.update(t.sweep).where(_sweep.site_id == site.id, _sweep.state == SweepState.RUNNING)
    db.execute(running.values(checked=_sweep.checked + number))


def save_day(db: sa.Connection, site: Site, totals: dict[State, int], now: float) -> None:
    upsert(db, t.site_day, [{"site_id": site.id, "day": day_of(now), "totals": totals}])
