"""An edit in the audit log. What a person asks for and what a worker then achieves are separate entries."""

from collections.abc import Collection

import sqlalchemy as sa

from mendlink.report.text import counted
from mendlink.store.accounts.audit import add_entry
from mendlink.store.accounts.users import organisation_by_id
from mendlink.store.post_records import ChangeState, EditState, PostEdit
from mendlink.store.queries.post_edits import list_changes
from mendlink.store.records import Site
from mendlink.watch.posts.edits import MAX_POSTS

_WORKER = "(worker)"  # No user can have this name.


def described(db: sa.Connection, edit: PostEdit, states: Collection[ChangeState]) -> list[str]:
    """A line for each post whose change is in one of these states."""
    return [
        f"{change.entry_id} “{change.title}”: "
        + ", ".join(f"{old} to {new}" for old, new in change.replacements.items())
        + (f" ({change.reason})" if change.reason else "")
        for change in list_changes(db, edit, 0, MAX_POSTS).items
        if change.state in states
    ]


def audit_outcome(db: sa.Connection, site: Site, edit: PostEdit, now: float) -> None:
    """`edit` has the state in which the worker took it up."""
    is_saving = edit.state is EditState.SAVING
    state, verb = (ChangeState.SAVED, "saved") if is_saving else (ChangeState.UNDONE, "put back")
    posts = described(db, edit, [state])
    detail = f"Edit {edit.number}: {counted(len(posts), 'post')} {verb}."
    organisation = organisation_by_id(db, site.organisation_id)
    add_entry(db, organisation, now, _WORKER, site.name, f"posts.{state}", detail, posts)
