"""The first page: every site's health."""

from fastapi import Response
from msgspec import Struct

from mendlink.store.queries.sites import list_sites
from mendlink.store.queries.views import Day
from mendlink.store.records import State, day_of
from mendlink.watch.health import TREND_DAYS, health_of, trend_of
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Viewer, page_router

router = page_router()


class Bar(Struct, frozen=True):
    """One day of a chart. `known` is false if nothing ran on it."""

    at: float
    known: bool
    dead: int
    failing: int

    @property
    def broken(self) -> int:
        return self.dead + self.failing


@router.get("/")
def overview(context: Viewer, page: PageNumber = 1) -> Response:
    offset, limit = window(page)
    with context.service.reading() as db:
        sites = list_sites(db, context.caller.organisation)
        healths = [health_of(db, site) for site in sites[offset : offset + limit]]
        cards = [(health, _bars(trend_of(db, health, context.now), context.now)) for health in healths]
    is_busy = any(health.under_way for health in healths)
    return context.page("overview.html", cards=cards, total=len(sites), page=page, is_busy=is_busy)


def _bars(trend: list[Day], now: float) -> list[Bar]:
    totals, today = {day.day: day.totals for day in trend}, day_of(now)
    bars = []
    for day in range(today - TREND_DAYS + 1, today + 1):
        counts = totals.get(day, {})
        bars.append(Bar(day * 86400, day in totals, counts.get(State.DEAD, 0), counts.get(State.FAILING, 0)))
    return bars
