"""Deleting what is too old to keep, a little at a time."""

import sqlalchemy as sa

from mendlink.store.database import shared_time
from mendlink.store.healing.known_pages import trim_known_pages
from mendlink.store.queries.post_edits import delete_old_edits
from mendlink.store.queries.screenshots import trim_screenshots
from mendlink.store.queries.search_blocks import remove_from_blocks
from mendlink.store.records import Site, State, day_of
from mendlink.store.tables import service as t
from mendlink.store.tables.cache import archive_answer

AT_ONCE = 5_000
TREND_SECONDS = 3 * 365 * 86400
_IDLE_HOST_SECONDS = 86400


def delete_old_checks(db: sa.Connection, before: float) -> bool:
    """True if there may be more. A link's standing and last finding are in its own row, and stay."""
    check = t.link_check.c
    last = db.scalar(sa.select(check.at).where(check.at < before).order_by(check.at).offset(AT_ONCE).limit(1))
    db.execute(sa.delete(t.link_check).where(check.at < before if last is None else check.at <= last))
    return last is not None


def delete_old_of_site(db: sa.Connection, site: Site, before: float) -> bool:
    """True if there may be more. The site must be locked. Its last sweep stays, since stamps count on from it."""
    link, sweep, host = t.site_link.c, t.sweep.c, t.site_host.c
    last = db.scalar(sa.select(sa.func.max(sweep.number)).where(sweep.site_id == site.id)) or 0
    db.execute(sa.delete(t.sweep).where(sweep.site_id == site.id, sweep.number < last, sweep.finished_at < before))
    db.execute(sa.delete(t.site_host).where(host.site_id == site.id, host.due_at.is_(None), host.links == 0))
    trim_known_pages(db, site)
    delete_old_edits(db, site, before)
    uncited = sa.select(link.id).where(link.site_id == site.id, link.state == State.UNCITED, link.cited_at < before)
    deleted = db.scalars(sa.delete(t.site_link).where(link.id.in_(uncited.limit(AT_ONCE))).returning(link.id)).all()
    remove_from_blocks(db, site.id, deleted)
    return len(deleted) == AT_ONCE


def delete_old_shared(db: sa.Connection, before: float, now: float) -> None:
    turn, lease, idle = t.host_turn.c, t.host_lease.c, shared_time(db) - _IDLE_HOST_SECONDS
    db.execute(sa.delete(t.host_turn).where(turn.next_at < idle, turn.held_until < idle))
    db.execute(sa.delete(t.host_lease).where(lease.leased_until < idle))
    db.execute(sa.delete(t.outbox).where(t.outbox.c.created_at < before))
    db.execute(sa.delete(archive_answer).where(archive_answer.c.answered_at < before))
    trim_screenshots(db)
    db.execute(sa.delete(t.site_day).where(t.site_day.c.day < day_of(now - TREND_SECONDS)))
