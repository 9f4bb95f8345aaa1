"""Adding and removing the channels that a site's notifications are sent to."""

import base64
import re
import secrets

from msgspec.structs import replace

from mendlink.model import MendlinkError
from mendlink.store.columns import storable
from mendlink.store.queries import outbox
from mendlink.store.records import Channel, ChannelKind, Site
from mendlink.watch.addresses import refuse_private, web_url
from mendlink.watch.service import NotFound, Service

MAX_CHANNELS = 50
SECRET_PREFIX = "whsec_"

_EMAIL = re.compile(r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]{1,64}@[A-Za-z0-9][A-Za-z0-9.-]{0,252}")


def add_channel(service: Service, site: Site, kind: ChannelKind, address: str) -> Channel:
    """A webhook gets a new signing `secret`, which is to be shown once. Adding a channel again turns it back on."""
    address = checked_address(service, kind, address)
    with service.changing(site.id) as (db, site):
        channels = outbox.list_channels(db, site)
        for known in channels:
            if (known.kind, known.address) == (kind, address):
                if known.enabled:
                    return known
                outbox.update_channel(db, known, enabled=True, last_error=None)
                return replace(known, enabled=True, last_error=None)
        if len(channels) >= MAX_CHANNELS:
            raise MendlinkError(f"a site may have at most {MAX_CHANNELS} notification channels")
        secret = (
            SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode() if kind is ChannelKind.WEBHOOK else ""
        )
        return outbox.insert_channel(
            db, Channel(0, site.id, secrets.token_hex(4), kind, address, secret, True, None, None)
        )


def get_channel(service: Service, site: Site, name: str) -> Channel:
    """By its `name`, or by its address."""
    with service.reading() as db:
        channels = outbox.list_channels(db, site)
    for channel in channels:
        if name in (channel.name, channel.address):
            return channel
    raise NotFound(f"{site.name} has no such notification channel")


def remove_channel(service: Service, site: Site, name: str) -> Channel:
    """With whatever was waiting to go through it."""
    channel = get_channel(service, site, name)
    with service.writing() as db:
        outbox.delete_channel(db, channel)
    return channel


def checked_address(service: Service, kind: ChannelKind, address: str) -> str:
    address = storable(address.strip())
    if kind is ChannelKind.EMAIL:
        if not _EMAIL.fullmatch(address):
            raise MendlinkError(f"{address[:100]!r} is not an e-mail address")
        return address
    url = web_url(address, f"the address of a {kind} channel must be an http:// or https:// URL")
    refuse_private(service, url)
    return url.partition("#")[0]
