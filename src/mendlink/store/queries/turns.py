"""Each host's next turn, reserved in the database so that pacing holds across all sites and processes."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa
from msgspec import Struct, structs

from mendlink.store.arrays import is_in
from mendlink.store.database import insert_into, insert_returning, shared_time, upsert
from mendlink.store.tables import service as t

# A request leaves a little after its turn begins. So the next process waits this much longer, and one that is later
# than this must ask again.
HANDOVER_SECONDS = 0.1

_turn = t.host_turn.c


class TurnRequest(NamedTuple):
    """`gap` is to be left after the request. `missed` is the `ends_at` of a turn that the holder was too late for."""

    host: str
    gap: float
    holder: str
    missed: float | None = None


class Answer(NamedTuple):
    """If `held`, the host wants to be left alone for `wait` seconds; else the turn is ours after that time."""

    wait: float
    held: bool = False
    ends_at: float | None = None


class _Turn(Struct):
    host: str
    next_at: float = 0.0
    holder: str = ""
    delay: float = 0.0
    held_until: float = 0.0


def reserve(db: sa.Connection, asks: Sequence[TurnRequest]) -> tuple[list[Answer], float]:
    """First come, first served.

    Gives the answers, and the moment on this process's monotonic clock from which their waits count.
    """
    if (
        db.dialect.name == "postgresql"
    ):  # A turn is over before a crashed server is back, so it need not reach the disk.
        db.exec_driver_sql("SET LOCAL synchronous_commit = off")
    turns = _lock(db, {ask.host for ask in asks})
    now, moment, answers = shared_time(db), time.monotonic(), []
    for host, gap, holder, missed in asks:
        turn = turns[host]
        if turn.held_until > now:
            answers.append(Answer(turn.held_until - now, held=True))
            continue
        if (turn.holder, turn.next_at) == (holder, missed):
            start = now  # The last turn went unused. Waiting it out would make a busy worker slower still.
        else:
            start = max(now, turn.next_at + (0 if turn.holder == holder else HANDOVER_SECONDS))
        turn.next_at, turn.holder = start + max(gap, turn.delay), holder
        answers.append(Answer(start - now, ends_at=turn.next_at))
    _save(db, turns)
    return answers, moment


def restraints(db: sa.Connection, hosts: Sequence[str]) -> dict[str, float]:
    """Those of these hosts that have asked for a pause or a delay, each with the seconds left of its pause."""
    now = shared_time(db)
    query = sa.select(_turn.host, _turn.held_until).where(sa.or_(_turn.held_until > now, _turn.delay > 0))
    rows = db.execute(query.where(is_in(db, _turn.host, hosts)))
    return {host: max(0.0, until - now) for host, until in rows}


def restrain(db: sa.Connection, holds: Mapping[str, float], delays: Mapping[str, float]) -> None:
    """Notes, by host, the seconds that its Retry-After and its Crawl-delay ask for."""
    turns, now = _lock(db, {*holds, *delays}), shared_time(db)
    for host, seconds in holds.items():
        turns[host].held_until = max(turns[host].held_until, now + seconds)
    for host, seconds in delays.items():
        if seconds > turns[host].delay:
            turns[host].next_at = max(turns[host].next_at, now + seconds)
        turns[host].delay = seconds
    _save(db, turns)


def _lock(db: sa.Connection, hosts: set[str]) -> dict[str, _Turn]:
    """One statement makes the missing rows and locks them all in order, so that two workers cannot deadlock."""
    insert = insert_into(db, t.host_turn)
    statement = insert.on_conflict_do_update(index_elements=["host"], set_={"holder": _turn.holder})
    rows = insert_returning(db, statement.returning(*_turn), [structs.asdict(_Turn(host)) for host in sorted(hosts)])
    return {row.host: _Turn(*row) for row in rows}


def _save(db: sa.Connection, turns: Mapping[str, _Turn]) -> None:
    upsert(db, t.host_turn, [structs.asdict(turn) for turn in turns.values()])
