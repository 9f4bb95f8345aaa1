"""Matching a path against a host's redirect rules."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote


class RedirectRule(NamedTuple):
    """Paths are written as Netlify writes them: `*` and `:name` in `source`, and `:splat` and `:name` in `target`."""

    source: str
    target: str  # Empty if it is computed or is a function.
    file: str  # The name of the config that has the rule.
    is_rewrite: bool = False  # The host serves the target under the old path, with status 200.

    @property
    def is_pattern(self) -> bool:
        return "*" in self.source or "/:" in self.source

    @property
    def is_fallback(self) -> bool:
        """Whether it gives every path the same page, or hands every path to another host."""
        return self.source in ("*", "/*") and not (self.target.startswith("/") and ":splat" in self.target)


class RedirectRules:
    """The first rule that matches counts, and a final slash makes no difference."""

    def __init__(self, rules: Iterable[RedirectRule]) -> None:
        self._exact: dict[str, tuple[int, RedirectRule]] = {}
        self._patterns: list[tuple[int, str, RedirectRule]] = []
        for number, rule in enumerate(rules):
            source = unquote(re.sub(r"^https?://[^/]*", "", rule.source))
            if source != rule.source and source == "/*":
                continue  # It moves another domain to this site.
            rule = rule._replace(source=source.rstrip("/"))
            # To send every missing page to an error page, the home page or another host mends no link.
            if rule.is_fallback and (not rule.is_rewrite or "404" in rule.target):
                continue
            if rule.is_pattern:
                self._patterns.append((number, re.split(r"\*|/:", source)[0], rule))
            else:
                self._exact.setdefault(rule.source, (number, rule))

    def match(self, path: str) -> tuple[RedirectRule, str] | None:
        """The rule for an unescaped path, and its target with the placeholders filled in."""
        bare = path.rstrip("/")
        last, exact = self._exact.get(bare, (None, None))
        for number, start, rule in self._patterns:
            if last is not None and number > last:
                break
            if (bare + "/").startswith(start) and (values := _placeholders(rule.source, path)) is not None:
                return rule, _filled(rule.target, values)
        return (exact, exact.target) if exact else None


def _placeholders(source: str, path: str) -> dict[str, str] | None:
    pattern, names = _compiled(source)
    found = pattern.fullmatch(path) or pattern.fullmatch(path + "/")
    return dict(zip(names, found.groups(), strict=True)) if found else None


@cache
def _compiled(source: str) -> tuple[re.Pattern[str], list[str]]:
    # Several splats count as one, so that no rule can make matching slow.
    start, splat, end = *source.partition("*")[:2], source.rpartition("*")[2]
    names = re.findall(r"/:(\w+)", start) + ["splat"] * bool(splat)
    rest = "(.*)" + (re.escape(end) if ":" not in end else "") if splat else ""
    return re.compile(re.sub(r"/:\w+", "/([^/]+)", re.escape(start)) + rest + "/?"), names


def _filled(target: str, values: dict[str, str]) -> str:
    return re.sub(r":(\w+)", lambda name: values.get(name[1], name[0]), target)
