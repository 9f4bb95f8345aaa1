"""Bytes to text: a byte order mark decides, then the format's own declaration, then UTF-8."""

import codecs
import re
from functools import lru_cache

import webencodings
from msgspec import Struct
from msgspec.structs import replace

from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

# A declaration is looked for this far in, although the standards ask for it in the first 1,024 bytes.
_HEAD = 8192
HTML_DECLARATION = lazy_regex(
    rb"<!--.*?-->|<meta\s[^<>]*?charset\s*=\s*[\"']?\s*([\w:.-]+)|\A<\?xml[^>]*?encoding\s*=\s*[\"']([\w:.-]+)",
    re.I | re.S,
)
XML_DECLARATION = lazy_regex(rb"\A\s*<\?xml[^>]*?encoding\s*=\s*[\"']([\w:.-]+)")
CSS_DECLARATION = lazy_regex(rb"\A@charset \"([\w:.-]+)\";")

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# One replacement character a byte keeps positions equal to those of a lossless `surrogateescape` decoding.
_EACH_BYTE = "mendlink-replace-each-byte"
codecs.register_error(_EACH_BYTE, lambda error: ("\ufffd" * (error.end - error.start), error.end))
_encoding_named = lru_cache(maxsize=64)(webencodings.lookup)


class Decoded(Struct, frozen=True):
    """`bom + text.encode(encoding)` gives the bytes back, unless some were invalid: each of those is U+FFFD."""

    text: str
    encoding: str = "utf-8"
    bom: bytes = b""


def decode(data: bytes, declaration: re.Pattern[bytes] | None = None, charset: str | None = None) -> Decoded:
    """`charset` is a label from outside, such as a Content-Type's; one that means nothing is ignored."""
    label = charset if charset and webencodings.lookup(charset) else _declared(data, declaration)
    if label == "utf-8" and not data.startswith(_MARKS):
        return Decoded(data.decode("utf-8", _EACH_BYTE))
    text, encoding = webencodings.decode(data, label, _EACH_BYTE)
    bom = next(filter(data.startswith, _MARKS), b"")
    return Decoded(text, encoding.codec_info.name, bom)


def decode_strictly(data: bytes) -> str:
    """For a settings file, where a wrong character would silently change the meaning. Raises UnicodeError."""
    return str(webencodings.decode(data, "utf-8", "strict")[0])


def without_garbled_links(content: Content, decoded: Decoded) -> Content:
    """A link with bytes that are invalid in the encoding cannot be checked, and must not be called broken."""
    garbled = [link for link in content.occurrences if "\ufffd" in link.written] if "\ufffd" in decoded.text else []
    if not garbled:
        return content
    problem = (
        f"it is not valid {decoded.encoding.upper()}, so the link on line {garbled[0].line}"
        f"{f' and {len(garbled) - 1} more' if garbled[1:] else ''} could not be read; save the file as UTF-8"
    )
    readable = [link for link in content.occurrences if "\ufffd" not in link.written]
    return replace(content, occurrences=readable, problems=[*content.problems, problem])


def _declared(data: bytes, declaration: re.Pattern[bytes] | None) -> str:
    for found in declaration.finditer(data, 0, _HEAD) if declaration else ():
        encoding = found.lastindex and _encoding_named(found[found.lastindex].decode())
        # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        if encoding and not encoding.name.startswith("utf-16"):
            return str(encoding.name)
    return "utf-8"
