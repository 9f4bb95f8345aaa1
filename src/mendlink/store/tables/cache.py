"""The cache's tables. The service's join the same `metadata` from their own files."""

import hashlib

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def key_of(text: str) -> bytes:
    """Rows are keyed by a hash, because PostgreSQL cannot index a long URL. Times are Unix times."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


# The URL itself is not kept: it may hold a secret, and the cache is often uploaded by CI.
cached_link = Table(
    "cached_link",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("checked_at", Float, nullable=False, index=True),
    Column("method", Text),  # How strict the check was; null unless it was `ok` and may be reused.
    Column("status", Integer),
    Column("redirects", Text, nullable=False),
    Column("latency_ms", Integer),
    Column("last_ok_at", Float),
    Column("failures", Integer, nullable=False),
    Column("broken", Integer, nullable=False),
    Column("counted_at", Float),
    sqlite_with_rowid=False,
)

known_host = Table(
    "known_host",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("learned_at", Float, nullable=False, index=True),
    Column("honest", Text, nullable=False),
    Column("lies", Boolean, nullable=False),
    Column("crawl_delay", Float),
    sqlite_with_rowid=False,
)

# What an archive said, as JSON, keyed by the archive and the question.
archive_answer = Table(
    "archive_answer",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("answered_at", Float, nullable=False),
    Column("answer", Text, nullable=False),
)
