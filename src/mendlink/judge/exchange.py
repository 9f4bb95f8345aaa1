"""Requests, replies, and the steps that ask for them.

Logic that needs several requests is a generator: it yields what it wants and is sent the answer, so it never touches a
socket or a clock.
"""

import re
from collections.abc import Callable, Generator, Hashable
from enum import Enum, auto
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct

from mendlink.lazy_regex import lazy_regex
from mendlink.model import Finding, Redirect

T = TypeVar("T")

PREVIEW_BYTES = 1 << 20  # Enough to see what kind of page it is.
PAGE_BYTES = 8 << 20  # For a page whose anchors or links are all needed.
ANY_TYPE = ("",)
HANDSHAKE = "HANDSHAKE"  # As a method: send nothing, and give the unverified certificates as the body, in PEM.
TURN = "TURN"  # As a method: send nothing, and answer when the host's turn has come.

_PRIVATE = lazy_regex(r"\b(?:private|no-store)\b", re.IGNORECASE)
_CHARSET = lazy_regex(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)


class Request(Struct, frozen=True, gc=False):
    """One request; redirects are never followed for it.

    `trusted` says that the user chose this URL, so it may lead to a private address. At most `limit` bytes of the body
    are read, after decompression, and only of HTML and media types that start with one of `other_types`. `hurry`
    stops reading a body that trickles in. `last` says that no other request to this host follows from this one.

    `signed_in` asks for the user's credentials, which are sent if the URL looks like content; None leaves it to the
    site's rule. `configured` says that the URL comes from the settings and not from a page, so it always gets them and
    is never taken for an action.
    """

    url: str
    method: str = "GET"
    trusted: bool = False
    headers: tuple[str, ...] = ()
    limit: int = PREVIEW_BYTES
    other_types: tuple[str, ...] = ()
    hurry: bool = False
    last: bool = False
    timeout: float | None = None
    body: bytes | None = None
    signed_in: bool | None = None
    configured: bool = False
    with_links: bool = False  # Read a page's links too,
    with_text: bool = False  # its opening words,
    with_main: bool = False  # and its main content.
    redirected_from: str = ""  # For a hop: the URL that its chain began with.


class Recoverable(Enum):
    """A failure that a browser may get past. The gateway deals with it."""

    HTTP2 = auto()
    MISSING_ISSUER = auto()
    UNTRUSTED = auto()  # For another cause, or for one that the TLS library does not name.


class Reply(Struct, frozen=True, gc=False):
    """What came back. With a `failure` there was no HTTP reply, and the status is 0.

    `head` holds the header lines, a character for each byte. `private` says that it came from a non-public address.
    """

    status: int = 0
    head: str = ""
    body: bytes = b""
    cut_off: bool = False
    latency_ms: int = 0
    private: bool = False
    failure: Finding | None = None
    issuer: str = ""  # Of a chain that is not trusted: who signed the last certificate that the host shows.
    recoverable: Recoverable | None = None

    def header(self, name: str) -> str | None:
        """The first value of the header with this lower-case name."""
        start = self.head.lower().find(f"\n{name}:")
        return None if start < 0 else self.head[start + len(name) + 2 :].partition("\n")[0].strip(" \t\r")

    def headers(self, name: str) -> list[str]:
        return re.findall(rf"\n{re.escape(name)}:[ \t]*([^\r\n]*)", self.head, re.IGNORECASE)

    @property
    def media_type(self) -> str:
        return (self.header("content-type") or "").partition(";")[0].strip().lower()

    @property
    def charset(self) -> str | None:
        return charset_of(self.header("content-type") or "")

    @property
    def is_html(self) -> bool:
        """Without a type a browser would sniff, so the body may be HTML then too."""
        return self.media_type in ("text/html", "application/xhtml+xml", "")

    @property
    def reads_as_page(self) -> bool:
        """HTML, or a text so brief that it may be an error message."""
        return self.is_html or (self.media_type in ("text/plain", "application/json") and 0 < (self.length or 0) < 200)

    @property
    def length(self) -> int | None:
        text = self.header("content-length") or ""
        return int(text) if text.isdecimal() and len(text) < 19 else None


class Render(Struct, frozen=True):
    """Have a browser load the request's URL, which may have a fragment. The answer is a `Drawing`."""

    request: Request
    screenshot: bool = False


class Drawing(Struct, frozen=True, kw_only=True):
    """What a browser showed. `reply` is that for its last document, with the page as it was drawn for a body.

    If nothing can be concluded, `unsettled` says why. `lacks` names something that the page needed and did not get, and
    `may_lack` something that pages often do without. `data_is_missing` says that a request for data got 404 or 410.
    `was_shell` says that the document was empty before its scripts ran.
    """

    url: str
    reply: Reply = Reply()
    redirects: tuple[Redirect, ...] = ()
    is_drawn: bool = False
    was_shell: bool = False
    unsettled: str = ""
    lacks: str = ""
    may_lack: str = ""
    data_is_missing: bool = False
    is_scrolled: bool = False
    screenshot: bytes = b""


class Pause(Struct, frozen=True):
    """Wait, holding nothing."""

    seconds: float


class Once(Struct, frozen=True):
    """The result of `steps()`, worked out once for all who ask with this key."""

    key: Hashable
    steps: Callable[[], Generator[Any, Any, Any]]


Steps: TypeAlias = Generator[Request | Render | Pause | Once, Any, T]


def forbids_sharing(cache_control: str) -> bool:
    """Whether a shared cache may not keep the response (RFC 9111, 5.2.2), so that it may be for one visitor alone."""
    return _PRIVATE.search(cache_control) is not None


def charset_of(content_type: str) -> str | None:
    found = _CHARSET.search(content_type)
    return found[1] if found else None
