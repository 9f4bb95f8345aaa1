"""A site's 404s and redirects."""

from urllib.parse import unquote

from fastapi import Response

from mendlink.accounts import redirects
from mendlink.heal.not_found.overview import missing_paths
from mendlink.heal.readiness import obstacles_of
from mendlink.heal.redirects.reports import latest_reports
from mendlink.heal.static_sites import public_name
from mendlink.hosting.writers import Format
from mendlink.web import downloads
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, page_router

router = page_router("/sites/{name}/404s")


@router.get("")
def missing_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        paths = missing_paths(db, site, *window(page))
    return context.page("missing.html", site=site, page=page, paths=paths, unquote=unquote)


@router.get("/redirects")
def redirects_page(
    context: Viewer, site: SiteInPath, page: PageNumber = 1, path: str = "", target: str = ""
) -> Response:
    """`path` and `target` fill the form in."""
    with context.service.reading() as db:
        reports = latest_reports(db, site, *window(page))
    return context.page(
        "redirects.html", site=site, page=page, redirects=reports, path=path, target=target, unquote=unquote
    )


@router.get("/set-up")
def set_up_page(context: Viewer, site: SiteInPath) -> Response:
    name = public_name(context.service, context.caller.organisation.name, site)
    with context.service.reading() as db:
        obstacles = obstacles_of(db, site, context.origin)
    return context.page("healing.html", site=site, public_name=name, obstacles=obstacles)


@router.post("/redirects")
def set_redirect(context: Editor, site: SiteInPath, path: Field = "", target: Field = "", back: Field = "") -> Response:
    redirect = redirects.set_redirect(context.caller, site, path, target)
    notice = f"{redirect.path} now leads to {redirect.target}"
    notice = f"Saved, but take care: {' '.join(redirect.warnings)}" if redirect.warnings else notice
    return context.redirect(back or f"/sites/{site.name}/404s/redirects", notice)


@router.post("/revoke")
def revoke_redirect(context: Editor, site: SiteInPath, path: Field = "", back: Field = "") -> Response:
    redirect = redirects.revoke_redirect(context.caller, site, path)
    notice = f"{redirect.path} is no longer redirected. Browsers may remember it for an hour."
    return context.redirect(back or f"/sites/{site.name}/404s/redirects", notice)


@router.get("/export")
def export_redirects(context: Viewer, site: SiteInPath, format: Format = "nginx") -> Response:
    return downloads.redirects(context.service, site, format)
