"""What is broken on a site, by the host that it leads to and by the page that it is written on."""

from fastapi import Response

from mendlink.store.queries import views
from mendlink.web.paging import PageNumber, last_page, window
from mendlink.web.routing import SiteInPath, Viewer, page_router

router = page_router("/sites/{name}")


@router.get("/hosts")
def hosts_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        page = min(page, last_page(views.by_host(db, site, limit=0).total))  # Its last host may just have been ignored.
        return context.page("by_host.html", site=site, found=views.by_host(db, site, *window(page)), page=page)


@router.get("/pages")
def pages_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        return context.page("by_page.html", site=site, found=views.by_page(db, site, *window(page)), page=page)
