"""The documents that are a CMS's posts, and the edits that people make to them."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for name in "entry_id", "entry_stamp", "edit_url":
        op.add_column("document", sa.Column(name, sa.Text))
    op.create_table(
        "post_edit",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("side_effects", sa.Text, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("leased_until", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("site_id", "number", name="pk_post_edit"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_post_edit_site_id", ondelete="CASCADE"),
    )
    op.create_index("ix_post_edit_state", "post_edit", ["state"])
    op.create_table(
        "post_change",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("entry_id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("edit_url", sa.Text, nullable=False),
        sa.Column("replacements", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("excerpts", sa.Text, nullable=False),
        sa.Column("old", sa.LargeBinary, nullable=False),
        sa.Column("new", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("site_id", "number", "entry_id", name="pk_post_change"),
        sa.ForeignKeyConstraint(
            ["site_id", "number"],
            ["post_edit.site_id", "post_edit.number"],
            name="fk_post_change_site_id",
            ondelete="CASCADE",
        ),
    )
