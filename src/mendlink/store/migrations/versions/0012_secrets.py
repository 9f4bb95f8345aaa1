"""A place for sites' encrypted credentials. `store.queries.clear_text` moves them there."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("site", sa.Column("secrets", sa.Text, nullable=False, server_default="{}"))
    op.create_table("clear_text", sa.Column("may_remain", sa.Boolean, nullable=False))
    op.execute("INSERT INTO clear_text SELECT true FROM organisation LIMIT 1")
