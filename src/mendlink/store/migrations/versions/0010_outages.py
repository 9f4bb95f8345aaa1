"""A site's outage, the documents that sweeps could not read, and those that a person wants read again."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("site", sa.Column("outage_since", sa.Float))
    op.add_column("site", sa.Column("scope", sa.LargeBinary))
    op.add_column("sweep", sa.Column("accepts", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("sweep", sa.Column("unread", sa.Integer, nullable=False, server_default="0"))
    op.add_column("document", sa.Column("unread_since", sa.Float))
    op.add_column("document", sa.Column("reread_at", sa.Float))
    wanted = sa.text("reread_at IS NOT NULL")
    op.create_index("ix_document_reread", "document", ["reread_at"], sqlite_where=wanted, postgresql_where=wanted)
