"""Documents that a CMS or the middleware hands in. Sweeps never delete these; only withdrawing them does."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mendlink import urls
from mendlink.crawl.pages import targets_of
from mendlink.extract.readers.html import extract_html
from mendlink.model import Content, Document, Finding, Kind, MendlinkError, Occurrence, Reason, Scanned, Target
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.healing.known_pages import record_withdrawn
from mendlink.store.queries.documents import document_key, documents_by_key
from mendlink.store.records import Site
from mendlink.watch.ingest.documents import (
    IngestOptions,
    check_links_to_published,
    check_links_to_withdrawn,
    drop_unseen,
    in_batches,
    ingest,
    parts_of,
    stored_document,
)
from mendlink.watch.service import Service

MAX_ID = 2_000
MAX_BODY = 8 << 20
MAX_LINKS = 50_000

_AT_ONCE = 100
_NO_ADDRESS = Finding(Reason.OUTSIDE_PROJECT, "It is relative, and the document has no URL; give it one.")


class PushedDocument(Struct, frozen=True, kw_only=True):
    """Its links are those of `body` and those of the three lists. `url` may be relative to the site's own address.

    `text` holds the opening words, for the suggester; an HTML body gives them by itself, like title, date and language,
    and like `noindex` and `canonical`, which say whether and under which address it is suggested.
    """

    id: str
    url: str | None = None
    title: str = ""
    text: str = ""
    date: dt.datetime | None = None
    language: str | None = None
    published: bool = True
    noindex: bool = False
    canonical: str | None = None
    body: str = ""
    format: Literal["html", "markdown", "text"] = "html"
    links: tuple[str, ...] = ()
    embeds: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()


class ScannedPush(NamedTuple):
    pushed: PushedDocument
    scanned: Scanned


def push_documents(service: Service, site: Site, documents: Sequence[PushedDocument]) -> None:
    """If one is bad, none is taken."""
    save_documents(service, site, [ScannedPush(document, read_document(site, document)) for document in documents])


def save_documents(service: Service, site: Site, documents: Sequence[ScannedPush]) -> None:
    """Each replaces the one with its id. A draft's address is kept, its links are not."""
    latest = list({document.pushed.id: document for document in documents}.values())
    for batch in batches(latest, _AT_ONCE):
        with service.changing(site.id) as (db, site):
            policy, now = service.policy(db, site), service.clock.now()
            earlier = documents_by_key(db, site, [document_key(pushed.id, pushed=True) for pushed, _ in batch])
            stamp = max((document.stamp for document in earlier), default=0) + 1
            parts = []
            for pushed, scanned in batch:
                stored = stored_document(site, pushed.id, scanned.document, stamp, now, pushed=True)
                if not pushed.published:
                    stored, scanned = replace(stored, published=False, text=""), Scanned(scanned.document, [], [])
                parts += list(parts_of(stored, scanned, policy))
            record_withdrawn(db, site, earlier, now)  # Those that keep their address are noted again as they come in.
            for some in in_batches(parts):
                ingest(db, policy, some, IngestOptions(now), now)
            drop_unseen(db, policy, [document.id for document in earlier], stamp, now)
            check_links_to_published(db, site, [part.document for part in parts], now)
            published = {part.document.url for part in parts if part.document.published}
            check_links_to_withdrawn(db, site, [each for each in earlier if each.url not in published], now)


def withdraw_documents(service: Service, site: Site, ids: Sequence[str]) -> int:
    """Gives the number that were there."""
    found = 0
    for batch in batches(ids, _AT_ONCE):
        with service.changing(site.id) as (db, site):
            documents = documents_by_key(db, site, [document_key(id, pushed=True) for id in batch])
            now = service.clock.now()
            record_withdrawn(db, site, documents, now)
            drop_unseen(db, service.policy(db, site), [document.id for document in documents], None, now)
            check_links_to_withdrawn(db, site, documents, now)
        found += len(documents)
    return found


def read_document(site: Site, pushed: PushedDocument) -> Scanned:
    """Its links, resolved. Nothing is stored or asked for, so this serves for advice on a draft as well."""
    if not 0 < len(pushed.id) <= MAX_ID:
        raise MendlinkError(f"a document's id must have 1 to {MAX_ID:,} characters")
    if len(pushed.body) > MAX_BODY:
        raise MendlinkError(f"document {pushed.id!r}: its body is over the limit of {MAX_BODY >> 20} MB")
    base_url = site.web_address
    url = _address(pushed, base_url)
    source = url or pushed.id
    content = _extract(pushed, source)
    listed = {Kind.LINK: pushed.links, Kind.EMBED: pushed.embeds, Kind.CITATION: pushed.citations}
    if len(content.occurrences) + sum(map(len, listed.values())) > MAX_LINKS:
        raise MendlinkError(f"document {pushed.id!r}: it has more than the limit of {MAX_LINKS:,} links")
    entries = [(kind, storable(link)) for kind, links in listed.items() for link in links if link.strip()]
    occurrences = content.occurrences + [
        Occurrence(source, line, 1, link, "", kind) for line, (kind, link) in enumerate(entries, 1)
    ]
    if base := url or base_url:
        stated = urls.resolve(content.base or "", base)
        base = base if stated.finding else stated.url
        targets = targets_of(occurrences, base)
    else:
        targets = [_without_base(occurrence.written) for occurrence in occurrences]
    title, text = pushed.title or content.title, pushed.text or content.text
    date, language = pushed.date or content.date, pushed.language or content.language
    written = pushed.canonical or content.canonical
    canonical = urls.join(base, storable(written)) if base and written else None
    document = Document(source, url, title, date, language, False, text, pushed.noindex or content.noindex, canonical)
    return Scanned(document, occurrences, targets)


def _address(pushed: PushedDocument, base_url: str | None) -> str | None:
    if not pushed.url:
        return None
    target = urls.resolve(storable(pushed.url), base_url) if base_url else _without_base(storable(pushed.url))
    if target.finding is _NO_ADDRESS:
        raise MendlinkError(
            f"document {pushed.id!r}: its url is relative, and the site has no address; give the site its own address "
            "in its settings (base_url), or send a whole URL"
        )
    if target.finding:
        raise MendlinkError(f"document {pushed.id!r}: its url must be an http:// or https:// address")
    return target.url


def _extract(pushed: PushedDocument, source: str) -> Content:
    body = storable(pushed.body)
    if not body:
        return Content()
    if pushed.format == "markdown":
        from mendlink.extract.readers.markdown import extract_markdown

        return extract_markdown(body, source)
    if pushed.format == "text":
        from mendlink.extract.readers.text import extract_text

        return extract_text(body, source)
    return extract_html(body, source, with_text=True)


def _without_base(written: str) -> Target:
    is_relative = urls.scheme_of(written) is None and not written.startswith("//")
    return Target(written[: urls.MAX_URL_LENGTH], _NO_ADDRESS) if is_relative else urls.resolve(written)
