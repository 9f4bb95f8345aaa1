"""A caller's edits of a site's posts, each with its entry in the audit log."""

from collections.abc import Sequence

from mendlink.accounts.callers import Caller
from mendlink.heal.static_sites import StaticSites
from mendlink.report.text import counted
from mendlink.store.post_records import ChangeState, PostEdit
from mendlink.store.queries.links import links_by_key
from mendlink.store.records import Site
from mendlink.watch.posts import edits
from mendlink.watch.posts.audit import described


def preview(caller: Caller, site: Site, keys: Sequence[bytes], static_sites: StaticSites) -> PostEdit:
    """It changes nothing, and so is not logged."""
    with caller.service.reading() as db:
        links = links_by_key(db, site, keys)
    return edits.plan_edit(caller.service, site, links, static_sites.proposer(caller.service, site, links), caller.name)


def apply(caller: Caller, site: Site, number: int) -> PostEdit:
    with caller.service.changing(site.id) as (db, site):
        edit = edits.apply_edit(db, site, number, caller.service.clock.now())
        posts = described(db, edit, (ChangeState.PLANNED, ChangeState.SENT))
        detail = f"Asked to save edit {number} in {counted(len(posts), 'post')}."
        caller.audit_in(db, "posts.apply", detail, site, posts)
    return edit


def undo(caller: Caller, site: Site, number: int) -> PostEdit:
    with caller.service.changing(site.id) as (db, site):
        edit = edits.undo_edit(db, site, number)
        posts = described(db, edit, (ChangeState.SAVED, ChangeState.SENT))
        detail = f"Asked to undo edit {number} in {counted(len(posts), 'post')}."
        caller.audit_in(db, "posts.undo", detail, site, posts)
    return edit
