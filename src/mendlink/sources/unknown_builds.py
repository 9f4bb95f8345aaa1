"""Documents that are built by rules that mendlink does not know, so that a local failure is only an inference."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink.extract.formats import CSS, HTML, MARKDOWN, MDX, NOTEBOOK, RST, SVG, format_of
from mendlink.model import Basis, Content, Finding, Note, Reason, Target
from mendlink.sources import build_signs
from mendlink.sources.detect import MAX_LEVELS_WITHOUT_GIT
from mendlink.sources.files import absolute, ancestors, is_within, join, parent, relative
from mendlink.sources.generators.tree import Tree
from mendlink.sources.other_sites import generator_in
from mendlink.sources.project import ADVICE

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

MAX_NEIGHBOURS = 20
MIN_ROUTES = 3

_PROSE = (MARKDOWN, MDX, RST, NOTEBOOK)
_FOR_THE_FORGE = re.compile(
    r"(?:(?i:readme|contributing|change(?:log|s)|history|licen[cs]e|security|code.of.conduct)(?:[._-].*)?"
    r"|(?!SUMMARY)[A-Z_-]{4,})\.\w+"
)
_README_IS_A_PAGE = {"VuePress", "docsify", "GitBook"}
_DOCS_FOLDERS = {"docs", "doc", "documentation", "content", "pages", "posts", "blog", "guide", "guides", "book", "wiki"}
_SITE_FOLDERS = ("website", "site", "www", "web", "docs-site", "apps/docs", "apps/website", "apps/www")
_SOURCE_FOLDERS = {"src", "source", "static", "public", "content", "pages", "app", "assets", "styles", "themes"}
_OUTPUT_FOLDERS = {"dist", "build", "_build", "out", "output", "_site", "_book"}


class Sign(NamedTuple):
    what: str
    folder: str


def _depends_on_the_build(target: Target) -> bool:
    finding = target.finding
    is_doubtful = finding is not None and (finding.basis is not None or finding.reason is Reason.GENERATED)
    return is_doubtful and target.url.startswith("file:")


class UnknownBuilds:
    """Unless a generator's config is around, signs are searched for only once a local link is in doubt."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._files = workspace, workspace.files
        self._is_told = workspace.settings.project in ("repository", "site")
        self._met: Counter[Sign] = Counter()
        self._sign_of, self._declared_ids = cache(self._find_sign), cache(self._find_declared_ids)
        self._folders_from, self._is_under_a_config = cache(self._find_folders), cache(self._find_config)
        self._build_in, self._among = cache(self._find_build), cache(self._find_among_neighbours)
        self._tree = cache(partial(Tree, self._files))
        self._template_in = cache(partial(build_signs.template_in, self._files))

    def reconsidered(self, path: str, targets: list[Target]) -> list[Target]:
        """The targets of a document's links, with each local failure marked if it rests on assumed rules."""
        if self._is_told:
            return targets
        fine = Reason.OK
        doubtful = {each for each in targets if each.finding and each.finding.reason is not fine}
        if changed := {each: self._reconsidered(path, each) for each in doubtful if _depends_on_the_build(each)}:
            return [changed.get(each, each) for each in targets]
        # A link that is right in a repository may still be broken on the site.
        if self._is_under_a_config(parent(path)) and any(each.url.startswith("file:") for each in targets):
            self._met.update(filter(None, [self._sign_of(path)]))
        return targets

    def notes(self) -> Iterator[Note]:
        if self._met:
            sign = min(self._met, key=lambda each: (-self._met[each], each))
            others = len({each.folder for each in self._met if not is_within(each.folder, sign.folder)})
            more = f" and {others:,} more {'folder' if others == 1 else 'folders'}" if others else ""
            yield Note(
                f"There are signs of a build that mendlink does not know in {self._workspace.named(sign.folder)}"
                f" ({sign.what}){more}, so verdicts on local links there are inferred;"
                " checking the built site settles them.",
                caveat=True,
            )

    def _reconsidered(self, path: str, target: Target) -> Target:
        finding, sign = target.finding, self._sign_of(path)
        if finding and finding.reason is Reason.MISSING_ANCHOR and (page := self._page_at(target.url)):
            sign = sign or self._sign_of(page)
            if (anchor := unquote(target.url.partition("#")[2])) in self._declared_ids(page):
                finding = Finding(
                    Reason.GENERATED, f"A heading of {self._files.shown(page)} declares #{anchor}{ADVICE}"
                )
        # Many a library has example templates, which are worth a caveat only if a link in them fails.
        if sign and finding and (finding.basis or format_of(path) in _PROSE):
            self._met[sign] += 1
        if sign and finding and finding.basis:
            finding = replace(finding, rests_on=Basis.INFERENCE)
        return Target(target.url, finding)

    def _page_at(self, url: str) -> str | None:
        path = re.sub(r"^file://(?:/(?=[A-Za-z]:/))?", "", unquote(url.partition("#")[0], errors="surrogateescape"))
        if path in self._workspace.contents:
            return path
        readmes = (join(path, name) for name in self._files.listing(path).files if name.lower().startswith("readme."))
        return min(readmes, default=None)

    def _find_declared_ids(self, page: str) -> set[str]:
        content = self._workspace.content(page)
        if content is None or format_of(page) not in (MARKDOWN, MDX):
            return set()
        # Whether `{#id}` counts is for the rules of the page's project to say.
        parsed = {heading.id for heading in content.headings}
        return build_signs.declared_ids(content, build_signs.text_of(self._files, page)) - parsed

    def _find_sign(self, path: str) -> Sign | None:
        project = self._workspace.project_of(path)
        if project in self._workspace.generators:
            what = project.unknown_rules()
            return Sign(what, project.root) if what else None
        if format_of(path) in (HTML, CSS, SVG):
            return self._of_web_file(path)
        content = self._workspace.content(path)
        if content is None or format_of(path) not in _PROSE or "/.github/" in path:
            return None
        return self._around(path) or self._in_document(path, content)

    # Folders

    def _find_folders(self, folder: str) -> list[str]:
        """The folder and those above it in its project."""
        if checkout := self._files.repository_of(folder):
            return [each for each in ancestors(folder) if is_within(each, checkout)]
        # What lies loose in a home folder or in /tmp belongs to no project.
        home, working_folder = absolute(os.path.expanduser("~")), self._files.working_folder
        depth = relative(folder, working_folder).count("/") + 1 if is_within(folder, working_folder) else 0
        above = islice(ancestors(folder), 1, depth + MAX_LEVELS_WITHOUT_GIT + 1)
        return [folder, *(each for each in above if each == working_folder or (each != home and each.count("/") > 1))]

    def _find_config(self, folder: str) -> bool:
        return any(generator_in(self._files, each) for each in self._folders_from(folder))

    def _find_build(self, folder: str, *, with_hosting: bool) -> Sign | None:
        if generator := generator_in(self._files, folder):
            return Sign(str(generator), folder)
        # The scripts and workflows around a known generator are there to run it.
        if any(is_within(site.root, folder) for site in self._workspace.generators):
            return None
        what = build_signs.build_in(self._files, folder) or (
            with_hosting and build_signs.hosting_in(self._files, folder)
        )
        return Sign(what, folder) if what else None

    def _around(self, path: str) -> Sign | None:
        folders = [folder for folder in self._folders_from(parent(path)) if self._may_be_a_page(path, folder)]
        # A config names the generator, so it makes a better message than a nearer sign does.
        for folder in sorted(folders, key=lambda folder: generator_in(self._files, folder) is None):
            if sign := self._build_in(folder, with_hosting=True):
                return sign
            # A site often has a folder of its own, and takes its pages from the docs beside it.
            is_in_docs = relative(path, folder).partition("/")[0] in _DOCS_FOLDERS
            for site in (join(folder, name) for name in _SITE_FOLDERS) if is_in_docs else ():
                if self._files.is_folder(site) and (sign := self._build_in(site, with_hosting=False)):
                    return sign
        return None

    def _may_be_a_page(self, path: str, site: str) -> bool:
        """A README and its like are read on the forge, unless they lie among the pages of the site in that folder."""
        *folders, name = relative(path, site).split("/")
        if not _FOR_THE_FORGE.fullmatch(name):
            return True
        if build_signs.is_package(self._files, parent(path)) or parent(path) == self._files.repository_of(site):
            return False
        generator = generator_in(self._files, site)
        is_index = (generator and generator.name in _README_IS_A_PAGE) or build_signs.has_summary(self._files, site)
        return bool(is_index) or not _DOCS_FOLDERS.isdisjoint(folders)

    def _of_web_file(self, path: str) -> Sign | None:
        """HTML is a built site unless it is a template, or lies among the sources of a build."""
        folders = self._folders_from(parent(path))
        if self._tree(folders[-1]).why_absent(path):  # What git ignores is the output of a build.
            return None
        what = build_signs.syntax_in_html(build_signs.text_of(self._files, path)) if format_of(path) is HTML else None
        if what := what or self._template_in(parent(path)):
            return Sign(what, parent(path))
        for folder in folders:
            names = relative(parent(path), folder).split("/")
            # Some generators copy from `public`, and others write the site there.
            is_output = names[0] == "public" and self._files.is_file(join(folder, "public/index.html"))
            is_source = names[0] in _SOURCE_FOLDERS and not is_output and _OUTPUT_FOLDERS.isdisjoint(names)
            if is_source and (sign := self._build_in(folder, with_hosting=False)):
                return sign
        return None

    # Documents

    def _in_document(self, path: str, content: Content) -> Sign | None:
        what = build_signs.written_for_a_generator(path, content)
        if not what and format_of(path) is MARKDOWN:
            what = build_signs.syntax_in_markdown(build_signs.text_of(self._files, path))
        if what:
            return Sign(what, parent(path))
        if _FOR_THE_FORGE.fullmatch(path.rpartition("/")[2]):
            return None
        # The top of a project holds documents of all sorts, so it says nothing about the folders in it.
        folders = self._folders_from(parent(path))
        inner = (each for each in folders[1:2] if each != folders[-1] and not build_signs.is_package(self._files, each))
        return next(filter(None, map(self._among, [folders[0], *inner])), None)

    def _find_among_neighbours(self, folder: str) -> Sign | None:
        """A page without a sign of its own is built like most of those around it."""
        names = (name for name in self._files.listing(folder).files if format_of(name) in (MARKDOWN, MDX))
        paths = [join(folder, name) for name in sorted(names) if not _FOR_THE_FORGE.fullmatch(name)][:MAX_NEIGHBOURS]
        pages = {path: content for path in paths if (content := self._workspace.content(path))}
        signs = [what for page in pages.items() if (what := build_signs.written_for_a_generator(*page))]
        if 2 * len(signs) > len(pages):
            return Sign(signs[0], folder)
        links = {link for page in pages.items() for link in build_signs.links_to_pages(self._files, *page)}
        routes = sum(is_route for _, is_route in links)
        return Sign("links written as routes", folder) if routes >= MIN_ROUTES and 2 * routes > len(links) else None
