"""Mends for the script on a statically hosted site, and for the dashboard. Nothing is fetched for them."""

import hmac
import threading
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import sqlalchemy as sa

from mendlink import urls
from mendlink.heal.pages.catalogue import PageCatalogue, SitePages
from mendlink.heal.pages.dates import PageDates
from mendlink.heal.pages.stored import page_dates, stored_pages, texts_of_links
from mendlink.heal.redirects.rules import read_table, secret_of
from mendlink.heal.rewrite.mends import LinkRewrite, Mends, own_pages
from mendlink.heal.site_address import SiteAddress, as_location
from mendlink.store.columns import storable
from mendlink.store.healing import redirects
from mendlink.store.queries import sites, views
from mendlink.store.records import UNDATED, Proposal, Site, SiteLink, State
from mendlink.suggest.address import MAX_PATH_LENGTH, path_of
from mendlink.urls.sessions import without_session_id
from mendlink.watch.posts.edits import Proposer
from mendlink.watch.service import NotFound, Service

T = TypeVar("T")

MAX_INDEXED_SITES = 16
INDEX_SECONDS = 300  # The least time between two indexings of a site.

_OWN_HOME = "a redirect, or the site's own pages, show that it moved there"


def public_name(service: Service, organisation: str, site: Site) -> str:
    """What the script calls the site. It cannot be guessed, so a site that never publishes it stays unknown."""
    return f"{organisation}/{site.name}/{_public_key(secret_of(service, site))}"


class _Cached(NamedTuple, Generic[T]):
    version: tuple[int, SiteAddress]
    made_at: float
    value: T


class _PerSite(Generic[T]):
    """What is made of all of a site's pages. One request at a time makes it; the others use the last one, or none."""

    def __init__(self, make: Callable[[sa.Connection, Site, SiteAddress], T]) -> None:
        self._make, self._making = make, threading.Lock()
        self._sites: dict[int, _Cached[T]] = {}

    def get(self, service: Service, site: Site, site_address: SiteAddress) -> T | None:
        known, now, version = self._sites.get(site.id), service.clock.monotonic(), (site.pages_revision, site_address)
        is_good = known and (known.version == version or now - known.made_at < INDEX_SECONDS)
        if not is_good and self._making.acquire(blocking=False):
            try:
                with service.reading() as db:
                    known = _Cached(version, now, self._make(db, site, site_address))
                self._sites = dict([*self._sites.items(), (site.id, known)][-MAX_INDEXED_SITES:])
            finally:
                self._making.release()
        return known.value if known else None


class StaticSites:
    """Threads may share it."""

    def __init__(self) -> None:
        self._catalogues, self._dates = _PerSite(_catalogue), _PerSite(page_dates)

    def remedies(
        self, service: Service, name: str, page: str, links: Sequence[str], images: Sequence[str]
    ) -> tuple[dict[str, LinkRewrite], dict[str, LinkRewrite]]:
        """For those of the links, and of the images, that are dead. The site's own, and `page`, may be paths."""
        with service.reading() as db:
            site = _site_named(db, name)
            site_address = SiteAddress.of(site)
            spellings = {written: _spellings(written, site_address) for written in {*links, *images}}
            known = views.find_links(db, site, [url for each in spellings.values() for url in each])
            dead = [
                views.DeadLink(link, views.proposals(db, link))
                for link in known.values()
                if link.state is State.DEAD or link.is_replaced_for_drift
            ]
        if not dead:
            return {}, {}
        mends = Mends(site_address, dead, self._moves(service, site, site_address, dead))
        date = (self._dates.get(service, site, site_address) or PageDates()).of(
            path_of(storable(page)[:MAX_PATH_LENGTH])
        )

        def found(asked: Sequence[str], embed: bool) -> dict[str, LinkRewrite]:
            keys = {written: site_address.key_of(spellings[written][0]) for written in asked if spellings[written]}
            return {
                written: remedy for written, key in keys.items() if (remedy := mends.remedy(key, date, embed=embed))
            }

        return found(links, False), found(images, True)

    def proposals(self, service: Service, site: Site, link: SiteLink) -> list[Proposal]:
        """What was found for a link. For a page of the site's own that has moved, it is the page that healing uses."""
        if link.withheld:
            return []
        site_address = SiteAddress.of(site)
        if link.state is State.DEAD and site_address.is_stated and site_address.owns(link.url):
            for target in filter(None, self._moves(service, site, site_address, [views.DeadLink(link, [])]).values()):
                url = site_address.origin + as_location(target)
                return [Proposal(link.id, UNDATED, False, "moved", url, _OWN_HOME, None)]
        with service.reading() as db:
            return views.proposals(db, link)

    def proposer(self, service: Service, site: Site, links: Sequence[SiteLink]) -> Proposer:
        """What healing would make of these links, as whole URLs."""
        site_address = SiteAddress.of(site)
        with service.reading() as db:
            dead = [views.DeadLink(link, views.proposals(db, link)) for link in links if link.state is State.DEAD]
        mends = Mends(site_address, dead, self._moves(service, site, site_address, dead))

        def propose(link: SiteLink, date: float | None, embed: bool) -> str | None:
            remedy = mends.remedy(site_address.key_of(without_session_id(link.url)), date, embed=embed)
            return urls.join(site_address.origin, remedy.url) if remedy and remedy.url else None

        return propose

    def _moves(
        self, service: Service, site: Site, site_address: SiteAddress, dead: Sequence[views.DeadLink]
    ) -> dict[str, str | None]:
        with service.reading() as db:
            wanted = texts_of_links(db, own_pages(dead, site_address))
            table = read_table(db, site, site_address, wanted)
        guesses: dict[str, str | None] = {}
        unknown = wanted.keys() - table.moves(wanted, {}).keys()
        if unknown and (catalogue := self._catalogues.get(service, site, site_address)):
            guesses = {key: catalogue.new_home(key, wanted[key]) for key in unknown}
        return table.moves(wanted, guesses)


def _catalogue(db: sa.Connection, site: Site, site_address: SiteAddress) -> PageCatalogue:
    return PageCatalogue(SitePages.of(stored_pages(db, site, site_address)))


def _site_named(db: sa.Connection, name: str) -> Site:
    organisation_name, site_name, key = [*name.split("/", 2), "", ""][:3]
    site = sites.find_site_by_names(db, organisation_name, site_name)
    signing = redirects.signing(db, site) if site else None
    if site and signing and hmac.compare_digest(storable(key).encode(), _public_key(signing.secret).encode()):
        return site
    raise NotFound("there is no such site; copy the script's tag from the site's page of 404s")


def _spellings(written: str, site_address: SiteAddress) -> list[str]:
    """The URLs under which the store may know a link."""
    target = urls.resolve(storable(written), site_address.origin)
    if target.finding:
        return []
    url = without_session_id(target.url)
    return (
        [url, *(origin + site_address.key_of(url) for origin in site_address.origins)]
        if site_address.owns(url)
        else [url]
    )


def _public_key(secret: bytes) -> str:
    return hmac.digest(secret, b"script", "sha256").hex()[:20]
