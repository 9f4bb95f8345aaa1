"""What is broken on a site, counted by cause, by host and by page. The most frequent come first."""

from pydantic import Field

from mendlink.model import Reason
from mendlink.store.queries import views
from mendlink.watch.health import broken_and_unverified_causes
from mendlink.web.api.bodies import Id, ResponseBody
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import SiteInPath, Viewer, api_router

router = api_router("links")


class CauseCount(ResponseBody):
    reason: Reason | None
    status: int | None
    links: int


class Causes(ResponseBody):
    broken: list[CauseCount]
    unverified: list[CauseCount]


class Counts(ResponseBody):
    links: int
    broken: int = Field(description="The dead and the failing.")
    dead: int
    unverified: int


class HostCounts(Counts):
    host: str


class PageCounts(Counts):
    id: Id = Field(validation_alias="key", description="For the links' filter `document`.")
    name: str = Field(description="Its source, or the id that it was pushed under.")
    url: str | None
    title: str


class Hosts(ResponseBody):
    hosts: list[HostCounts]
    total: int


class Pages(ResponseBody):
    pages: list[PageCounts]
    total: int


@router.get("/sites/{name}/causes")
def list_causes(context: Viewer, site: SiteInPath) -> Causes:
    with context.service.reading() as db:
        broken, unverified = broken_and_unverified_causes(db, site)
    return Causes.model_validate({"broken": broken, "unverified": unverified})


@router.get("/sites/{name}/hosts")
def list_hosts(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> Hosts:
    """Those with broken links."""
    with context.service.reading() as db:
        found = views.by_host(db, site, offset, limit)
    return Hosts.model_validate({"hosts": found.items, "total": found.total})


@router.get("/sites/{name}/pages")
def list_pages(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> Pages:
    """Those with broken links."""
    with context.service.reading() as db:
        found = views.by_page(db, site, offset, limit)
    return Pages.model_validate({"pages": found.items, "total": found.total})
