"""Edits to one HTML tag, as it is written. No I/O, and no parsing beyond the tag."""

import html
import re
from collections.abc import Iterator, Mapping
from html.entities import html5
from typing import NamedTuple

from mendlink.extract.readers.css import CSS_ESCAPE
from mendlink.repair.edit.views import CannotEdit, Splice, Syntax, View, percent_encoding

ENTITY = r"&#[xX][0-9a-fA-F]{1,8};?|&#[0-9]{1,8};?|&[A-Za-z][A-Za-z0-9]{1,31}+(?:;|(?!=))"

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
_END = re.compile(r"[\s/]*+>")
_NEXT_ANCHOR_TAG = re.compile(r"<!--.*?-->|<(script|style|textarea)\b.*?</\1|<(/?)a(?=[\s/>])[^>]*>", re.I | re.S)
_ONE_ADDRESS = {"href", "xlink:href", "src", "poster", "data", "background", "to"}
_ESCAPES = re.compile(rf"{ENTITY}|\r\n?")


def read_entity(escape: re.Match[str]) -> str:
    if escape[0][0] == "\r":
        return "\n"
    return html.unescape(escape[0]) if escape[0][1] == "#" else html5.get(escape[0][1:], escape[0])


_in_bare_value = percent_encoding(" \"'<>`")
_SYNTAXES = {
    "double": Syntax(lambda text: text.replace("&", "&amp;").replace('"', "&quot;"), _ESCAPES, read_entity),
    "single": Syntax(lambda text: text.replace("&", "&amp;").replace("'", "&#39;"), _ESCAPES, read_entity),
    "bare": Syntax(lambda text: _in_bare_value(text).replace("&", "&amp;"), _ESCAPES, read_entity),
    "script": Syntax(percent_encoding("\"'`\\{}")),
}
_IN_A_LIST = Syntax(percent_encoding(" "))
_CSS_ADDRESS = re.compile(
    r"""(?:url\(\s*+|@import\s*+(?:url\(\s*+)?|(?=["']))
    (?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>(?:[^'\\]|\\.)*+)'|(?P<bare>(?:[^()\\\s]|\\[0-9a-f]{1,6}\s?|\\.)*+))""",
    re.I | re.S | re.X,
)


def _read_css_escape(escape: re.Match[str]) -> str:
    return chr(min(int(escape[1], 16), 0x10FFFF)) if escape[1] else escape[2] or ""


_CSS_SYNTAXES = {
    kind: Syntax(percent_encoding(unsafe + "\\<"), CSS_ESCAPE, _read_css_escape)
    for kind, unsafe in (("double", '"'), ("single", "'"), ("bare", " \"'()"))
}


def css_address(view: View, at: int) -> View | None:
    """The address of the `url(`, `@import` or string that starts here."""
    found = _CSS_ADDRESS.match(view.text, at)
    return _css_value(view, found) if found else None


def _css_value(view: View, found: re.Match[str]) -> View:
    kind = found.lastgroup or "bare"
    return view.part(*found.span(kind), _CSS_SYNTAXES[kind])


class _Attribute(NamedTuple):
    start: int  # Of the white space before it.
    end: int
    quoting: str | None  # None if it has no value.
    value: tuple[int, int]


class Tag:
    """The start tag at an offset of a view. Of two attributes with one name, the first counts, as in a browser."""

    def __init__(self, view: View, start: int) -> None:
        text = view.text
        name = _NAME.match(text, start)
        if name is None:
            raise CannotEdit("its tag was not found")
        self._view, self._start, self.name = view, start, name[1].lower()
        self._attributes: dict[str, _Attribute] = {}
        at = name.end()
        while found := _ATTRIBUTE.match(text, at):
            quoting = found.lastgroup if found.lastgroup != "name" else None
            attribute = _Attribute(at, found.end(), quoting, found.span(quoting or "name"))
            self._attributes.setdefault(found["name"].lower(), attribute)
            at = found.end()
        end = _END.match(text, at)
        self._last, self._end = at, end.end() if end else at

    def places(self, written: str) -> list[View]:
        """Each place where the tag leads to this address: `src` and `srcset` may both."""
        places = list(self._addresses(written))
        exact = [place for place in places if place.text.strip() == written]
        # A template may make a part of the address.
        return exact or [place for place in places if "{" in place.text][:1]

    def value(self, name: str) -> str:
        """That of an attribute, with its escapes undone; empty if it has none."""
        found = self._attributes.get(name)
        return self._view.part(*found.value, _SYNTAXES[found.quoting]).text if found and found.quoting else ""

    def add(self, attributes: Mapping[str, str]) -> list[Splice]:
        """Adds those that the tag lacks, after its last."""
        new = [f' {name}="{html.escape(value)}"' for name, value in attributes.items() if name not in self._attributes]
        return [self._view.splice(self._last, self._last, "".join(new))] if new else []

    def unlink(self) -> list[Splice]:
        """Leaves the content of an `<a>`; and the element too, if it is a target or is never closed."""
        view, href = self._view, self._attributes.get("href")
        if self.name != "a" or href is None:
            raise CannotEdit("it has no text to be left as")
        following = (tag for tag in _NEXT_ANCHOR_TAG.finditer(view.text, self._end) if tag[2] is not None)
        closing = next(following, None)
        if closing is None or not closing[2] or "id" in self._attributes or "name" in self._attributes:
            return [view.splice(href.start, href.end, "" if view.text[href.end : href.end + 1] in "> \t\r\n" else " ")]
        return [view.splice(self._start, self._end, ""), view.splice(*closing.span(), "")]

    def _addresses(self, written: str) -> Iterator[View]:
        for name, (_, _, quoting, span) in self._attributes.items():
            is_list = name in ("srcset", "imagesrcset") or (name == "content" and self.name == "meta")
            if quoting is None or not (name in _ONE_ADDRESS or name == "style" or is_list):
                continue
            value = self._view.part(*span, _SYNTAXES[quoting])
            if name == "style":
                yield from (_css_value(value, found) for found in _CSS_ADDRESS.finditer(value.text))
            elif is_list:
                alone = rf"(?:^|(?<=[\s,;'\"])|(?<=[uU][rR][lL]=)){re.escape(written)}(?![^\s,'\"])"
                yield from (value.part(*found.span(), _IN_A_LIST) for found in re.finditer(alone, value.text))
            else:
                yield value


def robust_link(original: str, snapshot: str, day: str) -> dict[str, str]:
    """The attributes of Robust Links. `day` is when the link was made, as `2008-06-01`."""
    return {"data-originalurl": original, "data-versionurl": snapshot, "data-versiondate": day}
