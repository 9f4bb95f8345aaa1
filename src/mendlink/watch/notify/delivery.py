"""Emptying the outbox. A message leaves it only once it is delivered, and is tried again until then."""

import asyncio
import base64
import hashlib
import hmac
import logging
import math
import time

import sqlalchemy as sa

from mendlink.judge.exchange import Request
from mendlink.model import MendlinkError
from mendlink.net.gateway import Gateway
from mendlink.run import loop
from mendlink.store.columns import storable
from mendlink.store.queries import outbox
from mendlink.store.records import NO_KEY, Channel, ChannelKind, OutboxMessage, Site
from mendlink.watch.gateways import Gateways
from mendlink.watch.logs import log
from mendlink.watch.notify.channels import SECRET_PREFIX, get_channel
from mendlink.watch.notify.formats import Topic
from mendlink.watch.notify.mail import TIMEOUT, send_mail
from mendlink.watch.notify.queueing import message_for, notification_of
from mendlink.watch.service import Service

RETRY_SECONDS = (5, 60, 300, 1800, 7200, 6 * 3600)  # The last one is repeated until retention drops the message.

_LEASE_SECONDS = 50.0
_AT_ONCE = 4


class ChannelGone(MendlinkError):
    """The receiver answered 410 Gone."""


async def deliver(service: Service, gateway: Gateway, site_id: int | None = None) -> list[str]:
    """Sends what is due; or, for one site, all that is waiting. Gives the reasons why messages could not be sent."""
    due_by = service.clock.now() if site_id is None else math.inf
    names = await service.read(outbox.waiting_messages, due_by, site_id)
    errors: list[str] = []

    async def send_next() -> None:
        while names:
            taken = await service.write(outbox.lease_message, names.pop(0), due_by, _LEASE_SECONDS)
            if taken and (error := await _attempt(service, gateway, *taken)):
                errors.append(f"{taken[1].shown_address}: {error}")

    await asyncio.gather(*(send_next() for _ in range(_AT_ONCE if site_id is None else 1)))
    return errors


async def send(service: Service, gateway: Gateway, message: OutboxMessage, channel: Channel) -> None:
    """Raises `MendlinkError` unless it was delivered."""
    settings = service.settings
    if channel.is_unreadable:
        raise MendlinkError(f"its secrets {NO_KEY}, or remove the channel and add it again")
    if channel.kind is ChannelKind.EMAIL:
        return await service.call(send_mail, settings.smtp_url, settings.mail_from, channel.address, message.body)
    headers: tuple[str, ...] = ("Content-Type: application/json", "Accept: */*")
    if channel.kind is ChannelKind.WEBHOOK:
        headers += _signature(message, channel.secret)
    request = Request(
        channel.address,
        "POST",
        headers=headers,
        limit=0,
        last=True,
        timeout=TIMEOUT,
        body=message.body,
        configured=True,
    )
    try:
        reply = await asyncio.wait_for(gateway.fetch(request), 2 * TIMEOUT)
    except TimeoutError:
        raise MendlinkError("it timed out while waiting for its host's rate limit") from None
    if reply.failure:
        raise MendlinkError(reply.failure.detail)
    if reply.status == 410:
        raise ChannelGone("it answers 410 Gone, so the channel has been turned off")
    if not 200 <= reply.status < 300:
        raise MendlinkError(f"it answers {reply.status}")
    return None


def send_test(service: Service, site: Site, name: str) -> Channel:
    """Sends a message at once, past the outbox. Raises `MendlinkError` with the reason if it is not delivered.

    The outcome is recorded like any other message's. Gives the channel as it was before.
    """
    channel = get_channel(service, site, name)
    with service.reading() as db:
        message = message_for(service, channel, notification_of(service, db, site, Topic.TEST, []))

    async def send_once() -> None:
        async with Gateways(service) as gateways:
            await send(service, gateways.shared, message, channel)

    error = None
    try:
        loop.run(send_once())
    except MendlinkError as failure:
        error = failure
    with service.writing() as db:
        _record_outcome(db, channel, error, service.clock.now())
    if error:
        raise MendlinkError(f"the test was not delivered to {channel.shown_address}: {error}")
    return channel


async def _attempt(
    service: Service, gateway: Gateway, message: OutboxMessage, channel: Channel
) -> MendlinkError | None:
    error = None
    try:
        await send(service, gateway, message, channel)
    except MendlinkError as failure:
        error = failure
    await service.write(_record_attempt, message, channel, error, service.clock.now())
    facts = {"site_id": channel.site_id, "kind": channel.kind, "id": message.name, "attempt": message.attempts + 1}
    if error:
        log("notification.failed", level=logging.WARNING, error=str(error), **facts)
    else:
        log("notification.sent", level=logging.INFO, **facts)
    return error


def _record_attempt(
    db: sa.Connection, message: OutboxMessage, channel: Channel, error: MendlinkError | None, now: float
) -> None:
    _record_outcome(db, channel, error, now)
    if error is None:
        outbox.delete_message(db, message)
    else:
        outbox.retry_message(db, message, now + RETRY_SECONDS[min(message.attempts, len(RETRY_SECONDS) - 1)])


def _record_outcome(db: sa.Connection, channel: Channel, error: MendlinkError | None, now: float) -> None:
    """A delivery turns the channel on, and a 410 turns it off. Any other failure leaves it as it is."""
    if error is None:
        outbox.update_channel(db, channel, last_sent_at=now, last_error=None, enabled=True)
    elif isinstance(error, ChannelGone):
        outbox.update_channel(db, channel, last_error=storable(str(error)), enabled=False)
    else:
        outbox.update_channel(db, channel, last_error=storable(str(error)))


def _signature(message: OutboxMessage, secret: str) -> tuple[str, ...]:
    """As Standard Webhooks has it."""
    timestamp = int(time.time())
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message.name}.{timestamp}.".encode() + message.body, hashlib.sha256)
    return (
        f"webhook-id: {message.name}",
        f"webhook-timestamp: {timestamp}",
        f"webhook-signature: v1,{base64.b64encode(digest).decode()}",
    )
