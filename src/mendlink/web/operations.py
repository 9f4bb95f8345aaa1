"""What machines ask of the server itself: its health, its metrics, and the description of its API."""

from collections.abc import Iterable, Iterator
from typing import Any

import sqlalchemy as sa
from fastapi.responses import PlainTextResponse

from mendlink import __version__
from mendlink.store.accounts.users import organisations_with_users
from mendlink.store.queries import sites, sweeps, views
from mendlink.store.records import CITED, Site, SweepState
from mendlink.web.routing import Anyone, api_router

router = api_router("operations", prefix="")

Sample = tuple[dict[str, object], float]


@router.get("/healthz")
def health(visit: Anyone) -> dict[str, str]:
    """200 if the database answers, and 503 if it does not."""
    with visit.service.reading() as db:
        organisations_with_users(db, 1)
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra={"security": [{}, {"token": []}]})
def metrics(visit: Anyone) -> PlainTextResponse:
    """For Prometheus. A token adds the series of its organisation's sites."""
    statuses = sorted(visit.request.app.state.statuses.copy().items())
    lines = [
        *_family("build_info", "The version that is running.", [({"version": __version__}, 1)]),
        *_family("http_responses_total", "Responses of this process.", [({"code": code}, n) for code, n in statuses]),
    ]
    with visit.service.reading() as db:
        waiting = [sweep.queued_at for sweep in sweeps.open_sweeps(db) if sweep.state is SweepState.QUEUED]
        waited = visit.now - min(waiting, default=visit.now)
        lines += _family("sweep_wait_seconds", "How long the oldest queued sweep has waited.", [({}, waited)])
        if visit.caller:
            lines += _of_sites(db, sites.list_sites(db, visit.caller.organisation))
    return PlainTextResponse("".join(lines), media_type="text/plain; version=0.0.4")


@router.get("/openapi.json", include_in_schema=False)
def openapi(visit: Anyone) -> dict[str, Any]:
    described: dict[str, Any] = visit.request.app.openapi()
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return described


def _of_sites(db: sa.Connection, watched: list[Site]) -> Iterator[str]:
    links: list[Sample] = []
    finished: list[Sample] = []
    failed: list[Sample] = []
    for site in watched:
        totals = views.totals(db, site)
        links += [({"site": site.name, "state": state}, totals[state]) for state in CITED]
        if last := next((sweep for sweep in sweeps.list_sweeps(db, site, limit=3) if sweep.is_over), None):
            finished.append(({"site": site.name}, last.finished_at or 0))
            failed.append(({"site": site.name}, int(last.state is SweepState.FAILED)))
    yield from _family("links", "A site's links in each state.", links)
    yield from _family("last_sweep_timestamp_seconds", "When a site's last sweep ended.", finished)
    yield from _family("last_sweep_failed", "1 if a site's last sweep failed.", failed)


def _family(name: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
    """No label needs escaping: a site's name is letters, digits and `._-`."""
    yield f"# HELP mendlink_{name} {meaning}\n"
    yield f"# TYPE mendlink_{name} {'counter' if name.endswith('_total') else 'gauge'}\n"
    for labels, value in samples:
        spelled = ",".join(f'{label}="{text}"' for label, text in labels.items())
        yield f"mendlink_{name}{f'{{{spelled}}}' if spelled else ''} {round(value, 3)}\n"
