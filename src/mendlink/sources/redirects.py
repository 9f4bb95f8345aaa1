"""The redirects that a static host is told to make."""

import re
from collections.abc import Iterable
from urllib.parse import unquote


class Redirects:
    """The paths that have a rule, written as Netlify and Cloudflare Pages write them, with `*` and `:name`."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._exact: set[str] = set()
        patterns = []
        for path in paths:
            path = unquote(re.sub(r"^https?://[^/]*", "", path)).rstrip("/")
            if "*" in path or "/:" in path:
                # Several splats count as one, so that no rule can make matching slow.
                start, splat, end = *path.partition("*")[:2], path.rpartition("*")[2]
                end = re.escape(end) + "/" if end and ":" not in end else ""
                start = re.sub(r"/:\w+", "/[^/]+", re.escape(start))
                patterns.append(start + (".*" + end if splat else "/"))
            else:
                self._exact.add(path)
        self._patterns = re.compile("|".join(patterns)) if patterns else None

    def __contains__(self, route: str) -> bool:
        route = route.rstrip("/")
        return route in self._exact or bool(self._patterns and self._patterns.fullmatch(route + "/"))


def paths_in_redirects_file(text: str) -> list[str]:
    """The paths of a `_redirects` file. A rule that answers 404 or 410 brings nobody anywhere."""
    return [rule[0] for rule in _rules(text) if not {"404", "404!", "410", "410!"} & set(rule[2:])]


def local_moves(text: str) -> dict[str, str]:
    """Where each plain rule of a `_redirects` file sends a reader, if that is a path of the same site."""
    moves: dict[str, str] = {}
    for old, new, *rest in _rules(text):
        is_plain = all(re.fullmatch(r"30\d!?", word) for word in rest) and not re.search(r"[*:]", old + new)
        if is_plain and new.startswith("/") and not new.startswith(("//", "/.netlify/")):
            moves.setdefault(unquote(old).rstrip("/"), unquote(re.split("[?#]", new)[0]))
    return moves


def _rules(text: str) -> list[list[str]]:
    rules = (re.split(r"(?:^|\s)#", line)[0].split() for line in text.splitlines())
    return [rule for rule in rules if len(rule) > 1]
