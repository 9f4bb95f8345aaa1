"""Edits of a CMS's posts. Change them under the site's lock."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec import structs

from mendlink.model import Kind
from mendlink.store.database import execute_many, shared_time
from mendlink.store.post_records import BUSY, ChangeState, PostChange, PostEdit
from mendlink.store.records import Site
from mendlink.store.rows import Paged, first, paged, rows_in
from mendlink.store.tables import service as t
from mendlink.store.tables.posts import post_change, post_edit

_edit, _change = post_edit.c, post_change.c


class PlaceInPost(NamedTuple):
    link_id: int
    kind: Kind
    entry_id: str
    title: str
    edit_url: str
    date: float | None


def places_in_posts(db: sa.Connection, link_ids: Sequence[int]) -> Iterator[PlaceInPost]:
    document, occurrence = t.document.c, t.occurrence.c
    columns = (occurrence.link_id, occurrence.kind, document.entry_id, document.title, document.edit_url, document.date)
    query = sa.select(*columns).join_from(t.occurrence, t.document).where(document.entry_id.is_not(None))
    return map(PlaceInPost._make, rows_in(db, query, occurrence.link_id, link_ids))


def next_number(db: sa.Connection, site: Site) -> int:
    return (db.scalar(sa.select(sa.func.max(_edit.number)).where(_edit.site_id == site.id)) or 0) + 1


def insert_edit(db: sa.Connection, edit: PostEdit, changes: Sequence[PostChange]) -> None:
    db.execute(sa.insert(post_edit), structs.asdict(edit))
    execute_many(db, sa.insert(post_change), list(map(structs.asdict, changes)))


def find_edit(db: sa.Connection, site_id: int, number: int) -> PostEdit | None:
    return first(db, PostEdit, sa.select(post_edit).where(_edit.site_id == site_id, _edit.number == number))


def list_edits(db: sa.Connection, site: Site, offset: int, limit: int) -> Paged[PostEdit]:
    """The newest first."""
    query = sa.select(post_edit).where(_edit.site_id == site.id).order_by(_edit.number.desc())
    return paged(db, PostEdit, query, offset, limit)


def edits_to_work_on(db: sa.Connection) -> list[PostEdit]:
    """The oldest first, of the sites on whose posts nobody is at work."""
    busy = [PostEdit(*row) for row in db.execute(sa.select(post_edit).where(_edit.state.in_(BUSY)))]
    now = shared_time(db) if busy else 0
    taken = {edit.site_id for edit in busy if edit.leased_until > now}
    return sorted((edit for edit in busy if edit.site_id not in taken), key=lambda edit: edit.created_at)


def update_edit(db: sa.Connection, edit: PostEdit, /, **values: Any) -> PostEdit:
    db.execute(sa.update(post_edit).where(_edit.site_id == edit.site_id, _edit.number == edit.number).values(values))
    return structs.replace(edit, **values)


def delete_old_edits(db: sa.Connection, site: Site, before: float) -> None:
    """The last stays, since numbers count on from it."""
    old = (_edit.created_at < before, _edit.state.not_in(BUSY), _edit.number < next_number(db, site) - 1)
    db.execute(sa.delete(post_edit).where(_edit.site_id == site.id, *old))


def count_changes(db: sa.Connection, edit: PostEdit) -> Counter[ChangeState]:
    query = sa.select(_change.state, sa.func.count()).where(*_of(edit)).group_by(_change.state)
    return Counter(dict(db.execute(query).all()))


def list_changes(db: sa.Connection, edit: PostEdit, offset: int, limit: int) -> Paged[PostChange]:
    """Without their whole contents. Those that need a person's attention come first."""
    columns = [column for column in post_change.c if column.name not in ("old", "new")]
    query = sa.select(*columns).where(*_of(edit)).order_by(_change.reason == "", _change.entry_id)
    return paged(db, PostChange, query, offset, limit)


def changes_after(
    db: sa.Connection, edit: PostEdit, states: Collection[ChangeState], entry_id: str, limit: int
) -> list[PostChange]:
    query = sa.select(post_change).where(*_of(edit), _change.state.in_(states), _change.entry_id > entry_id)
    return [PostChange(*row) for row in db.execute(query.order_by(_change.entry_id).limit(limit))]


def update_change(db: sa.Connection, change: PostChange, /, **values: Any) -> None:
    db.execute(sa.update(post_change).where(*_of(change), _change.entry_id == change.entry_id).values(values))


def _of(edit: PostEdit | PostChange) -> tuple[sa.ColumnElement[bool], ...]:
    return _change.site_id == edit.site_id, _change.number == edit.number
