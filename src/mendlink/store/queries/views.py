"""What people and programs are shown of a site. Every query is bound to the site, or to a link that came from it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from mendlink.model import Reason
from mendlink.store.arrays import is_in
from mendlink.store.columns import storable
from mendlink.store.database import batches
from mendlink.store.queries.links import links_by_id, links_by_key, select_links
from mendlink.store.queries.search_blocks import links_that_may_contain
from mendlink.store.records import (
    BROKEN,
    Check,
    OccurrenceInDocument,
    Proposal,
    Site,
    SiteLink,
    State,
    StoredDocument,
    day_of,
)
from mendlink.store.rows import Paged, count_rows, paged, rows_in
from mendlink.store.tables import service as t
from mendlink.store.tables.cache import key_of
from mendlink.urls.readable import folded

FULL_SCAN_SHARE = 0.2  # The share of all rows past which reading the table in order beats going through an index.
MAX_CANDIDATES = 5_000  # The links that a search reads by their ids.
QUICKLY_READ = 50_000  # So many links are searched one by one, and even a quick search misses none of them.
_FEW_OCCURRENCES = 20

_link, _occurrence, _document, _host = t.site_link.c, t.occurrence.c, t.document.c, t.site_host.c
_SEARCHED = sa.func.coalesce(_link.search_text, _link.url)


class LinkFilter(Struct, frozen=True, kw_only=True):
    """`document` is a document's key, and `search` a part of the URL, whatever its case, accents or escapes."""

    states: tuple[State, ...] = BROKEN
    reason: Reason | None = None
    status: int | None = None
    host: str | None = None
    document: bytes | None = None
    search: str = ""


class LinksOfCause(Struct, frozen=True):
    reason: Reason | None
    status: int | None
    links: int


class HostCount(Struct, frozen=True):
    """`broken` counts the failing and the dead. Links that are not web links have the empty host."""

    host: str
    links: int
    broken: int
    dead: int
    unverified: int


class Day(Struct, frozen=True):
    """A site's totals as they last stood on one day (UTC), counted from 1970."""

    day: int
    totals: dict[State, int]


class DeadLink(Struct, frozen=True):
    """A dead link, and all that was found for it."""

    link: SiteLink
    proposals: list[Proposal]

    def proposal_for(self, date: float | None, *, embed: bool = False) -> Proposal | None:
        """The one for the nearest date, or with no date the latest. A person's `link.replacement` goes before it."""
        day = day_of(date)
        if date is None:  # What was looked up for no date is the archive's latest copy.
            return max(self.proposals, key=lambda it: (it.embed == embed, it.day == day, it.day), default=None)
        return min(self.proposals, key=lambda found: (found.embed != embed, abs(found.day - day)), default=None)


def totals(db: sa.Connection, site: Site) -> Counter[State]:
    cause = t.site_cause.c
    query = sa.select(cause.state, sa.func.sum(cause.links)).where(cause.site_id == site.id).group_by(cause.state)
    return Counter({state: int(links) for state, links in db.execute(query) if links})


def trend(db: sa.Connection, site: Site, since: float) -> list[Day]:
    """Oldest first. A day on which nothing ran is missing."""
    day = t.site_day.c
    query = sa.select(day.day, day.totals).where(day.site_id == site.id, day.day >= day_of(since)).order_by(day.day)
    return [Day(*row) for row in db.execute(query)]


def by_cause(db: sa.Connection, site: Site, states: Sequence[State] = BROKEN) -> list[LinksOfCause]:
    """The most frequent first."""
    cause, links = t.site_cause.c, sa.func.sum(t.site_cause.c.links)
    query = (
        sa.select(cause.reason, cause.status, links)
        .where(cause.site_id == site.id, cause.state.in_(states), cause.links > 0)
        .group_by(cause.reason, cause.status)
        .order_by(links.desc(), cause.reason, cause.status)
    )
    return [
        LinksOfCause(Reason(word) if word else None, status or None, int(n)) for word, status, n in db.execute(query)
    ]


def by_host(db: sa.Connection, site: Site, offset: int = 0, limit: int = 50) -> Paged[HostCount]:
    """The hosts with failing or dead links, those with the most first."""
    where = (_host.site_id == site.id, _host.broken > sa.literal_column("0"))
    query = sa.select(*(_host[name] for name in HostCount.__struct_fields__)).where(*where)
    return paged(db, HostCount, query.order_by(_host.broken.desc(), _host.host.desc()), offset, limit)


def by_page(db: sa.Connection, site: Site, offset: int = 0, limit: int = 50) -> Paged[StoredDocument]:
    """The documents with failing or dead links, those with the most first."""
    where = (_document.site_id == site.id, _document.broken > 0)
    query = sa.select(t.document).where(*where).order_by(_document.broken.desc(), _document.id.desc())
    return paged(db, StoredDocument, query, offset, limit)


def list_links(
    db: sa.Connection, site: Site, wanted: LinkFilter, offset: int = 0, limit: int = 50, *, quick: bool = False
) -> Paged[SiteLink]:
    """The worst state first, and within a state by host. A `quick` search that matches very many may be partial."""
    if wanted.search:
        return _search(db, site, wanted, offset, limit, quick)
    ids: list[int] = []
    total = 0
    for state, count in _counts(db, site, wanted).items():
        if offset < total + count and len(ids) < limit:
            ids += db.scalars(_ids(db, site, wanted, state).offset(max(0, offset - total)).limit(limit - len(ids)))
        total += count
    return Paged(_in_order(db, ids), total)


def all_links(db: sa.Connection, site: Site, wanted: LinkFilter) -> Iterator[list[SiteLink]]:
    """The whole of `list_links`, a few thousand at a time."""
    for state in _counts(db, site, wanted):
        for ids in batches(db.scalars(_ids(db, site, wanted, state)).all()):
            yield _in_order(db, ids)


def find_link(db: sa.Connection, site: Site, key: bytes) -> SiteLink | None:
    return next((link for link in links_by_key(db, site, [key]) if link.state is not State.UNCITED), None)


def find_links(db: sa.Connection, site: Site, urls: Sequence[str]) -> dict[str, SiteLink]:
    """Those of these serialised URLs that the site cites."""
    asked = {key_of(url): url for url in urls}
    return {asked[link.key]: link for link in links_by_key(db, site, list(asked)) if link.state is not State.UNCITED}


def history(db: sa.Connection, link: SiteLink, limit: int = 200) -> list[Check]:
    """The newest first."""
    query = sa.select(t.link_check).where(t.link_check.c.link_id == link.id).order_by(t.link_check.c.at.desc())
    return [Check(*row) for row in db.execute(query.limit(limit))]


def occurrences(
    db: sa.Connection, link: SiteLink, offset: int = 0, limit: int = 50, document: bytes | None = None
) -> Paged[OccurrenceInDocument]:
    """Here and below, `document` is the key of the only document whose places are wanted."""
    query = _OCCURRENCES.where(_occurrence.link_id == link.id, *_within(document, [link]))
    return paged(db, lambda _, *row: OccurrenceInDocument(*row), query, offset, limit)


def occurrences_of(
    db: sa.Connection, links: Sequence[SiteLink], document: bytes | None = None
) -> dict[int, list[OccurrenceInDocument]]:
    """Every place of each link, by its `id`."""
    found: dict[int, list[OccurrenceInDocument]] = {link.id: [] for link in links}
    for row in rows_in(db, _OCCURRENCES.where(*_within(document, links)), _occurrence.link_id, list(found)):
        found[row[0]].append(OccurrenceInDocument(*row[1:]))
    return found


def first_occurrences(
    db: sa.Connection, links: Sequence[SiteLink], limit: int, document: bytes | None = None
) -> dict[int, Paged[OccurrenceInDocument]]:
    """By the link's `id`. One query serves all but those that, like a footer's, are written in many places."""
    query = sa.select(_occurrence.link_id, sa.func.count()).where(_occurrence.link_id.in_([link.id for link in links]))
    counts = dict(db.execute(query.where(*_within(document, links)).group_by(_occurrence.link_id)).all())
    few = occurrences_of(db, [link for link in links if counts.get(link.id, 0) <= _FEW_OCCURRENCES], document)
    return {
        link.id: Paged(few[link.id][:limit], len(few[link.id]))
        if link.id in few
        else occurrences(db, link, limit=limit, document=document)
        for link in links
    }


def proposals(db: sa.Connection, link: SiteLink) -> list[Proposal]:
    query = sa.select(t.proposal).where(t.proposal.c.link_id == link.id).order_by(t.proposal.c.day)
    return [Proposal(*row) for row in db.execute(query)]


def dead_links(db: sa.Connection, site: Site) -> list[DeadLink]:
    """The dead links, and the drifted ones that a person has replaced. They change only with `mends_revision`."""
    dead = (_link.site_id == site.id, _link.state == State.DEAD)
    found = {link.id: DeadLink(link, []) for link in select_links(db, *dead)}
    for row in db.execute(sa.select(t.proposal).join(t.site_link).where(*dead)):
        if row.link_id in found:
            found[row.link_id].proposals.append(Proposal(*row))
    replaced = (_link.state.in_((State.DRIFTED, State.FAILING)), _link.replacement.is_not(None))
    drifted = [link for link in select_links(db, _link.site_id == site.id, *replaced) if link.is_replaced_for_drift]
    return [*found.values(), *(DeadLink(link, []) for link in drifted)]


def link_texts(db: sa.Connection, link_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The different texts with which each of these links is written."""
    written = t.occurrence.c
    for ids in batches(link_ids):
        query = sa.select(written.link_id, written.text).where(written.link_id.in_(ids), written.text != "")
        yield from ((row.link_id, row.text) for row in db.execute(query.distinct()))


def pages(db: sa.Connection, site: Site) -> Iterator[StoredDocument]:
    """The published documents that have an address. They change only when the site's `pages_revision` does."""
    query = sa.select(t.document).where(_document.site_id == site.id, _document.published, _document.url.is_not(None))
    return (StoredDocument(*row) for row in db.execute(query))


def documents_at(db: sa.Connection, site: Site, urls: Sequence[str]) -> list[StoredDocument]:
    """The documents, drafts included, whose address is one of these serialised URLs."""
    ours = sa.select(t.document).where(_document.site_id == site.id)
    return [StoredDocument(*row) for row in rows_in(db, ours, _document.url_key, list(map(key_of, urls)))]


def has_page_starting_with(db: sa.Connection, site: Site, start: str) -> bool:
    pages = sa.select(_document.id).where(
        _document.site_id == site.id, _document.url.startswith(start, autoescape=True)
    )
    return db.scalar(pages.limit(1)) is not None


def edit_screens(db: sa.Connection, site: Site) -> list[tuple[str, str, str]]:
    """The name, the edit screen's address and the title of each post that has links."""
    query = sa.select(_document.name, _document.edit_url, _document.title).where(_document.site_id == site.id)
    return [(name, url, title) for name, url, title in db.execute(query.where(_document.links > 0)) if url]


def any_page_url(db: sa.Connection, site: Site) -> str | None:
    """It tells where a site lives that has neither a source nor an address of its own."""
    query = sa.select(_document.url).where(_document.site_id == site.id, _document.url_key.is_not(None))
    url: str | None = db.scalar(query.limit(1))
    return url


def document_count(db: sa.Connection, site: Site) -> int:
    return count_rows(db, _document.site_id == site.id, _document.published)


_OCCURRENCES = (
    sa.select(
        _occurrence.link_id,
        _document.key,
        sa.case((_document.pushed, sa.func.coalesce(_document.url, _document.name)), else_=_document.name),
        *(_document[name] for name in ("url", "title", "date")),
        *(_occurrence[name] for name in ("line", "col", "written", "text", "kind")),
        _document.edit_url,
    )
    .join_from(t.occurrence, t.document)
    .order_by(_occurrence.link_id, _occurrence.document_id, _occurrence.ordinal)
)


def _counts(db: sa.Connection, site: Site, wanted: LinkFilter) -> dict[State, int]:
    """How many links of each state pass the filter: from the rollup where that can tell."""
    cause = t.site_cause.c
    query = sa.select(cause.state, sa.func.sum(cause.links)).where(cause.site_id == site.id, cause.links > 0)
    if wanted.reason:
        query = query.where(cause.reason == wanted.reason.value)
    if wanted.status is not None:
        query = query.where(cause.status == wanted.status)
    known = dict(db.execute(query.group_by(cause.state)).all())
    states = [state for state in State if state in wanted.states and state in known]
    if wanted.host is None and wanted.document is None and not wanted.search:
        return {state: int(known[state]) for state in states}
    return {state: count_rows(db, *_conditions(db, site, wanted), _link.state == state) for state in states}


def _search(db: sa.Connection, site: Site, wanted: LinkFilter, offset: int, limit: int, quick: bool) -> Paged[SiteLink]:
    """It reads the links that the search blocks name, if they are few; or else every link of the wanted states."""
    counts = _counts(db, site, replace(wanted, search="", host=None, document=None))
    of_the_site, *conditions = _conditions(db, site, wanted)
    not_by_index = _link.site_id + 0 == site.id  # `+ 0` hides the site's indexes from the planner.

    def matches(states: Iterable[State], *where: sa.ColumnElement[bool]) -> sa.Select[Any]:
        return sa.select(_link.id, _link.state, _link.host).where(*where, _link.state.in_(list(states)), *conditions)

    if wanted.document is not None or sum(counts.values()) <= QUICKLY_READ:
        return _page_of(db, matches(counts, of_the_site), offset, limit)
    ids = list(islice(links_that_may_contain(db, site.id, folded(storable(wanted.search))), MAX_CANDIDATES + 1))
    named = (is_in(db, _link.id, ids), not_by_index)
    if len(ids) <= MAX_CANDIDATES:
        return _page_of(db, matches(counts, *named), offset, limit)
    if wanted.host is not None:
        return _page_of(db, matches(counts, of_the_site), offset, limit)
    if quick:
        so_far = zip(counts, accumulate(counts.values()), strict=True)
        small = [state for state, links in so_far if links <= QUICKLY_READ]
        some = matches(small, of_the_site).union_all(matches(counts.keys() - small, *named))
        if (found := _page_of(db, some, offset, limit)).total >= limit:
            return replace(found, is_partial=True)
    is_most = sum(counts.values()) > FULL_SCAN_SHARE * (db.scalar(sa.select(sa.func.max(_link.id))) or 0)
    return _page_of(db, matches(counts, not_by_index if is_most else of_the_site), offset, limit)


def _page_of(db: sa.Connection, matches: sa.SelectBase, offset: int, limit: int) -> Paged[SiteLink]:
    """The matches are read once for both the page and the total."""
    link = matches.subquery().c
    worst_first = sa.case({state.value: rank for rank, state in enumerate(State)}, value=link.state)
    query = sa.select(link.id, sa.func.count().over()).order_by(worst_first, link.host, link.id)
    found = db.execute(query.offset(offset).limit(limit)).all()
    if not found:
        return Paged([], _page_of(db, matches, 0, 1).total if offset else 0)
    return Paged(_in_order(db, [id for id, _ in found]), found[0][1])


def _ids(db: sa.Connection, site: Site, wanted: LinkFilter, state: State) -> sa.Select[Any]:
    query = sa.select(_link.id).where(*_conditions(db, site, wanted), _link.state == state)
    return query.order_by(_link.host, _link.id)


def _conditions(db: sa.Connection, site: Site, wanted: LinkFilter) -> Iterator[sa.ColumnElement[bool]]:
    """All of the filter but its states. The first binds the query to the site."""
    if wanted.document is None:
        yield _link.site_id == site.id
    else:
        # The document is the site's. Naming the site again would tempt a planner to go through all of its links.
        yield _link.id.in_(sa.select(_occurrence.link_id).where(_is_in_document(site.id, wanted.document)))
    if wanted.reason:
        yield _link.reason == wanted.reason
    if wanted.status is not None:
        yield _link.status == wanted.status
    if wanted.host is not None:
        yield _link.host == storable(wanted.host)
    if wanted.search:
        # SQLite's LIKE ignores the case of ASCII, which is all that is left to ignore, and many times quicker.
        searched = _SEARCHED if db.dialect.name == "sqlite" else sa.func.lower(_SEARCHED.collate("C"))
        yield searched.contains(folded(storable(wanted.search)), autoescape=True)


def _within(document: bytes | None, links: Sequence[SiteLink]) -> list[sa.ColumnElement[bool]]:
    return [_is_in_document(links[0].site_id, document)] if document and links else []


def _is_in_document(site_id: int, key: bytes) -> sa.ColumnElement[bool]:
    page = t.document.alias().c  # The query around it may read the same table.
    return (
        _occurrence.document_id == sa.select(page.id).where(page.site_id == site_id, page.key == key).scalar_subquery()
    )


def _in_order(db: sa.Connection, ids: Sequence[int]) -> list[SiteLink]:
    links = {link.id: link for link in links_by_id(db, ids)}
    return [links[id] for id in ids if id in links]
