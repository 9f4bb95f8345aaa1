"""How a site is doing, at a glance."""

from collections import Counter

import sqlalchemy as sa
from msgspec import Struct

from mendlink.store.queries import sweeps, views
from mendlink.store.queries.documents import awaits_rereading
from mendlink.store.queries.views import Day
from mendlink.store.records import BROKEN, Site, State, Sweep, day_of

TREND_DAYS = 30


class SiteHealth(Struct, frozen=True):
    """`under_way` is the sweep that is running or else waiting, and `last` the latest that is over."""

    site: Site
    totals: Counter[State]
    under_way: Sweep | None
    last: Sweep | None

    @property
    def broken(self) -> int:
        return sum(self.totals[state] for state in BROKEN)

    @property
    def is_in_doubt(self) -> bool:
        """Whether the last sweep failed, or could not read the whole site."""
        return self.last is not None and bool(self.last.error or (self.site.sources and not self.last.whole))


def health_of(db: sa.Connection, site: Site) -> SiteHealth:
    recent = sweeps.list_sweeps(db, site, limit=4)
    under_way = next((sweep for sweep in reversed(recent) if not sweep.is_over), None)
    return SiteHealth(site, views.totals(db, site), under_way, next((sweep for sweep in recent if sweep.is_over), None))


def is_being_read(db: sa.Connection, site: Site) -> bool:
    """Whether links may be about to leave the site, or to come."""
    return awaits_rereading(db, site) or any(sweep.scanned_at is None for sweep in sweeps.open_sweeps(db, site.id))


def trend_of(db: sa.Connection, health: SiteHealth, now: float, days: int = TREND_DAYS) -> list[Day]:
    """Oldest first, and today as it stands now. A day on which nothing ran is missing."""
    today = day_of(now)
    past = [day for day in views.trend(db, health.site, now - (days - 1) * 86400) if day.day < today]
    return [*past, Day(today, dict(health.totals))] if health.totals else past


def broken_and_unverified_causes(
    db: sa.Connection, site: Site
) -> tuple[list[views.LinksOfCause], list[views.LinksOfCause]]:
    """Those of what is broken, and those of what could not be verified."""
    return views.by_cause(db, site), views.by_cause(db, site, (State.UNVERIFIED,))
