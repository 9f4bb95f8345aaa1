"""Storing documents, whether a scan read them or a CMS pushed them."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.collector import is_local_example
from mendlink.extract.dates import date_in_name
from mendlink.model import Document, Finding, Kind, Occurrence, Reason, Scanned, Target, Verdict
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.healing.known_pages import record_documents
from mendlink.store.queries import documents as store
from mendlink.store.queries.due import NOW
from mendlink.store.queries.links import links_by_id, links_by_key, links_by_subject, save_links, working_links_on
from mendlink.store.queries.rollups import recount_pages
from mendlink.store.queries.sites import raise_revision
from mendlink.store.records import Site, SiteLink, State, StoredDocument, Unreadable
from mendlink.store.tables.cache import key_of
from mendlink.urls.media import may_be_a_page
from mendlink.urls.queries import parameters
from mendlink.urls.sessions import without_session_id
from mendlink.watch.policy import Policy

BATCH = 2_000  # Occurrences in one transaction: few enough that other writers do not notice the wait.
MAX_TEXT = 2_000

_FAILURE_REUSE_SECONDS = 3600
_OWN_MEDIA = Finding(Reason.IGNORED, "The site's own media are left out.")


class ResolvedOccurrence(NamedTuple):
    key: bytes
    ordinal: int
    occurrence: Occurrence
    target: Target


class DocumentPart(NamedTuple):
    """A document, or so much of a long one as fits into a batch."""

    document: StoredDocument
    entries: Sequence[ResolvedOccurrence]
    is_last: bool


class IngestOptions(Struct, frozen=True):
    """A local link that has been decided `since` then is not counted again. With `reuse`, a link that is new to the
    site takes the fresh finding that another site has. With `crawled`, the site's own links are left to the crawl."""

    since: float
    reuse: bool = True
    crawled: bool = False


def stored_document(site: Site, name: str, document: Document, stamp: int, now: float, pushed: bool) -> StoredDocument:
    url = urls.serialise(storable(document.url)) if document.url else None
    url = url and urls.without_credentials(url.partition("#")[0])
    date = document.date or (date_in_name(url.partition("?")[0]) if url else None)
    date = date and (date if date.tzinfo else date.replace(tzinfo=dt.UTC))
    canonical = document.canonical if len(document.canonical or "") <= urls.MAX_URL_LENGTH else None
    return StoredDocument(
        id=0,
        site_id=site.id,
        key=store.document_key(name, pushed=pushed),
        name=storable(urls.without_credentials(name)),
        pushed=pushed,
        url=url,
        url_key=key_of(url) if url else None,
        title=storable(document.title[:MAX_TEXT]),
        text=storable(document.text[:MAX_TEXT]),
        language=storable(document.language[:35]) if document.language else None,
        date=date.timestamp() if date else None,
        published=True,
        stamp=stamp,
        updated_at=now,
        links=0,
        broken=0,
        dead=0,
        unverified=0,
        noindex=document.noindex,
        canonical=storable(urls.without_credentials(canonical)) if canonical else None,
        edit_url=document.edit_url and storable(document.edit_url),
    )


def parts_of(document: StoredDocument, scanned: Scanned, policy: Policy) -> Iterator[DocumentPart]:
    seen: Counter[bytes] = Counter()
    entries: list[ResolvedOccurrence] = []
    is_crawled = urls.is_web(document.name) and not document.pushed
    for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
        if left_out := _left_out(occurrence, target, document, policy):
            target = Target(target.url, left_out)
        # The same URL may be ignored, or a button, in one place and an ordinary link in another.
        reason = target.finding.reason if target.finding else None
        # A crawled site gives each sweep a new session id, and the link must keep its history.
        url = without_session_id(target.url) if is_crawled else target.url
        key = key_of(f"{reason} {url}" if reason in (Reason.IGNORED, Reason.POSSIBLE_ACTION) else url)
        if len(entries) == BATCH:
            yield DocumentPart(document, entries, False)
            entries = []
        entries.append(ResolvedOccurrence(key, seen[key], occurrence, target))
        seen[key] += 1
    yield DocumentPart(document, entries, True)


def in_batches(parts: Iterable[DocumentPart]) -> Iterator[list[DocumentPart]]:
    batch: list[DocumentPart] = []
    size = 0
    for part in parts:
        batch.append(part)
        size += len(part.entries) + 1
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def ingest(
    db: sa.Connection, policy: Policy, parts: Sequence[DocumentPart], options: IngestOptions, now: float
) -> dict[bytes, int]:
    """Stamps the documents and their occurrences, and gives the documents' ids. The site must be locked."""
    site = policy.site
    document_ids = store.save_documents(db, site, [part.document for part in parts])
    record_documents(db, (part.document for part in parts), options.since)
    cited: dict[bytes, list[ResolvedOccurrence]] = {}
    for part in parts:
        for entry in part.entries:
            cited.setdefault(entry.key, []).append(entry)
    known = {link.key: link for link in links_by_key(db, site, list(cited))}
    links = [_cited_link(known.get(key), entries, policy, options, now) for key, entries in cited.items()]
    if options.reuse and policy.settings.cache:
        links = _reuse_findings(db, links, policy, now)
    link_ids = save_links(db, site, ((known.get(link.key), link) for link in links), now)
    link_ids |= {key: link.id for key, link in known.items()}
    occurrences = [
        store.StoredOccurrence(
            document_ids[part.document.key],
            link_ids[key],
            ordinal,
            place.line,
            place.column,
            storable(urls.without_credentials(place.written[: urls.MAX_URL_LENGTH])),
            storable(urls.without_credentials(place.text[:MAX_TEXT])),
            place.kind,
            part.document.stamp,
        )
        for part in parts
        for key, ordinal, place, _ in part.entries
    ]
    store.save_occurrences(db, occurrences)
    recount_pages(db, [document_ids[part.document.key] for part in parts if part.is_last])
    raise_revision(db, site.id, "pages_revision")
    return document_ids


def drop_unseen(db: sa.Connection, policy: Policy, document_ids: Sequence[int], stamp: int | None, now: float) -> int:
    """Deletes what has an older stamp (with None, everything), and gives the number of occurrences deleted."""
    removed, uncited = store.delete_unstamped(db, document_ids, stamp)
    for batch in batches(uncited):
        links = links_by_id(db, batch)
        edits = [(link, policy.apply(replace(link, state=State.UNCITED, cited_at=now), now)) for link in links]
        save_links(db, policy.site, edits, now)
    raise_revision(db, policy.site.id, "pages_revision")
    return removed


def check_links_to_published(db: sa.Connection, site: Site, documents: Iterable[StoredDocument], now: float) -> None:
    """A dead link to a page that has just been published would be mended until its next check, which may be far off."""
    links = links_by_key(db, site, [each.url_key for each in documents if each.url_key and each.published])
    dead = [link for link in links if link.state is State.DEAD and link.subject]
    save_links(db, site, [(link, replace(link, due_at=NOW)) for link in dead], now)


def check_links_to_withdrawn(db: sa.Connection, site: Site, documents: Iterable[StoredDocument], now: float) -> None:
    """Makes due at once the links to these documents, however they spell their addresses."""
    addresses = [document.url for document in documents if document.url and document.published]
    pages = set(map(_page_named, addresses))
    hosts = {www + urls.without_www(urls.host_of(url)) for url in addresses for www in ("", "www.")}
    ids = [id for id, url in working_links_on(db, site, hosts) if _page_named(url) in pages] if hosts else []
    save_links(db, site, [(link, replace(link, due_at=NOW)) for link in links_by_id(db, ids) if link.subject], now)


def _page_named(url: str) -> tuple[str, str, frozenset[str]]:
    return urls.site_of(url), unquote(urls.path_of(url)).rstrip("/").lower(), frozenset(parameters(url))


def _left_out(occurrence: Occurrence, target: Target, document: StoredDocument, policy: Policy) -> Finding | None:
    if target.finding and target.finding.verdict is Verdict.SKIPPED:
        return None
    url = target.url
    if (as_written := policy.url_filter.excluded(occurrence.written)) and not policy.url_filter.excluded(url):
        return as_written
    if policy.site.settings.own_media:
        return None
    if not urls.is_web(url):
        return _OWN_MEDIA if occurrence.kind is Kind.EMBED and url.startswith("file:") else None
    is_own = policy.is_own(url) or (
        urls.is_web(document.url or "") and urls.site_of(url) == urls.site_of(document.url or "")
    )
    return _OWN_MEDIA if is_own and (occurrence.kind is Kind.EMBED or not may_be_a_page(url)) else None


def _cited_link(
    known: SiteLink | None, entries: list[ResolvedOccurrence], policy: Policy, options: IngestOptions, now: float
) -> SiteLink:
    key, _, _, target = entries[0]
    finding = target.finding and replace(target.finding, detail=storable(target.finding.detail))
    example = is_local_example(target.url, [entry.occurrence for entry in entries])
    if known is None:
        url = storable(urls.without_credentials(target.url))
        host = urls.host_of(url)[: urls.MAX_HOST_LENGTH] if urls.is_web(url) else ""
        secret_url = target.url if finding is None and url != target.url else None
        link = SiteLink(0, policy.site.id, key, url, host, now, secret_url, finding is not None, example)
    else:
        link = replace(known, local=finding is not None, example=known.example and example)
        if isinstance(known.secret_url, Unreadable):  # The page has the very same password, since the link is the same.
            link = replace(link, secret_url=target.url)
        if known.state is State.UNCITED:
            link = replace(link, state=State.PENDING, cited_at=now)
        elif known.proposed and known.remedy_due_at:
            link = replace(link, remedy_due_at=now)  # It may be cited under a new date, which wants its own snapshot.
    if finding and finding.verdict is Verdict.SKIPPED:
        return policy.apply(replace(link, finding=finding), now)
    link = policy.apply(link, now)
    if finding and not link.skip and (link.checked_at is None or link.checked_at < options.since):
        return policy.after(link, finding, now)
    if options.crawled and link.due_at == now and policy.is_own(link.url):
        return replace(link, due_at=now + policy.settings.failing_every)
    return link


def _reuse_findings(db: sa.Connection, links: list[SiteLink], policy: Policy, now: float) -> list[SiteLink]:
    """A reused finding counts as one check made now, so it tells nothing of who else cites the link or since when."""
    wanted = [link.key for link in links if link.subject == link.key and link.checked_at is None]
    if policy.settings.drift:  # A fingerprint can be taken only from the page itself.
        wanted = list(set(wanted) - {link.key for link in links if policy.watches_drift(link.url)})
    reusable: dict[bytes, Finding] = {}
    for other in sorted(links_by_subject(db, wanted), key=lambda other: other.checked_at or 0):
        if other.lendable and other.finding and other.checked_at:
            fresh_for = policy.settings.cache_max_age
            if other.finding.verdict is not Verdict.OK:
                fresh_for = min(fresh_for, _FAILURE_REUSE_SECONDS)
            if now - other.checked_at < fresh_for:
                reusable[other.key] = other.finding
    return [
        policy.after(link, reusable[link.key], now, reused=True) if link.key in reusable else link for link in links
    ]
