"""What one page's move says about the moves of its siblings. No I/O."""

import re
from collections import defaultdict
from typing import NamedTuple

from mendlink import urls

PAGES_TO_PROVE = 2

_ENDING = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?|jsp|md)$|/$")
_ANY_NUMBER = "{number}"


class MovePattern(NamedTuple):
    """What lies between the `old` start and the ending is kept; with `as_slug`, in lower case and with hyphens."""

    old: tuple[str, ...]
    new: str
    old_ending: str
    new_ending: str
    as_slug: bool

    def apply(self, url: str) -> str | None:
        names, ending = _split(url)
        rest = "/".join(names[len(self.old) :])
        if "?" in url or not rest or ending != self.old_ending or _general(names[: len(self.old)]) != self.old:
            return None
        return f"{self.new}/{_slug(rest) if self.as_slug else rest}{self.new_ending}"


def pattern_of(old: str, new: str) -> MovePattern | None:
    """The most general pattern that turns one into the other; None if the page's name has changed."""
    (old_names, old_ending), (new_names, new_ending) = _split(old), _split(new)
    kept = 0
    while kept < min(len(old_names), len(new_names)) - 1 and _slug(old_names[-1 - kept]) == _slug(new_names[-1 - kept]):
        kept += 1
    if not kept or "?" in old + new:
        return None
    as_slug = old_names[-kept:] != new_names[-kept:]
    pattern = MovePattern(_general(old_names[:-kept]), "/".join(new_names[:-kept]), old_ending, new_ending, as_slug)
    return pattern if pattern.apply(old) == new else None


class KnownMoves:
    """The moves of one site's pages."""

    def __init__(self) -> None:
        self._pages: defaultdict[MovePattern, set[str]] = defaultdict(set)

    def add(self, old: str, new: str) -> None:
        if pattern := pattern_of(old, new):
            self._pages[pattern].add(old)

    def guesses(self, url: str) -> dict[str, int]:
        """Where the page may be, with the number of other pages that moved so; the best borne out first."""
        found: dict[str, int] = {}
        for pattern, pages in sorted(self._pages.items(), key=lambda item: -len(item[1])):
            if (guess := pattern.apply(url)) and guess != url and (others := len(pages - {url})):
                found.setdefault(guess, others)
        return found


def _split(url: str) -> tuple[list[str], str]:
    """The origin and each name of the path, and what the last name ends with."""
    path = urls.path_of(url)
    ending = found[0] if (found := _ENDING.search(path)) else ""
    return [urls.origin_of(url), *path.removesuffix(ending).split("/")[1:]], ending


def _general(names: list[str]) -> tuple[str, ...]:
    """Blogs drop the date from all their addresses at once."""
    return tuple(_ANY_NUMBER if name.isdigit() and len(name) > 1 else name for name in names)


def _slug(name: str) -> str:
    return name.lower().replace("_", "-")
