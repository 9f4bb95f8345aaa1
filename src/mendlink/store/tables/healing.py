"""The tables of healing. The modules of `store.healing` say what the columns mean."""

from sqlalchemy import Column, Float, ForeignKeyConstraint, Index, LargeBinary, Table, Text

from mendlink.store.columns import Id, Json
from mendlink.store.tables.cache import metadata
from mendlink.store.tables.service import owner, required
from mendlink.suggest.pages import Candidate

# `secret` signs the site's clicks, and `revision` rises whenever its redirects change.
heal_site = Table(
    "heal_site",
    metadata,
    owner("site_id", "site", primary_key=True, autoincrement=False),
    required("secret", LargeBinary),
    required("revision", Id),
)

missing_path = Table(
    "missing_path",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    required("path", Text),
    required("hits", Id),
    required("seen_at", Float),
    required("candidates", Json(tuple[Candidate, ...])),
    Column("sure", Text),
    Index("ix_missing_path_hits", "site_id", "hits", "seen_at"),
)

missing_visit = Table(
    "missing_visit",
    metadata,
    Column("site_id", Id, primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("visitor", Text, primary_key=True),
    required("shown", Json(tuple[str, ...])),
    Column("clicked", Text),
    required("seen_at", Float),
    ForeignKeyConstraint(["site_id", "key"], ["missing_path.site_id", "missing_path.key"], ondelete="CASCADE"),
)

known_page = Table(
    "known_page",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    required("address", Text),
    required("first_seen_at", Float),
    required("last_seen_at", Float),
    Column("listed_until", Float),
    Column("digest", LargeBinary),
    Column("canonical", Text),
)

redirect = Table(
    "redirect",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    required("path", Text),
    required("target", Text),
    Column("author", Text),
    required("changed_at", Float),
    Column("page_key", LargeBinary),
    Column("gone_at", Float),
    Column("revoked_at", Float),
)
