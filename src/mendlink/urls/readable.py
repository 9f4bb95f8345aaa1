"""A URL as people read and type it: `café.example/la carte` for `xn--caf-dma.example/la%20carte`."""

import re
import unicodedata
from urllib.parse import unquote

_ESCAPES = re.compile(r"(?:%(?:20|[89A-Fa-f][0-9A-Fa-f]))+")
_PUNYCODE = re.compile(r"(?i)\bxn--([a-z0-9-]{1,59})")
_ACCENTS = re.compile("[\u0300-\u036f]")


def readable(text: str) -> str:
    """Of a URL, or a part of one. Escaped ASCII punctuation stays, since `%2F` does not mean `/`."""
    return unicodedata.normalize("NFC", _PUNYCODE.sub(_decoded_label, _ESCAPES.sub(_decoded_escapes, text)))


def folded(text: str) -> str:
    """`readable`, without letter case or accents. A search compares this form of both sides."""
    decomposed = unicodedata.normalize("NFKD", readable(text)).casefold()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed).replace("\u0131", "i"))  # Turkish I is this one's.


def search_text(url: str) -> str | None:
    """What a `folded` query is looked for in; None for most URLs, where that is the URL itself in either case."""
    if url.isascii() and "%" not in url and "xn--" not in url:
        return None
    text = folded(url)
    # The URL itself comes too, for a query that ends within an escape or a label.
    return None if url.isascii() and text == url.lower() else f"{text}\n{url}"


def _decoded_escapes(escapes: re.Match[str]) -> str:
    try:
        return unquote(escapes[0], errors="strict")
    except UnicodeError:
        return escapes[0].replace("%20", " ")


def _decoded_label(label: re.Match[str]) -> str:
    """Only a whole label: a part of one decodes to other letters, or to none."""
    if label.string[label.end() : label.end() + 1] not in (".", "/", ":"):
        return label[0]
    try:
        decoded = label[1].lower().encode().decode("punycode")
    except UnicodeError:
        return label[0]
    return decoded if decoded.isprintable() else label[0]
