"""The pages that wait to be read: which come next, and which are left out. No I/O.

Pages are read in rounds, and a round's results are taken in a fixed order, so that what is read does not depend on
which answer came first.
"""

from collections.abc import Iterator

from mendlink import urls
from mendlink.crawl import addresses
from mendlink.crawl.families import Family, FamilyKind
from mendlink.crawl.left_out import LeftOut
from mendlink.crawl.novelty import SeenContent
from mendlink.crawl.outlinks import Outlinks
from mendlink.crawl.scope import Scope
from mendlink.model import Kind
from mendlink.urls.routes import with_route_as_path
from mendlink.urls.sessions import without_session_id

_PARAGRAPH = 150  # Characters. With less that is new, a page may only be repeating its own address.
_MAY_NAME_AN_EDITION = ("rev", "revision", "revisions", "diff")  # In a query, as in `/board?rev=2`.


class Frontier:
    """With `read_all` nothing is left out, but content still comes first."""

    def __init__(self, scope: Scope, *, read_all: bool) -> None:
        self._scope, self._read_all = scope, read_all
        self._families: dict[tuple[object, ...], Family] = {}
        self._active: dict[Family, None] = {}
        self._waiting: dict[str, Family] = {}
        self._taken: dict[str, Family] = {}
        self._parameters: set[tuple[str, str]] = set()
        self._lists: set[str] = set()
        self._filtered: dict[str, str] = {}  # Links with filters in their paths, and the page that they filter.
        self._seen = SeenContent()

    def __contains__(self, url: str) -> bool:
        return url in self._waiting

    def is_history(self, url: str) -> bool:
        return addresses.history_word(self._target(url)) is not None

    def is_tool(self, url: str) -> bool:
        return addresses.tool_word(self._target(url)) is not None

    def is_combination(self, url: str) -> bool:
        """Whether it has several parameters, each of which its path has been linked to with before, or filters."""
        pairs = _parameters_at_path(self._target(url))
        return (len(pairs) > 1 and pairs <= self._parameters) or url in self._filtered

    def turns_page(self, page: str, link: str, *, from_repeat: bool) -> bool:
        """A list's first page may have nothing new. It is paged through unless it only filters or sorts another."""
        page, link = without_session_id(page), without_session_id(link)
        if not addresses.is_next_page(page, link) or self.is_history(link):
            return False
        path, _, query = addresses.list_of(link).partition("?")
        return not (from_repeat and (self.is_tool(link) or "&" in query or (query and f"{path}?" in self._lists)))

    def add(self, url: str, *, listed: bool = False, next_page: bool = False) -> None:
        key = (FamilyKind.LISTED,) if listed else self._key(url, next_page)
        family = self._families.get(key)
        if family is None:
            assert isinstance(key[0], FamilyKind)
            family = self._families[key] = Family(key[0])
            family.is_unbounded |= self._read_all
        self._waiting[url] = family
        self._active[family] = None
        family.add(url)

    def discard(self, url: str) -> None:
        """A redirect has led to it."""
        self._waiting.pop(url, None)

    def next_round(self, most: int) -> list[str]:
        batch: list[str] = []
        self._taken.clear()
        while not batch and most > 0:
            self._active = {family: None for family in self._active if family.batch_size}
            if not self._active:
                break
            for family in [family for family in self._active if family.kind.is_content] or self._active:
                for url in family.take(min(family.batch_size, most - len(batch))):
                    if self._waiting.get(url) is family:
                        self._taken[url] = self._waiting.pop(url)
                        batch.append(url)
        return sorted(batch)

    def record(self, asked: str, page: Outlinks) -> bool:
        """Whether the page was worth reading. Call it before its links are added."""
        novelty = self._seen.add(page.text, set(page.links))
        family = self._taken.get(asked)
        has_prose = novelty.characters >= _PARAGRAPH
        if page.other_canonical and not has_prose:
            self._note_filters(page, novelty.links)
        if family is None or family.is_unbounded:
            return True
        # Templates often give every page one canonical address, so it is believed only of what looks like a copy.
        is_copy = page.other_canonical and not has_prose and not novelty.title
        mark = LeftOut.NOINDEX if page.noindex else LeftOut.CANONICAL if is_copy else None
        kind, shape = family.kind, addresses.without_numbers(page.url)
        if kind is FamilyKind.FOLDER and not mark:
            is_new = True
        elif kind is FamilyKind.LIST:
            # Other lists may have led to all the items of this page, but not to those of the next.
            items = (link for link in page.links if addresses.without_numbers(link) != shape)
            is_new = self._seen.add_list(items) or has_prose
        elif kind is FamilyKind.QUERY and not mark:
            is_new = (
                novelty.title or novelty.characters > 0 or any(page.links[link] is Kind.EMBED for link in novelty.links)
            )
        elif kind is FamilyKind.HISTORY:
            # An old revision has text of its own too, but it bears its page's title, or is marked.
            is_unmarked = "?" in asked and novelty.title and not page.noindex and not page.other_canonical
            may_be_content = is_unmarked and addresses.history_word(self._target(asked)) in _MAY_NAME_AN_EDITION
            is_new = may_be_content and self._seen.add_writing(novelty.paragraphs)
        else:
            is_new = has_prose and (not mark or self._seen.add_writing(novelty.paragraphs))
        others = (link for link in novelty.links if addresses.without_numbers(link) != shape)
        is_new = is_new or any(self._leads_to_content(link, family) for link in others)
        family.record(is_new, mark)
        return is_new or kind is FamilyKind.LIST

    def unread(self) -> Iterator[tuple[str, LeftOut]]:
        """Once there are no more rounds, or the limit on pages is reached."""
        for url, family in self._waiting.items():
            yield url, LeftOut.PAGES if family.batch_size else family.cause

    def _note_filters(self, page: Outlinks, new_links: set[str]) -> None:
        own = urls.target_of(page.url)
        for link in new_links & page.unread.keys():
            if addresses.changes_filters(own, urls.target_of(link), page.other_canonical):
                self._filtered[link] = page.other_canonical

    def _leads_to_content(self, link: str, source: Family) -> bool:
        if not self._scope.holds(link):
            # A link to share the page has a query. An old revision has links that have long since been mended.
            return "?" not in link and source.kind is not FamilyKind.HISTORY
        target = self._target(link)
        if addresses.history_word(target) or addresses.tool_word(target) or self._only_filters(link):
            return False
        family = self._families.get(_content_key(target))
        if "?" in target:
            return family is not None and family is not source and family.is_productive
        return family is not source

    def _only_filters(self, link: str) -> bool:
        """The family that its address would have, were it no combination, says nothing of such a link."""
        target = self._target(link)
        has_list = len(addresses.choices(target)) > len(addresses.parameters(target))
        return link in self._filtered or (has_list and self.is_combination(link))

    def _key(self, url: str, next_page: bool) -> tuple[object, ...]:
        target = self._target(url)
        if word := addresses.history_word(target):
            return FamilyKind.HISTORY, word
        if next_page:
            self._lists.add(addresses.list_of(without_session_id(url)))
            return FamilyKind.LIST, addresses.without_numbers(target)
        if word := addresses.tool_word(target):
            return FamilyKind.TOOL, target.partition(word)[0] if word != "hash" else "", word
        if url in self._filtered:
            return FamilyKind.COMBINATION, self._filtered[url]
        if "?" in target:
            if self.is_combination(url):
                return FamilyKind.COMBINATION, target.partition("?")[0]
            self._parameters |= _parameters_at_path(target)
        return _content_key(target)

    def _target(self, url: str) -> str:
        """Without the seed's folder, whose name says nothing of the pages below it."""
        return "/" + urls.target_of(without_session_id(with_route_as_path(url))).removeprefix(
            self._scope.folder
        ).removeprefix("/")


def _parameters_at_path(target: str) -> set[tuple[str, str]]:
    return {(target.partition("?")[0], pair) for pair in addresses.choices(target)}


def _content_key(target: str) -> tuple[object, ...]:
    if "?" not in target:
        return FamilyKind.FOLDER, addresses.folder_of(target)
    names = frozenset(pair.partition("=")[0] if "=" in pair else "" for pair in addresses.parameters(target))
    return FamilyKind.QUERY, target.partition("?")[0], names
