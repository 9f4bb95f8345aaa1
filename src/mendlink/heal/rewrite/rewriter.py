"""A served page with its dead links mended, and every other byte as it was. No I/O."""

import codecs
import functools
import re

from mendlink import urls
from mendlink.extract.decoding import HTML_DECLARATION, decode
from mendlink.extract.readers.html_tags import Tag, unescape_value
from mendlink.extract.spans import Span
from mendlink.extract.splices import Splice, apply_splices
from mendlink.heal import logger
from mendlink.heal.rewrite.buttons import has_script_hooks, is_button
from mendlink.heal.rewrite.mends import LinkRewrite, Mends
from mendlink.heal.rewrite.scanner import END_OF_LINK, LINK_TAGS, NOT_ASCII_BASED, OPEN_ELEMENT
from mendlink.heal.site_address import SiteAddress
from mendlink.urls import is_web
from mendlink.urls.sessions import without_session_id

MAX_HELD = 8 << 20  # Of one unfinished tag or comment in a stream.

_MAX_CACHED_LENGTH = 1_000
_HEAD_BYTES = 8192
_SCANNED_EACH_TIME = 64 << 10


class PageRewriter:
    """For one page, whole or in chunks. `target` is its path and query, and `charset` that of its Content-Type.

    `host` is the name that it was asked by, from which an application may have built links to its own pages.
    """

    def __init__(
        self, mends: Mends, target: str, date: float | None, charset: str | None, unlink: bool, host: str = ""
    ) -> None:
        self._as_visited = (f"http://{host}/", f"https://{host}/")
        self._mends, self._date, self._charset, self._unlinks = mends, date, charset, unlink
        self._base, self._has_base = mends.site_address.origin + target, False
        self._head, self._held = b"", bytearray()
        self._sent = 0  # How much of what is held has been sent, and is kept only to tell what the rest means.
        self._scan_at = 0
        self._encoding = "utf-8"
        self._is_on = True

    def whole(self, page: bytes) -> bytes:
        decoded = decode(page[:_HEAD_BYTES], HTML_DECLARATION, self._charset)
        self._encoding = decoded.encoding
        if not decoded.encoding.startswith(NOT_ASCII_BASED):
            return self._mend(page, last=True)[0]
        body, self._encoding = page[len(decoded.bom) :], "utf-8"
        text = codecs.decode(body, decoded.encoding, "replace")
        if text.encode(decoded.encoding, "replace") != body:
            return page
        return decoded.bom + self._mend(text.encode(), last=True)[0].decode().encode(decoded.encoding)

    def feed(self, chunk: bytes, last: bool) -> bytes:
        """As much as can be sent on: all but a tag that is not yet whole."""
        self._held += chunk
        if chunk and len(self._head) < _HEAD_BYTES:
            self._head += chunk[:_HEAD_BYTES]
            self._encoding = decode(self._head, HTML_DECLARATION, self._charset).encoding
        if not self._is_on or self._encoding.startswith(NOT_ASCII_BASED):
            return self.give_up()
        if len(self._held) < self._scan_at and not last:
            return b""
        ready, rest = self._mend(bytes(self._held), last)
        # The text of a long script goes on as it comes, and only its start tag is kept.
        element = OPEN_ELEMENT.match(rest)
        start_tag, passed = (element[1], element.end()) if element else (b"", 0)
        ready, self._sent = (ready + rest[:passed])[self._sent :], len(start_tag)
        self._held = bytearray(start_tag + rest[passed:])
        # Anything else that is long waits until it has grown by a quarter, or scanning it would take quadratic time.
        size = len(self._held)
        self._scan_at = size + size // 4 if size > _SCANNED_EACH_TIME else 0
        if size > MAX_HELD:
            logger.warning(
                "mendlink served the rest of %s as it was: a tag or comment in it is too long",
                self._base.partition("?")[0],
            )
            return ready + self.give_up()
        return ready

    def give_up(self) -> bytes:
        """What has been held back. From now on, chunks pass as they are."""
        held = bytes(self._held[self._sent :])
        self._held, self._sent, self._is_on = bytearray(), 0, False
        return held

    def _mend(self, data: bytes, last: bool) -> tuple[bytes, bytes]:
        """What is done, and what must wait for more."""
        dead, names, root = self._mends.dead, self._mends.site_address.names, urls.origin_of(self._base) + "/"
        edits: list[Splice[bytes]] = []
        end = len(data)
        for found in LINK_TAGS.finditer(data):
            tag, written = found.groups()
            if tag is None:
                end = end if last else found.end()
                break
            if written is None or len(written) > urls.MAX_URL_LENGTH:
                continue
            if tag[1] in b"bB":
                root = self._take_base(written)
                continue
            # Most links mean the same on every page, and are then resolved once for the whole site.
            base = root if written.startswith((b'"/', b'"https://', b'"http://')) else self._base
            resolve = _cached_key if len(written) + len(base) < _MAX_CACHED_LENGTH else _key
            key = resolve(written, base, self._encoding, names)
            if key.startswith(self._as_visited) and key not in dead:
                key = "/" + key.split("/", 3)[3]
            if key not in dead:
                continue
            more = self._edits(data, found, key, last)
            if more is None:
                end = found.start(1)
                break
            edits += more
        return apply_splices(data, sorted(edits), 0, end), data[end:]

    def _take_base(self, written: bytes) -> str:
        """Only a page's first <base> counts. Gives the root of its origin."""
        url = urls.join(self._base, _read(written, self._encoding))
        if url and is_web(url) and not self._has_base:
            self._base = url
        self._has_base = True
        return urls.origin_of(self._base) + "/"

    def _edits(self, data: bytes, found: re.Match[bytes], key: str, last: bool) -> list[Splice[bytes]] | None:
        """None if the link's end has yet to come."""
        tag, (start, end) = found[1], found.span(1)
        remedy = self._mends.remedy(key, self._date, embed=tag[1] in b"iI")
        in_doubt = key.startswith("/") and remedy is not None and not remedy.url
        if remedy is None or (_cached_is_button if len(tag) < _MAX_CACHED_LENGTH else _is_button)(tag, in_doubt):
            return []
        if remedy.url:
            site_address = self._mends.site_address
            origin = "" if site_address.owns(self._base) or is_web(remedy.url) else site_address.origin
            mend = _cached_tag if len(tag) < _MAX_CACHED_LENGTH else _mended_tag
            return [Splice(start, end, mend(tag, origin + remedy.url, remedy))]
        if not self._unlinks or tag[2:3].isalpha():  # Only an <a> can be unlinked, leaving its text.
            return []
        closing = END_OF_LINK.match(data, end)
        assert closing, "the pattern also matches the empty string"
        if closing.lastindex is None and not last:
            return None
        element = data[start : closing.end() if closing[1] else end]
        splices = (_cached_unlinking if len(element) < _MAX_CACHED_LENGTH else _unlinking)(element)
        return [Splice(start + splice.start, start + splice.end, splice.new.encode()) for splice in splices]


def _read(written: bytes, encoding: str) -> str:
    value = written[1:-1] if written.startswith((b'"', b"'")) else written
    return unescape_value(value.decode(encoding, "replace")).strip("\t\n\f\r ")


def _key(written: bytes, base: str, encoding: str, names: frozenset[str]) -> str:
    """The link as `Mends` knows it; empty if it does not leave the page, or is no web link."""
    address = _read(written, encoding)
    if not address or address.startswith("#") or (target := urls.resolve(address, base, encoding)).finding:
        return ""
    return SiteAddress("", names, False).key_of(without_session_id(target.url))


def _as_text(data: bytes) -> str:
    """A character a byte, whatever the encoding, and none that could be taken for white space."""
    return data.decode("ascii", "surrogateescape")


def _is_button(tag: bytes, in_doubt: bool) -> bool:
    """With `in_doubt`, a link counts as a button if a script could have made it one."""
    attributes = {} if tag[1] in b"iI" else Tag(Span(_as_text(tag)), 0).attributes()
    return is_button(attributes) or (in_doubt and has_script_hooks(attributes))


def _unlinking(element: bytes) -> list[Splice[str]]:
    return Tag(Span(_as_text(element)), 0).unlink()


def _mended_tag(written: bytes, address: str, remedy: LinkRewrite) -> bytes:
    text = _as_text(written)
    tag = Tag(Span(text), 0)
    splices = [tag.set("src" if tag.name == "img" else "href", address)]
    if (title := tag.attributes().get("title")) is not None:
        # The author's own tooltip stays in front.
        splices.append(tag.set("title", f" ({remedy.note})" if title else remedy.note, keep_old=True))
    splices += tag.append(remedy.attributes | {"title": remedy.note})
    return apply_splices(text, sorted(splices)).encode("ascii", "surrogateescape")


_cached_key = functools.lru_cache(50_000)(_key)
_cached_is_button = functools.lru_cache(5_000)(_is_button)
_cached_unlinking = functools.lru_cache(5_000)(_unlinking)
_cached_tag = functools.lru_cache(5_000)(_mended_tag)
