"""Registering the pages that a site serves, so that the service checks their links."""

import re
import zlib
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.decoding import HTML_DECLARATION, decode
from mendlink.extract.readers.html import says_noindex
from mendlink.heal.messages import ResponseHead, VisitorRequest
from mendlink.heal.middleware import privacy
from mendlink.heal.middleware.codings import coding_for
from mendlink.heal.site_address import SiteAddress, page_key, page_name
from mendlink.judge.exchange import forbids_sharing
from mendlink.store.healing import documents as store
from mendlink.store.queries import views
from mendlink.store.records import Site
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.urls.queries import parameters
from mendlink.urls.secrets import holds_secret
from mendlink.watch.ingest.pushing import PushedDocument, ScannedPush, read_document, save_documents, withdraw_documents
from mendlink.watch.service import Service

MAX_SERVED_PAGES = 20_000
MAX_COPIES = 20  # Of one body under different paths: an application may give the same page for any path.
FIRST_PAUSE, LONGEST_PAUSE, RENEW_SECONDS = 10, 6 * 3600, 7 * 86400

_FRAGMENT_HEADERS = frozenset({"hx-request", "x-requested-with", "turbo-frame"})


class ServedPage(NamedTuple):
    """`body` is still in its content coding."""

    request: VisitorRequest
    head: ResponseHead
    body: bytes


def is_public_page(request: VisitorRequest, head: ResponseHead) -> bool:
    """Whether anybody who asked for this very address would have been given this page."""
    if privacy.has_credentials(request) or not _FRAGMENT_HEADERS.isdisjoint(request.headers):
        return False
    caching = head.get("cache-control")
    if forbids_sharing(caching) or (head.get("set-cookie") and "public" not in caching.lower()):
        return False
    return len(request.target) <= MAX_PATH_LENGTH and not holds_secret(request.target) and is_exact(request)


def is_exact(request: VisitorRequest) -> bool:
    """Whether its query, if it has one, holds nothing but what may name a page."""
    return not request.query or len(parameters(request.target)) == request.query.count("&") + 1


class _LastSeen(NamedTuple):
    checksum: int
    at: float
    pause: float


class RegistrationThrottle:
    """Which pages are worth registering again. One that differs every time is taken ever more rarely."""

    def __init__(self) -> None:
        self._pages: dict[str, _LastSeen] = {}
        self._copies: Counter[int] = Counter()

    def is_due(self, key: str, now: float) -> bool:
        last = self._pages.get(key)
        return last is None or now - last.at >= last.pause

    def has_changed(self, key: str, body: bytes, now: float) -> bool:
        # Copies under made-up queries are counted apart, or they would keep out the page itself.
        checksum, last = zlib.crc32(body, "?" in key), self._pages.get(key)
        if last and last.checksum == checksum and now - last.at < RENEW_SECONDS:
            return False
        if last is None:
            if self._copies[checksum] >= MAX_COPIES:
                return False
            if max(len(self._pages), len(self._copies)) >= 2 * MAX_SERVED_PAGES:
                self._pages, self._copies = {}, Counter()
            self._copies[checksum] += 1
        self._pages[key] = _LastSeen(checksum, now, min(2 * last.pause, LONGEST_PAUSE) if last else FIRST_PAUSE)
        return True

    def forget(self, key: str) -> None:
        if last := self._pages.pop(key, None):
            self._copies[last.checksum] -= 1


def document_of(page: ServedPage, site: Site, site_address: SiteAddress, known: Container[str]) -> ScannedPush | None:
    """None if the page's markup or the request's headers rule out registering it.

    Of a page that is `known` from before or from another source, the fact that it is not to be listed is kept.
    """
    request, key = page.request, page_key(page.request.target)
    coding = coding_for(page.head.get("content-encoding"))
    text = decode(coding.unpack(page.body), HTML_DECLARATION, page.head.charset).text if coding else ""
    for host in request.headers.get("host"), request.headers.get("x-forwarded-host"):
        # An application may build its links from these headers, which anybody can make up.
        if host and urls.without_www(host.lower()) not in site_address.names:
            text, found = re.subn(rf"(?:https?:)?//{re.escape(host)}(?![\w.:-])", site_address.origin, text, flags=re.I)
            if found and site_address.is_stated:
                return None
    if not text.strip():
        return None
    bare = PushedDocument(id=store.PREFIX + key, url=site_address.origin + key)
    scanned = read_document(site, replace(bare, body=text, noindex=says_noindex(page.head.get("x-robots-tag"))))
    noindex, canonical = scanned.document.noindex, scanned.document.canonical
    canonical = canonical if canonical and urls.is_web(canonical) else None
    if noindex or (canonical and page_name(page_key(urls.target_of(canonical))) != page_name(key)):
        unlisted = replace(bare, noindex=noindex, canonical=canonical)
        return ScannedPush(unlisted, read_document(site, unlisted)) if key in known else None
    if request.query and not canonical:  # Only the page itself can tell that its query was not made up.
        return None
    language = scanned.document.language or page.head.get("content-language").partition(",")[0].strip() or None
    return ScannedPush(
        replace(bare, body=text), replace(scanned, document=replace(scanned.document, language=language))
    )


def register(service: Service, site: Site, documents: Sequence[ScannedPush]) -> None:
    """A page whose links a sweep or a CMS has already stored is not kept twice."""
    wanted, spare = [], []
    with service.reading() as db:
        room = MAX_SERVED_PAGES - store.count_served(db, site)
        for document in documents:
            pushed, scanned = document
            known = views.documents_at(db, site, [urls.serialise(pushed.url or "") or ""])
            is_there = any(map(store.is_served, known))
            others = [store.urls_cited_by(db, other) for other in known if not store.is_served(other)]
            cited = {urls.without_credentials(target.url) for target in scanned.targets}
            if others and pushed.body and cited <= set().union(*others):
                spare += [pushed.id] if is_there else []
            elif is_there or room > 0:
                room -= not is_there
                wanted.append(document)
    save_documents(service, site, wanted)
    withdraw_documents(service, site, spare)


def withdraw_unseen(service: Service, site: Site, before: float) -> None:
    with service.reading() as db:
        names = store.served_before(db, site, before)
    withdraw_documents(service, site, names)
