"""The tables of users, tokens and the audit log. A secret is never stored: `key` is its hash."""

from sqlalchemy import Column, Float, ForeignKey, Index, Integer, LargeBinary, Table, Text, UniqueConstraint

from mendlink.store.columns import EnumText, Id
from mendlink.store.records import Role
from mendlink.store.tables.cache import metadata
from mendlink.store.tables.service import owner, required

account = Table(
    "account",
    metadata,
    Column("id", Id, primary_key=True),
    owner("organisation_id", "organisation"),
    required("name", Text),
    required("role", EnumText(Role)),
    Column("password_hash", Text),
    required("created_at", Float),
    UniqueConstraint("organisation_id", "name"),
)

account_session = Table(
    "account_session",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    owner("account_id", "account"),
    required("expires_at", Float),
)

invitation = Table(
    "invitation",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    owner("organisation_id", "organisation"),
    Column("account_id", Id, ForeignKey("account.id", ondelete="CASCADE")),
    required("expires_at", Float),
    Column("author", Text),
    Column("owner", Text),
    Column("used_at", Float),
)

api_token = Table(
    "api_token",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    owner("organisation_id", "organisation"),
    required("name", Text),
    required("role", EnumText(Role)),
    required("author", Text),
    required("created_at", Float),
    Column("used_at", Float),
    Column("owner", Text),
)

sign_in_attempt = Table(
    "sign_in_attempt",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    required("attempts", Integer),
    required("expires_at", Float),
)

# Users and sites are named, not referred to, so that an entry outlives them.
audit_entry = Table(
    "audit_entry",
    metadata,
    Column("id", Id, primary_key=True),
    owner("organisation_id", "organisation"),
    required("at", Float),
    required("actor", Text),
    Column("site", Text),
    required("action", Text),
    required("detail", Text),
    required("item_count", Integer, server_default="0"),
    Column("items", Text),  # One a line.
    Index("ix_audit_entry_organisation", "organisation_id", "id"),
)
