"""The text in which a search finds a link whose URL has escapes or letters beyond ASCII."""

import sqlalchemy as sa
from alembic import op

from mendlink.urls.readable import search_text

revision = "0009"
down_revision = "0008"

_AT_ONCE = 10_000


def upgrade() -> None:
    op.add_column("site_link", sa.Column("search_text", sa.Text))
    db, link = op.get_bind(), sa.table("site_link", sa.column("id"), sa.column("url"), sa.column("search_text"))
    in_order, last = sa.select(link.c.id, link.c.url).order_by(link.c.id).limit(_AT_ONCE), 0
    while rows := db.execute(in_order.where(link.c.id > last)).all():
        if changes := [{"link_id": id, "search_text": text} for id, url in rows if (text := search_text(url))]:
            db.execute(sa.update(link).where(link.c.id == sa.bindparam("link_id")), changes)
        last = rows[-1].id
