"""Replacing links in the posts of a WordPress site."""

from pydantic import Field

from mendlink.accounts import post_edits
from mendlink.accounts.changes import MAX_BULK
from mendlink.store.post_records import ChangeState, EditState
from mendlink.store.queries import post_edits as store
from mendlink.watch.posts import edits
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.listing import EditNumber
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Editor, SiteInPath, Viewer, api_router, key_from_id

router = api_router("edits")


class EditSummary(ResponseBody):
    number: int
    state: EditState
    author: str
    created_at: Time
    error: str | None = Field(description="Why its last step stopped short.")


class Edits(ResponseBody):
    edits: list[EditSummary]
    total: int


class ChangedPlace(ResponseBody):
    before: str
    old: str
    new: str
    after: str


class ChangedPost(ResponseBody):
    entry_id: str
    title: str
    edit_url: str
    state: ChangeState
    reason: str = Field(description="Why it, or a link in it, was left alone.")
    excerpts: list[ChangedPlace]


class WholeEdit(ResponseBody):
    edit: EditSummary
    posts: list[ChangedPost]
    total: int


class NewEdit(RequestBody):
    links: list[str] = Field(max_length=MAX_BULK, description="Their ids.", examples=[["LINK"]])


@router.get("/sites/{name}/edits")
def list_edits(context: Viewer, site: SiteInPath, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> Edits:
    """The newest first."""
    with context.service.reading() as db:
        found = store.list_edits(db, site, offset, limit)
    return Edits.model_validate({"edits": found.items, "total": found.total})


@router.post("/sites/{name}/edits", status_code=202)
def preview_edit(context: Editor, site: SiteInPath, new: NewEdit) -> EditSummary:
    """Asks for a preview of these links' replacements in the posts. It is there once the state is `ready`."""
    keys, static_sites = list(map(key_from_id, new.links)), context.request.app.state.static_sites
    return EditSummary.model_validate(post_edits.preview(context.caller, site, keys, static_sites))


@router.get("/sites/{name}/edits/{edit}")
def get_edit(
    context: Viewer, site: SiteInPath, edit: EditNumber, offset: Offset = 0, limit: Limit = PAGE_SIZE
) -> WholeEdit:
    with context.service.reading() as db:
        found = edits.get_edit(db, site, edit)
        posts = store.list_changes(db, found, offset, limit)
    return WholeEdit.model_validate({"edit": found, "posts": posts.items, "total": posts.total})


@router.post("/sites/{name}/edits/{edit}/apply", status_code=202)
def apply_edit(context: Editor, site: SiteInPath, edit: EditNumber) -> EditSummary:
    """Saves the posts as the preview shows them."""
    return EditSummary.model_validate(post_edits.apply(context.caller, site, edit))


@router.post("/sites/{name}/edits/{edit}/undo", status_code=202)
def undo_edit(context: Editor, site: SiteInPath, edit: EditNumber) -> EditSummary:
    """Puts back the posts that have not been edited since."""
    return EditSummary.model_validate(post_edits.undo(context.caller, site, edit))
