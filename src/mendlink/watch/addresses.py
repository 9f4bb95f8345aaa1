"""Addresses that people give the service, made fit to be stored."""

import socket

from mendlink import urls
from mendlink.model import MendlinkError
from mendlink.net.guard import Guard
from mendlink.store.columns import storable
from mendlink.watch.service import Service


def web_url(written: str, error: str) -> str:
    """Raises `error` unless it is a whole http:// or https:// address."""
    written = storable(written.strip())
    target = urls.resolve(written)
    if target.finding or not urls.scheme_of(written):
        raise MendlinkError(error)
    return target.url


def host_name(written: str) -> str:
    """With any port. It may be given as a URL."""
    written = storable(written.strip())
    url = web_url(written if "://" in written else f"https://{written}", f"{written[:200]!r} is not a host's name")
    return urls.authority_of(url)


def refuse_private(service: Service, url: str) -> None:
    """Refuses at once an address that the guard would block. A name that does not resolve is left for the guard."""
    host = urls.host_of(url).strip("[]")
    try:
        found = [] if urls.is_example(url) else socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return
    guard = Guard(service.settings.allow_networks)
    if found and not any(guard.allows(str(address[4][0])) for address in found):
        raise MendlinkError(
            f"{host} is on a private address; the server's setting allow_networks (--allow-network) can permit it"
        )
