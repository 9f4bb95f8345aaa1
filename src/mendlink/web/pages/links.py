"""A site's links: the list with its filters, the bulk actions, and the export."""

from typing import Annotated, get_args

from fastapi import Form, Query, Response

from mendlink.accounts.changes import MAX_BULK
from mendlink.store.queries import views
from mendlink.store.queries.documents import documents_by_key
from mendlink.store.queries.due import NOW
from mendlink.store.queries.views import first_occurrences
from mendlink.watch.decisions import Action, would_change
from mendlink.watch.health import broken_and_unverified_causes, health_of
from mendlink.web import downloads
from mendlink.web.listing import LinkFilterQuery
from mendlink.web.pages.link_actions import act, selected_keys, undo_fine
from mendlink.web.paging import PageNumber, last_page, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, page_router

router = page_router("/sites/{name}")


@router.get("")
def links_page(context: Viewer, site: SiteInPath, wanted: LinkFilterQuery, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        health, found = health_of(db, site), views.list_links(db, site, wanted, *window(page), quick=True)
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
        is_partial=found.is_partial,
        page=page,
        actions={action for action in get_args(Action) for link in found.items if would_change(action, link)},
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
    page: PageNumber = 1,
) -> Response:
    """On the links that are ticked; or, with `matching`, on all that pass the filters in the query."""
    notice = act(context, site, action, selected_keys(context, site, wanted, link, matching))
    with context.service.reading() as db:
        page = min(page, last_page(views.list_links(db, site, wanted, limit=1).total))  # The list may have shrunk.
    query = context.query(page=page if page > 1 else None)
    return context.redirect(f"/sites/{site.name}{query}".removesuffix("?"), notice)


@router.post("/links/undo")
def undo_mark_fine(context: Editor, site: SiteInPath, entry: Annotated[int, Query(ge=1, lt=2**63)]) -> Response:
    return context.redirect(context.form_page, undo_fine(context, site, entry))


@router.get("/links.csv")
def export(context: Viewer, site: SiteInPath, wanted: LinkFilterQuery) -> Response:
    return downloads.links(context.service, site, wanted)
