"""Notification channels, and the messages that wait to be sent to them."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.database import shared_time
from mendlink.store.records import Channel, OutboxMessage, Site
from mendlink.store.rows import values_of
from mendlink.store.tables import service as t

_channel, _message = t.channel.c, t.outbox.c


def list_channels(db: sa.Connection, site: Site) -> list[Channel]:
    query = sa.select(t.channel).where(_channel.site_id == site.id).order_by(_channel.id)
    return [Channel(*row) for row in db.execute(query)]


def insert_channel(db: sa.Connection, channel: Channel) -> Channel:
    return Channel(*db.execute(sa.insert(t.channel).values(values_of(channel)).returning(*_channel)).one())


def update_channel(db: sa.Connection, channel: Channel, **values: Any) -> None:
    db.execute(sa.update(t.channel).where(_channel.id == channel.id).values(values))


def delete_channel(db: sa.Connection, channel: Channel) -> None:
    db.execute(sa.delete(t.channel).where(_channel.id == channel.id))


def add_messages(db: sa.Connection, messages: Sequence[OutboxMessage]) -> None:
    if messages:
        db.execute(sa.insert(t.outbox), [structs.asdict(message) for message in messages])


def waiting_messages(db: sa.Connection, due_by: float, site_id: int | None = None) -> list[str]:
    """Their names, oldest first."""
    query = sa.select(_message.name).join(t.channel).where(_message.due_at <= due_by, _channel.enabled)
    query = query if site_id is None else query.where(_channel.site_id == site_id)
    return list(db.scalars(query.order_by(_message.created_at).limit(1000)))


def lease_message(db: sa.Connection, name: str, due_by: float, seconds: float) -> tuple[OutboxMessage, Channel] | None:
    """Nobody else gets it for so many seconds, after which it is due again unless it was sent or postponed."""
    now = shared_time(db)
    take = sa.update(t.outbox).where(_message.name == name, _message.due_at <= due_by, _message.leased_until <= now)
    row = db.execute(take.values(leased_until=now + seconds).returning(*_message)).first()
    if row is None:
        return None
    return OutboxMessage(*row), Channel(*db.execute(sa.select(t.channel).where(_channel.id == row.channel_id)).one())


def is_sending(db: sa.Connection, site: Site) -> bool:
    taken = sa.select(_message.name).join(t.channel).where(_message.leased_until > shared_time(db))
    return db.scalar(taken.where(_channel.site_id == site.id).limit(1)) is not None


def retry_message(db: sa.Connection, message: OutboxMessage, due_at: float) -> None:
    values = {"due_at": due_at, "attempts": message.attempts + 1, "leased_until": 0}
    db.execute(sa.update(t.outbox).where(_message.name == message.name).values(values))


def delete_message(db: sa.Connection, message: OutboxMessage) -> None:
    db.execute(sa.delete(t.outbox).where(_message.name == message.name))
