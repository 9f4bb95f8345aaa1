"""Conditions and ranges, answered for the bytes that are really sent. No I/O.

The application cannot do that for a page that may be mended: it would call a visitor's copy fresh although a link in it
has died since, and cut a range out of bytes that the visitor never gets.
"""

import hashlib
import re
from collections.abc import Callable
from email.utils import parsedate_tz

from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest

CONDITIONS = frozenset({"if-none-match", "if-modified-since"})
RANGES = frozenset({"range", "if-range"})
DIGESTS = frozenset({"content-md5", "digest", "content-digest", "repr-digest"})
DESCRIBE_BYTES = DIGESTS | {"content-length", "etag", "last-modified"}

BODY_HEADERS = DIGESTS | {"content-length", "content-type", "content-encoding", "content-language", "transfer-encoding"}
_ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)
_TAG = re.compile(r'(?:W/)?("[^"]*"|[^\s,]+)')


def etag_of(body: bytes) -> str:
    return f'"{_digest(body)}"'


def for_mended(head: ResponseHead, body: bytes, etag: Callable[[], str]) -> ResponseHead:
    tag = [("ETag", etag())] if head.get("etag") or head.get("last-modified") else []
    return head.changed(("Content-Length", str(len(body))), *tag, without=DESCRIBE_BYTES | {"transfer-encoding"})


def for_mended_stream(head: ResponseHead, version: str) -> ResponseHead:
    """Its bytes are not known yet; they follow from the application's, and from the `version` of the mends."""
    old = head.get("etag") or head.get("last-modified")
    tag = [("ETag", f'W/"{_digest(f"{old} {version}".encode())}"')] if old else []
    return head.changed(*tag, without=DESCRIBE_BYTES | {"accept-ranges"})


def not_modified(request: VisitorRequest, head: ResponseHead) -> ResponseHead | None:
    """The 304, if the visitor's copy is this one."""
    if tags := request.headers.get("if-none-match"):
        is_fresh = tags.strip() == "*" or head.get("etag").removeprefix("W/") in _TAG.findall(tags)
    else:
        since, changed = map(parsedate_tz, (request.headers.get("if-modified-since", ""), head.get("last-modified")))
        is_fresh = since is not None and changed is not None and changed[:6] <= since[:6]
    return head.changed(without=BODY_HEADERS, status=304) if is_fresh and head.status == 200 else None


def in_range(request: VisitorRequest, head: ResponseHead, body: bytes) -> ResponsePart:
    """The part that was asked for. The whole is a right answer too, and is given to anything but one plain range."""
    asked = _ONE_RANGE.fullmatch(request.headers.get("range", "").strip())
    condition = request.headers.get("if-range")
    is_same = condition is None or (
        condition in (head.get("etag"), head.get("last-modified")) and condition[:2] != "W/"
    )
    if not (asked and any(asked.groups()) and is_same and head.status == 200 and head.get("accept-ranges") == "bytes"):
        return ResponsePart(head, body, True)
    size, (first, final) = len(body), asked.groups()
    start = int(first) if first else max(0, size - int(final))
    end = min(size, int(final) + 1) if first and final else size
    if start >= size:
        nothing = ("Content-Range", f"bytes */{size}"), ("Content-Length", "0")
        return ResponsePart(head.changed(*nothing, without=BODY_HEADERS, status=416), b"", True)
    if end <= start:
        return ResponsePart(head, body, True)
    part = ("Content-Range", f"bytes {start}-{end - 1}/{size}"), ("Content-Length", str(end - start))
    return ResponsePart(head.changed(*part, without=DIGESTS, status=206), body[start:end], True)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
