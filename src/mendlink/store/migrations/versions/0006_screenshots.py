"""What a browser saw at a failing link."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "screenshot",
        sa.Column("link_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False, autoincrement=False),
        sa.Column("taken_at", sa.Float, nullable=False),
        sa.Column("image", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("link_id", name="pk_screenshot"),
        sa.ForeignKeyConstraint(["link_id"], ["site_link.id"], name="fk_screenshot_link_id", ondelete="CASCADE"),
    )
