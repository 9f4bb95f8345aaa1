"""Notification channels, and the letters that wait to go through them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.database import shared_time
from mendlink.store.records import Channel, OutboxMessage, Site
from mendlink.store.rows import values_of
from mendlink.store.tables import service as t

_channel, _letter = t.channel.c, t.outbox.c


def list_channels(db: sa.Connection, site: Site) -> list[Channel]:
    query = sa.select(t.channel).where(_channel.site_id == site.id).order_by(_channel.id)
    return [Channel(*row) for row in db.execute(query)]


def insert_channel(db: sa.Connection, channel: Channel) -> Channel:
    return Channel(*db.execute(sa.insert(t.channel).values(values_of(channel)).returning(*_channel)).one())


def update_channel(db: sa.Connection, channel: Channel, **values: Any) -> None:
    db.execute(sa.update(t.channel).where(_channel.id == channel.id).values(values))


def delete_channel(db: sa.Connection, channel: Channel) -> None:
    db.execute(sa.delete(t.channel).where(_channel.id == channel.id))


def post_letters(db: sa.Connection, letters: Sequence[OutboxMessage]) -> None:
    if letters:
        db.execute(sa.insert(t.outbox), [structs.asdict(letter) for letter in letters])


def waiting_letters(db: sa.Connection, due_by: float, site_id: int | None = None) -> list[str]:
    """Their names, oldest first."""
    query = sa.select(_letter.name).join(t.channel).where(_letter.due_at <= due_by, _channel.enabled)
    query = query if site_id is None else query.where(_channel.site_id == site_id)
    return list(db.scalars(query.order_by(_letter.created_at).limit(1000)))


def take_letter(db: sa.Connection, name: str, due_by: float, seconds: float) -> tuple[OutboxMessage, Channel] | None:
    """Nobody else gets it for so many seconds, after which it is due again unless it has been settled."""
    now = shared_time(db)
    take = sa.update(t.outbox).where(_letter.name == name, _letter.due_at <= due_by, _letter.leased_until <= now)
    row = db.execute(take.values(leased_until=now + seconds).returning(*_letter)).first()
    if row is None:
        return None
    return OutboxMessage(*row), Channel(*db.execute(sa.select(t.channel).where(_channel.id == row.channel_id)).one())


def is_sending(db: sa.Connection, site: Site) -> bool:
    taken = sa.select(_letter.name).join(t.channel).where(_letter.leased_until > shared_time(db))
    return db.scalar(taken.where(_channel.site_id == site.id).limit(1)) is not None


def retry_letter(db: sa.Connection, letter: OutboxMessage, due_at: float) -> None:
    values = {"due_at": due_at, "attempts": letter.attempts + 1, "leased_until": 0}
    db.execute(sa.update(t.outbox).where(_letter.name == letter.name).values(values))


def delete_letter(db: sa.Connection, letter: OutboxMessage) -> None:
    db.execute(sa.delete(t.outbox).where(_letter.name == letter.name))
