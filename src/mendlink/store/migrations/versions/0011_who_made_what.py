"""Who answers for a token or a one-time link, and all that an entry of the audit log was done to."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("invitation", sa.Column("author", sa.Text))
    op.add_column("invitation", sa.Column("owner", sa.Text))
    op.add_column("invitation", sa.Column("used_at", sa.Float))
    op.add_column("api_token", sa.Column("owner", sa.Text))
    op.add_column("audit_entry", sa.Column("item_count", sa.Integer, nullable=False, server_default="0"))
    op.add_column("audit_entry", sa.Column("items", sa.Text))
    _find_owners(op.get_bind())


def _find_owners(db: sa.Connection) -> None:
    """A token that a token made has that one's owner."""
    token = sa.table("api_token", *map(sa.column, ("key", "organisation_id", "name", "author", "created_at", "owner")))
    owners: dict[tuple[int, str], str] = {}
    for row in db.execute(sa.select(token).order_by(token.c.created_at)).all():
        owner = owners[row.organisation_id, f"token {row.name}"] = owners.get(
            (row.organisation_id, row.author), row.author
        )
        db.execute(sa.update(token).where(token.c.key == row.key).values(owner=owner))
