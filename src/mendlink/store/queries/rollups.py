"""The counts by cause, host and page, kept in step with the links so that no list has to count a million rows."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from mendlink.store.arrays import is_in
from mendlink.store.database import batches, execute_many, insert_into, update_by_id
from mendlink.store.records import BROKEN, SiteLink, State
from mendlink.store.tables import service as t

SHARDS = 16

LinkEdit = tuple[SiteLink | None, SiteLink]  # A link before and after; it is new if there is no before.


class LinkCounts(NamedTuple):
    """What a link adds to the counts of its host and its pages."""

    links: int = 0
    broken: int = 0
    dead: int = 0
    unverified: int = 0


_COUNTS = {
    state: LinkCounts(state is not State.UNCITED, state in BROKEN, state is State.DEAD, state is State.UNVERIFIED)
    for state in State
}
_CHANGES = {
    (before, after): LinkCounts(*(new - old for old, new in zip(_COUNTS[before], _COUNTS[after], strict=True)))
    for before in State
    for after in State
}


def shard_of(host: str) -> int:
    return zlib.crc32(host.encode()) % SHARDS


def roll_up(db: sa.Connection, site_id: int, edits: Sequence[LinkEdit]) -> None:
    _count_causes(db, site_id, edits)
    _count_hosts(db, site_id, edits)
    _count_pages(db, edits)


def recount_pages(db: sa.Connection, document_ids: Sequence[int]) -> None:
    """For documents whose occurrences have changed."""
    occurrence, link = t.occurrence.c, t.site_link.c
    for batch in batches(document_ids):
        counts = dict.fromkeys(batch, LinkCounts())
        query = (
            sa.select(occurrence.document_id, link.state, sa.func.count())
            .join_from(t.occurrence, t.site_link)
            .where(is_in(db, occurrence.document_id, batch), occurrence.ordinal == 0)
            .group_by(occurrence.document_id, link.state)
        )
        for document_id, state, number in db.execute(query):
            pairs = zip(counts[document_id], _COUNTS[state], strict=True)
            counts[document_id] = LinkCounts(*(total + number * amount for total, amount in pairs))
        update_by_id(db, t.document, [{"id": id, **amount._asdict()} for id, amount in counts.items()])


def _count_causes(db: sa.Connection, site_id: int, edits: Sequence[LinkEdit]) -> None:
    changes = Counter((link.state, link.reason, link.status) for _, link in edits)
    changes.subtract((link.state, link.reason, link.status) for link, _ in edits if link)
    rows = [
        {"site_id": site_id, "state": state, "reason": str(reason or ""), "status": status or 0, "links": change}
        for (state, reason, status), change in changes.items()
        if change and state is not State.UNCITED
    ]
    if rows:
        insert = insert_into(db, t.site_cause)
        added = {"links": t.site_cause.c.links + insert.excluded.links}
        execute_many(db, insert.on_conflict_do_update(index_elements=t.site_cause.primary_key, set_=added), rows)


def _count_hosts(db: sa.Connection, site_id: int, edits: Sequence[LinkEdit]) -> None:
    """A host's `due_at` is only ever brought forward here; whoever works on the host puts it right afterwards."""
    rows: dict[str, dict[str, Any]] = {}
    for before, after in edits:
        change = _CHANGES[before.state if before else State.UNCITED, after.state]
        due = after.due_at
        if due is not None and before and before.due_at is not None and before.due_at <= due:
            due = None
        if due is None and not any(change):
            continue
        row = rows.get(after.host)
        if row is None:
            row = {"site_id": site_id, "host": after.host, "shard": shard_of(after.host), **change._asdict()}
            rows[after.host] = row | {"due_at": due, "turn_at": due}
            continue
        for name, amount in zip(LinkCounts._fields, change, strict=True):
            row[name] += amount
        if due is not None and (row["due_at"] is None or due < row["due_at"]):
            row["due_at"] = row["turn_at"] = due
    if rows:
        insert = insert_into(db, t.site_host)
        old, new = t.site_host.c, insert.excluded
        values: dict[str, Any] = {name: old[name] + new[name] for name in LinkCounts._fields}
        for name in "due_at", "turn_at":
            values[name] = sa.case((new[name] < old[name], new[name]), else_=sa.func.coalesce(old[name], new[name]))
        statement = insert.on_conflict_do_update(index_elements=t.site_host.primary_key, set_=values)
        execute_many(db, statement, list(rows.values()))


def _count_pages(db: sa.Connection, edits: Sequence[LinkEdit]) -> None:
    alike: dict[LinkCounts, list[int]] = {}
    for before, after in edits:
        if before and any((change := _CHANGES[before.state, after.state])[1:]):
            alike.setdefault(change, []).append(after.id)
    occurrence, page = t.occurrence.c, t.document.c
    for change, link_ids in alike.items():
        for batch in batches(link_ids):
            cited = (
                sa.select(occurrence.document_id, sa.func.count().label("links"))
                .where(is_in(db, occurrence.link_id, batch), occurrence.ordinal == 0)
                .group_by(occurrence.document_id)
                .subquery()
            )
            values = {name: page[name] + cited.c.links * getattr(change, name) for name in LinkCounts._fields[1:]}
            db.execute(sa.update(t.document).where(page.id == cited.c.document_id).values(values))
