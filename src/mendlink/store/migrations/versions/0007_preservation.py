"""What became of the links of sites that preserve."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "preservation",
        sa.Column("link_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False, autoincrement=False),
        sa.Column("result", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("due_at", sa.Float, nullable=False),
        sa.Column("serves_until", sa.Float),
        sa.PrimaryKeyConstraint("link_id", name="pk_preservation"),
        sa.ForeignKeyConstraint(["link_id"], ["site_link.id"], name="fk_preservation_link_id", ondelete="CASCADE"),
    )
