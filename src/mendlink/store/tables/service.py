"""The service's tables. `store.records` has a class for each that is read whole, and says what the columns mean."""

from typing import Any

from sqlalchemy import Boolean, Column, Float, ForeignKey, Index, Integer, LargeBinary, Table, Text, UniqueConstraint
from sqlalchemy import text as sql

from mendlink.judge.standing import History
from mendlink.model import Finding, Kind, Problem, Reason
from mendlink.settings.service import SiteSettings
from mendlink.store.columns import EnumText, Id, Json
from mendlink.store.records import ChannelKind, DriftedPage, IgnoreKind, State, SweepState
from mendlink.store.secrets.columns import Encrypted
from mendlink.store.tables.cache import metadata


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def owner(name: str, table: str, **options: Any) -> Column[Any]:
    """The row goes when the one that it belongs to does."""
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def index_where(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, sqlite_where=sql(where), postgresql_where=sql(where), unique=unique)


organisation = Table(
    "organisation",
    metadata,
    Column("id", Id, primary_key=True),
    required("name", Text, unique=True),
    sqlite_autoincrement=True,
)

site = Table(
    "site",
    metadata,
    Column("id", Id, primary_key=True),
    owner("organisation_id", "organisation"),
    required("name", Text),
    required("sources", Json(tuple[str, ...])),
    required("logins", Json(dict[str, str])),  # Empty, once `secrets` has them.
    Column("folder", Text),
    required("outbound", Boolean),
    required("settings", Json(SiteSettings)),
    required("created_at", Float),
    Column("next_sweep_at", Float, index=True),
    Column("next_report_at", Float, index=True),
    Column("news_since", Float, index=True),
    required("revision", Id),
    required("mends_revision", Id),
    required("pages_revision", Id),
    Column("outage_since", Float),
    Column("scope", LargeBinary),
    required("secrets", Json(dict[str, str]), server_default="{}"),
    UniqueConstraint("organisation_id", "name"),
    sqlite_autoincrement=True,  # Running processes remember sites by their id.
)

# A row for each site that cites a link, so that no query can show one site what belongs to another.
site_link = Table(
    "site_link",
    metadata,
    Column("id", Id, primary_key=True),
    owner("site_id", "site"),
    required("key", LargeBinary),
    required("url", Text),
    required("host", Text),
    required("cited_at", Float),
    Column("secret_url", Encrypted()),
    required("local", Boolean),
    required("example", Boolean),
    Column("subject", LargeBinary),
    Column("due_at", Float),
    required("state", EnumText(State)),
    Column("reason", EnumText(Reason)),
    Column("status", Integer),
    Column("finding", Json(Finding)),
    Column("checked_at", Float),
    required("lendable", Boolean),
    required("history", Json(History)),
    Column("skip", Json(Finding)),
    Column("overruled", Text),
    Column("replacement", Text),
    Column("proposed", Text),
    Column("remedy_due_at", Float),
    required("told_dead", Boolean),
    Column("looked_up_at", Float),
    Column("fingerprint", LargeBinary),
    Column("drift", Json(DriftedPage)),
    Column("candidates", Json(tuple[str, ...])),
    Column("search_text", Text),
    UniqueConstraint("site_id", "key"),
    Index("ix_site_link_by_host", "site_id", "state", "host", "id"),
    index_where(
        "ix_site_link_by_cause", "site_id", "state", "reason", "host", "id", "status", where="reason IS NOT NULL"
    ),
    index_where("ix_site_link_subject", "subject", where="subject IS NOT NULL"),
    index_where("ix_site_link_due", "site_id", "host", "due_at", where="due_at IS NOT NULL"),
    index_where("ix_site_link_remedy_due", "remedy_due_at", where="remedy_due_at IS NOT NULL"),
    index_where("ix_site_link_told_dead", "site_id", "state", where="told_dead"),
)

# The `ids` of some of a site's links, and the `texts` in which a search finds them, each a line in lower case.
search_block = Table(
    "search_block",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("number", Id, primary_key=True),
    required("ids", Text),
    required("texts", Text),
)

link_check = Table(
    "link_check",
    metadata,
    owner("link_id", "site_link", primary_key=True),
    Column("at", Float, primary_key=True, index=True),
    required("finding", Json(Finding)),
    sqlite_with_rowid=False,
)

screenshot = Table(
    "screenshot",
    metadata,
    owner("link_id", "site_link", primary_key=True, autoincrement=False),
    required("taken_at", Float),
    required("image", LargeBinary),
)

# What became of a link of a site that preserves. Its copy serves citations that are dated up to `serves_until`.
preservation = Table(
    "preservation",
    metadata,
    owner("link_id", "site_link", primary_key=True, autoincrement=False),
    Column("result", Text),  # Null for a page of the site's own.
    required("reason", Text),
    required("at", Float),
    required("due_at", Float),
    Column("serves_until", Float),
)

proposal = Table(
    "proposal",
    metadata,
    owner("link_id", "site_link", primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("embed", Boolean, primary_key=True),
    required("kind", Text),
    required("url", Text),
    required("reason", Text),
    Column("captured_at", Float),
)

document = Table(
    "document",
    metadata,
    Column("id", Id, primary_key=True),
    owner("site_id", "site"),
    required("key", LargeBinary),
    required("name", Text),
    required("pushed", Boolean),
    Column("url", Text),
    Column("url_key", LargeBinary),
    required("title", Text),
    required("text", Text),
    Column("language", Text),
    Column("date", Float),
    required("published", Boolean),
    required("stamp", Integer),  # The number of the last sweep that saw it, or how often it was pushed.
    required("updated_at", Float),
    required("links", Integer),
    required("broken", Integer),
    required("dead", Integer),
    required("unverified", Integer),
    required("noindex", Boolean),
    Column("canonical", Text),
    Column("unread_since", Float),
    Column("reread_at", Float),
    Column("entry_id", Text),
    Column("entry_stamp", Text),
    Column("edit_url", Text),
    UniqueConstraint("site_id", "key"),
    Index("ix_document_url", "site_id", "url_key"),
    Index("ix_document_broken", "site_id", "broken", "id"),
    index_where("ix_document_reread", "reread_at", where="reread_at IS NOT NULL"),
)

# `ordinal` counts a link's places within a document from 0, so that a row outlives edits that move its line.
occurrence = Table(
    "occurrence",
    metadata,
    owner("document_id", "document", primary_key=True),
    owner("link_id", "site_link", primary_key=True, index=True),
    Column("ordinal", Integer, primary_key=True),
    required("line", Integer),
    required("col", Integer),
    required("written", Text),
    required("text", Text),
    required("kind", EnumText(Kind)),
    required("stamp", Integer),
    sqlite_with_rowid=False,
)

# How many of a site's links have each cause. No reason is the empty text, and no status is 0.
site_cause = Table(
    "site_cause",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("state", EnumText(State), primary_key=True),
    Column("reason", Text, primary_key=True),
    Column("status", Integer, primary_key=True),
    required("links", Integer),
)

# A site's links on one host: their counts, and their place in the queue. No link is due before `due_at`. `turn_at` is
# later than that for a host that has just had its turn, so that a long backlog starves nobody.
site_host = Table(
    "site_host",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("host", Text, primary_key=True),
    required("shard", Integer),
    Column("due_at", Float),
    Column("turn_at", Float, index=True),
    required("links", Integer),
    required("broken", Integer),
    required("dead", Integer),
    required("unverified", Integer),
    Index("ix_site_host_due", "site_id", "due_at"),
    Index("ix_site_host_shard", "shard", "turn_at"),
    index_where("ix_site_host_broken", "site_id", "broken", where="broken > 0"),
    sqlite_with_rowid=False,
)

site_day = Table(
    "site_day",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("day", Integer, primary_key=True),
    required("totals", Json(dict[State, int])),
)

ignore_rule = Table(
    "ignore_rule",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("key", LargeBinary, primary_key=True),
    required("kind", EnumText(IgnoreKind)),
    required("value", Text),
    required("note", Text),
    required("author", Text),
    required("created_at", Float),
)

sweep = Table(
    "sweep",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("number", Integer, primary_key=True),
    required("state", EnumText(SweepState), index=True),
    required("everything", Boolean),
    required("queued_at", Float),
    Column("started_at", Float),
    Column("scanned_at", Float),
    Column("finished_at", Float),
    required("documents", Integer),
    required("occurrences", Integer),
    required("removed", Integer),
    required("whole", Boolean),
    required("checked", Integer),
    required("to_check", Integer),
    required("totals", Json(dict[State, int])),
    required("notes", Json(tuple[str, ...])),
    required("problems", Json(tuple[Problem, ...])),
    required("orphans", Json(tuple[str, ...])),
    Column("error", Text),
    required("attempts", Integer),
    Column("holder", Text),
    required("leased_until", Float),
    required("accepts", Boolean),
    required("unread", Integer),
    index_where("uq_sweep_queued", "site_id", where="state = 'queued'", unique=True),
)

# Who is working on a host. It only saves effort: pacing and counting hold without it.
host_lease = Table(
    "host_lease",
    metadata,
    Column("host", Text, primary_key=True),
    required("holder", Text),
    required("leased_until", Float),
    sqlite_with_rowid=False,
)

# When a host may next be asked by anyone, on the database's clock. `holder` reserved the last turn, `delay` is the
# host's Crawl-delay, and `held_until` the end of its Retry-After.
host_turn = Table(
    "host_turn",
    metadata,
    Column("host", Text, primary_key=True),
    required("next_at", Float),
    required("holder", Text),
    required("delay", Float),
    required("held_until", Float),
    sqlite_with_rowid=False,
)

channel = Table(
    "channel",
    metadata,
    Column("id", Id, primary_key=True),
    owner("site_id", "site", index=True),
    required("name", Text),
    required("kind", EnumText(ChannelKind)),
    required("address", Encrypted(only_urls=True)),
    required("secret", Encrypted()),
    required("enabled", Boolean),
    Column("last_sent_at", Float),
    Column("last_error", Text),
)

outbox = Table(
    "outbox",
    metadata,
    Column("name", Text, primary_key=True),
    owner("channel_id", "channel", index=True),
    required("body", LargeBinary),
    required("created_at", Float),
    required("due_at", Float, index=True),
    required("attempts", Integer),
    required("leased_until", Float),
)

# It has a row until all that an earlier release stored in the clear is encrypted, and erased from the files.
clear_text = Table("clear_text", metadata, required("may_remain", Boolean))
