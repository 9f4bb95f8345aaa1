"""Who may use the dashboard and the API, and the log of what they changed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _belongs(table: str, column: str, to: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=f"fk_{table}_{column}", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", _ID, nullable=False),
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("password_hash", sa.Text),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_account"),
        sa.UniqueConstraint("organisation_id", "name", name="uq_account_organisation_id_name"),
        _belongs("account", "organisation_id", "organisation"),
    )
    op.create_table(
        "account_session",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("expires_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_account_session"),
        _belongs("account_session", "account_id", "account"),
    )
    op.create_table(
        "invitation",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("account_id", _ID),
        sa.Column("expires_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_invitation"),
        _belongs("invitation", "organisation_id", "organisation"),
        _belongs("invitation", "account_id", "account"),
    )
    op.create_table(
        "api_token",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("used_at", sa.Float),
        sa.PrimaryKeyConstraint("key", name="pk_api_token"),
        _belongs("api_token", "organisation_id", "organisation"),
    )
    op.create_table(
        "sign_in_attempt",
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("expires_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_sign_in_attempt"),
    )
    op.create_table(
        "audit_entry",
        sa.Column("id", _ID, nullable=False),
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("site", sa.Text),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit_entry"),
        _belongs("audit_entry", "organisation_id", "organisation"),
    )
    op.create_index("ix_audit_entry_organisation", "audit_entry", ["organisation_id", "id"])
