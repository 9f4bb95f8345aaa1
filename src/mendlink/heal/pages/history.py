"""Telling a page that has moved from one that was removed while its look-alike stayed. No I/O."""

import math
from collections.abc import Container, Iterable
from itertools import pairwise
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from mendlink.heal.site_address import page_key, page_name
from mendlink.store.healing.known_pages import KnownPage


class PageHistory(Struct, frozen=True):
    """`present` are the pages that may be suggested, and `former` all others, each by `page_name`."""

    present: dict[str, list[KnownPage]] = {}
    former: dict[str, list[KnownPage]] = {}

    @classmethod
    def of(cls, lifetimes: Iterable[tuple[str, KnownPage]], present_keys: Container[str]) -> Self:
        """`lifetimes` come with their pages' keys, and `canonical` is a key too. Seeing them again changes nothing."""
        history = cls({}, {})
        ordered = sorted(lifetimes, key=lambda each: (each[0], each[1].first_seen_at))
        for key, life in ordered:
            if key not in present_keys:
                history.former.setdefault(page_name(key), []).append(life)
        for key, life in ordered if history.former else ():
            if key in present_keys:
                history.present.setdefault(key, []).append(replace(life, last_seen_at=0, listed_until=None))
        return history

    def coexisted(self, missing: str, page: str) -> bool:
        """Whether the missing path was a page of its own while `page` was there, and so has not moved to it."""
        key = page_key(page)
        if not self.former or page_name(key) == page_name(missing):
            return False
        olds = self.former.get(page_name(missing)) or self.former.get(page_name(missing.partition("?")[0]), [])
        if any(old.canonical == key for old in olds):
            return False
        return any(_overlap(old, new) for old in olds for new in self.present.get(key, []))

    def renamed(self) -> dict[str, str]:
        """For the names of former pages, the key of the one page that now has their title and opening words."""
        keys: dict[bytes | None, set[str]] = {}
        for key, lives in self.present.items():
            for life in lives:
                keys.setdefault(life.digest, set()).add(key)
        holders: dict[bytes | None, list[tuple[float, float, str]]] = {}
        for name, lives in self.former.items():
            for life in lives:
                holders.setdefault(life.digest, []).append((life.first_seen_at, life.last_seen_at, name))
        return {
            name: key
            for digest, olds in holders.items()
            if digest and len(keys.get(digest, ())) == 1 and _in_succession(olds)
            for key in keys[digest]
            for *_, name in olds
        }


def _in_succession(lifetimes: list[tuple[float, float, str]]) -> bool:
    """Words that two pages had at the same time, such as "Coming soon", identify neither."""
    return all(end < start or one == other for (_, end, one), (start, _, other) in pairwise(sorted(lifetimes)))


def _overlap(old: KnownPage, new: KnownPage) -> bool:
    if new.first_seen_at <= old.last_seen_at:
        return True
    # A move may be reported in either order, so here only equal title and text show that it is a move.
    was_listed = new.first_seen_at < (math.inf if old.listed_until is None else old.listed_until)
    return was_listed and (old.digest is None or old.digest != new.digest)
