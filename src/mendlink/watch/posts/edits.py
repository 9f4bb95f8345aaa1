"""What people ask for. A worker then does it; nothing here contacts the site."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from mendlink.judge.mending import why_withheld
from mendlink.model import Kind, MendlinkError
from mendlink.store.post_records import ChangeState, EditState, PostChange, PostEdit
from mendlink.store.queries import post_edits as store
from mendlink.store.records import BROKEN, Site, SiteLink
from mendlink.watch.service import NotFound, Service

MAX_POSTS = 10_000
PREVIEW_SECONDS = 86400

# From a link, the date of the post that cites it, and whether it is embedded there, to its proposed replacement.
Proposer = Callable[[SiteLink, float | None, bool], str | None]


def may_be_replaced(link: SiteLink) -> bool:
    """A person who sets a failing link's replacement, and then applies it, takes the link for dead."""
    if link.replacement and link.finding and link.state in BROKEN:
        return why_withheld(link.finding, link.standing, overruled=True) is None or link.withheld is None
    return link.withheld is None


def plan_edit(service: Service, site: Site, links: Sequence[SiteLink], propose: Proposer, author: str) -> PostEdit:
    """Asks for a preview of these links' replacements in every post that holds one."""
    source = _source_to_write(site)
    wanted = {link.id: link for link in links if may_be_replaced(link)}
    with service.changing(site.id) as (db, site):
        number, changes = store.next_number(db, site), dict[str, PostChange]()
        # Where a post both embeds a file and links to it, what can be embedded serves for both.
        for place in sorted(store.places_in_posts(db, list(wanted)), key=lambda place: place.kind is Kind.EMBED):
            link = wanted[place.link_id]
            if new := link.replacement or propose(link, place.date, place.kind is Kind.EMBED):
                blank = PostChange(site.id, number, place.entry_id, place.title, place.edit_url, {})
                changes.setdefault(place.entry_id, blank).replacements[link.url] = new
        if not changes:
            raise MendlinkError("there is nothing to replace: a link must fail, be in a post, and have a replacement")
        if len(changes) > MAX_POSTS:
            raise MendlinkError(f"one edit takes at most {MAX_POSTS:,} posts and comments; select fewer links")
        edit = PostEdit(site.id, number, source, EditState.READING, author, service.clock.now())
        store.insert_edit(db, edit, list(changes.values()))
    return edit


def get_edit(db: sa.Connection, site: Site, number: int) -> PostEdit:
    edit = store.find_edit(db, site.id, number)
    if edit is None:
        raise NotFound(f"{site.name} has no edit {number}")
    return edit


def why_not_applicable(db: sa.Connection, edit: PostEdit, now: float) -> str | None:
    """An edit that stopped short can be applied again, which goes on from there."""
    counts = store.count_changes(db, edit)
    if (
        edit.state not in (EditState.READY, EditState.SAVED)
        or not counts[ChangeState.PLANNED] + counts[ChangeState.SENT]
    ):
        return "this edit has nothing to save just now"
    return "this preview is more than a day old; make a new one" if now - edit.created_at > PREVIEW_SECONDS else None


def why_not_undoable(db: sa.Connection, edit: PostEdit) -> str | None:
    counts = store.count_changes(db, edit)
    has_saved = counts[ChangeState.SAVED] or counts[ChangeState.SENT] or edit.state is EditState.SAVING
    return None if has_saved and edit.state is not EditState.UNDOING else "this edit has nothing to undo just now"


def apply_edit(db: sa.Connection, site: Site, number: int, now: float) -> PostEdit:
    """The site must be locked."""
    edit = get_edit(db, site, number)
    return _begin(db, site, edit, EditState.SAVING, why_not_applicable(db, edit, now))


def undo_edit(db: sa.Connection, site: Site, number: int) -> PostEdit:
    """The site must be locked. If the edit is still being saved, that stops after the post at hand."""
    edit = get_edit(db, site, number)
    return _begin(db, site, edit, EditState.UNDOING, why_not_undoable(db, edit))


def _begin(db: sa.Connection, site: Site, edit: PostEdit, state: EditState, obstacle: str | None) -> PostEdit:
    if obstacle:
        raise MendlinkError(obstacle)
    if edit.source != _source_to_write(site):
        raise MendlinkError(f"this edit was made for {edit.source}, which is not the site's source any more")
    return store.update_edit(db, edit, state=state, error=None)


def _source_to_write(site: Site) -> str:
    if site.cms_source is None:
        raise MendlinkError(f"{site.name} has no wordpress: source, so there are no posts to change")
    if not site.settings.wordpress_auth:
        raise MendlinkError("changing posts needs an application password; give one in the site's settings")
    return site.cms_source
