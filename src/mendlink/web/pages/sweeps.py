"""A site's sweeps, past and present."""

from fastapi import Response

from mendlink.accounts import changes
from mendlink.store.queries import due
from mendlink.store.queries.sweeps import list_sweeps, sweep_count
from mendlink.watch.sweeps import queue_sweep
from mendlink.web.listing import SweepNumber, get_sweep
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, page_router

router = page_router("/sites/{name}/sweeps")


@router.get("")
def sweeps_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        sweeps, total = list_sweeps(db, site, *window(page)), sweep_count(db, site)
    return context.page("sweeps.html", site=site, sweeps=sweeps, total=total, page=page)


@router.post("")
def check_now(context: Editor, site: SiteInPath, accept: Field = "") -> Response:
    if accept:
        changes.accept_site(context.caller, site)
        return context.redirect(f"/sites/{site.name}", "The next sweep takes the site as it finds it.")
    queue_sweep(context.service, site, everything=True)
    return context.redirect(f"/sites/{site.name}")


@router.get("/{number}")
def sweep_page(context: Viewer, site: SiteInPath, number: SweepNumber) -> Response:
    with context.service.reading() as db:
        sweep = get_sweep(db, site, number)
        backlog = [] if sweep.is_over else due.backlog(db, site, context.now)
    return context.page("sweep.html", site=site, sweep=sweep, backlog=backlog)
