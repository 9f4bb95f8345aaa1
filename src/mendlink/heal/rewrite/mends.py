"""What each of a site's dead links becomes. No I/O."""

import copy
import hashlib
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from mendlink.heal.site_address import SiteAddress, as_location, page_key
from mendlink.model import Reason, Verdict
from mendlink.repair.archive.robust_links import robust_link
from mendlink.store.queries.views import DeadLink
from mendlink.store.records import datetime_of
from mendlink.urls import is_web
from mendlink.urls.sessions import without_session_id

_MOVED = "The original link is dead. This is the new address of the page."


class LinkRewrite(Struct, frozen=True):
    """`url` is a path if it is one of the site's pages, and None if the link is only to be taken away.

    `original` is the link, and `day` the day on which it was made, as Robust Links want it.
    """

    kind: Literal["replaced", "moved", "archived", "none"]
    original: str
    url: str | None = None
    day: str | None = None
    note: str = ""

    @property
    def attributes(self) -> dict[str, str]:
        """Those of Robust Links, as far as they are known."""
        snapshot = self.url if self.kind == "archived" else None
        robust = robust_link(self.original, snapshot or "", self.day or "")
        return {name: value for name, value in robust.items() if value}


class Mends:
    """`moves` tells for the key of a page of the site's own where it went, or None if nobody knows. A link to one that
    it lacks has not been looked into yet, and is left alone. `version` changes when any answer does."""

    def __init__(
        self, site_address: SiteAddress, dead: Iterable[DeadLink] = (), moves: Mapping[str, str | None] | None = None
    ) -> None:
        self.site_address, self._moves = site_address, moves or {}
        self.dead = {
            site_address.key_of(without_session_id(mend.link.url)): mend
            for mend in dead
            if is_mendable(mend, site_address)
        }
        facts = [
            (
                key,
                mend.link.replacement,
                _may_have_a_home(mend),
                mend.link.is_replaced_for_drift,
                sorted(found.url for found in mend.proposals),
            )
            for key, mend in self.dead.items()
        ]
        self.version = _digest(sorted(facts), sorted(self._moves.items()))
        self.own: dict[str, list[DeadLink]] = {}  # The dead links to each of the site's own pages.
        for key, mend in self.dead.items():
            if key.startswith("/"):
                self.own.setdefault(page_key(key), []).append(mend)
        self._last_without: tuple[frozenset[str], Mends] = frozenset(), self

    def without(self, pages: frozenset[str]) -> "Mends":
        """With the links to these pages of the site's own left alone."""
        known, mends = self._last_without
        if pages != known:
            mends = copy.copy(self)
            mends.dead = {key: mend for key, mend in self.dead.items() if key[0] != "/" or page_key(key) not in pages}
            mends.version = _digest(self.version, sorted(pages)) if pages else self.version
            mends._last_without = frozenset(), self
            self._last_without = pages, mends
        return mends

    def remedy(self, key: str, date: float | None, *, embed: bool = False) -> LinkRewrite | None:
        """`key` is from `SiteAddress.key_of`, and `date` is that of the page which holds the link."""
        mend = self.dead.get(key)
        if mend is None:
            return None
        day = None if date is None else _day(date)
        is_own = key.startswith("/")
        original = key if is_own and not self.site_address.is_stated else mend.link.url
        if mend.link.replacement:
            fault = "now shows another page" if mend.link.is_replaced_for_drift else "is dead"
            note = f"The original link {fault}, and was replaced."
            return LinkRewrite("replaced", original, mend.link.replacement, day, note)
        if is_own and not embed:
            if (page := page_key(key)) not in self._moves:
                return None
            if target := self._moves[page]:
                fragment = "" if "#" in target else "".join(key.partition("#")[1:])
                return LinkRewrite("moved", original, as_location(target) + fragment, day, _MOVED)
        found = mend.proposal_for(date, embed=embed)
        # An embedded file needs the raw capture, not the archive's HTML page.
        if found is None or (embed and not found.embed):
            return None if _may_have_a_home(mend) else LinkRewrite("none", original)
        if found.kind != "archived" or found.captured_at is None:
            return LinkRewrite("moved", original, found.url, day, _MOVED)
        captured = _day(found.captured_at)
        note = f"The original link is dead. This is an archived copy from {captured}."
        return LinkRewrite("archived", original, found.url, day or captured, note)


def is_mendable(mend: DeadLink, site_address: SiteAddress) -> bool:
    link = mend.link
    if not is_web(link.url) or link.withheld:
        return False
    if link.replacement:
        return True
    if link.reason is Reason.MISSING_ANCHOR:  # The page itself is alive.
        return False
    # A site that is being served is not down, whatever keeps the service from reaching it.
    return not site_address.owns(link.url) or (link.reason is not None and link.reason.verdict is Verdict.BROKEN)


def own_pages(dead: Iterable[DeadLink], site_address: SiteAddress) -> dict[int, str]:
    """The keys of the site's own pages that dead links lead to, by the ids of the links."""
    return {
        mend.link.id: page_key(site_address.key_of(without_session_id(mend.link.url)))
        for mend in dead
        if site_address.owns(mend.link.url) and is_mendable(mend, site_address)
    }


def _may_have_a_home(mend: DeadLink) -> bool:
    """Such a link is not unlinked: its lookup has not ended, or a person has yet to choose among its likely homes."""
    return mend.link.awaits_lookup or bool(mend.link.candidates)


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _day(time: float) -> str:
    return datetime_of(time).date().isoformat()
