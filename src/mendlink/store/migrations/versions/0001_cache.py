"""The cache: links, hosts and the archive's answers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "cached_link",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("checked_at", sa.Float, nullable=False),
        sa.Column("method", sa.Text),
        sa.Column("status", sa.Integer),
        sa.Column("redirects", sa.Text, nullable=False),
        sa.Column("latency_ms", sa.Integer),
        sa.Column("last_ok_at", sa.Float),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("broken", sa.Integer, nullable=False),
        sa.Column("counted_at", sa.Float),
        sa.PrimaryKeyConstraint("key", name="pk_cached_link"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_cached_link_checked_at", "cached_link", ["checked_at"])
    op.create_table(
        "known_host",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("learned_at", sa.Float, nullable=False),
        sa.Column("honest", sa.Text, nullable=False),
        sa.Column("lies", sa.Boolean, nullable=False),
        sa.Column("crawl_delay", sa.Float),
        sa.PrimaryKeyConstraint("key", name="pk_known_host"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_known_host_learned_at", "known_host", ["learned_at"])
    op.create_table(
        "archive_answer",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("answered_at", sa.Float, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_archive_answer"),
    )
