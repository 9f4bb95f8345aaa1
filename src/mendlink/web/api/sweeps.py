"""A site's sweeps."""

from pydantic import Field

from mendlink.accounts import changes
from mendlink.store.queries import sweeps
from mendlink.store.queries.sweeps import sweep_count
from mendlink.store.records import SweepState
from mendlink.watch.sweeps import queue_sweep
from mendlink.web import listing
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.listing import SweepNumber
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router

router = api_router("sweeps")


class SweepSummary(ResponseBody):
    number: int
    state: SweepState
    everything: bool
    queued_at: Time
    started_at: Time | None
    finished_at: Time | None
    documents: int
    checked: int
    to_check: int
    totals: dict[str, int] = Field(description="The site's links in each state when the sweep ended.")
    error: str | None
    whole: bool = Field(description="Whether all of the site was read.")
    unread: int = Field(description="Documents that could not be read, and whose links were kept.")


class SweepProblem(ResponseBody):
    source: str
    message: str


class WholeSweep(SweepSummary):
    notes: list[str]
    problems: list[SweepProblem]
    orphans: list[str] = Field(description="Pages that only a sitemap names.")


class Sweeps(ResponseBody):
    sweeps: list[SweepSummary]
    total: int


class NewSweep(RequestBody):
    everything: bool = Field(False, description="Check every link, due or not.")
    accept: bool = Field(False, description="Take the site as it is: no outage, and no unread documents kept.")


@router.get("/sites/{name}/sweeps")
def list_sweeps(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> Sweeps:
    """The newest first."""
    with context.service.reading() as db:
        found = sweeps.list_sweeps(db, site, offset, limit)
        return Sweeps.model_validate({"sweeps": found, "total": sweep_count(db, site)})


@router.post("/sites/{name}/sweeps", status_code=202)
def start_sweep(context: Editor, site: SiteInPath, new: NewSweep | None = None) -> SweepSummary:
    """Queues one. If one is waiting already, that is the answer."""
    everything, accept = (new.everything, new.accept) if new else (False, False)
    if accept:
        return SweepSummary.model_validate(changes.accept_site(context.caller, site, everything=everything))
    return SweepSummary.model_validate(queue_sweep(context.service, site, everything=everything))


@router.get("/sites/{name}/sweeps/{number}")
def get_sweep(context: Viewer, site: SiteInPath, number: SweepNumber) -> WholeSweep:
    with context.service.reading() as db:
        return WholeSweep.model_validate(listing.get_sweep(db, site, number))
