"""The dead links that wait to have a replacement looked up, and what was found."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import structs

from mendlink.model import Kind
from mendlink.store.database import batches, upsert
from mendlink.store.records import Proposal, SiteLink, day_of
from mendlink.store.rows import first
from mendlink.store.tables import service as t

_link, _occurrence = t.site_link.c, t.occurrence.c


def next_to_look_up(db: sa.Connection, now: float, site_id: int | None = None) -> SiteLink | None:
    query = sa.select(t.site_link).where(_link.remedy_due_at <= now).order_by(_link.remedy_due_at).limit(1)
    return first(db, SiteLink, query if site_id is None else query.where(_link.site_id == site_id))


def days_without_proposal(db: sa.Connection, link: SiteLink) -> list[tuple[int, bool]]:
    """The days on which the link was cited, each with whether as an embed, for which nothing has been found yet."""
    cited = (
        sa.select(t.document.c.date, _occurrence.kind)
        .join(t.occurrence)
        .where(_occurrence.link_id == link.id)
        .distinct()
    )
    found = sa.select(t.proposal.c.day, t.proposal.c.embed).where(t.proposal.c.link_id == link.id)
    wanted = {(day_of(date), kind is Kind.EMBED) for date, kind in db.execute(cited)}
    return sorted(wanted - {(day, embed) for day, embed in db.execute(found)})


def link_text(db: sa.Connection, link: SiteLink) -> str:
    """The longest, which is the likeliest to be the page's title."""
    texts = sa.select(_occurrence.text).where(_occurrence.link_id == link.id, _occurrence.kind != Kind.EMBED)
    return db.scalar(texts.order_by(sa.func.length(_occurrence.text).desc(), _occurrence.text).limit(1)) or ""


def save_proposals(db: sa.Connection, proposals: Sequence[Proposal]) -> None:
    upsert(db, t.proposal, [structs.asdict(proposal) for proposal in proposals])


def delete_proposals(db: sa.Connection, link_ids: Sequence[int]) -> None:
    for batch in batches(link_ids):
        db.execute(sa.delete(t.proposal).where(t.proposal.c.link_id.in_(batch)))
