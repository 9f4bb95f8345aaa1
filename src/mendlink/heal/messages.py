"""Requests and responses, in the one shape that ASGI and WSGI are both turned into. No I/O."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from msgspec import Struct

from mendlink.judge.exchange import charset_of
from mendlink.urls import MAX_HOST_LENGTH

Header = tuple[str, str]


class VisitorRequest(Struct, frozen=True):
    """`path` is from `encode_path`, and starts with `root`, where the application is mounted. The headers'
    names are in lower case. `peer` is the address that connected."""

    method: str
    path: str
    query: str
    headers: dict[str, str]
    peer: str = ""
    root: str = ""

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def host(self) -> str:
        """The name by which the site was asked. Anybody can make it up."""
        return self.headers.get("host", "")[:MAX_HOST_LENGTH].lower()

    @property
    def is_a_sweep(self) -> bool:
        """mendlink must see the links as they were written, or it would take them for mended at their source."""
        return "x-mendlink" in self.headers or self.headers.get("user-agent", "").startswith("mendlink (")


class ResponseHead:
    """A response's status and headers. It is never altered."""

    def __init__(self, status: int, headers: list[Header]) -> None:
        self.status, self.headers, self._values = status, headers, joined(headers)

    def get(self, name: str) -> str:
        return self._values.get(name, "")

    def changed(self, *added: Header, without: Container[str] = (), status: int | None = None) -> "ResponseHead":
        """Each header that is added takes the place of any with its name."""
        names = {name.lower() for name, _ in added}
        kept = [header for header in self.headers if (name := header[0].lower()) not in without and name not in names]
        return ResponseHead(status or self.status, [*kept, *added])

    @property
    def media_type(self) -> str:
        return self.get("content-type").partition(";")[0].strip().lower()

    @property
    def is_html(self) -> bool:
        return self.media_type in ("text/html", "application/xhtml+xml")

    @property
    def charset(self) -> str | None:
        return charset_of(self.get("content-type"))

    @property
    def length(self) -> int | None:
        written = self.get("content-length").strip()
        return int(written) if written.isdecimal() else None


class ResponsePart(NamedTuple):
    """What is to be sent now. Only the first that has anything has a `head`; after the `last`, nothing is wanted."""

    head: ResponseHead | None
    body: bytes
    last: bool


def decoded_headers(headers: Iterable[tuple[bytes, bytes]]) -> list[Header]:
    return [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in headers]


def joined(headers: list[Header]) -> dict[str, str]:
    """By their names in lower case; the values of a repeated one are joined with commas (RFC 9110, 5.3)."""
    values = {name.lower(): value for name, value in headers}
    if len(values) == len(headers):
        return values
    values = {}
    for name, value in headers:
        name = name.lower()
        values[name] = f"{values[name]}, {value}" if name in values else value
    return values
