"""What each host is like, remembered between runs."""

from collections.abc import Mapping, Sequence

import msgspec
import sqlalchemy as sa

from mendlink.judge.host import HostState
from mendlink.store.database import upsert
from mendlink.store.rows import rows_in
from mendlink.store.tables.cache import key_of, known_host

REMEMBERED_SECONDS = 7 * 86400
MAX_SECTIONS = 100


def load_hosts(connection: sa.Connection, origins: Sequence[str], now: float) -> dict[str, HostState]:
    hosts, by_key = {}, {key_of(origin): origin for origin in origins}
    recent = sa.select(known_host).where(known_host.c.learned_at > now - REMEMBERED_SECONDS)
    for row in rows_in(connection, recent, known_host.c.key, list(by_key)):
        honest = msgspec.json.decode(row.honest, type=set[str])
        hosts[by_key[row.key]] = HostState(honest, row.lies, row.crawl_delay, row.learned_at)
    return hosts


def save_hosts(connection: sa.Connection, hosts: Mapping[str, HostState], now: float) -> None:
    """A row keeps the time of its oldest fact, so that a host which changes is probed again within a week."""
    rows = [
        {
            "key": key_of(origin),
            "learned_at": host.learned_at or now,
            "honest": msgspec.json.encode(sorted(host.hard_404_sections)[:MAX_SECTIONS]).decode(),
            "lies": host.has_soft_404s,
            "crawl_delay": host.crawl_delay,
        }
        for origin, host in hosts.items()
        if host.hard_404_sections or host.has_soft_404s or host.crawl_delay is not None
    ]
    upsert(connection, known_host, rows)
    connection.execute(sa.delete(known_host).where(known_host.c.learned_at < now - REMEMBERED_SECONDS))
