"""PgQueuer's own tables, which exist on PostgreSQL only, and which it installs and upgrades itself."""

import contextlib
from collections.abc import AsyncIterator

import asyncpg
import sqlalchemy as sa
from pgqueuer import AsyncpgDriver, AsyncpgPoolDriver, Queries

_INSTALL_LOCK = 0x6D656E65
_LIBPQ_OPTIONS = ("connect_timeout", "channel_binding", "keepalives", "tcp_user_timeout")


@contextlib.asynccontextmanager
async def open_jobs(engine: sa.Engine) -> AsyncIterator[Queries]:
    """Safe when several workers start at once."""
    # asyncpg would take libpq's own options for settings of the server.
    unknown = [name for name in engine.url.query if name.startswith(_LIBPQ_OPTIONS)]
    url = engine.url.set(drivername="postgresql").difference_update_query(unknown)
    address = url.render_as_string(hide_password=False)
    # With a minimum, the pool would log a traceback for each attempt to refill itself during an outage.
    pool = await asyncpg.create_pool(
        address, min_size=0, max_size=4, timeout=10, command_timeout=30, reset=_keep_as_it_is
    )
    try:
        async with pool.acquire() as connection:
            await connection.execute("SELECT pg_advisory_lock($1)", _INSTALL_LOCK)
            queries = Queries(AsyncpgDriver(connection))
            if await queries.has_table(queries.qbe.settings.queue_table):
                await queries.upgrade()
            else:
                await queries.install()
            await connection.execute("SELECT pg_advisory_unlock($1)", _INSTALL_LOCK)
        yield Queries(AsyncpgPoolDriver(pool))
    finally:
        pool.terminate()


async def _keep_as_it_is(connection: asyncpg.Connection) -> None:
    """By default the pool would follow each query with another, to reset a session that has not changed."""


async def delete_finished_jobs(queries: Queries) -> None:
    """PgQueuer logs every job for ever, and nothing reads that log."""
    await queries.driver.execute(
        f"DELETE FROM {queries.qbe.settings.queue_table_log} WHERE created < now() - '1h'::interval"
    )
