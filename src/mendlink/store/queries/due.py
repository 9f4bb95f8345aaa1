"""The queue: which hosts have links that are due, and who is working on them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from mendlink.model import Finding
from mendlink.store.arrays import as_arrays, given_rows, is_in
from mendlink.store.database import batches, insert_into, insert_returning, shared_time, shared_time_in_sql
from mendlink.store.queries.rollups import SHARDS
from mendlink.store.records import Site, State, Unreadable
from mendlink.store.rows import count_rows
from mendlink.store.tables import service as t

LEASE_SECONDS = 20.0
NOW = 0.0  # The `due_at` of a link that a person has asked for, which goes before all others.

_MANY_HOSTS = 5_000
_HOSTS_AT_ONCE, _LINKS_AT_ONCE = 500, 10_000
_link, _host, _lease = t.site_link.c, t.site_host.c, t.host_lease.c


class Queue(NamedTuple):
    """One site's links on one host."""

    site_id: int
    host: str


class DueLink(NamedTuple):
    subject: bytes
    key: bytes
    url: str
    state: State
    previous: Finding | None

    @property
    def is_unreadable(self) -> bool:
        return isinstance(self.url, Unreadable)


class Backlog(NamedTuple):
    host: str
    links: int


def due_queues(
    db: sa.Connection, until: float, limit: int, *, shard: int | None = None, site_id: int | None = None
) -> list[Queue]:
    """Those whose turn it is and whose host nobody is working on."""
    query = sa.select(_host.site_id, _host.host).where(_is_free(db)).limit(limit)
    if site_id is not None:
        query = query.where(_host.site_id == site_id, _host.due_at <= until).order_by(_host.due_at)
    else:
        query = query.where(_host.turn_at <= until).order_by(_host.turn_at)
    return [Queue(*row) for row in db.execute(query if shard is None else query.where(_host.shard == shard))]


def due_shards(db: sa.Connection, now: float) -> list[int]:
    """For PostgreSQL only."""
    shard = sa.func.generate_series(0, SHARDS - 1).column_valued("number")
    first = sa.select(_host.host).where(_host.shard == shard, _host.turn_at <= now, _is_free(db))
    return list(
        db.scalars(sa.select(shard).where(first.order_by(_host.turn_at).limit(1).scalar_subquery().is_not(None)))
    )


def _is_free(db: sa.Connection) -> sa.ColumnElement[bool]:
    """Not a join, whose plan would rest on statistics of a table that is empty one moment and full the next."""
    leased_until = sa.select(_lease.leased_until).where(_lease.host == _host.host).scalar_subquery()
    return sa.func.coalesce(leased_until, 0) <= shared_time_in_sql(db)


def lease_hosts(db: sa.Connection, hosts: Collection[str], holder: str) -> set[str]:
    """Gives those that were free."""
    now, insert = shared_time(db), insert_into(db, t.host_lease)
    taken = {"holder": holder, "leased_until": now + LEASE_SECONDS}
    statement = insert.on_conflict_do_update(index_elements=["host"], set_=taken, where=_lease.leased_until <= now)
    rows = [{"host": host, **taken} for host in sorted(hosts)]
    return set(insert_returning(db, statement.returning(_lease.host), rows).scalars())


def renew_leases(db: sa.Connection, hosts: Collection[str], holder: str) -> None:
    ours = sa.select(_lease.host).where(is_in(db, _lease.host, hosts), _lease.holder == holder)
    renew = sa.update(t.host_lease).where(_lease.host.in_(ours.with_for_update(skip_locked=True)))
    db.execute(renew.values(leased_until=shared_time_in_sql(db) + LEASE_SECONDS))


def end_leases(db: sa.Connection, hosts: Collection[str] | None, holder: str) -> None:
    """With None, all of the holder's."""
    held = sa.delete(t.host_lease).where(_lease.holder == holder)
    db.execute(held if hosts is None else held.where(is_in(db, _lease.host, hosts)))


def _select_due(site_id: sa.ColumnElement[Any], host: sa.ColumnElement[Any], quota: sa.ColumnElement[Any]) -> Any:
    url = sa.func.coalesce(_link.secret_url, _link.url).label("url")
    query = sa.select(_link.subject, _link.key, url, _link.state, _link.finding)
    query = query.where(_link.site_id == site_id, _link.host == host, _link.due_at <= sa.bindparam("until"))
    return query.order_by(_link.due_at).limit(quota)


_DUE_LINKS = _select_due(sa.bindparam("site_id"), sa.bindparam("host"), sa.bindparam("quota"))
_queues = given_rows(_host.site_id, _host.host, sa.Column("quota", sa.Integer))
_of_each = _select_due(*_queues.c).lateral()
_DUE_LINKS_OF_EACH = (
    sa.select(_queues.c.site_id, _queues.c.host, _of_each)
    .select_from(_queues.outerjoin(_of_each, sa.true()))
    .limit(sa.bindparam("room"))
)


def due_links(db: sa.Connection, queue: Queue, until: float, quota: int) -> list[DueLink]:
    return [DueLink(*row) for row in db.execute(_DUE_LINKS, {**queue._asdict(), "until": until, "quota": quota})]


def due_links_of_each(
    db: sa.Connection, quotas: Mapping[Queue, int], until: float, room: int
) -> dict[Queue, list[DueLink]]:
    """Of the first of these queues, as far as there is room for their links."""
    links: dict[Queue, list[DueLink]] = {}
    if db.dialect.name == "sqlite":
        for queue, quota in quotas.items():
            if room > 0:
                links[queue] = due_links(db, queue, until, quota)
                room -= len(links[queue])
    elif rows := [{**queue._asdict(), "quota": quota} for queue, quota in quotas.items()]:
        found = db.execute(_DUE_LINKS_OF_EACH, as_arrays(rows) | {"until": until, "room": room}).all()
        for queue, of_queue in groupby(found, itemgetter(0, 1)):
            links[Queue(*queue)] = [DueLink(*row[2:]) for row in of_queue if row.key]
    return links


def requeue(db: sa.Connection, queues: Sequence[Queue], now: float) -> None:
    """Sends these to the back of the queue, or to when their next link is due. Their sites must be locked."""
    first = sa.select(sa.func.min(_link.due_at)).where(
        _link.site_id == _host.site_id, _link.host == _host.host, _link.due_at.is_not(None)
    )
    due = first.scalar_subquery()
    turn = sa.case((due.between(NOW + 1, now), now), else_=due)
    for site_id, ours in groupby(sorted(queues), attrgetter("site_id")):
        hosts = is_in(db, _host.host, (queue.host for queue in ours))
        db.execute(sa.update(t.site_host).where(_host.site_id == site_id, hosts).values(due_at=due, turn_at=turn))


def has_due(db: sa.Connection, site_id: int, until: float) -> bool:
    return db.scalar(sa.select(_host.host).where(_host.site_id == site_id, _host.due_at <= until).limit(1)) is not None


def count_due(db: sa.Connection, site: Site, until: float) -> int:
    return count_rows(db, _link.site_id == site.id, _link.due_at <= until)


def backlog(db: sa.Connection, site: Site, now: float, limit: int = 5) -> list[Backlog]:
    """The hosts where the most of the site's links are waiting for their check."""
    waiting = sa.select(_host.host).where(_host.site_id == site.id, _host.due_at <= now)
    if db.scalar(waiting.offset(_MANY_HOSTS).limit(1)) is not None:
        # Reading the whole table is then quicker than going through the index, which `+ 0` hides.
        waiting = sa.select(_host.host).where(_host.site_id + 0 == site.id, _host.due_at + 0 <= now)
    hosts = db.scalars(waiting.order_by(_host.links.desc()).limit(10 * limit)).all()
    query = sa.select(_link.host, sa.func.count()).where(
        _link.site_id == site.id, _link.host.in_(hosts), _link.due_at <= now
    )
    return sorted(map(Backlog._make, db.execute(query.group_by(_link.host))), key=lambda row: -row.links)[:limit]


def hosts_after(db: sa.Connection, site: Site, host: str, due_by: float) -> list[str]:
    """The site's next hosts by name that will have something due, for going through them in short transactions."""
    query = sa.select(_host.host, _host.links).where(
        _host.site_id == site.id, _host.host > host, _host.due_at <= due_by
    )
    hosts, room = [], _LINKS_AT_ONCE
    for name, links in db.execute(query.order_by(_host.host).limit(_HOSTS_AT_ONCE)).all():
        if room > 0:
            hosts.append(name)
            room -= links
    return hosts


def bring_forward(
    db: sa.Connection, site: Site, hosts: Sequence[str], due_by: float, unchecked_since: float, now: float
) -> None:
    """Makes due now what would be due by `due_by`, unless it has been checked since `unchecked_since`."""
    soon = (_link.site_id == site.id, is_in(db, _link.host, hosts), _link.due_at > now, _link.due_at <= due_by)
    stale = sa.func.coalesce(_link.checked_at, 0) < unchecked_since
    moved = set(db.scalars(sa.update(t.site_link).where(*soon, stale).values(due_at=now).returning(_link.host)))
    for batch in batches(list(moved)):
        later = (_host.site_id == site.id, is_in(db, _host.host, batch), _host.due_at > now)
        db.execute(sa.update(t.site_host).where(*later).values(due_at=now, turn_at=now))


def witnesses(db: sa.Connection, wanted: Callable[[str], bool], limit: int) -> list[str]:
    """Shared links that worked lately, each on another host that is `wanted`: if they fail too, the fault is ours."""
    check = t.link_check.c
    recent = sa.select(check.link_id).order_by(check.at.desc()).limit(5_000).subquery()
    query = sa.select(_link.host, _link.url).join(recent, recent.c.link_id == _link.id)
    rows = db.execute(query.where(_link.state == State.HEALTHY, _link.subject == _link.key, _link.secret_url.is_(None)))
    return list({host: url for host, url in rows if wanted(host)}.values())[:limit]


def healthy_hosts(db: sa.Connection, queues: Collection[Queue]) -> set[str]:
    """Those where a link worked when it was last checked."""
    works = sa.select(_link.id).where(_link.state == State.HEALTHY).limit(1)
    return {host for site, host in queues if db.scalar(works.where(_link.site_id == site, _link.host == host))}
