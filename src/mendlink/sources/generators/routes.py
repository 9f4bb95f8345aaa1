"""The addresses that a site will have once it is built. A route is an unescaped path from the site's own root."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

_PAGE_LIKE = re.compile(r"(?:/[^/.]*|\.html?|\.\d+)$")


class Made(Enum):
    """What is at a route."""

    PAGE = auto()
    FILE = auto()  # It is copied or compiled, so its text is not the reader's to link into.
    LISTING = auto()  # The generator makes it, from no file of its own.
    REDIRECT = auto()
    DRAFT = auto()  # It would be a page if it were published.


class Entry(NamedTuple):
    made: Made
    file: str


def is_page_like(route: str) -> bool:
    return _PAGE_LIKE.search(route) is not None


def route(*parts: str) -> str:
    """The parts joined, from the root, with the final slash of the last one."""
    joined = "/" + "/".join(part for part in parts if part)
    return ("/" + posixpath.normpath(joined).lstrip("/")).rstrip("/") + ("/" if joined.endswith("/") else "") or "/"


class Routes:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._folded: dict[str, str] = {}
        self.of_file: dict[str, str] = {}  # The first route that each page was given.
        self.top_names: set[str] = set()

    def add(self, at: str, made: Made, file: str) -> None:
        """Of two things at one route, the kind that comes first in `Made` is kept."""
        if made in (Made.PAGE, Made.DRAFT):
            self.of_file.setdefault(file, at)
        at = at.removesuffix("index.html") if at.endswith("/index.html") else at
        if at not in self._entries or made.value < self._entries[at].made.value:
            self._entries[at] = Entry(made, file)
        self._folded[at.lower().rstrip("/")] = at
        self.top_names.add(at.split("/")[1])

    def find(self, at: str) -> Entry | None:
        """What a static host serves: `x` may be `x/` or `x.html`."""
        tried = [at.removesuffix("index.html")] if at.endswith("/index.html") else [at, at + "/", at + ".html"]
        found = [self._entries[each] for each in tried if each in self._entries]
        return min(found, key=lambda entry: entry.made.value, default=None)

    def in_other_case(self, at: str) -> str:
        """The route that differs from this one only in letter case, else this one."""
        return self._folded.get(at.lower().rstrip("/"), at)

    def __iter__(self) -> Iterator[tuple[str, Entry]]:
        return iter(self._entries.items())
