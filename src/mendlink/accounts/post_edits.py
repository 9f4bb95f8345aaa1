"""A caller's edits of a site's posts, each with its entry in the audit log."""

from collections.abc import Sequence

import sqlalchemy as sa

from mendlink.accounts.callers import Caller
from mendlink.heal.static_sites import StaticSites
from mendlink.report.text import counted
from mendlink.store.post_records import ChangeState, PostEdit
from mendlink.store.queries.links import links_by_key
from mendlink.store.queries.post_edits import list_changes
from mendlink.store.records import Site
from mendlink.watch.posts import edits


def preview(caller: Caller, site: Site, keys: Sequence[bytes], static_sites: StaticSites) -> PostEdit:
    """It changes nothing, and so is not logged."""
    with caller.service.reading() as db:
        links = links_by_key(db, site, keys)
    return edits.plan_edit(caller.service, site, links, static_sites.proposer(caller.service, site, links), caller.name)


def apply(caller: Caller, site: Site, number: int) -> PostEdit:
    with caller.service.changing(site.id) as (db, site):
        edit = edits.apply_edit(db, site, number, caller.service.clock.now())
        posts = _described(db, edit, ChangeState.PLANNED)
        caller.audit_in(db, "posts.apply", f"Applied edit {number} to {counted(len(posts), 'post')}.", site, posts)
    return edit


def undo(caller: Caller, site: Site, number: int) -> PostEdit:
    with caller.service.changing(site.id) as (db, site):
        edit = edits.undo_edit(db, site, number)
        posts = _described(db, edit, ChangeState.SAVED)
        caller.audit_in(db, "posts.undo", f"Undid edit {number} in {counted(len(posts), 'post')}.", site, posts)
    return edit


def _described(db: sa.Connection, edit: PostEdit, state: ChangeState) -> list[str]:
    return [
        f"{change.entry_id} “{change.title}”: "
        + ", ".join(f"{old} to {new}" for old, new in change.replacements.items())
        for change in list_changes(db, edit, 0, edits.MAX_POSTS).items
        if change.state in (state, ChangeState.SENT)
    ]
