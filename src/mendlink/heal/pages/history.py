"""Telling a page that has moved from one that was removed while its look-alike stayed. No I/O."""

import math
from collections.abc import Container, Iterable
from typing import Self

from msgspec import Struct

from mendlink.heal.site_address import page_key, page_name


class Lifetime(Struct, frozen=True, gc=False):
    """As in `store.healing.known_pages.KnownPage`, with `canonical` as a page's key."""

    first_seen_at: float
    last_seen_at: float = 0
    listed_until: float | None = None
    digest: bytes | None = None
    canonical: str | None = None


class PageHistory(Struct, frozen=True):
    """`present` are the pages that may be suggested, and `former` all others, each by `page_name`."""

    present: dict[str, list[Lifetime]] = {}
    former: dict[str, list[Lifetime]] = {}

    @classmethod
    def of(cls, lifetimes: Iterable[tuple[str, Lifetime]], present_keys: Container[str]) -> Self:
        """`lifetimes` come with their pages' keys. Seeing the same pages again gives an equal history."""
        history = cls({}, {})
        ordered = sorted(lifetimes, key=lambda each: (each[0], each[1].first_seen_at))
        for key, life in ordered:
            if key not in present_keys:
                history.former.setdefault(page_name(key), []).append(life)
        for key, life in ordered if history.former else ():
            if key in present_keys:
                history.present.setdefault(key, []).append(Lifetime(life.first_seen_at, digest=life.digest))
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


def _overlap(old: Lifetime, new: Lifetime) -> bool:
    if new.first_seen_at <= old.last_seen_at:
        return True
    # A move may be reported in either order, so here only equal title and text show that it is a move.
    was_listed = new.first_seen_at < (math.inf if old.listed_until is None else old.listed_until)
    return was_listed and (old.digest is None or old.digest != new.digest)
