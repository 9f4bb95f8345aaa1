"""What a reverse proxy changes in the headers that pass through it. No I/O."""

import re
from collections.abc import Iterable

from mendlink import urls
from mendlink.heal.messages import Header
from mendlink.heal.not_found.clicks import VisitorIdentifier
from mendlink.model import MendlinkError
from mendlink.suggest.pages import is_own_path

_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "expect"}
)
_PROXY_HEADERS = frozenset({"forwarded", "x-real-ip"})
_ABSOLUTE = re.compile(r"(?:(https?):)?//([^/?#]*)/?(.*)", re.I)


def upstream_origin(written: str) -> str:
    url = urls.serialise(written.strip()) or ""
    if not urls.is_web(url) or url != urls.origin_of(url) + "/":
        raise MendlinkError("--upstream: write the site's origin, like http://127.0.0.1:3000, with no path or password")
    return urls.origin_of(url)


class HeaderForwarder:
    """Without `preserve_host`, a site that is named by its address gets the visitor's Host, as one behind a proxy
    expects; and one that is named by a host name gets that, since its server may have many."""

    def __init__(self, origin: str, preserve_host: bool | None, trusted_proxies: Iterable[str]) -> None:
        self.origin, self._authority = origin, urls.authority_of(origin + "/")
        host = urls.host_of(origin + "/")
        is_an_address = "." not in host or host.replace(".", "").isdecimal()  # Or a container's name, which is as good.
        self._preserves = is_an_address if preserve_host is None else preserve_host
        self._visitors = VisitorIdentifier(trusted_proxies)

    def request(self, headers: list[Header], peer: str, scheme: str) -> list[Header]:
        """The names are in lower case."""
        headers = end_to_end(headers)
        if not self._visitors.trusts(peer):
            headers = [pair for pair in headers if not _is_from_a_proxy(pair[0])]
        given = dict(headers)
        host = given.get("host", self._authority)
        chain = [value for name, value in headers if name == "x-forwarded-for"]
        own = {
            "host": host if self._preserves else self._authority,
            "x-forwarded-for": ", ".join([*chain, peer]),
            "x-forwarded-host": given.get("x-forwarded-host", host),
            "x-forwarded-proto": given.get("x-forwarded-proto", scheme),
        }
        return [*own.items(), *(pair for pair in headers if pair[0] not in own)]

    def response(self, headers: list[Header], host: str) -> list[Header]:
        """`host` is the visitor's Host header."""
        pairs = end_to_end(headers)
        return [(name, self._location(value, host) if name == "location" else value) for name, value in pairs]

    def _location(self, written: str, host: str) -> str:
        """A redirect to the upstream itself must not lead the visitor round the proxy."""
        if not (found := _ABSOLUTE.fullmatch(written)):
            return written
        scheme, authority, path = found[1] or self.origin.partition(":")[0], found[2], "/" + found[3]
        visited = urls.serialise(f"http://{host}/")
        port = self._authority.removeprefix(urls.host_of(self.origin + "/"))
        # nginx puts its own port after the name that it was asked by.
        twin = urls.host_of(visited) + port if visited and port else self._authority
        is_ours = self.origin.startswith(f"{scheme.lower()}://") and authority.lower() in (self._authority, twin)
        return path if is_ours and is_own_path(path) else written


def end_to_end(headers: list[Header]) -> list[Header]:
    named = {word.strip().lower() for name, value in headers if name == "connection" for word in value.split(",")}
    # A length beside a transfer coding is void, and must not frame the body for the next hop.
    void = {"content-length"} if any(name == "transfer-encoding" for name, _ in headers) else set()
    dropped = _HOP_BY_HOP | named | void
    return [pair for pair in headers if pair[0] not in dropped]


def _is_from_a_proxy(name: str) -> bool:
    name = name.replace("_", "-")  # To CGI and WSGI these are the same.
    return name.startswith("x-forwarded-") or name in _PROXY_HEADERS
