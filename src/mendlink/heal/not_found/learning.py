"""Recording 404s and clicks, and making a redirect of the suggestion that visitors agree on."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from mendlink.heal.redirects.rules import save_redirect
from mendlink.heal.site_address import SiteAddress
from mendlink.model import MendlinkError
from mendlink.store.healing import missing as store
from mendlink.store.healing.missing import MissingPathRow, MissingPathVisit
from mendlink.store.healing.redirects import RedirectState, redirects_by_key
from mendlink.store.records import Site
from mendlink.store.tables.cache import key_of
from mendlink.suggest.pages import Candidate

MIN_CLICKS = 5
MIN_PERCENT = 70
KEPT_SECONDS = 30 * 86400

_MAX_SHOWN = 20


class NotFoundEvent(NamedTuple):
    """A request for a missing path. `visitor` is set if a person was shown the candidates."""

    path: str
    candidates: tuple[Candidate, ...] = ()
    sure: str | None = None
    visitor: str = ""


class ClickEvent(NamedTuple):
    """It is counted, but is no vote for a redirect if the missing page is known not to have moved there."""

    path: str
    page: str
    visitor: str
    is_vote: bool = True


class Votes(NamedTuple):
    clicks: int
    shown: int

    @property
    def are_enough(self) -> bool:
        return self.clicks >= MIN_CLICKS and 100 * self.clicks >= MIN_PERCENT * self.shown


def votes_for(page: str, visits: Iterable[MissingPathVisit]) -> Votes:
    """Among the visits to one path. A visitor's last click is the one that counts."""
    name = _name(page)
    shown = [visit for visit in visits if name in visit.shown]
    return Votes(sum(visit.clicked == name for visit in shown), len(shown))


def record(
    db: sa.Connection, site: Site, site_address: SiteAddress, events: Sequence[NotFoundEvent | ClickEvent], now: float
) -> None:
    """The site must be locked."""
    store.add_hits(db, _counted(site, events, now))
    visits = _record_visits(db, site, [event for event in events if event.visitor], now)
    chosen = dict.fromkeys(
        (event.path, event.page) for event in events if isinstance(event, ClickEvent) and event.is_vote
    )
    for path, page in chosen:
        key = key_of(path)
        if votes_for(page, visits.get(key, {}).values()).are_enough:
            known = redirects_by_key(db, site, [key]).get(key)
            if known is None or (known.state is RedirectState.WITHDRAWN and known.author is None):
                with contextlib.suppress(MendlinkError):  # It would loop, or the site has too many redirects.
                    save_redirect(db, site, site_address, path, page, None, now)
    store.trim(db, site)


def _counted(site: Site, events: Sequence[NotFoundEvent | ClickEvent], now: float) -> list[MissingPathRow]:
    paths: dict[str, MissingPathRow] = {}
    for event in events:
        # A click may be written before the 404 that led to it, if another process served that.
        known = paths.get(event.path) or MissingPathRow(site.id, key_of(event.path), event.path, 0, now)
        if isinstance(event, NotFoundEvent):
            known = MissingPathRow(site.id, known.key, event.path, known.hits + 1, now, event.candidates, event.sure)
        paths[event.path] = known
    return list(paths.values())


def _record_visits(
    db: sa.Connection, site: Site, events: Sequence[NotFoundEvent | ClickEvent], now: float
) -> dict[bytes, dict[str, MissingPathVisit]]:
    """Gives all the visits to these events' paths, by path and visitor."""
    visits: dict[bytes, dict[str, MissingPathVisit]] = {key_of(event.path): {} for event in events}
    for visit in sorted(store.visits(db, site, list(visits)), key=lambda visit: visit.seen_at):
        visits[visit.key][visit.visitor] = visit
    changed: dict[tuple[bytes, str], MissingPathVisit] = {}
    for event in events:
        key = key_of(event.path)
        earlier = visits[key].pop(event.visitor, None) or MissingPathVisit(site.id, key, event.visitor, (), None, now)
        clicked: str | None
        if isinstance(event, ClickEvent):
            pages, clicked = [_name(event.page)], _name(event.page)
        else:
            pages, clicked = [_name(candidate.path) for candidate in event.candidates], earlier.clicked
        shown = tuple(dict.fromkeys([*pages, *earlier.shown]))[:_MAX_SHOWN]
        visit = MissingPathVisit(site.id, key, event.visitor, shown, clicked, now)
        visits[key][event.visitor] = changed[key, event.visitor] = visit
    oldest = [visit for of_path in visits.values() for visit in list(of_path.values())[: -store.MAX_VISITORS]]
    store.save_visits(db, list(changed.values()), oldest)
    return visits


def _name(page: str) -> str:
    return key_of(page).hex()[:12]
