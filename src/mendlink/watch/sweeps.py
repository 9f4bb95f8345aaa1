"""A sweep's life: queued, scanned by one process, checked by any, and finished by whichever sees that it is done."""

import contextlib

import sqlalchemy as sa

from mendlink.store.database import shared_time
from mendlink.store.queries import due, views
from mendlink.store.queries import sweeps as store
from mendlink.store.queries.sites import update_site
from mendlink.store.records import Site, State, Sweep, SweepState
from mendlink.watch.logs import log
from mendlink.watch.service import NotFound, Service

MAX_ATTEMPTS = 3


def queue_sweep(service: Service, site: Site, *, everything: bool = False, accepts: bool = False) -> Sweep:
    """With `everything`, all links are checked, due or not. With `accepts`, what it finds is not taken for an outage,
    and pages that cannot be read are given up. A sweep that is already waiting serves for this one too."""
    with service.changing(site.id) as (db, site):
        return queue_in(db, site, everything, service.clock.now(), accepts=accepts)


def queue_in(db: sa.Connection, site: Site, everything: bool, now: float, *, accepts: bool = False) -> Sweep:
    """`queue_sweep`, for a caller who holds the site's lock."""
    waiting = (sweep for sweep in store.open_sweeps(db, site.id) if sweep.state is SweepState.QUEUED)
    sweep = next(waiting, None) or store.insert_sweep(db, site, everything, now)
    return store.update_sweep(db, sweep, everything=everything or sweep.everything, accepts=accepts or sweep.accepts)


def sites_to_scan(db: sa.Connection) -> list[int]:
    """Those with a sweep that is queued, or whose scanner's lease has expired."""
    unscanned = [sweep for sweep in store.open_sweeps(db) if sweep.scanned_at is None]
    now = shared_time(db)
    busy = {sweep.site_id for sweep in unscanned if sweep.leased_until > now}
    return list(dict.fromkeys(sweep.site_id for sweep in unscanned if sweep.site_id not in busy))


def claim_scan(service: Service, site_id: int, holder: str) -> Sweep | None:
    """The site's newest sweep, if it wants a scan and nobody is scanning the site. Any earlier one is ended."""
    with service.changing(site_id) as (db, site):
        sweeps, now, lease_from = store.open_sweeps(db, site.id), service.clock.now(), shared_time(db)
        unscanned = [sweep for sweep in sweeps if sweep.scanned_at is None]
        if not unscanned or any(sweep.leased_until > lease_from for sweep in unscanned):
            return None
        sweep = max(unscanned, key=lambda sweep: sweep.number)
        for earlier in sweeps:
            if earlier is sweep:
                continue
            if earlier.scanned_at is None:
                _finish(service, db, site, earlier, "its process ended during the scan")
            else:
                note = f"The checks that were left passed to sweep {sweep.number}."
                _finish(service, db, site, store.update_sweep(db, earlier, notes=(*earlier.notes, note)))
        if sweep.attempts >= MAX_ATTEMPTS:
            _finish(service, db, site, sweep, f"the process that scanned it ended, {MAX_ATTEMPTS} times in a row")
            return None
        log("sweep.started", site=site.name, site_id=site.id, sweep=sweep.number, attempt=sweep.attempts + 1)
        return store.update_sweep(
            db,
            sweep,
            state=SweepState.RUNNING,
            started_at=sweep.started_at or now,
            documents=0,
            occurrences=0,
            attempts=sweep.attempts + 1,
            holder=holder,
            leased_until=lease_from + due.LEASE_SECONDS,
        )


def finish_sweeps(service: Service, site_id: int | None = None) -> None:
    """Finishes those that have nothing left to check."""
    with service.reading() as db:
        done = [
            sweep
            for sweep in store.open_sweeps(db, site_id)
            if sweep.scanned_at and (service.settings.offline or not due.has_due(db, sweep.site_id, sweep.scanned_at))
        ]
    for sweep in done:
        with contextlib.suppress(NotFound):
            end_sweep(service, sweep)


def end_sweep(service: Service, sweep: Sweep, error: str | None = None) -> None:
    """Unless it is over already."""
    with service.changing(sweep.site_id) as (db, site):
        current = store.find_sweep(db, site.id, sweep.number)
        if current and not current.is_over:
            _finish(service, db, site, current, error)


def _finish(service: Service, db: sa.Connection, site: Site, sweep: Sweep, error: str | None = None) -> None:
    from mendlink.watch.notify.queueing import queue_changes, queue_sweep_news  # Queueing a sweep loads no mailer.

    now, totals, error = service.clock.now(), dict(views.totals(db, site)), error or sweep.error
    state = SweepState.FAILED if error else SweepState.COMPLETED
    # Nothing is dead after one sweep, so whoever has just added a broken site would hear nothing for a day.
    is_unreported = not error and State.FAILING in totals and State.DEAD not in totals
    if is_unreported and site.next_report_at is not None and not store.has_completed_one(db, site):
        update_site(db, site.id, next_report_at=now)
    to_check = max(sweep.to_check, sweep.checked)
    store.update_sweep(
        db, sweep, state=state, error=error, finished_at=now, totals=totals, to_check=to_check, holder=None
    )
    store.save_day(db, site, totals, now)
    queue_changes(service, db, site)
    queue_sweep_news(service, db, site)
    log(f"sweep.{state}", site=site.name, site_id=site.id, sweep=sweep.number, checked=sweep.checked, error=error)
