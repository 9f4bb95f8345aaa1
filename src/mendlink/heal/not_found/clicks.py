"""Telling visitors apart without keeping their addresses, and signing the links that they are shown. No I/O."""

import functools
import hmac
import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from mendlink.heal.messages import VisitorRequest
from mendlink.suggest.pages import is_own_path
from mendlink.urls.networks import parse_address, subscriber_of

CLICK_SECONDS = 3600

_CLICK = "_mendlink=go&"
_ROUTE = "/_mendlink/go"  # Earlier releases link to this, and their pages may still be open.
_ROBOT = re.compile(r"bot\b|crawl|spider|slurp|preview", re.I)
_WITH_PORT = re.compile(r"\[([^\]]+)\](?::\d+)?|([\d.]+):\d+")
_IPV6_PREFIX = 48  # One household may have all of a /56, or more.


class VisitorIdentifier:
    def __init__(self, trusted_proxies: Iterable[str]) -> None:
        self._trusted = tuple(ipaddress.ip_network(network, strict=False) for network in trusted_proxies)

    def trusts(self, peer: str) -> bool:
        """A peer with no address is on a Unix socket, and so on this machine."""
        return bool(self._trusted) and _is_within(peer or "127.0.0.1", self._trusted)

    def network_of(self, peer: str, forwarded_for: str) -> str:
        """The visitor's address, or for IPv6 its network. Only what trusted proxies have added is believed."""
        hops = forwarded_for.split(",") if forwarded_for else []
        while hops and self.trusts(peer):
            peer = hops.pop().strip() or "unknown"
        return subscriber_of(_without_port(peer), _IPV6_PREFIX)

    def tag(self, secret: bytes, request: VisitorRequest, path: str) -> str:
        """A visitor's id, or empty for a robot or a prefetch. It differs from path to path, so nobody can be tracked,
        and hundreds of addresses share it, so not even the secret reveals the address."""
        headers = request.headers
        is_prefetch = "prefetch" in headers.get("sec-purpose", "") + headers.get("purpose", "")
        if request.method != "GET" or is_prefetch or _ROBOT.search(headers.get("user-agent", "")):
            return ""
        return _sign(secret, "visitor", path, self.network_of(request.peer, headers.get("x-forwarded-for", "")))[:6]


class Click(NamedTuple):
    """`path` is the missing one. `visitor` and `at` say to whom and when the link was shown."""

    path: str
    to: str
    visitor: str
    at: str

    def link(self, secret: bytes, path: str) -> str:
        """`path` is the one that was asked for: no other is known to reach mendlink, which may get part of a site."""
        return f"{path}?{_CLICK}{urlencode(self._asdict() | {'signature': _sign(secret, 'click', *self)}, safe='/')}"

    def counts_for(self, visitor: str, now: float) -> bool:
        """A link that has been passed on or kept still leads to its page, but is not counted."""
        return bool(visitor) and visitor == self.visitor and now - int(self.at) < CLICK_SECONDS


def is_click(request: VisitorRequest) -> bool:
    return request.query.startswith(_CLICK) or request.path == request.root + _ROUTE


def read_click(secret: bytes, query: str) -> Click | None:
    """None unless it was signed with this secret."""
    fields = dict(parse_qsl(query))
    click = Click(*(fields.get(name, "") for name in Click._fields))
    is_signed = hmac.compare_digest(fields.get("signature", "").encode(), _sign(secret, "click", *click).encode())
    return click if is_signed and is_own_path(click.to) else None


def _sign(secret: bytes, *parts: str) -> str:
    return hmac.digest(secret, urlencode([("", part) for part in parts]).encode(), "sha256").hex()[:32]


@functools.lru_cache(256)
def _is_within(peer: str, networks: tuple[ipaddress.IPv4Network | ipaddress.IPv6Network, ...]) -> bool:
    try:
        return any(parse_address(_without_port(peer)) in network for network in networks)
    except ValueError:
        return False


def _without_port(peer: str) -> str:
    """Some proxies write one."""
    found = _WITH_PORT.fullmatch(peer)
    return (found[1] or found[2]) if found else peer
