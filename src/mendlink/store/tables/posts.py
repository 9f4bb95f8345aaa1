"""The tables of the edits that people make to the posts of a CMS."""

from sqlalchemy import Column, Float, ForeignKeyConstraint, Integer, LargeBinary, Table, Text

from mendlink.store.columns import EnumText, Id, Json
from mendlink.store.post_records import ChangeState, EditState, Excerpt
from mendlink.store.tables.cache import metadata
from mendlink.store.tables.service import owner, required

post_edit = Table(
    "post_edit",
    metadata,
    owner("site_id", "site", primary_key=True),
    Column("number", Integer, primary_key=True),
    required("source", Text),
    required("state", EnumText(EditState), index=True),
    required("author", Text),
    required("created_at", Float),
    required("side_effects", Text),
    Column("error", Text),
    required("leased_until", Float),
)

post_change = Table(
    "post_change",
    metadata,
    Column("site_id", Id, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("entry_id", Text, primary_key=True),
    required("title", Text),
    required("edit_url", Text),
    required("replacements", Json(dict[str, str])),
    required("state", EnumText(ChangeState)),
    required("reason", Text),
    required("excerpts", Json(tuple[Excerpt, ...])),
    required("old", LargeBinary),
    required("new", LargeBinary),
    ForeignKeyConstraint(["site_id", "number"], ["post_edit.site_id", "post_edit.number"], ondelete="CASCADE"),
)
