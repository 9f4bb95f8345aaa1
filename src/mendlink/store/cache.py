"""The store as the command line's cache."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import sqlalchemy as sa

from mendlink.judge.host import HostState
from mendlink.judge.standing import History
from mendlink.model import Finding, MendlinkError, Reason, Redirect
from mendlink.store.database import batches, migrate, open_sqlite, upsert, writing
from mendlink.store.queries.hosts import load_hosts, save_hosts
from mendlink.store.rows import rows_in
from mendlink.store.tables.cache import cached_link, key_of

FILE_NAME = "cache.sqlite3"
KEPT_SECONDS = 180 * 86400


class CacheError(Exception):
    """The cache cannot be used; the run goes on without it."""


class CachedLink(msgspec.Struct, frozen=True, gc=False):
    """`finding` is there if the last check was `ok`, made by `method`."""

    history: History
    checked_at: float
    method: str | None
    finding: Finding | None


class Cache:
    """Every method raises `CacheError`, and nothing else, if the file cannot be used."""

    def __init__(self, folder: str | None) -> None:
        if folder is None:
            import platformdirs

            folder = platformdirs.user_cache_dir("mendlink", appauthor=False)
        self.path = os.path.join(os.path.expanduser(folder), FILE_NAME)
        self.engine = open_sqlite(self.path)
        with self.guarded():
            os.makedirs(os.path.dirname(self.path) or ".", exist_ok=True)
            migrate(self.engine)

    def close(self) -> None:
        self.engine.dispose()

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.SQLAlchemyError, sqlite3.Error, OSError, MendlinkError, ValueError, TypeError) as error:
            self.close()
            cause = getattr(error, "orig", error)
            damaged = getattr(cause, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
            advice = "delete the file to start a new one" if damaged else "set cache_dir, or pass --no-cache"
            what = getattr(cause, "strerror", None) or cause
            raise CacheError(f"the cache {self.path} cannot be used ({what}); {advice}") from error

    def recall(self, links: Sequence[str]) -> dict[str, CachedLink]:
        with self.guarded(), self.engine.connect() as connection:
            return _recall(connection, links)

    def recall_hosts(self, origins: Sequence[str], now: float) -> dict[str, HostState]:
        with self.guarded(), self.engine.connect() as connection:
            return load_hosts(connection, origins, now)

    def record(
        self, checks: Sequence[tuple[str, Finding, str | None]], now: float, confirm_after: float
    ) -> dict[str, History]:
        """Takes each link with its finding and method, and gives its new history.

        Histories are read again under the write lock, so that two runs at once count a failure once.
        """
        histories = {}
        for batch in batches(checks):
            with self.guarded(), writing(self.engine) as connection:
                earlier = _recall(connection, [link for link, _, _ in batch])
                rows = []
                for link, finding, method in batch:
                    history = earlier[link].history if link in earlier else History()
                    histories[link] = history = history.after(finding.verdict, now, confirm_after)
                    rows.append(_row(link, finding, method, history, now))
                upsert(connection, cached_link, rows)
        return histories

    def record_hosts(self, hosts: Mapping[str, HostState], now: float) -> None:
        with self.guarded(), writing(self.engine) as connection:
            save_hosts(connection, hosts, now)
            connection.execute(sa.delete(cached_link).where(cached_link.c.checked_at < now - KEPT_SECONDS))


def _recall(connection: sa.Connection, links: Sequence[str]) -> dict[str, CachedLink]:
    entries, by_key = {}, {key_of(link): link for link in links}
    for row in rows_in(connection, sa.select(cached_link), cached_link.c.key, list(by_key)):
        finding = None
        if row.method is not None:
            redirects = msgspec.json.decode(row.redirects, type=tuple[Redirect, ...])
            finding = Finding(Reason.OK, "", row.status, redirects, row.latency_ms)
        history = History(row.last_ok_at, row.failures, row.broken, row.counted_at)
        entries[by_key[row.key]] = CachedLink(history, row.checked_at, row.method, finding)
    return entries


def _row(link: str, finding: Finding, method: str | None, history: History, now: float) -> dict[str, object]:
    reusable = method is not None and finding.reason is Reason.OK
    return {
        "key": key_of(link),
        "checked_at": now,
        "method": method if reusable else None,
        "status": finding.status,
        "redirects": msgspec.json.encode(finding.redirects if reusable else ()).decode(),
        "latency_ms": finding.latency_ms,
        **msgspec.structs.asdict(history),
    }
