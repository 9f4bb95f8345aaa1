"""A cited page's fingerprint, what a drifted link shows now, and a dead link's likely new homes."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("site_link", sa.Column("fingerprint", sa.LargeBinary))
    op.add_column("site_link", sa.Column("drift", sa.Text))
    op.add_column("site_link", sa.Column("candidates", sa.Text))
