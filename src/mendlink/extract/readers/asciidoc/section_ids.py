"""The ids that Asciidoctor makes of section titles."""

import re
import unicodedata
from collections.abc import Iterator

# Asciidoctor makes the id of the title's HTML, without tags and character references.
_PASSTHROUGH = re.compile(r"(\+\+\+?)(.+?)\1|(?<![\w;:\\])\+(\S(?:.*?\S)?)\+(?!\w)|pass:[a-z,]*\[(.*?)\]")
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\[\[[^\]]*+\]\]|\(\(\(.*?\)\)\)|(?:image|icon|anchor|footnote|indexterm):[^\s\[]*+\[[^\]]*+\]", ""),
        (r"(?:link:|xref:|https?://|kbd:|btn:)[^\s\[]*+\[([^\]]+?)\^?\]|<<[^,>]*+, *(.*?)>>", r"\1\2"),
        (r"\[[\w.#% -]*+\](?=[#*_`])", ""),
        (r"__(.+?)__", r"\1"),
        (r"(?<![\w;:}])_(\S(?:.*?\S)?)_(?!\w)", r"\1"),
        (r"(?<!\\)(?:\((?:C|R|TM)\)|(?:^| )--(?: |$)|(?<=\w)--(?=\w)|\.\.\.|->|<-)|&(?:[a-z]{2,}\d{0,2}|#\w+);", "\0"),
    )
]
MAX_TITLE_LENGTH = 500


def plain_title(title: str) -> str:
    """Without its markup, and without the signs that Asciidoctor replaces with character references."""
    kept: list[str] = []

    def keep(found: re.Match[str]) -> str:
        inner, is_html = found[2] or found[3] or found[4] or "", found[1] == "+++" or found[4]
        kept.append(re.sub(r"<[^<>]*>", "", inner) if is_html else inner)
        return "\1"

    text = _PASSTHROUGH.sub(keep, title[:MAX_TITLE_LENGTH].replace("\1", ""))
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return re.sub("\1", lambda _: kept.pop(0), re.sub("[\0*`]", "", text))


def section_id(title: str, prefix: str = "_", separator: str = "_") -> str:
    """`title` is plain."""
    name = prefix + re.sub(r"[^\w .-]", _kept, title.lower())
    if not separator:
        return name.replace(" ", "")
    name = re.sub(rf"[ .\-{re.escape(separator[0])}]+", lambda _: separator[0], name).removesuffix(separator[0])
    return name if prefix else name.removeprefix(separator[0])


class UniqueIds:
    """The ids of one document. A generated one that is taken gets a number, from 2."""

    def __init__(self) -> None:
        self._last_number: dict[str, int] = {}

    def add(self, name: str, separator: str = "") -> str:
        unique = name
        while unique in self._last_number:
            self._last_number[name] += 1
            unique = f"{name}{separator[:1]}{self._last_number[name]}"
        self._last_number[unique] = 1
        return unique

    def __contains__(self, name: str) -> bool:
        return name in self._last_number

    def __iter__(self) -> Iterator[str]:
        return iter(self._last_number)


def _kept(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] == "M" else ""
