"""The ways in which a response's body is passed on. No I/O.

Each takes the application's chunks and says what to send. None of them lets a fault of its own reach the visitor.
"""

import functools
from collections.abc import Callable
from typing import Protocol

from mendlink.heal import logger
from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware import validators
from mendlink.heal.middleware.codings import MAX_PAGE, Coding, TooLarge
from mendlink.heal.rewrite.rewriter import PageRewriter

MAX_CACHED_BYTES = 32 << 20


_NOTHING = ResponsePart(None, b"", False)


class Relay(Protocol):
    def feed(self, chunk: bytes, last: bool) -> ResponsePart: ...


class PassThroughRelay:
    """The body as it is."""

    def __init__(self, head: ResponseHead) -> None:
        self._head: ResponseHead | None = head

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        head, self._head = self._head, None
        return ResponsePart(head, chunk, last)


class ReplacingRelay:
    """Another response altogether. It waits for the application's to begin, which a server may rely on."""

    def __init__(self, answer: ResponsePart) -> None:
        self._answer = answer

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        return self._answer


class CollectingRelay:
    """What `answer` makes of the whole body. One that is longer than `limit` passes as it is."""

    def __init__(self, head: ResponseHead, answer: Callable[[bytes], ResponsePart], limit: int) -> None:
        self._unchanged, self._answer, self._limit = PassThroughRelay(head), answer, limit
        self._body: bytearray | None = bytearray()

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        if self._body is None:
            return self._unchanged.feed(chunk, last)
        self._body += chunk
        if not last and len(self._body) <= self._limit:
            return _NOTHING
        body, self._body = bytes(self._body), None
        try:
            if len(body) <= self._limit:
                return self._answer(body)
        except Exception:
            logger.exception("mendlink failed, and served a response as it was")
        return self._unchanged.feed(body, last)


class CopyingRelay:
    """Hands the whole of the application's body to `keep`, unless it is too large."""

    def __init__(self, inner: Relay, keep: Callable[[bytes], None]) -> None:
        self._inner, self._keep = inner, keep
        self._chunks: list[bytes] = []
        self._size = 0

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        self._size += len(chunk)
        if self._size <= MAX_PAGE:
            self._chunks.append(chunk)
            if last:
                self._keep(b"".join(self._chunks))
        if last or self._size > MAX_PAGE:
            self._chunks = []
        return self._inner.feed(chunk, last)


class ConditionalRelay:
    """Applies the conditional headers, the range and the HEAD method that were hidden from the application."""

    def __init__(self, inner: Relay, request: VisitorRequest) -> None:
        self._inner, self._request = inner, request

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        part = self._inner.feed(chunk, last)
        if part.head is None:
            return part
        if unchanged := validators.not_modified(self._request, part.head):
            return ResponsePart(unchanged, b"", True)
        if self._request.method == "HEAD":
            return ResponsePart(part.head, b"", True)
        return validators.in_range(self._request, part.head, part.body) if part.last else part


class RewrittenPage:
    def __init__(self, original: bytes, body: bytes) -> None:
        self.original, self.body = original, body
        self.is_changed = body != original
        self.size = len(original) + len(body)

    @functools.cached_property
    def etag(self) -> str:
        return validators.etag_of(self.body)


class RewriteCache:
    """Each page's last original and rewritten body, since most pages do not change. Threads may share it."""

    def __init__(self) -> None:
        self._pages: dict[str, RewrittenPage] = {}
        self._size = 0

    def get(self, name: str, body: bytes, make: Callable[[], bytes]) -> RewrittenPage:
        known = self._pages.get(name)
        if known and known.original == body:
            return known
        page = RewrittenPage(body, make())
        if self._size > MAX_CACHED_BYTES:
            self._pages, self._size, known = {}, 0, None
        self._pages[name] = page
        self._size += page.size + (-known.size if known else len(name) + 400)
        return page


class RewritingRelay:
    """A page of a stated length, or in one chunk, is mended whole. Any other is mended as it streams.

    `version` names all that the result depends on but the page's own bytes.
    """

    def __init__(
        self, head: ResponseHead, coding: Coding, rewriter: PageRewriter, version: str, cache: RewriteCache
    ) -> None:
        self._head, self._coding, self._rewriter, self._version, self._cache = head, coding, rewriter, version, cache
        self._chunks: list[bytes] = []
        self._size = 0
        self._has_begun = self._has_failed = False

    def feed(self, chunk: bytes, last: bool) -> ResponsePart:
        if self._has_failed:
            return ResponsePart(None, chunk, last)
        if self._has_begun:
            return self._stream(chunk, last)
        part = self._begin(chunk, last)
        if part.head:
            self._has_begun, self._chunks = True, []  # A slow visitor may keep this relay for long.
        return part

    def _begin(self, chunk: bytes, last: bool) -> ResponsePart:
        """Until something has been sent, the original can still take its place."""
        self._chunks.append(chunk)
        self._size += len(chunk)
        try:
            if self._size > MAX_PAGE:
                raise TooLarge
            if last:
                return self._whole(b"".join(self._chunks))
            if self._head.length is not None or not (plain := self._coding.unpack(chunk)):
                return _NOTHING
            return ResponsePart(
                validators.for_mended_stream(self._head, self._version), self._mended(plain, last), last
            )
        except Exception as error:
            if not isinstance(error, TooLarge):
                logger.exception("mendlink could not mend a page, and served it as it was")
            self._has_failed = True
            return ResponsePart(self._head, b"".join(self._chunks), last)

    def _whole(self, body: bytes) -> ResponsePart:
        def make() -> bytes:
            # Without a length, `_begin` has fed the earlier chunks to the decompressor, and they gave no output.
            plain = self._coding.unpack(body if self._head.length is not None else self._chunks[-1])
            mended = self._rewriter.whole(plain)
            return body if mended == plain else self._coding.pack(mended, True)

        page = self._cache.get(f"{self._head.get('content-encoding')} {self._version}", body, make)
        head = validators.for_mended(self._head, page.body, lambda: page.etag) if page.is_changed else self._head
        return ResponsePart(head, page.body, True)

    def _stream(self, chunk: bytes, last: bool) -> ResponsePart:
        # If the application's own bytes cannot be unpacked, the error ends the response, as a browser would.
        return ResponsePart(None, self._mended(self._coding.unpack(chunk), last), last)

    def _mended(self, plain: bytes, last: bool) -> bytes:
        try:
            ready = self._rewriter.feed(plain, last)
        except Exception:
            logger.exception("mendlink could not mend a page, and served the rest as it was")
            ready = self._rewriter.give_up()
        return self._coding.pack(ready, last) if ready or last else b""
