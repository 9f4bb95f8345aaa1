"""Telling a replay that did not arrive whole from a capture that is empty or bad. No I/O."""

import re

from mendlink.extract.page import read_page
from mendlink.judge.exchange import Reply

_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # How gzip and zstd begin.
_PAGE_END = re.compile(rb"</(?:body|html|frameset)\s*>", re.I)


def is_incomplete(reply: Reply, limit: int) -> bool:
    """Whether something is missing that the capture would be judged by. A body that reached `limit` is enough."""
    is_capture = reply.header("memento-datetime") is not None
    if is_capture and (reply.status >= 400 or (reply.status >= 300 and reply.header("location"))):
        return False
    if is_still_compressed(reply):
        return True
    if reply.cut_off:
        return len(reply.body) < limit
    return is_capture and reply.status == 200 and _may_end_early(reply) and _ends_before_its_text(reply)


def is_still_compressed(reply: Reply) -> bool:
    """A raw replay keeps the site's own Content-Encoding, which libcurl may not know, or the archive may not name."""
    if reply.cut_off and not reply.body:
        return _is_encoded(reply)
    return reply.is_html and bool(reply.media_type) and reply.body.startswith(_COMPRESSED)


def _is_encoded(reply: Reply) -> bool:
    return (reply.header("content-encoding") or "identity").lower() != "identity"


def _may_end_early(reply: Reply) -> bool:
    """libcurl reports neither a compressed stream that stops short, nor the early close of a body with no length."""
    if reply.length is not None:
        return reply.length > 0 and _is_encoded(reply)
    return _is_encoded(reply) or (reply.head.startswith("HTTP/1") and not reply.header("transfer-encoding"))


def _ends_before_its_text(reply: Reply) -> bool:
    if not reply.is_html:
        return not reply.body
    if _PAGE_END.search(reply.body):
        return False
    page = read_page(reply.body, reply.charset, reply.media_type)
    return not page.refresh and page.is_blank
