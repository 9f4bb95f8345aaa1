"""Sites, and what is counted of them."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated

from fastapi import Query
from pydantic import Field

from mendlink.accounts import changes
from mendlink.accounts.callers import Caller
from mendlink.accounts.setting_words import SCHEDULE
from mendlink.store.queries.sites import list_sites as sites_of
from mendlink.store.records import CITED, Site, State, datetime_of
from mendlink.watch.health import TREND_DAYS, SiteHealth, health_of, trend_of
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.api.sweeps import SweepSummary
from mendlink.web.paging import MAX_LIMIT, Limit, Offset
from mendlink.web.routing import Admin, Editor, SiteInPath, Viewer, api_router

router = api_router("sites")


class Schedule(RequestBody):
    """Null means the server's setting. Periods are in seconds."""

    sweep_cron: str | None = Field(None, max_length=200, examples=["0 3 * * *"])
    report_cron: str | None = Field(None, max_length=200)
    timezone: str | None = Field(None, max_length=200)
    healthy_every: float | None = None
    failing_every: float | None = None


class WatchedSite(ResponseBody):
    name: str
    sources: list[str]
    base_url: str | None
    outbound: bool
    drift: bool | None = Field(
        description="Whether cited pages are watched for drift. Null means the server's setting."
    )
    preserve: bool
    schedule: Schedule
    totals: dict[str, int] = Field(description="The number of links in each state.")
    created_at: Time
    last_sweep: SweepSummary | None
    current_sweep: SweepSummary | None
    next_sweep_at: Time | None


class Sites(ResponseBody):
    sites: list[WatchedSite]
    total: int


class NewSite(RequestBody):
    name: str = Field(examples=["blog"])
    sources: list[str] = Field(
        [],
        fail_fast=True,
        examples=[["https://blog.example.org/"]],
        description="Web addresses to crawl, or `wordpress:` and an address; none if documents are pushed.",
    )
    base_url: str | None = Field(None, description="The site's own address, if no source gives it.")
    outbound: bool = Field(False, description="Check links to other sites. Only an admin may turn it on.")
    wordpress_auth: str | None = Field(None, description="`user:application-password`, for a `wordpress:` source.")


class SiteChange(RequestBody):
    """A field that is left out stays as it is."""

    sources: tuple[str, ...] = Field((), fail_fast=True, examples=[["https://docs.example.org/"]])
    base_url: str | None = None
    wordpress_auth: str | None = None


class Outbound(RequestBody):
    outbound: bool


class DriftSwitch(RequestBody):
    drift: bool


class Preserve(RequestBody):
    preserve: bool


class TrendDay(ResponseBody):
    date: dt.date
    totals: dict[str, int]


class Trend(ResponseBody):
    days: list[TrendDay]


@router.get("/sites")
def list_sites(context: Viewer, offset: Offset = 0, limit: Limit = MAX_LIMIT) -> Sites:
    with context.service.reading() as db:
        sites = sites_of(db, context.caller.organisation)
        return Sites(sites=[_shown(health_of(db, site)) for site in sites[offset : offset + limit]], total=len(sites))


@router.post("/sites", status_code=201)
def add_site(context: Editor, new: NewSite) -> WatchedSite:
    """If it has a source, its first sweep is queued."""
    site = changes.add_site(context.caller, new.name, new.sources, new.base_url, new.outbound, new.wordpress_auth)
    return _current(context.caller, site)


@router.get("/sites/{name}")
def get_site(context: Viewer, site: SiteInPath) -> WatchedSite:
    return _current(context.caller, site)


@router.patch("/sites/{name}")
def change_site(context: Editor, site: SiteInPath, change: SiteChange) -> WatchedSite:
    given = change.model_fields_set
    sources = change.sources if "sources" in given else site.sources
    base_url = change.base_url if "base_url" in given else site.settings.base_url
    if given & {"sources", "base_url"}:
        site = changes.set_sources(context.caller, site, sources, base_url)
    if "wordpress_auth" in given:
        site = changes.set_wordpress_auth(context.caller, site, change.wordpress_auth)
    return _current(context.caller, site)


@router.patch("/sites/{name}/schedule")
def change_schedule(context: Editor, site: SiteInPath, change: Schedule) -> WatchedSite:
    """A field that is left out stays as it is."""
    return _current(context.caller, changes.set_schedule(context.caller, site, change.model_dump(exclude_unset=True)))


@router.put("/sites/{name}/outbound")
def set_outbound(context: Admin, site: SiteInPath, switch: Outbound) -> WatchedSite:
    return _current(context.caller, changes.set_outbound(context.caller, site, switch.outbound))


@router.put("/sites/{name}/drift")
def set_drift(context: Editor, site: SiteInPath, switch: DriftSwitch) -> WatchedSite:
    return _current(context.caller, changes.set_drift(context.caller, site, switch.drift))


@router.put("/sites/{name}/preserve")
def set_preserve(context: Admin, site: SiteInPath, switch: Preserve) -> WatchedSite:
    """Whether the archive is asked to capture the outside pages that the site cites."""
    return _current(context.caller, changes.set_preserve(context.caller, site, switch.preserve))


@router.delete("/sites/{name}", status_code=204)
def remove_site(context: Admin, site: SiteInPath) -> None:
    changes.remove_site(context.caller, site)


@router.get("/sites/{name}/trend")
def get_trend(context: Viewer, site: SiteInPath, days: Annotated[int, Query(ge=1, le=1100)] = TREND_DAYS) -> Trend:
    """The totals of each day (UTC) on which the service ran, oldest first."""
    with context.service.reading() as db:
        trend = trend_of(db, health_of(db, site), context.now, days)
    return Trend(
        days=[TrendDay(date=datetime_of(day.day * 86400).date(), totals=_all_states(day.totals)) for day in trend]
    )


def _current(caller: Caller, site: Site) -> WatchedSite:
    with caller.service.reading() as db:
        return _shown(health_of(db, site))


def _shown(health: SiteHealth) -> WatchedSite:
    site = health.site
    return WatchedSite.model_validate(
        {key: getattr(site, key) for key in ("name", "sources", "outbound", "created_at", "next_sweep_at")}
        | {
            "base_url": changes.shown_base_url(site),
            "preserve": site.settings.preserve,
            "schedule": Schedule.model_construct(**{key: getattr(site.settings, key) for key in SCHEDULE}),
            "drift": site.settings.drift,
            "totals": _all_states(health.totals),
            "last_sweep": health.last,
            "current_sweep": health.under_way,
        }
    )


def _all_states(totals: Mapping[State, int]) -> dict[str, int]:
    return {state.value: totals.get(state, 0) for state in CITED}
