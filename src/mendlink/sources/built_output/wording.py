"""What survives a build, whatever the format and the generator: a text's words, and the names in a link. No I/O."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from mendlink.extract.positions import Lines
from mendlink.model import Occurrence

_AROUND = 600  # Characters in which the words beside a link are looked for. Tags take most of them.

# These scripts put no spaces between words.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
_IN_HTML = re.compile(r"<(?:(script|style)\b.*?(?:</\1|\Z)|!--.*?(?:-->|\Z)|[^<>]*+>)", re.S | re.I)
# Scripts, tags, destinations and labels, templates, roles, AsciiDoc's macros, and escaped line ends.
_IN_SOURCES = re.compile(
    r"(?ms:^<(script|style)\b.*?(?:</\1>|\Z))|<[^<>]*+>|\]\([^()\n]*+\)|\]\[[^\[\]\n]*+\]|\{[{%#:][^{}]*+\}|:[\w:]{1,30}:(?=`)|\\n"
    r"|\b(?:xref|link|image|https?):[^\s\[\]]{0,300}+\["
)
_IN_TEMPLATE = re.compile(r"""["']([^"']*+)["']|(?:link|post_url|ref)\s++([^\s%>"']++)""")
_TEMPLATE = re.compile(r"\{[{%][^{}]*+\}\}?")
_LEAD = re.compile(r"^(?:(?:[a-z]+:)?//[^/]*|\{\w+\}|\|\w+\||[@~$]\w*(?=/))")
_ENDING = re.compile(r"\.[a-z][a-z0-9]{0,7}$")
_ORDER = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d{1,3})[-_.](?=\D)")
_INDEXES = ("index", "readme")
_DEFINITION = re.compile(r"\[[^\]\n]*+\]:")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_markup(text: str, *, is_html: bool) -> str:
    return html.unescape((_IN_HTML if is_html else _IN_SOURCES).sub(" ", text))


def trigrams(text: str) -> Iterator[int]:
    words = words_in(text)
    return map(hash, zip(words, words[1:], words[2:], strict=False))


@lru_cache(maxsize=2**16)
def letters_in(text: str) -> str:
    return "".join(words_in(text))


def names_in(path: str) -> tuple[str, ...]:
    """Those of a path's folders and file, without what generators add or drop: endings, `index`, dates, numbers."""
    parts = _ENDING.sub("", path.lower()).split("/")
    names = [name for part in parts if (name := letters_in(_ORDER.sub("", part)))]
    return tuple(names[:-1] if names and names[-1] in _INDEXES else names)


def unresolved_name(copy: Occurrence) -> str:
    """Antora and MyST make `#a.md` of a link to a document that they cannot find. Empty for other links."""
    return copy.written[1:] if copy.written[:1] == "#" and "." in copy.written else ""


class Destination(NamedTuple):
    names: tuple[str, ...]
    anchor: str

    @property
    def end(self) -> tuple[tuple[str, ...], str]:
        """The part that is the same from whichever page the link starts."""
        return self.names[-1:], self.anchor


@lru_cache(maxsize=2**16)
def destination_of(written: str) -> Destination:
    link = _TEMPLATE.sub(_path_in_template, unquote(written[:2000], errors="replace")).strip()
    path, _, fragment = link.partition("#")
    return Destination(names_in(_LEAD.sub("", path.partition("?")[0]).replace(":", "/")), letters_in(fragment))


def _path_in_template(template: re.Match[str]) -> str:
    found = _IN_TEMPLATE.search(template[0])
    return (found[1] or found[2] or "") if found else ""


@lru_cache(maxsize=2**16)
def link_features(written: str, text: str) -> tuple[int, int]:
    """A page that is little more than links is known by these."""
    return hash((letters_in(text), destination_of(written).end)), hash(written)


class Context(NamedTuple):
    before: tuple[str, ...]
    after: tuple[str, ...]  # The link's own text and two more words; empty if there are no more.


class LinkedText:
    """A source or a built page, and its links."""

    def __init__(self, text: str, links: Sequence[Occurrence], *, is_html: bool) -> None:
        self.text, self.links, self._is_html = text, links, is_html
        self._contexts: dict[Occurrence, Context] = {}

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def prose(self) -> str:
        return without_markup(self.text, is_html=self._is_html)

    def features(self) -> list[int]:
        """Hashes of what it says, in order."""
        return [*trigrams(self.prose), *(one for link in self.links for one in link_features(link.written, link.text))]

    def offset_of(self, link: Occurrence) -> int:
        try:
            return self.lines.offset(link.line, link.column)
        except IndexError:  # The file has changed since its links were read.
            return len(self.text)

    def context(self, link: Occurrence) -> Context:
        if link not in self._contexts:
            at = self.offset_of(link)
            if _DEFINITION.match(self.text, at):  # Its words are where it is used.
                at = used if (used := self.text.find(f"[{link.text}]")) >= 0 else at
            before = words_in(without_markup(self.text[max(0, at - _AROUND) : at], is_html=self._is_html))
            after = words_in(without_markup(self.text[at : at + _AROUND], is_html=self._is_html))
            own = len(words_in(link.text))
            self._contexts[link] = Context(tuple(before[-3:]), tuple(after[: own + 2] if len(after) > own else ()))
        return self._contexts[link]

    def says(self, words: Sequence[str]) -> bool:
        return bool(words) and f" {' '.join(words)} " in self._joined

    @cached_property
    def _joined(self) -> str:
        return f" {' '.join(words_in(self.prose))} "
