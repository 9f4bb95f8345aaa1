"""What happens by the clock. Any number of processes may do it at once; each tick still happens once."""

import contextlib

import sqlalchemy as sa

from mendlink.settings.service import next_tick
from mendlink.store.queries import retention, sites, sweeps, views
from mendlink.store.records import Site
from mendlink.watch.notify.queueing import post_changes, post_report
from mendlink.watch.service import NotFound, Service
from mendlink.watch.sweeps import queue_in

# Changes that are found between sweeps are gathered for this long, so that one dead host makes one message.
NEWS_SECONDS = 3600


def tick(service: Service) -> None:
    now = service.clock.now()
    with service.reading() as db:
        owed = sites.sites_with_a_tick(db, now, now - NEWS_SECONDS)
    for site_id in owed:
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
        if site.news_since is not None and site.news_since <= now - NEWS_SECONDS:
            post_changes(service, db, site)
        if site.next_report_at is not None and site.next_report_at <= now:
            sites.update_site(db, site.id, next_report_at=next_tick(settings.report_cron, settings.timezone, now))
            post_report(service, db, site)


def tidy(service: Service) -> None:
    """Notes each site's totals for its trend, and deletes what is older than `retention`."""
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
                    _follow_the_settings(service, db, site, now)
                    more = retention.forget_of_site(db, site, before)
    more = True
    while more:
        with service.writing() as db:
            more = retention.forget_checks(db, before)
    with service.writing() as db:
        retention.forget_the_rest(db, before, now)


def _follow_the_settings(service: Service, db: sa.Connection, site: Site, now: float) -> None:
    """The service's own schedule may have been changed since the site's next ticks were worked out."""
    settings = service.policy(db, site).settings
    for column, cron in ("next_sweep_at", settings.sweep_cron), ("next_report_at", settings.report_cron):
        planned, coming = getattr(site, column), next_tick(cron, settings.timezone, now)
        if planned != coming and (planned is None or planned > now):
            sites.update_site(db, site.id, **{column: coming})
