"""Replacing links in a site's posts: the preview, saving it, and undoing it."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import post_edits
from mendlink.store.post_records import BUSY
from mendlink.store.queries.post_edits import count_changes, list_changes, list_edits
from mendlink.watch.posts.edits import get_edit, why_not_applicable, why_not_undoable
from mendlink.web.listing import EditNumber, LinkFilterQuery
from mendlink.web.pages.link_actions import selected_keys
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Editor, Field, SiteInPath, Viewer, page_router

router = page_router("/sites/{name}/edits")


@router.get("")
def edits_page(context: Viewer, site: SiteInPath, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        edits = list_edits(db, site, *window(page))
        rows = [(edit, count_changes(db, edit)) for edit in edits.items]
    return context.page("edits.html", site=site, rows=rows, total=edits.total, page=page)


@router.post("")
def preview_edit(
    context: Editor,
    site: SiteInPath,
    wanted: LinkFilterQuery,
    link: Annotated[list[str], Form()] = [],  # noqa: B006
    matching: Field = "",
) -> Response:
    keys = selected_keys(context, site, wanted, link, matching)
    edit = post_edits.preview(context.caller, site, keys, context.request.app.state.static_sites)
    return context.redirect(f"/sites/{site.name}/edits/{edit.number}")


@router.get("/{edit}")
def edit_page(context: Viewer, site: SiteInPath, edit: EditNumber, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        found = get_edit(db, site, edit)
        return context.page(
            "edit.html",
            site=site,
            edit=found,
            is_busy=found.state in BUSY,
            counts=count_changes(db, found),
            changes=list_changes(db, found, *window(page)),
            not_applicable=why_not_applicable(db, found, context.now),
            not_undoable=why_not_undoable(db, found),
            page=page,
        )


@router.post("/{edit}/apply")
def apply_edit(context: Editor, site: SiteInPath, edit: EditNumber) -> Response:
    post_edits.apply(context.caller, site, edit)
    return context.redirect(f"/sites/{site.name}/edits/{edit}")


@router.post("/{edit}/undo")
def undo_edit(context: Editor, site: SiteInPath, edit: EditNumber) -> Response:
    post_edits.undo(context.caller, site, edit)
    return context.redirect(f"/sites/{site.name}/edits/{edit}")
