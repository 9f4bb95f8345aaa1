"""The service's database, settings and clock: what every part of it is given."""

import asyncio
import contextlib
import importlib.util
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, Self, TypeVar

import sqlalchemy as sa

from mendlink.model import MendlinkError
from mendlink.model.errors import missing_extra
from mendlink.net.clock import Clock
from mendlink.settings.service import ServiceSettings
from mendlink.store import database
from mendlink.store.queries import clear_text
from mendlink.store.queries.sites import list_ignores, lock_sites
from mendlink.store.records import Site
from mendlink.store.secrets.keys import KeyFile, use_key_file
from mendlink.watch.logs import log_failure
from mendlink.watch.policy import Policy

P = ParamSpec("P")
T = TypeVar("T")

FILE_NAME = "mendlink.sqlite3"
_THREADS = 16


class StoreError(MendlinkError):
    """The database failed. What it held before the transaction is safe, and trying again later may work."""


class NotFound(MendlinkError):
    """There is no such thing, or it is another organisation's."""


class Service:
    """Opens the database that `settings.db` names, and brings it to this release's schema. Threads may share it."""

    def __init__(self, settings: ServiceSettings, clock: Clock | None = None) -> None:
        self.settings, self.clock = settings, clock or Clock()
        self.engine = _open(settings.db)
        self.is_cluster = self.engine.dialect.name == "postgresql"
        # SQLite has one writer at a time, and would have this process's own threads poll for the lock.
        self._writer = contextlib.nullcontext() if self.is_cluster else threading.Lock()
        self._threads = ThreadPoolExecutor(_THREADS, "mendlink")
        self._policies: dict[int, Policy] = {}
        self.key_file = _key_file(settings.key_file, None if self.is_cluster else self.engine.url.database)
        use_key_file(self.engine, self.key_file)
        with self._store_errors():
            database.migrate(self.engine)
        if not self.is_cluster:  # On PostgreSQL this may be anybody's machine, whose key the servers would lack.
            self.encrypt_clear_text()

    def encrypt_clear_text(self) -> None:
        """What an earlier release stored. If it cannot be done now, the secrets go on working until it can."""
        try:
            with self.reading() as db:
                if not clear_text.may_remain(db):
                    return
            with self.writing() as db:
                clear_text.encrypt_all(db)
            clear_text.erase_old_copies(self.engine)
        except (MendlinkError, sa.exc.SQLAlchemyError, self.engine.dialect.loaded_dbapi.Error) as error:
            log_failure("secrets.unencrypted", MendlinkError(f"stored secrets may still be in the clear: {error}"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self.engine.dispose()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._store_errors(), self.engine.connect() as db:
            yield db

    @contextlib.contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. Never begin another inside it."""
        with self._writer, self._store_errors(), database.writing(self.engine) as db:
            yield db

    @contextlib.contextmanager
    def changing(self, site_id: int) -> Iterator[tuple[sa.Connection, Site]]:
        """A transaction that holds the site's lock, and the site as it is now."""
        with self.writing() as db:
            sites = lock_sites(db, [site_id])
            if not sites:
                raise NotFound("the site has been removed")
            yield db, sites[0]

    def policy(self, db: sa.Connection, site: Site) -> Policy:
        known = self._policies.get(site.id)
        if known is None or (known.site.revision, known.site.unreadable) != (site.revision, site.unreadable):
            known = self._policies[site.id] = Policy(site, list_ignores(db, site), self.settings)
        return known

    async def call(self, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs something that blocks, off the event loop."""
        return await asyncio.get_running_loop().run_in_executor(self._threads, partial(action, *args, **kwargs))

    async def read(self, query: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.call(_within, self.reading, lambda db: query(db, *args, **kwargs))

    async def write(self, change: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.call(_within, self.writing, lambda db: change(db, *args, **kwargs))

    @contextlib.contextmanager
    def _store_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise  # The caller's fault, which trying again would not mend.
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            where = self.engine.url.database
            raise StoreError(f"the database {where} cannot be used ({cause}); the setting is `db`") from error


def _within(
    connect: Callable[[], contextlib.AbstractContextManager[sa.Connection]], action: Callable[[sa.Connection], T]
) -> T:
    with connect() as db:
        return action(db)


def _key_file(path: str | None, sqlite_path: str | None) -> KeyFile:
    """Beside an SQLite file, it is in the same volume and is found by every process that uses that."""
    path = path or (f"{os.path.realpath(sqlite_path)}.key" if sqlite_path else _in_data_folder("mendlink.key"))
    return KeyFile(os.path.abspath(os.path.expanduser(path)), like=sqlite_path)


def _in_data_folder(name: str) -> str:
    import platformdirs

    return os.path.join(platformdirs.user_data_dir("mendlink", appauthor=False), name)


def _open(url: str | None) -> sa.Engine:
    if url and not url.startswith("sqlite:"):
        if not all(importlib.util.find_spec(name) for name in ("psycopg", "asyncpg", "pgqueuer")):
            raise missing_extra("PostgreSQL", "postgres")
        try:
            return database.open_postgresql(url)
        except (ValueError, sa.exc.ArgumentError):
            raise MendlinkError("db: write postgresql://[user:password@]host[:port]/database") from None
    path = os.path.abspath(os.path.expanduser(url.removeprefix("sqlite:///"))) if url else _in_data_folder(FILE_NAME)
    if not os.path.isfile(path):  # Closing a file that SQLite has open in this process would drop its locks.
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # It will hold the users' password hashes.
        except OSError as error:
            raise StoreError(f"the database {path} cannot be made ({error.strerror}); the setting is `db`") from None
    return database.open_sqlite(path)
