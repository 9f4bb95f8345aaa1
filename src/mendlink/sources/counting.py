"""Reading a built site for a report that only counts its fine links.

Such a site has hundreds of links a page, and nearly all are fine. So the process that parses a page also looks up its
destinations, once a folder, and makes no occurrence for a link to a file that is there. It hands back plain strings:
each such file, and the fragments that links ask of it. Those are judged once all pages are read, and the few pages
with a link that is not fine after all are read again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from mendlink.extract.formats import HTML, format_of
from mendlink.judge.exclusions import ExcludePatterns
from mendlink.model import Content, Finding, Verdict
from mendlink.sources.parallel import in_shares, load_all
from mendlink.sources.resolving.location import found
from mendlink.sources.resolving.resolver import ANCHOR_FOUND, Resolver
from mendlink.sources.workspace import Workspace

FineLinks = dict[Finding, set[str]]  # URLs, by what was found.
# The pages in which a destination means the same: those of a site's folder, or for `#anchor` the one page.
_Scope = tuple[Resolver, str]

_SEPARATOR = "\0"  # The parser lets none into a destination.


class _LinkedFile(Struct, array_like=True, gc=False):
    """The file that `link` leads to from `source` and the rest of its scope. An empty link leads to `source`."""

    source: str
    link: str
    file: str
    fragments: set[str]


class _Share(Struct):
    """What one process found."""

    contents: list[Content | str] = []
    linked_files: list[_LinkedFile] = []
    left_out: dict[str, str] = {}  # By page, the destinations that got no occurrence. One string is quicker to send.


def load_counting(workspace: Workspace, paths: Sequence[str]) -> FineLinks:
    """Fills the workspace's `contents`, but leaves out most fine links of a built site's pages, and gives those."""
    shares = in_shares(paths, partial(_load_share, workspace), _Share)
    loaded = {path: content for own, share in shares for path, content in zip(own, share.contents, strict=True)}
    workspace.contents.update((path, loaded[path]) for path in paths)
    left_out = {path: joined for _, share in shares for path, joined in share.left_out.items()}
    judge = _FragmentJudge(workspace, [linked for _, share in shares for linked in share.linked_files])
    again = dict(judge.pages_to_read_again({path: left_out[path] for path in paths if path in left_out}))
    workspace.contents.update(load_all(list(again), partial(_load_without, workspace, again)))
    return judge.fine


def _load_share(workspace: Workspace, paths: list[str]) -> _Share:
    share, selectors = _Share(), dict[_Scope, _LinkSelector]()
    for path in paths:
        select = None
        if format_of(path) is HTML and workspace.fine_links_are_final(path):
            resolver, _ = scope = _folder_scope(workspace, path)
            if scope not in selectors:
                selectors[scope] = _LinkSelector(resolver, share)
            select = partial(selectors[scope].select, path)
        share.contents.append(workspace.load(path, select_links=select))
    return share


def _load_without(workspace: Workspace, fine: dict[str, set[str]], path: str) -> Content | str:
    return workspace.load(path, select_links=lambda destinations, _: destinations - fine[path])


def _folder_scope(workspace: Workspace, page: str) -> _Scope:
    resolver = workspace.resolver_of(page)
    return resolver, resolver.site.scope(page)


class _LinkSelector:
    """Says which links of one folder's pages need occurrences, and notes the others in `share`."""

    def __init__(self, resolver: Resolver, share: _Share) -> None:
        self._resolver, self._share = resolver, share
        self._seen: set[str] = set()
        self._selected: set[str] = set()
        self._by_link: dict[str, _LinkedFile | None] = {}

    def select(self, page: str, destinations: set[str], ids: list[str]) -> set[str]:
        """The destinations that need occurrences: all but those to a file that is there, or to one of `ids`."""
        new, by_link, in_page = destinations - self._seen, self._by_link, list[str]()
        for written in new:
            link, _, fragment = written.partition("#")
            if not link:
                in_page.append(written)
            elif linked := by_link.get(link) or self._look_up(page, link):
                linked.fragments.add(fragment)
            else:
                self._selected.add(written)
        self._seen |= new.difference(in_page)
        selected = destinations & self._selected
        if in_page:
            fragments = {written[1:] for written in in_page}.intersection(["", *ids])
            self._share.linked_files.append(_LinkedFile(page, "", page, fragments))
            selected.update(written for written in in_page if written[1:] not in fragments)
        if len(selected) < len(destinations):
            self._share.left_out[page] = _SEPARATOR.join(destinations - selected)
        return selected

    def _look_up(self, page: str, link: str) -> _LinkedFile | None:
        if link in self._by_link:
            return None
        file = self._resolver.file_at(page, link)
        linked = self._by_link[link] = _LinkedFile(page, link, file, set()) if file else None
        if linked:
            self._share.linked_files.append(linked)
        return linked


class _FragmentJudge:
    """Sorts the links that were left out into `fine` ones and those that a report must show."""

    def __init__(self, workspace: Workspace, linked_files: list[_LinkedFile]) -> None:
        self._workspace, self._excluded = workspace, ExcludePatterns(workspace.settings.exclude)
        self.fine: FineLinks = defaultdict(set)
        self._to_show: defaultdict[_Scope, set[str]] = defaultdict(set)
        by_file: defaultdict[tuple[Resolver, str], list[_LinkedFile]] = defaultdict(list)
        for linked in linked_files:
            by_file[workspace.resolver_of(linked.source), linked.file].append(linked)
        for (resolver, _), links in by_file.items():
            self._judge(resolver, links)

    def _judge(self, resolver: Resolver, links: list[_LinkedFile]) -> None:
        """For all the links to one file."""
        first, fragments = links[0], set[str]().union(*(linked.fragments for linked in links))
        if not self._excluded:  # Its patterns are matched with each URL.
            to_anchors, fragments = resolver.anchor_urls(first.file, fragments)
            self.fine[ANCHOR_FOUND] |= to_anchors
        for fragment in fragments:
            if fragment:
                target = resolver.resolve(first.source, f"{first.link}#{fragment}")
            else:
                target = resolver.target(found(first.file), "")
            if target.finding and target.finding.verdict is Verdict.OK and not self._excluded.finding_of(target.url):
                self.fine[target.finding].add(target.url)
                continue
            for linked in links:
                if fragment in linked.fragments:
                    scope = _folder_scope(self._workspace, linked.source) if linked.link else (resolver, linked.source)
                    self._to_show[scope].add(f"{linked.link}#{fragment}")
                    if not fragment:
                        self._to_show[scope].add(linked.link)

    def pages_to_read_again(self, left_out: dict[str, str]) -> Iterator[tuple[str, set[str]]]:
        """Each with the destinations that can still be left out."""
        with_a_fine_link: set[Resolver] = set()
        for page, joined in left_out.items():
            resolver, _ = folder = _folder_scope(self._workspace, page)
            to_show = [self._to_show[scope] for scope in (folder, (resolver, page)) if scope in self._to_show]
            if resolver in with_a_fine_link and not to_show:
                continue
            destinations = set(joined.split(_SEPARATOR))
            fine = destinations.difference(*(each & destinations for each in to_show))
            if fine and resolver not in with_a_fine_link:
                # A site's first fine links stay, since a report names sites and reasons as their first links come.
                with_a_fine_link.add(resolver)
                yield page, set()
            elif len(fine) < len(destinations):
                yield page, fine
