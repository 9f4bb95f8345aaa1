"""What a reverse proxy changes in the headers that pass through it. No I/O."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from mendlink import urls
from mendlink.heal import logger
from mendlink.heal.messages import Header
from mendlink.heal.not_found.clicks import VisitorIdentifier
from mendlink.model import MendlinkError
from mendlink.suggest.pages import is_own_path

_HOP_BY_HOP = frozenset(
    {"connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade", "expect"}
)
_PROXY_HEADERS = frozenset({"forwarded", "x-real-ip"})
_ABSOLUTE = re.compile(r"(?:(https?):)?//([^/?#]*)/?(.*)", re.I)
_MAX_HOSTS = 100


def upstream_origin(written: str) -> str:
    url = urls.serialise(written.strip()) or ""
    if not urls.is_web(url) or url != urls.origin_of(url) + "/":
        raise MendlinkError("--upstream: write the site's origin, like http://127.0.0.1:3000, with no path or password")
    return urls.origin_of(url)


class HeaderForwarder:
    """Without `preserve_host`, a site that is named by its address gets the visitor's Host, as one behind a proxy
    expects, unless it has refused that; and one that is named by a host name gets that, since its server may have many.
    """

    def __init__(self, origin: str, preserve_host: bool | None, trusted_proxies: Iterable[str]) -> None:
        self.origin, self._authority = origin, urls.authority_of(origin + "/")
        host = urls.host_of(origin + "/")
        is_an_address = "." not in host or host.replace(".", "").isdecimal()  # Or a container's name, which is as good.
        self._preserves = is_an_address if preserve_host is None else preserve_host
        self._is_automatic = preserve_host is None
        self._refused_hosts: set[str] = set()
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
            "host": self._host_for(host),
            "x-forwarded-for": ", ".join([*chain, peer]),
            "x-forwarded-host": given.get("x-forwarded-host", host),
            "x-forwarded-proto": given.get("x-forwarded-proto", scheme),
        }
        return [*own.items()] + [pair for pair in headers if pair[0] not in own]

    def response(self, headers: list[Header], host: str, read: str | None = None) -> list[Header]:
        """`host` is the visitor's Host header, and `read` the target of their request if that was a GET or a HEAD."""
        pairs = end_to_end(headers)
        path = self._path_on_upstream(pairs, host)
        # A redirect to the upstream itself must not lead the visitor round the proxy, unless it would never end.
        if path is None or (_is_same(path, read) and all(name != "set-cookie" for name, _ in pairs)):
            return pairs
        return [(name, path if name == "location" else value) for name, value in pairs]

    def may_want_own_host(self, headers: list[Header], host: str, read: str) -> bool:
        """Whether the response only moves a request to the upstream's own address, as WordPress's does."""
        is_passed_on = self._is_automatic and self._host_for(host) != self._authority
        return is_passed_on and _is_same(self._path_on_upstream(headers, host), read)

    def with_own_host(self, headers: list[Header]) -> list[Header]:
        return [(name, self._authority if name == "host" else value) for name, value in headers]

    def use_own_host_for(self, host: str) -> None:
        if not self._refused_hosts:
            logger.warning(
                "the site answers only as %s, so its links may lead round the proxy; give it its public address",
                self.origin,
            )
        if len(self._refused_hosts) >= _MAX_HOSTS:  # Visitors choose them.
            self._refused_hosts.clear()
        self._refused_hosts.add(host)

    def _host_for(self, host: str) -> str:
        return host if self._preserves and host not in self._refused_hosts else self._authority

    def _path_on_upstream(self, headers: list[Header], host: str) -> str | None:
        """That of the Location header, if it names the upstream."""
        if not (found := _ABSOLUTE.fullmatch(dict(headers).get("location", ""))):
            return None
        scheme, authority, path = found[1] or self.origin.partition(":")[0], found[2], "/" + found[3]
        names, visited = [self._authority], urls.serialise(f"http://{host}/")
        port = self._authority.removeprefix(urls.host_of(self.origin + "/"))
        if visited and (port or urls.authority_of(visited) != urls.host_of(visited)):
            names.append(urls.host_of(visited) + port)  # nginx and WordPress put their own port after the asked name.
        is_ours = self.origin.startswith(f"{scheme.lower()}://") and authority.lower() in names
        return path if is_ours and is_own_path(path) else None


def end_to_end(headers: list[Header]) -> list[Header]:
    dropped = _HOP_BY_HOP
    for name, value in headers:
        if name == "connection" and value != "keep-alive":
            dropped = dropped.union(word.strip().lower() for word in value.split(","))
        elif name == "transfer-encoding":  # A length beside it is void, and must not frame the body for the next hop.
            dropped = dropped | {"content-length"}
    return [pair for pair in headers if pair[0] not in dropped]


def _is_from_a_proxy(name: str) -> bool:
    name = name.replace("_", "-")  # To CGI and WSGI these are the same.
    return name.startswith("x-forwarded-") or name in _PROXY_HEADERS


def _is_same(path: str | None, target: str | None) -> bool:
    return path is not None and target is not None and unquote(path.partition("#")[0]) == unquote(target)
