"""Finding a built link's destination in files that are not read for links: layouts, menus, components. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mendlink.extract.positions import Lines
from mendlink.model import Occurrence
from mendlink.sources.built_output.wording import Context, letters_in

MAX_PLACES = 1000  # Of one spelling. With more, none is taken.

_NEAR = 200
_TOKEN = re.compile(r"""[^\s"'`<>()\[\]{}|,=]+""")
_LOADS = re.compile(r"(?i)(?:href|src|url)\b[^\n<>]{0,30}$")


class Place(NamedTuple):
    path: str
    line: int
    column: int
    written: str
    before: str  # The letters on either side.
    after: str
    is_attribute: bool

    def fits(self, link_text: str) -> bool:
        text = letters_in(link_text)
        return text in self.before or text in self.after if text else self.is_attribute

    def has_context(self, link: Occurrence, context: Context) -> bool:
        before, after = "".join(context.before), "".join(context.after)
        return bool((before and before + letters_in(link.text) in self.before) or (after and after in self.after))


def spellings_of(written: str, starts: Iterable[str]) -> set[str]:
    """As a source may have a built link: from the top of the site, which `starts` name, or without `.html`."""
    found = {written, *("/" + written.removeprefix(start) for start in starts if written.startswith(start))}
    found |= {lead + written.lstrip("./") for lead in ("", "/") if written.startswith("../")}
    found |= {written[written.index("#") :]} if "#" in written else set()
    found |= {each.replace(".html", "") for each in found}
    return {each for each in found if len(each) > 2 and any(mark in each for mark in "/.#")}


def find_places(texts: Iterable[tuple[str, str]], wanted: set[str]) -> dict[str, list[Place]]:
    places = defaultdict(list)
    for path, text in texts:
        if not wanted.isdisjoint(_TOKEN.findall(text)):
            for place in _places_in(path, text, wanted):
                places[place.written].append(place)
    return {written: found for written, found in places.items() if len(found) <= MAX_PLACES}


def _places_in(path: str, text: str, wanted: set[str]) -> Iterator[Place]:
    lines = Lines(text)
    for token in _TOKEN.finditer(text):
        if token[0] in wanted:
            before, after = text[max(0, token.start() - _NEAR) : token.start()], text[token.end() : token.end() + _NEAR]
            is_attribute = _LOADS.search(before) is not None
            yield Place(
                path, *lines.position(token.start()), token[0], letters_in(before), letters_in(after), is_attribute
            )
