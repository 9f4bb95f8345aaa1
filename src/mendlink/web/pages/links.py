"""A site's links: the list with its filters, the bulk actions, and the export."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import changes
from mendlink.accounts.changes import MAX_BULK, Action
from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.queries import views
from mendlink.store.queries.documents import documents_by_key
from mendlink.store.queries.due import NOW
from mendlink.store.queries.views import first_occurrences
from mendlink.watch.health import broken_and_unverified_causes, health_of
from mendlink.web import downloads
from mendlink.web.listing import LinkFilterQuery
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, key_from_id, page_router

router = page_router("/sites/{name}")

DONE: dict[Action, str] = {
    "check": "Queued {} to be checked again.",
    "fine": "Marked {} as fine.",
    "not-fine": "The checks decide again for {}.",
    "still-fine": "Renewed the fingerprint of {}.",
    "ignore": "Added {} to the ignore list.",
}


@router.get("")
def links_page(context: Viewer, site: SiteInPath, wanted: LinkFilterQuery, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        health, found = health_of(db, site), views.list_links(db, site, wanted, *window(page))
        places = first_occurrences(db, found.items, 1, wanted.document)
        broken, unverified = broken_and_unverified_causes(db, site)
        documents = documents_by_key(db, site, [wanted.document] if wanted.document else [])
    return context.page(
        "links.html",
        site=site,
        health=health,
        wanted=wanted,
        document=documents[0] if documents else None,
        broken_causes=broken,
        unverified_causes=unverified,
        rows=[(link, places[link.id]) for link in found.items],
        total=found.total,
        page=page,
        asked=NOW,
        max_bulk=MAX_BULK,
    )


@router.post("/links")
def act_on_links(
    context: Editor,
    site: SiteInPath,
    wanted: LinkFilterQuery,
    action: Annotated[Action, Form()],
    link: Annotated[list[str], Form()] = [],  # noqa: B006
    matching: Field = "",
) -> Response:
    """On the links that are ticked; or, with `matching`, on all that pass the filters in the query."""
    keys = [key_from_id(id) for id in link]
    if matching:
        with context.service.reading() as db:
            found = views.list_links(db, site, wanted, limit=MAX_BULK)
        if found.total > MAX_BULK:
            raise MendlinkError(f"one action takes at most {MAX_BULK:,} links; ignore their host or a pattern instead")
        keys = [each.key for each in found.items]
    done = changes.decide(context.caller, site, action, keys, "")
    notice = DONE[action].format(counted(done, "link")) if keys else "No link was selected."
    if action == "check" and done < len(keys):
        notice += " Ignored and skipped links are not checked."
    return context.redirect(f"/sites/{site.name}{context.query()}".removesuffix("?"), notice)


@router.get("/links.csv")
def export(context: Viewer, site: SiteInPath, wanted: LinkFilterQuery) -> Response:
    return downloads.links(context.service, site, wanted)
