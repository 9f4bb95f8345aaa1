"""Each site's URLs, packed into blocks for searching."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    id_type = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "search_block",
        sa.Column("site_id", id_type, nullable=False),
        sa.Column("number", id_type, nullable=False),
        sa.Column("ids", sa.Text, nullable=False),
        sa.Column("texts", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("site_id", "number", name="pk_search_block"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_search_block_site_id", ondelete="CASCADE"),
    )
    joined, text = "group_concat", "coalesce(search_text, url)"
    if op.get_bind().dialect.name == "postgresql":
        joined, text = "string_agg", f'{text} COLLATE "C"'
        # Blocks over 2 KB would be compressed, and every search would have to unpack them.
        op.execute("ALTER TABLE search_block SET (toast_tuple_target = 8160)")
    op.execute(
        f"INSERT INTO search_block SELECT site_id, id / 32, {joined}(id || '\n', ''),"
        f" {joined}(replace(lower({text}), '\n', ' ') || '\n', '') FROM site_link GROUP BY site_id, id / 32"
    )
