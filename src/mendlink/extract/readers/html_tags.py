"""The spans of an HTML tag's attributes, and edits to the tag.

The HTML parser's own spans will not do: a tag in a source file may hold template tags or JSX, whose quotes end a
value for the parser; and rewriting a served page has no time to parse it.
"""

import html
import re
from collections.abc import Iterator, Mapping
from html.entities import html5
from typing import NamedTuple

from mendlink.extract.readers import css
from mendlink.extract.readers.html_images import LAZY_ADDRESSES, LAZY_LISTS
from mendlink.extract.spans import CannotEdit, Escaping, LinkSyntax, Span, percent_encoding
from mendlink.extract.splices import Splice

START_TAG = re.compile(r"<[A-Za-z][\w.-]*+[\s/]")
_NAME = re.compile(r"<([A-Za-z][^\s/>]*+)")
# A template's tag may hold quotes and spaces of its own; in MDX a value may be JavaScript in braces.
TEMPLATE = r"\{\{.{0,500}?\}\}|\{%.{0,500}?%\}"
_EXPRESSION = r"(?:\{(?:[^{}]|" * 4 + "(?!)" + r"){0,5000}+\})" * 4
_ATTRIBUTE = re.compile(
    rf"""[\s/]*+(?P<name>[^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:
        "(?P<double>(?:{TEMPLATE}|[^"])*+)" | '(?P<single>(?:{TEMPLATE}|[^'])*+)'
      | \{{\s*["'`](?P<script>[^"'`]*+)["'`]\s*\}} | (?P<bare>(?:{TEMPLATE}|{_EXPRESSION}|[^\s>])*+)
    ))?""",
    re.X,
)
# A bare URL, or a template tag from which a site generator makes a link, such as Hugo's `{{< figure src="a.png" >}}`.
_WORD = re.compile(rf"(?:{TEMPLATE}|\S){{0,20000}}+")
_END = re.compile(r"[\s/]*+>")
_NEXT_ANCHOR_TAG = re.compile(r"<!--.*?-->|<(script|style|textarea)\b.*?</\1|<(/?)a(?=[\s/>])[^>]*>", re.I | re.S)
_ONE_ADDRESS = {"href", "xlink:href", "src", "poster", "data", "background", "to", *LAZY_ADDRESSES}
_ESCAPES = re.compile(r"&#[xX][0-9a-fA-F]{1,8};?|&#[0-9]{1,8};?|&[A-Za-z][A-Za-z0-9]{1,31}+(?:;|(?!=))|\r\n?")


def read_entity(escape: re.Match[str]) -> str:
    if escape[0][0] == "\r":
        return "\n"
    return html.unescape(escape[0]) if escape[0][1] == "#" else html5.get(escape[0][1:], escape[0])


def unescape_value(value: str) -> str:
    return _ESCAPES.sub(read_entity, value)


_in_bare_value = percent_encoding(" \"'<>`")
_ESCAPINGS = {
    "double": Escaping(lambda text: text.replace("&", "&amp;").replace('"', "&quot;"), _ESCAPES, read_entity),
    "single": Escaping(lambda text: text.replace("&", "&amp;").replace("'", "&#39;"), _ESCAPES, read_entity),
    "bare": Escaping(lambda text: _in_bare_value(text).replace("&", "&amp;"), _ESCAPES, read_entity),
    "script": Escaping(percent_encoding("\"'`\\{}")),
}
_IN_A_LIST = Escaping(percent_encoding(" "))


def locate(span: Span, start: int, written: str, escaping: Escaping = _ESCAPINGS["bare"]) -> LinkSyntax:
    """A tag, a URL in a `<style>` element, or else a word, whose escaping is `escaping`."""
    if START_TAG.match(span.text, start):
        return Tag(span, start, written)
    in_style, word = css.locate(span, start, written), _WORD.match(span.text, start)
    return in_style if in_style.destinations or not word else LinkSyntax(span.part(*word.span(), escaping))


class _Attribute(NamedTuple):
    start: int  # Of the white space before it.
    end: int
    quoting: str | None  # None if it has no value.
    value: tuple[int, int]


class Tag(LinkSyntax):
    """A start tag. Of two attributes with one name, the first counts, as in a browser."""

    def __init__(self, span: Span, start: int, written: str = "") -> None:
        self.span, self.start, text = span, start, span.text
        name = _NAME.match(text, start)
        if name is None:
            raise CannotEdit("its tag was not found")
        self.name = name[1].lower()
        self._attributes: dict[str, _Attribute] = {}
        at = name.end()
        while found := _ATTRIBUTE.match(text, at):
            quoting = found.lastgroup if found.lastgroup != "name" else None
            attribute = _Attribute(at, found.end(), quoting, found.span(quoting or "name"))
            self._attributes.setdefault(found["name"].lower(), attribute)
            at = found.end()
        end = _END.match(text, at)
        self._last, self._end = at, end.end() if end else at
        places = list(self._addresses(written)) if written else []
        exact = [place for place in places if place.text.strip() == written]
        # A template may make a part of the address.
        super().__init__(*(exact or [place for place in places if "{" in place.text][:1]))

    def attribute(self, name: str) -> str:
        found = self._attributes.get(name)
        return self.span.part(*found.value, _ESCAPINGS[found.quoting]).text if found and found.quoting else ""

    def attributes(self) -> dict[str, str]:
        return {name: self.attribute(name) for name in self._attributes}

    def add_attributes(self, attributes: Mapping[str, str]) -> list[Splice[str]]:
        return self.append(attributes) if self.name == "a" else []

    def append(self, attributes: Mapping[str, str]) -> list[Splice[str]]:
        """Adds those that the tag lacks, after its last."""
        new = [f' {name}="{html.escape(value)}"' for name, value in attributes.items() if name not in self._attributes]
        return [self.span.splice(self._last, self._last, "".join(new))] if new else []

    def set(self, name: str, value: str, *, keep_old: bool = False) -> Splice[str]:
        """Replaces the value of an attribute that the tag has, or with `keep_old` adds to it. The result is quoted."""
        start, end, quoting, (first, last) = self._attributes[name]
        if quoting in ("double", "single"):
            return self.span.splice(last if keep_old else first, last, html.escape(value))
        old = self.span.text[first:last] if keep_old and quoting else ""
        return self.span.splice(start, end, f' {name}="{html.escape(old + value)}"')

    def unlink(self) -> list[Splice[str]]:
        """Leaves the content of an `<a>`; and the element too, if it is a target or is never closed."""
        span, href = self.span, self._attributes.get("href")
        if self.name != "a" or href is None:
            raise CannotEdit("it has no text to be left as")
        following = (tag for tag in _NEXT_ANCHOR_TAG.finditer(span.text, self._end) if tag[2] is not None)
        closing = next(following, None)
        if closing is None or not closing[2] or "id" in self._attributes or "name" in self._attributes:
            return [span.splice(href.start, href.end, "" if span.text[href.end : href.end + 1] in "> \t\r\n" else " ")]
        return [span.splice(self.start, self._end, ""), span.splice(*closing.span(), "")]

    def _addresses(self, written: str) -> Iterator[Span]:
        for name, (_, _, quoting, edges) in self._attributes.items():
            is_list = name in ("srcset", "imagesrcset", *LAZY_LISTS) or (name == "content" and self.name == "meta")
            if quoting is None or not (name in _ONE_ADDRESS or name == "style" or is_list):
                continue
            value = self.span.part(*edges, _ESCAPINGS[quoting])
            if name == "style":
                for at, _ in css.find_css_urls(value.text):
                    yield from css.locate(value, at, written).destinations
            elif is_list:
                alone = rf"(?:^|(?<=[\s,;'\"])|(?<=[uU][rR][lL]=)){re.escape(written)}(?![^\s,'\"])"
                yield from (value.part(*found.span(), _IN_A_LIST) for found in re.finditer(alone, value.text))
            else:
                yield value
