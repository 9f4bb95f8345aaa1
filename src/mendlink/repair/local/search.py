"""What a broken local link was meant to be. Every candidate is resolved by the project's own rules first."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink.extract.formats import ASCIIDOC, format_of
from mendlink.model import Kind, Link, Occurrence, Reason, Reference, Target
from mendlink.model.documents import AsciiDocRole
from mendlink.repair.local import spelling
from mendlink.repair.local.heading_match import reworded_heading
from mendlink.repair.local.inventory import Inventory
from mendlink.repair.local.past import PastFiles, PastHeadings, heading_history
from mendlink.repair.local.spelling import Written
from mendlink.sources.files import ancestors, file_url, is_within, join, parent, path_in, relative
from mendlink.sources.resolving.location import has_anchors
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.references import NOT_URLS, WIKILINK
from mendlink.sources.workspace import Workspace
from mendlink.suggest.files import PAGE_ENDING
from mendlink.suggest.headings import is_counted, is_distinctive
from mendlink.suggest.names import Guess, evident, in_other_edition, letters, listed
from mendlink.suggest.titles import BY_TITLE

if TYPE_CHECKING:
    from mendlink.vcs.history import GitHistory

_SOURCE = re.compile(r"(?i)\.(?:md|mdx|markdown|mdown|[qr]md|rst|adoc|asciidoc|ipynb)$")
_SITE_ROOT_FILES = {".nojekyll", "CNAME"}  # GitHub Pages reads them at the top of what it publishes.
_PUBLISHED_FROM = {"static", "public", "site", "_site", "docs", "src", "dist", "build", "www", "html", "content"}
_MAX_OTHER_PAGES = 10


def is_broken_locally(link: Link) -> bool:
    return link.reason in (Reason.MISSING_FILE, Reason.MISSING_ANCHOR) and link.url.startswith("file:")


class LocalTargets:
    """`max_commits` bounds the search of git's history for moves. Unless `thorough`, no page's own history is read."""

    def __init__(self, workspace: Workspace, *, max_commits: int, thorough: bool) -> None:
        self.workspace, self.thorough, self._max_commits = workspace, thorough, max_commits
        self._inventories: dict[SiteModel, Inventory] = {}
        self._histories: dict[str, GitHistory] = {}
        self._past_files: dict[GitHistory | None, PastFiles] = {}
        self.past_headings, self.roles = cache(self._find_past_headings), cache(self._find_reference_roles)
        self.spellings_in = cache(self._count_spellings)

    def guess(self, path: str, occurrence: Occurrence, url: str, reason: Reason, title: str = "") -> Guess:
        """Destinations to write in its place, for a link that led to `url` and failed for `reason`.

        The link's `title`, if given, ranks them instead of its text.
        """
        return _Search(self, path, occurrence, url, title or occurrence.text).guess(reason)

    def why_not_editable(self, occurrence: Occurrence) -> str | None:
        """Only a built site gives a reason."""
        return None

    def inventory(self, path: str) -> Inventory:
        site = self.workspace.site_of(path)
        if site not in self._inventories:
            self._inventories[site] = Inventory(self.workspace, site, thorough=self.thorough)
        return self._inventories[site]

    def history(self, path: str) -> "GitHistory | None":
        top = self.workspace.files.repository_of(parent(path))
        if top and top not in self._histories:
            from mendlink.vcs.history import GitHistory

            self._histories[top] = GitHistory(top, self._max_commits)
        return self._histories[top] if top else None

    def past_files(self, path: str) -> PastFiles:
        if (history := self.history(path)) not in self._past_files:
            self._past_files[history] = PastFiles(history)
        return self._past_files[history]

    def _find_past_headings(self, page: str) -> PastHeadings | None:
        return PastHeadings(history, page) if self.thorough and (history := self.history(page)) else None

    def _find_reference_roles(self, path: str) -> dict[Occurrence, str]:
        content = self.workspace.content(path)
        return {each.occurrence: each.role for each in reversed(content.references)} if content else {}

    def _count_spellings(self, folder: str) -> Counter[str]:
        """How many of a folder's names are the same but for letter case."""
        listing = self.workspace.files.listing(folder)
        return Counter(map(str.casefold, listing.files | listing.folders))


class _Search:
    """For one occurrence."""

    def __init__(self, targets: LocalTargets, path: str, occurrence: Occurrence, url: str, text: str) -> None:
        self._targets, self._path, self._occurrence, self._text = targets, path, occurrence, text
        self._workspace, self._files = targets.workspace, targets.workspace.files
        self._site, self._inventory = targets.workspace.site_of(path), targets.inventory(path)
        is_url = self._role not in NOT_URLS
        self._old = spelling.parse(occurrence.written, is_url=is_url, has_hash_routes=self._site.has_hash_routes)
        self._anchor = unquote(self._old.fragment or "")
        self._missing = path_in(url)
        self._link_to = cache(self._spell)

    def guess(self, reason: Reason) -> Guess:
        if reason is Reason.MISSING_ANCHOR:
            if self._old.fragment is None and self._role in (AsciiDocRole.XREF, AsciiDocRole.SHORT_XREF):
                self._old, self._anchor = Written("", "", "", self._old.path, "", is_bare_id=True), self._old.path
            return self._within(self._missing, self._old) if self._anchor else Guess()
        address = spelling.with_scheme(self._occurrence.written, self._text) if self._old.is_url else None
        is_address = address and (address[1] or not self._may_be_a_file())
        if address and is_address and not self._files.in_other_case(self._missing) and not self._moved().reason:
            return evident(address[0], "it lacked its scheme")
        slashed = self._old._replace(path=self._old.path.replace("\\", "/"))
        if slashed != self._old and self._is_fine(self._resolve(slashed)):
            return evident(str(slashed), "it had backslashes for slashes")
        found = self._file()
        if address and not found.candidates:
            return listed(address[:1])
        links = [(file, link) for file in found.candidates if (link := self._link_to(file))]
        if not found.reason or not links:
            return listed(str(link) for _, link in links)
        file, link = links[0]
        if self._is_fine(self._resolve(link)):
            return evident(str(link), found.reason)
        anchor = self._within(file, link, may_have_moved=False)
        if anchor.reason:
            return evident(anchor.candidates[0], f"{found.reason}, and {anchor.reason}")
        return listed([*anchor.candidates, str(self._without_anchor(link))])

    # Files

    def _file(self) -> Guess:
        missing = self._missing
        if (twin := self._files.in_other_case(missing)) and self._link_to(twin) and self._is_only_twin(twin):
            return evident(twin, "only the letter case differs")
        if (moved := self._moved()).reason:
            return moved
        if self._role == WIKILINK and (slip := self._inventory.index.misspelled_anywhere(missing)).candidates:
            is_sure = "/" not in self._old.path and self._former_file not in self._past.former
            return slip if is_sure else listed(slip.candidates)
        found = self._inventory.index.guess(
            missing, self._text, lambda file: self._link_to(file) is not None, self._has_anchor
        )
        if not found.reason and (above := self._from_above()):
            found = evident(above, "the same path leads there from a folder above")
        if not found.reason and (titled := self._by_title()):
            found = evident(titled, BY_TITLE)
        is_doubtful = found.reason and (
            self._former_file in self._past.former or self._may_mean_more(found.candidates[0])
        )
        return listed(found.candidates) if is_doubtful else found

    def _by_title(self) -> str | None:
        file = self._inventory.renamed(self._missing, self._text) if self._occurrence.kind is Kind.LINK else None
        return file if file and self._link_to(file) else None

    def _from_above(self) -> str | None:
        """The one file that the link would reach with another number of `../`, such as from the project's top."""
        path = re.sub(r"^(?:\.\.?/)+", "", unquote(self._old.path)).rstrip("/")
        if self._old.head or path.startswith("/") or "/" not in path:
            return None
        folders = [parent(self._path)]
        while folders[-1] != self._site.project.root and is_within(folders[-1], self._site.project.root):
            folders.append(parent(folders[-1]))
        reached = (join(folder, path) for folder in folders)
        files = [file for file in reached if self._files.is_file(file) and self._link_to(file)]
        return files[0] if len(files) == 1 and not in_other_edition(self._missing, files[0]) else None

    def _may_be_a_file(self) -> bool:
        """`tides.org` is a host, unless the project has or had files with that ending."""
        ending = posixpath.splitext(self._missing)[1].lower()
        return ending in self._inventory.endings or self._missing in self._past.former

    def _moved(self) -> Guess:
        """What git knows: that the target moved, or its folder, or the document with the link, or both."""
        now = self._past.latest(self._former_file)
        if now and self._link_to(now) and not (self._inventory.is_generated and in_other_edition(self._missing, now)):
            return evident(now, f"git shows that it became {self._files.shown(now)}")
        if self._former_file in self._past.former or not self._old.path or not self._past.former:
            return Guess()
        if (
            (folder := self._past.folder_after(self._missing))
            and self._files.is_folder(folder)
            and self._link_to(folder)
        ):
            return evident(folder, f"git shows that the folder became {self._files.shown(folder)}")
        if self._old.head or self._old.path.startswith("/"):
            return Guess()
        meant = {join(parent(old), unquote(self._old.path)) for old in self._past.former_paths(self._path)}
        files = {file for file in (self._past.latest(then) or then for then in meant) if self._link_to(file)}
        return evident(files.pop(), "git shows that this document moved") if len(files) == 1 else Guess()

    @cached_property
    def _past(self) -> PastFiles:
        return self._targets.past_files(self._path)

    @cached_property
    def _former_file(self) -> str:
        """The missing path as git would have known it: a generator makes `a/` of `a.md`."""
        bare = PAGE_ENDING.sub("", self._missing)
        endings = (".md", ".mdx", ".qmd", ".rst", "/index.md", "/_index.md") if self._inventory.is_generated else ()
        names = [self._missing, *(bare + ending for ending in endings), f"{bare}.html", f"{bare}/index.html"]
        if not self._old.is_url:
            # A name does not say which folder its file was in.
            same_named = self._past.named(posixpath.basename(self._missing))
            names += same_named if len(same_named) == 1 and "/" not in self._old.path else ()
        return next((name for name in names if name in self._past.former), self._missing)

    def _is_only_twin(self, twin: str) -> bool:
        name = posixpath.basename(twin)
        return self._targets.spellings_in(parent(twin))[name.casefold()] == 1 or name == posixpath.basename(
            self._missing
        )

    def _may_mean_more(self, file: str) -> bool:
        """Whether the link may well be right where the files are published, by rules that we do not know."""
        if file == self._path and not self._anchor:
            return True
        if self._inventory.is_generated:
            return False
        if self._files.is_folder(file):
            return not self._old.path.endswith("/")
        is_page = PAGE_ENDING.search(file) is not None and not self._old.path.endswith("/")
        if is_page and bool(_SOURCE.search(file)) != bool(_SOURCE.search(self._missing)):
            return True
        if not self._old.path.startswith("/") or self._workspace.settings.root_dir:
            return False
        was, now = (PAGE_ENDING.sub("", relative(path, self._site.project.root)) for path in (self._missing, file))
        above = now.removesuffix("/index").removesuffix(was)
        has_other_root = above.endswith("/") and ("/" in was or not _PUBLISHED_FROM.isdisjoint(above.split("/")))
        return has_other_root or was.endswith("/" + now.removesuffix("/index"))

    def _has_anchor(self, file: str) -> bool:
        return bool(self._anchor) and has_anchors(file) and self._anchor in self._site.anchors(file)

    # Anchors

    def _within(self, page: str, link: Written, *, may_have_moved: bool = True) -> Guess:
        """For a `link` that leads to `page`, which lacks its anchor."""
        if is_counted(self._anchor) and not self._targets.thorough:
            return Guess()
        anchors = self._inventory.anchors_of(page)

        def spelled(found: Guess) -> Guess:
            spell, role = self._site.spell_anchor, self._role or ""
            links = (link.with_anchor(spell(each, self._anchor, role) if spell else each) for each in found.candidates)
            fine = tuple(str(each) for each in links if self._is_fine(self._resolve(each)))
            return Guess(fine, found.reason if fine else "")

        if (same := spelled(anchors.respelled(self._anchor))).candidates:
            return same
        elsewhere = self._on_other_pages(page) if may_have_moved else Guess()
        if not elsewhere.candidates and (renamed := spelled(self._renamed_heading(page))).reason:
            return renamed
        reworded = spelled(reworded_heading(anchors, self._anchor, self._text))
        if elsewhere.reason and not reworded.reason:
            return elsewhere
        if reworded.reason and not elsewhere.candidates:
            return reworded
        return listed([*reworded.candidates, *elsewhere.candidates])

    def _renamed_heading(self, page: str) -> Guess:
        past = self._targets.past_headings(page)
        name = past.latest_wording(self._anchor) if past else letters(self._anchor)
        found = self._inventory.anchors_of(page).spelled_like(name)
        return evident(found[0], "git shows that the heading was reworded") if len(found) == 1 else Guess()

    def _on_other_pages(self, page: str) -> Guess:
        if not is_distinctive(self._anchor):
            return Guess()
        alike = (other for other in self._inventory.pages_with(self._anchor) if not in_other_edition(page, other))
        pages = list(islice(alike, _MAX_OTHER_PAGES))
        links = [link for other in pages if other != page and (link := self._link_to(other))]
        if len(pages) == len(links) == 1 and self._targets.thorough and self._went(page, pages[0]):
            return evident(str(links[0]), f"the heading moved to {self._files.shown(pages[0])}")
        return listed(map(str, links))

    def _went(self, page: str, other: str) -> bool:
        """Whether the section went from one page to the other, rather than that each had one of that name."""
        history = self._targets.history(page)
        here, there = (history and heading_history(history, each, self._anchor) for each in (page, other))
        if here and there and here.removed and (left := here.removed[-1]):
            return any(added and abs(added - left).days < 2 for added in there.added)
        if here and there and (here.added or here.commits > 2):
            return bool(here.added) and not there.added  # The move is not committed yet.
        # Without git history, only a nearby page counts, and never the one that holds the link.
        return other != self._path and len(set(parent(page).split("/")) ^ set(parent(other).split("/"))) <= 2

    # Writing a link

    def _spell(self, file: str) -> Written | None:
        """The old link, changed to lead to this file."""
        old, routes, wanted = self._old, self._inventory.routes, file_url(file)
        if self._published_folder and not is_within(file, self._published_folder):
            return None
        if file == self._path and self._anchor and not old.head and not old.middle:
            return old.with_path("")
        here = next(iter(routes.get(self._path, ())), None)
        addresses = routes.get(file, [])
        if self._site.adds_html and not old.head and not old.path.endswith(".html"):
            addresses = [address.removesuffix(".html") for address in addresses]
        paths: Iterable[str] = spelling.paths_to(old, file, parent(self._path), addresses, here)
        if self._site.names_of:
            paths = self._site.names_of(self._path, unquote(old.path), file)
        elif self._site.paths_to:
            paths = [*self._site.paths_to(file, unquote(old.path), self._role or ""), *paths]
        if format_of(self._path) is ASCIIDOC:
            paths = self._in_asciidoc(file, list(paths))
        for path in dict.fromkeys(paths):
            is_folder = old.path.endswith("/") and self._files.is_folder(file)
            link = old.with_path(path + "/" * is_folder)
            target = self._resolve(self._without_anchor(link))
            leads_to = target.url.partition("#")[0]
            is_its_folder = leads_to == file_url(parent(file)) and "/readme." in file.lower()
            if self._is_fine(target) and (leads_to == wanted or is_its_folder or self._is_index_of(file, leads_to)):
                return link
        return None

    def _in_asciidoc(self, file: str, paths: list[str]) -> list[str]:
        """The paths that drop an attribute come last: they are not written, but are shown to a person."""
        old = unquote(self._old.path)
        if self._role == AsciiDocRole.IMAGE and not (self._site.names_of or self._old.head or old.startswith("/")):
            beside = spelling.from_same_folder(old, self._missing, file)
            paths = [*paths, beside] if ".." in old else [beside, *paths]
        return [*spelling.with_attributes(old, file, paths), *paths]

    @cached_property
    def _published_folder(self) -> str | None:
        """The folder around a page that a host serves by itself, so that no link can leave it."""
        around = ancestors(parent(self._path)) if self._site.kind == "site" else ()
        inside = (folder for folder in around if is_within(folder, self._site.project.top))
        marked = [folder for folder in inside if not _SITE_ROOT_FILES.isdisjoint(self._files.listing(folder).files)]
        return marked[-1] if marked else None

    def _without_anchor(self, link: Written) -> Written:
        """In AsciiDoc, `<<a#>>` names a page and `<<a>>` an id."""
        is_xref = self._role in (AsciiDocRole.XREF, AsciiDocRole.SHORT_XREF) and link.fragment is not None
        return link._replace(fragment="" if is_xref else None)

    def _is_index_of(self, folder: str, url: str) -> bool:
        return self._files.is_folder(folder) and url.rpartition("/index.")[0] == file_url(folder)

    def _resolve(self, link: Written) -> Target:
        content = self._workspace.content(self._path)
        if content is None or self._role is None:
            return self._workspace.resolve(self._path, str(link))
        reference = Reference(self._role, replace(self._occurrence, written=str(link)))
        found = self._workspace.resolver_of(self._path).references(self._path, replace(content, references=[reference]))
        return next((target for _, target in found), Target(""))

    @cached_property
    def _role(self) -> str | None:
        """That of a link by name, which the project resolves in its own way."""
        return self._targets.roles(self._path).get(self._occurrence)

    @staticmethod
    def _is_fine(target: Target) -> bool:
        return target.finding is not None and target.finding.reason is Reason.OK
