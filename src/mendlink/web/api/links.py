"""A site's links. Their fields have the names that they have in the JSON report."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import Path, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from mendlink.accounts import changes
from mendlink.accounts.changes import MAX_BULK
from mendlink.model import Basis, Kind, Reason, Standing, Verdict
from mendlink.store.queries import views
from mendlink.store.queries.views import first_occurrences
from mendlink.store.records import BROKEN, OccurrenceInDocument, Proposal, SiteLink, State
from mendlink.store.rows import Paged
from mendlink.watch.decisions import Action
from mendlink.watch.earlier_copies import earlier_page
from mendlink.watch.policy import Policy
from mendlink.web import downloads, listing
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.listing import LinkFilterQuery
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router, key_from_id

router = api_router("links")

OCCURRENCES_IN_A_LIST = 5

LinkId = Annotated[str, Path(description="The link's id.")]


class Hop(ResponseBody):
    status: int
    url: str


class Evidence(ResponseBody):
    """What one check found; all empty before the first."""

    verdict: Verdict | None = None
    reason: Reason | None = None
    basis: Basis | None = None
    detail: str = ""
    second_sign: str = ""
    rendered: bool = False
    status: int | None = None
    redirects: tuple[Hop, ...] = ()
    latency_ms: int | None = None


class LinkOccurrence(ResponseBody):
    source: str
    url: str | None
    title: str
    line: int
    column: int
    written: str
    text: str
    kind: Kind
    edit_url: str | None = Field(description="Where a CMS lets a person edit the post.")


class WatchedLink(Evidence):
    id: str
    url: str
    host: str
    state: State
    standing: Standing
    checked_at: Time | None
    last_ok_at: Time | None
    note: str | None = Field(description="Of the person who marked it fine.")
    replacement: str | None = Field(description="Set by a person.")
    proposed: str | None = Field(description="Found by the service.")
    withheld: str | None = Field(
        description="Why a dead, failing or drifted link is not mended, and what would settle it."
    )
    candidates: list[str] = Field(description="Likely new homes of a dead link. Only a person can choose one.")
    occurrence_count: int
    occurrences: list[LinkOccurrence] = Field(description="The first few.")


class PastCheck(Evidence):
    at: Time


class LinkProposal(ResponseBody):
    kind: str = Field(description="moved or archived")
    url: str
    reason: str
    captured_at: Time | None


class PageThen(ResponseBody):
    title: str
    at: Time = Field(description="Noon (UTC) of the day on which the fingerprint was taken.")
    archive_url: str | None = Field(description="Where the archive would have its copy of that day.")


class PageNow(ResponseBody):
    title: str
    opening: str


class WholeLink(WatchedLink):
    then: PageThen | None = Field(description="The page in its fingerprint, if it has one.")
    now: PageNow | None = Field(description="What it shows instead, if it has drifted.")
    history: list[PastCheck] = Field(description="The last 200 checks, the newest first.")
    proposals: list[LinkProposal]


class Links(ResponseBody):
    links: list[WatchedLink]
    total: int


class Occurrences(ResponseBody):
    occurrences: list[LinkOccurrence]
    total: int


class Decision(RequestBody):
    action: Action
    links: list[str] = Field(max_length=MAX_BULK, description="Their ids.", examples=[["LINK"]])
    note: str = ""


class Decided(ResponseBody):
    done: int = Field(description="The number of links that it applied to.")


class Replacement(RequestBody):
    url: str | None = Field(description="Null takes it back.", examples=["https://example.org/new"])


@router.get("/sites/{name}/links")
def list_links(
    context: Viewer, site: SiteInPath, wanted: LinkFilterQuery, offset: Offset = 0, limit: Limit = PAGE_SIZE
) -> Links:
    """By default the dead and the failing, in that order."""
    with context.service.reading() as db:
        found = views.list_links(db, site, wanted, offset, limit)
        places = first_occurrences(db, found.items, OCCURRENCES_IN_A_LIST, wanted.document)
    return Links.model_validate(
        {"links": [_fields(link, places[link.id]) for link in found.items], "total": found.total}
    )


@router.get(
    "/sites/{name}/links.csv",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_links(context: Viewer, site: SiteInPath, wanted: LinkFilterQuery) -> Response:
    """A row for each place where a link is written."""
    return downloads.links(context.service, site, wanted)


@router.post("/sites/{name}/decisions")
def decide(context: Editor, site: SiteInPath, decision: Decision) -> Decided:
    """Checks links again, marks or unmarks them as fine, ignores or unignores them, or renews their fingerprints.

    Unknown ids are passed over, and so are links that the action would not change.
    """
    keys = [key_from_id(id) for id in decision.links]
    return Decided(done=changes.decide(context.caller, site, decision.action, keys, decision.note).links)


@router.get("/sites/{name}/links/{link}")
def get_link(context: Viewer, site: SiteInPath, link: LinkId) -> WholeLink:
    with context.service.reading() as db:
        found = listing.get_link(db, site, link)
    proposals = context.request.app.state.static_sites.proposals(context.service, site, found)
    with context.service.reading() as db:
        return _whole(db, context.service.policy(db, site), found, proposals)


@router.get("/sites/{name}/links/{link}/occurrences")
def list_occurrences(
    context: Viewer, site: SiteInPath, link: LinkId, offset: Offset = 0, limit: Limit = PAGE_SIZE
) -> Occurrences:
    with context.service.reading() as db:
        places = views.occurrences(db, listing.get_link(db, site, link), offset, limit)
    return Occurrences.model_validate({"occurrences": places.items, "total": places.total})


@router.put("/sites/{name}/links/{link}/replacement")
def set_replacement(context: Editor, site: SiteInPath, link: LinkId, replacement: Replacement) -> WholeLink:
    with context.service.reading() as db:
        found = listing.get_link(db, site, link)
    changes.set_replacement(context.caller, site, found.key, found.url, replacement.url)
    return get_link(context, site, link)


@router.post("/sites/{name}/links/{link}/earlier-copy")
async def use_earlier_copy(context: Editor, site: SiteInPath, link: LinkId) -> WholeLink:
    """Looks up the archive's copy of what a drifted link used to show, and sets it as the replacement."""
    await changes.use_earlier_copy(context.caller, site, await context.service.read(listing.get_link, site, link))
    return await context.service.call(get_link, context, site, link)


def _whole(db: sa.Connection, policy: Policy, link: SiteLink, proposals: list[Proposal]) -> WholeLink:
    history = [{"at": check.at, **dict(Evidence.model_validate(check.finding))} for check in views.history(db, link)]
    more = {"history": history, "proposals": proposals}
    drift = {"then": earlier_page(policy, link), "now": link.drift}
    return WholeLink.model_validate(_fields(link, views.occurrences(db, link)) | more | drift)


def _fields(link: SiteLink, places: Paged[OccurrenceInDocument]) -> dict[str, object]:
    same = ("url", "host", "state", "standing", "checked_at", "replacement")
    return {
        **(dict(Evidence.model_validate(link.shown)) if link.shown else {}),
        **{name: getattr(link, name) for name in same},
        "id": link.key.hex(),
        "proposed": link.remedy_found,
        "last_ok_at": link.history.last_ok_at,
        "note": link.overruled,
        "withheld": link.withheld.value if link.state in (*BROKEN, State.DRIFTED) and link.withheld else None,
        "candidates": link.candidates or (),
        "occurrence_count": places.total,
        "occurrences": places.items,
    }
