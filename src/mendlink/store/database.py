"""Opening a database, and bringing it to this release's schema."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

import sqlalchemy as sa

from mendlink.model import MendlinkError
from mendlink.store.arrays import as_arrays, given_rows

if TYPE_CHECKING:
    from sqlalchemy.dialects.postgresql import Insert

T = TypeVar("T")

BUSY_SECONDS = 30
_MIGRATIONS = os.path.join(os.path.dirname(__file__), "migrations")
_MIGRATION_LOCK = 0x6D656E64
_WORTH_COMPILING = 200
_DATABASE_TIME = sa.literal_column("date_part('epoch', statement_timestamp())", sa.Float)
# Parameters are hidden because errors get logged, and rows hold passwords.
_POOL: dict[str, Any] = {"pool_size": 8, "max_overflow": 24, "pool_use_lifo": True, "hide_parameters": True}


def open_sqlite(path: str) -> sa.Engine:
    """Several processes may use the file at once, so long as they write through `writing`."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=path), connect_args={"timeout": BUSY_SECONDS}, **_POOL)

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # The driver would begin transactions late, and not at all for DDL.
        _use_wal(connection)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        # A batch of links touches thousands of pages of the indexes; by default each would be written several times.
        connection.execute("PRAGMA cache_size = -48000")
        connection.execute("PRAGMA wal_autocheckpoint = 30000")
        connection.execute("PRAGMA journal_size_limit = 200000000")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("write") else "BEGIN")

    return engine


def open_postgresql(url: str) -> sa.Engine:
    """`url` is a plain `postgresql://` one. Connections that the server has dropped are replaced unnoticed."""
    from psycopg.types.array import ListBinaryDumper

    address = sa.make_url(url).set(drivername="postgresql+psycopg")
    timeouts = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 3}
    timeouts["tcp_user_timeout"] = 35_000  # Keepalives do not notice a machine that vanishes with a query unsent.
    options: dict[str, Any] = {name: value for name, value in timeouts.items() if name not in address.query}
    # A prepared statement would keep a plan that was made while its tables were empty.
    options["prepare_threshold"] = None
    # Each statement sees the latest rows anyway, so a transaction that only reads would be two round trips for nothing.
    engine = sa.create_engine(address, connect_args=options, isolation_level="AUTOCOMMIT", pool_pre_ping=True, **_POOL)

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # A frozen worker must not keep its locks.
        connection.execute(f"SET idle_in_transaction_session_timeout = '{BUSY_SECONDS}s'")
        # Statistics from when a table was small would have a batch read all of it. Every query has an index to go by.
        connection.execute("SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off")
        connection.execute("SET jit = off")
        connection.adapters.register_dumper(list, ListBinaryDumper)  # As text, an array takes up to 100 times as long.

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        if connection.get_execution_options().get("write"):
            connection.exec_driver_sql("BEGIN")

    return engine


def _use_wal(connection: sqlite3.Connection) -> None:
    """This one statement does not wait for a busy database by itself."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextlib.contextmanager
def writing(engine: sa.Engine) -> Iterator[sa.Connection]:
    """A transaction that will write. SQLite must know that at once, or it will not wait for another writer."""
    with engine.connect().execution_options(write=True) as connection, connection.begin():
        yield connection


def migrate(engine: sa.Engine) -> None:
    """Safe when several processes start at once. Alembic is slow to import, so it is only loaded if there is work."""
    revisions = sorted(name[:4] for name in os.listdir(os.path.join(_MIGRATIONS, "versions")) if name[:4].isdigit())
    with engine.connect() as connection:
        current = _revision(connection)
    if current == revisions[-1]:
        return
    if current is not None and current not in revisions:
        raise MendlinkError("the database was written by a newer mendlink; upgrade this one")
    from alembic import command
    from alembic.config import Config

    with writing(engine) as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", _MIGRATIONS.replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Inserts the rows, replacing the given columns of any that share a primary key."""
    if not rows:
        return
    if len(rows) > 1:  # Of two with one key, the last counts.
        rows = list(dict(zip(map(itemgetter(*table.primary_key.columns.keys()), rows), rows, strict=True)).values())
    statement = insert_into(connection, table)
    changes = {name: statement.excluded[name] for name in rows[0] if name not in table.primary_key.columns}
    execute_many(connection, statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows)


def execute_many(connection: sa.Connection, statement: sa.Insert, rows: Sequence[dict[str, Any]]) -> None:
    """`execute`, for rows that have the same columns. No two of them may update one row on a conflict."""
    if connection.dialect.name == "postgresql" and len(rows) > 1:
        insert_returning(connection, statement, rows)
    else:
        _execute_each(connection, statement, rows)


def insert_returning(
    connection: sa.Connection, statement: sa.Insert, rows: Sequence[dict[str, Any]]
) -> sa.Result[*tuple[Any, ...]]:
    """`execute_many`, for at least one row, with the result."""
    if connection.dialect.name != "postgresql":
        return connection.execute(statement, rows)
    names = [name for name in rows[0] if any(row[name] is not None for row in rows)]  # The rest are null anyway.
    given = given_rows(*(statement.table.c[name] for name in names))
    return connection.execute(statement.from_select(names, given.select()), as_arrays(rows))


def update_by_id(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Each row has an `id` of its own, and new values for the same other columns."""
    if connection.dialect.name == "postgresql" and len(rows) > 1:
        given = given_rows(*(table.c[name] for name in rows[0]))
        values = {name: given.c[name] for name in rows[0] if name != "id"}
        connection.execute(sa.update(table).where(table.c.id == given.c.id).values(values), as_arrays(rows))
    else:
        rows = [row | {"given_id": row["id"]} for row in rows]
        for row in rows:
            del row["id"]  # Or it would be set too.
        _execute_each(connection, sa.update(table).where(table.c.id == sa.bindparam("given_id")), rows)


def _execute_each(connection: sa.Connection, statement: sa.Insert | sa.Update, rows: Sequence[dict[str, Any]]) -> None:
    """SQLAlchemy would spend more on each row than SQLite does."""
    dialect = connection.dialect
    if len(rows) < _WORTH_COMPILING:
        if rows:
            connection.execute(statement, rows)
        return
    compiled = statement.compile(dialect=dialect, column_keys=list(rows[0]))
    columns = []
    for name in compiled.positiontup or ():
        column, kind = map(itemgetter(name), rows), compiled.binds[name].type
        convert = kind.bind_processor(dialect) if isinstance(kind, sa.TypeDecorator) else None
        columns.append(map(convert, column) if convert else column)
    connection.exec_driver_sql(str(compiled), list(zip(*columns, strict=True)))


def insert_into(connection: sa.Connection, table: sa.Table) -> "Insert":
    """An INSERT that can take ON CONFLICT, which both databases spell alike."""
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects.postgresql import insert
    else:
        from sqlalchemy.dialects.sqlite import insert  # type: ignore[assignment]
    return insert(table)


def shared_time(connection: sa.Connection) -> float:
    """Unix time on the one clock that all who use the database agree on."""
    if connection.dialect.name != "postgresql":
        return time.time()
    return float(connection.execute(sa.select(_DATABASE_TIME)).scalar_one())


def shared_time_in_sql(connection: sa.Connection) -> sa.ColumnElement[float]:
    """`shared_time`, to be read by the statement that needs it."""
    return _DATABASE_TIME if connection.dialect.name == "postgresql" else sa.literal(time.time())


def batches(items: Sequence[T], size: int = 5_000) -> Iterator[Sequence[T]]:
    """Slices that fit into one statement's parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))
