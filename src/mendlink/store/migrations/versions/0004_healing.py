"""Healing: the paths that answered 404, their visitors' clicks, and redirects."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "heal_site",
        sa.Column("site_id", _ID, nullable=False, autoincrement=False),
        sa.Column("secret", sa.LargeBinary, nullable=False),
        sa.Column("revision", _ID, nullable=False),
        sa.PrimaryKeyConstraint("site_id", name="pk_heal_site"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_heal_site_site_id", ondelete="CASCADE"),
    )
    op.create_table(
        "missing_path",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("hits", _ID, nullable=False),
        sa.Column("seen_at", sa.Float, nullable=False),
        sa.Column("candidates", sa.Text, nullable=False),
        sa.Column("sure", sa.Text),
        sa.PrimaryKeyConstraint("site_id", "key", name="pk_missing_path"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_missing_path_site_id", ondelete="CASCADE"),
    )
    op.create_index("ix_missing_path_hits", "missing_path", ["site_id", "hits", "seen_at"])
    op.create_table(
        "missing_visit",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("visitor", sa.Text, nullable=False),
        sa.Column("shown", sa.Text, nullable=False),
        sa.Column("clicked", sa.Text),
        sa.Column("seen_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("site_id", "key", "visitor", name="pk_missing_visit"),
        sa.ForeignKeyConstraint(
            ["site_id", "key"],
            ["missing_path.site_id", "missing_path.key"],
            name="fk_missing_visit_site_id",
            ondelete="CASCADE",
        ),
    )
    op.create_table(
        "redirect",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("changed_at", sa.Float, nullable=False),
        sa.Column("page_key", sa.LargeBinary),
        sa.Column("gone_at", sa.Float),
        sa.Column("revoked_at", sa.Float),
        sa.PrimaryKeyConstraint("site_id", "key", name="pk_redirect"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_redirect_site_id", ondelete="CASCADE"),
    )
