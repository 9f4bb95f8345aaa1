"""What pages say about being listed, when each was known, and whether a link's lookup has concluded."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("document", sa.Column("noindex", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("document", sa.Column("canonical", sa.Text))
    op.add_column("site_link", sa.Column("looked_up_at", sa.Float))
    # Nothing recorded how earlier lookups ended, so those without a result are made again.
    op.execute(
        "UPDATE site_link SET remedy_due_at = checked_at"
        " WHERE remedy_due_at IS NOT NULL AND checked_at IS NOT NULL AND proposed IS NULL"
    )
    op.create_table(
        "known_page",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("first_seen_at", sa.Float, nullable=False),
        sa.Column("last_seen_at", sa.Float, nullable=False),
        sa.Column("listed_until", sa.Float),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("canonical", sa.Text),
        sa.PrimaryKeyConstraint("site_id", "key", name="pk_known_page"),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_known_page_site_id", ondelete="CASCADE"),
    )
    op.execute(
        "INSERT INTO known_page (site_id, key, address, first_seen_at, last_seen_at, listed_until)"
        " SELECT site_id, coalesce(url_key, key), min(coalesce(url, name)), 0, max(updated_at), max(updated_at)"
        " FROM document"
        " WHERE published AND (url IS NOT NULL OR (NOT pushed AND (name LIKE '%.html' OR name LIKE '%.htm')))"
        " GROUP BY site_id, coalesce(url_key, key)"
    )
    _sort_redirect_keys()


def _sort_redirect_keys() -> None:
    """A redirect's key is now made of its source with the parameters sorted. Of two that then agree, one keeps it."""
    db = op.get_bind()
    rows = db.execute(sa.text("SELECT site_id, key, path FROM redirect ORDER BY changed_at DESC")).all()
    taken = {(site_id, bytes(key)) for site_id, key, _ in rows}
    update = sa.text("UPDATE redirect SET key = :new WHERE site_id = :site_id AND key = :old")
    for site_id, old, source in rows:
        path, mark, query = source.partition("?")
        ordered = path + mark + "&".join(sorted(query.split("&")))
        new = hashlib.blake2b(ordered.encode(), digest_size=16).digest()
        if (site_id, new) not in taken:
            taken.add((site_id, new))
            db.execute(update, {"new": new, "site_id": site_id, "old": old})
