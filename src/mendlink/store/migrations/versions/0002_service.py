"""The service: sites, their documents, links and sweeps, the queue, and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "host_lease",
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("leased_until", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("host", name="pk_host_lease"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "host_turn",
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("next_at", sa.Float, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("delay", sa.Float, nullable=False),
        sa.Column("held_until", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("host", name="pk_host_turn"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "organisation",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_organisation"),
        sa.UniqueConstraint("name", name="uq_organisation_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "site",
        sa.Column("id", _ID, nullable=False),
        sa.Column("organisation_id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sources", sa.Text, nullable=False),
        sa.Column("logins", sa.Text, nullable=False),
        sa.Column("folder", sa.Text),
        sa.Column("outbound", sa.Boolean, nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("next_sweep_at", sa.Float),
        sa.Column("next_report_at", sa.Float),
        sa.Column("news_since", sa.Float),
        sa.Column("revision", _ID, nullable=False),
        sa.Column("mends_revision", _ID, nullable=False),
        sa.Column("pages_revision", _ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"], ["organisation.id"], name="fk_site_organisation_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_site"),
        sa.UniqueConstraint("organisation_id", "name", name="uq_site_organisation_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_site_news_since", "site", ["news_since"])
    op.create_index("ix_site_next_report_at", "site", ["next_report_at"])
    op.create_index("ix_site_next_sweep_at", "site", ["next_sweep_at"])
    op.create_table(
        "channel",
        sa.Column("id", _ID, nullable=False),
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("secret", sa.Text, nullable=False),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("last_sent_at", sa.Float),
        sa.Column("last_error", sa.Text),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_channel_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_channel"),
    )
    op.create_index("ix_channel_site_id", "channel", ["site_id"])
    op.create_table(
        "document",
        sa.Column("id", _ID, nullable=False),
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("pushed", sa.Boolean, nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("url_key", sa.LargeBinary),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("language", sa.Text),
        sa.Column("date", sa.Float),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("stamp", sa.Integer, nullable=False),
        sa.Column("updated_at", sa.Float, nullable=False),
        sa.Column("links", sa.Integer, nullable=False),
        sa.Column("broken", sa.Integer, nullable=False),
        sa.Column("dead", sa.Integer, nullable=False),
        sa.Column("unverified", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_document_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_document"),
        sa.UniqueConstraint("site_id", "key", name="uq_document_site_id_key"),
    )
    op.create_index("ix_document_broken", "document", ["site_id", "broken", "id"])
    op.create_index("ix_document_url", "document", ["site_id", "url_key"])
    op.create_table(
        "ignore_rule",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_ignore_rule_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site_id", "key", name="pk_ignore_rule"),
    )
    op.create_table(
        "site_cause",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("links", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_site_cause_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site_id", "state", "reason", "status", name="pk_site_cause"),
    )
    op.create_table(
        "site_day",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("totals", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_site_day_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site_id", "day", name="pk_site_day"),
    )
    op.create_table(
        "site_host",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("shard", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Float),
        sa.Column("turn_at", sa.Float),
        sa.Column("links", sa.Integer, nullable=False),
        sa.Column("broken", sa.Integer, nullable=False),
        sa.Column("dead", sa.Integer, nullable=False),
        sa.Column("unverified", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_site_host_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site_id", "host", name="pk_site_host"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_site_host_broken",
        "site_host",
        ["site_id", "broken"],
        sqlite_where=sa.text("broken > 0"),
        postgresql_where=sa.text("broken > 0"),
    )
    op.create_index("ix_site_host_due", "site_host", ["site_id", "due_at"])
    op.create_index("ix_site_host_shard", "site_host", ["shard", "turn_at"])
    op.create_index("ix_site_host_turn_at", "site_host", ["turn_at"])
    op.create_table(
        "site_link",
        sa.Column("id", _ID, nullable=False),
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("cited_at", sa.Float, nullable=False),
        sa.Column("secret_url", sa.Text),
        sa.Column("local", sa.Boolean, nullable=False),
        sa.Column("example", sa.Boolean, nullable=False),
        sa.Column("subject", sa.LargeBinary),
        sa.Column("due_at", sa.Float),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("status", sa.Integer),
        sa.Column("finding", sa.Text),
        sa.Column("checked_at", sa.Float),
        sa.Column("lendable", sa.Boolean, nullable=False),
        sa.Column("history", sa.Text, nullable=False),
        sa.Column("skip", sa.Text),
        sa.Column("overruled", sa.Text),
        sa.Column("replacement", sa.Text),
        sa.Column("proposed", sa.Text),
        sa.Column("remedy_due_at", sa.Float),
        sa.Column("told_dead", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_site_link_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_site_link"),
        sa.UniqueConstraint("site_id", "key", name="uq_site_link_site_id_key"),
    )
    op.create_index(
        "ix_site_link_by_cause",
        "site_link",
        ["site_id", "state", "reason", "host", "id", "status"],
        sqlite_where=sa.text("reason IS NOT NULL"),
        postgresql_where=sa.text("reason IS NOT NULL"),
    )
    op.create_index("ix_site_link_by_host", "site_link", ["site_id", "state", "host", "id"])
    op.create_index(
        "ix_site_link_due",
        "site_link",
        ["site_id", "host", "due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "ix_site_link_remedy_due",
        "site_link",
        ["remedy_due_at"],
        sqlite_where=sa.text("remedy_due_at IS NOT NULL"),
        postgresql_where=sa.text("remedy_due_at IS NOT NULL"),
    )
    op.create_index(
        "ix_site_link_subject",
        "site_link",
        ["subject"],
        sqlite_where=sa.text("subject IS NOT NULL"),
        postgresql_where=sa.text("subject IS NOT NULL"),
    )
    op.create_index(
        "ix_site_link_told_dead",
        "site_link",
        ["site_id", "state"],
        sqlite_where=sa.text("told_dead"),
        postgresql_where=sa.text("told_dead"),
    )
    op.create_table(
        "sweep",
        sa.Column("site_id", _ID, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("everything", sa.Boolean, nullable=False),
        sa.Column("queued_at", sa.Float, nullable=False),
        sa.Column("started_at", sa.Float),
        sa.Column("scanned_at", sa.Float),
        sa.Column("finished_at", sa.Float),
        sa.Column("documents", sa.Integer, nullable=False),
        sa.Column("occurrences", sa.Integer, nullable=False),
        sa.Column("removed", sa.Integer, nullable=False),
        sa.Column("whole", sa.Boolean, nullable=False),
        sa.Column("checked", sa.Integer, nullable=False),
        sa.Column("to_check", sa.Integer, nullable=False),
        sa.Column("totals", sa.Text, nullable=False),
        sa.Column("notes", sa.Text, nullable=False),
        sa.Column("problems", sa.Text, nullable=False),
        sa.Column("orphans", sa.Text, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("holder", sa.Text),
        sa.Column("leased_until", sa.Float, nullable=False),
        sa.ForeignKeyConstraint(["site_id"], ["site.id"], name="fk_sweep_site_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site_id", "number", name="pk_sweep"),
    )
    op.create_index("ix_sweep_state", "sweep", ["state"])
    op.create_index(
        "uq_sweep_queued",
        "sweep",
        ["site_id"],
        unique=True,
        sqlite_where=sa.text("state = 'queued'"),
        postgresql_where=sa.text("state = 'queued'"),
    )
    op.create_table(
        "link_check",
        sa.Column("link_id", _ID, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("finding", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["link_id"], ["site_link.id"], name="fk_link_check_link_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("link_id", "at", name="pk_link_check"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_link_check_at", "link_check", ["at"])
    op.create_table(
        "occurrence",
        sa.Column("document_id", _ID, nullable=False),
        sa.Column("link_id", _ID, nullable=False),
        sa.Column("ordinal", sa.Integer, nullable=False),
        sa.Column("line", sa.Integer, nullable=False),
        sa.Column("col", sa.Integer, nullable=False),
        sa.Column("written", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("stamp", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["document.id"], name="fk_occurrence_document_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["link_id"], ["site_link.id"], name="fk_occurrence_link_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document_id", "link_id", "ordinal", name="pk_occurrence"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_occurrence_link_id", "occurrence", ["link_id"])
    op.create_table(
        "outbox",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("channel_id", _ID, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("due_at", sa.Float, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("leased_until", sa.Float, nullable=False),
        sa.ForeignKeyConstraint(["channel_id"], ["channel.id"], name="fk_outbox_channel_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("name", name="pk_outbox"),
    )
    op.create_index("ix_outbox_channel_id", "outbox", ["channel_id"])
    op.create_index("ix_outbox_due_at", "outbox", ["due_at"])
    op.create_table(
        "proposal",
        sa.Column("link_id", _ID, nullable=False),
        sa.Column("day", sa.Integer, nullable=False),
        sa.Column("embed", sa.Boolean, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("captured_at", sa.Float),
        sa.ForeignKeyConstraint(["link_id"], ["site_link.id"], name="fk_proposal_link_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("link_id", "day", "embed", name="pk_proposal"),
    )
