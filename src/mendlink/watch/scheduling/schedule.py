"""Scheduled work. Any number of processes may do it at once; each tick still happens once."""

import contextlib

import sqlalchemy as sa

from mendlink.settings.service import next_tick
from mendlink.store.queries import retention, sites, sweeps, views
from mendlink.store.records import Site
from mendlink.watch.notify.queueing import queue_changes, queue_report
from mendlink.watch.service import NotFound, Service
from mendlink.watch.sweeps import queue_in

# Changes that are found between sweeps are gathered for this long, so that one dead host makes one message.
BATCH_SECONDS = 3600


def tick(service: Service) -> None:
    now = service.clock.now()
    with service.reading() as db:
        due_ids = sites.sites_due(db, now, now - BATCH_SECONDS)
    for site_id in due_ids:
        with contextlib.suppress(NotFound):
            tick_site(service, site_id)


def tick_site(service: Service, site_id: int, *, swept: bool = False) -> None:
    """The next tick is counted from now, so however many were missed, one runs. `swept` says that it just has."""
    with service.changing(site_id) as (db, site):
        settings, now = service.policy(db, site).settings, service.clock.now()
        if site.next_sweep_at is not None and site.next_sweep_at <= now:
            sites.update_site(db, site.id, next_sweep_at=next_tick(settings.sweep_cron, settings.timezone, now))
            if not swept:
                queue_in(db, site, False, now)
        if site.news_since is not None and site.news_since <= now - BATCH_SECONDS:
            queue_changes(service, db, site)
        if site.next_report_at is not None and site.next_report_at <= now:
            sites.update_site(db, site.id, next_report_at=next_tick(settings.report_cron, settings.timezone, now))
            queue_report(service, db, site)


def clean_up(service: Service) -> None:
    """Records each site's totals for its trend, and deletes what is older than `retention`."""
    now = service.clock.now()
    before = now - service.settings.retention
    with service.reading() as db:
        site_ids = sites.all_site_ids(db)
    for site_id in site_ids:
        more = True
        with contextlib.suppress(NotFound):
            while more:
                with service.changing(site_id) as (db, site):
                    if totals := dict(views.totals(db, site)):
                        sweeps.save_day(db, site, totals, now)
                    _update_schedule(service, db, site, now)
                    more = retention.delete_old_of_site(db, site, before)
    more = True
    while more:
        with service.writing() as db:
            more = retention.delete_old_checks(db, before)
    with service.writing() as db:
        retention.delete_old_shared(db, before, now)


def _update_schedule(service: Service, db: sa.Connection, site: Site, now: float) -> None:
    """The service's own schedule may have been changed since the site's next ticks were worked out."""
    settings = service.policy(db, site).settings
    for column, cron in ("next_sweep_at", settings.sweep_cron), ("next_report_at", settings.report_cron):
        planned, coming = getattr(site, column), next_tick(cron, settings.timezone, now)
        if planned != coming and (planned is None or planned > now):
            sites.update_site(db, site.id, **{column: coming})
