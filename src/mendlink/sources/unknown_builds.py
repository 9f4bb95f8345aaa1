"""Documents that are built by rules that mendlink does not know, so that a local failure is only an inference."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink.extract.formats import ASCIIDOC, CSS, HTML, MARKDOWN, MDX, NOTEBOOK, RST, SVG, format_of
from mendlink.model import Basis, Content, Note, Reason, Target
from mendlink.sources import folder_names
from mendlink.sources.files import absolute, ancestors, is_within, join, parent, path_in, relative
from mendlink.sources.generator_table import unknown_generator_in
from mendlink.sources.generators.detect import MAX_LEVELS_WITHOUT_GIT
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles, ScanContext
from mendlink.sources.signs import documents as document_signs
from mendlink.sources.signs import folders as folder_signs

MAX_NEIGHBOURS = 20
MIN_ROUTES = 3

_ON_FRAMEWORKS = ("starlight", "nextra", "fumadocs")
_PROSE = (MARKDOWN, MDX, RST, NOTEBOOK, ASCIIDOC)
_NOTES = {
    False: "There are signs of a build that mendlink does not know",
    True: "The generator's usual rules may not all hold",
}


class BuildSign(NamedTuple):
    what: str
    folder: str
    is_a_config: bool = False
    has_rules: bool = False  # The generator is known, but something in the project may change what it does.


def _depends_on_the_build(target: Target) -> bool:
    finding = target.finding
    is_doubtful = finding is not None and (finding.basis is not None or finding.reason is Reason.GENERATED)
    return is_doubtful and target.url.startswith("file:")


class UnknownBuilds:
    """Unless a generator's config is around, signs are searched for only once a local link is in doubt."""

    def __init__(
        self, context: ScanContext, generated: Sequence[SiteModel], site_of: Callable[[str], SiteModel]
    ) -> None:
        self._context, self._files, self._generated, self._site_of = context, context.files, generated, site_of
        self._is_project_set = context.settings.project in ("repository", "site")
        self._seen: Counter[BuildSign] = Counter()
        self._sign_of, self._declared_ids = cache(self._find_sign), cache(self._find_declared_ids)
        self._folders_from, self.is_under_a_config = cache(self._find_folders), cache(self._find_config)
        self._build_in, self._sign_of_neighbours = cache(self._find_build), cache(self._find_among_neighbours)
        self._project_at = cache(partial(ProjectFiles, context))
        self._asciidoc_build_in = cache(partial(folder_signs.asciidoc_build_in, self._files))
        self._template_in = cache(partial(folder_signs.template_in, self._files))

    def reconsidered(self, path: str, targets: list[Target]) -> list[Target]:
        """The targets of a document's links, with each local failure marked if it rests on assumed rules."""
        if self._is_project_set:
            return targets
        fine = Reason.OK
        doubtful = {each for each in targets if each.finding and each.finding.reason is not fine}
        if changed := {each: self._reconsidered(path, each) for each in doubtful if _depends_on_the_build(each)}:
            return [changed.get(each, each) for each in targets]
        # A link that is right in a repository may still be broken on the site.
        if self.is_under_a_config(parent(path)) and any(each.url.startswith("file:") for each in targets):
            self._seen.update(filter(None, [self._sign_of(path)]))
        return targets

    def builds(self, path: str) -> bool:
        """Whether there is a sign that one of them takes this document."""
        return not self._is_project_set and self._sign_of(path) is not None

    def documents_by_generator(self, paths: Sequence[str]) -> dict[BuildSign, list[str]]:
        """For each generator that is recognised by its config, and has documents among these or links in doubt."""
        documents: dict[BuildSign, list[str]] = {sign: [] for sign in self._seen if sign.is_a_config}
        for path in paths:
            may_be_a_page = format_of(path) in _PROSE and (documents or self.generator_above(parent(path)))
            if may_be_a_page and (sign := self._sign_of(path)) and sign.is_a_config:
                documents.setdefault(sign, []).append(path)
        return documents

    def generator_above(self, folder: str) -> BuildSign | None:
        """The nearest generator without rules, unless the folder is in a site whose rules are known."""
        if self._is_project_set or not self.is_under_a_config(folder):
            return None
        root = next(each for each in self._folders_from(folder) if unknown_generator_in(self._files, each))
        known = (site.project.root for site in self._generated if is_within(site.project.root, root))
        sign = None if any(is_within(folder, each) for each in known) else self._build_in(root, above_prose=False)
        return sign if sign and sign.is_a_config else None

    @property
    def example(self) -> str | None:
        """A path in the folder that `notes` names, if it names one."""
        return next((join(sign.folder, "index") for sign, _ in self._seen.most_common(1)), None)

    def notes(self) -> Iterator[Note]:
        """A generator that is recognised has a note of its own."""
        for has_rules, start in _NOTES.items():
            if not (seen := [sign for sign in self._seen if not sign.is_a_config and sign.has_rules == has_rules]):
                continue
            sign = min(seen, key=lambda each: (-self._seen[each], each))
            others = len({each.folder for each in seen if not is_within(each.folder, sign.folder)})
            more = f" and {others:,} more {'folder' if others == 1 else 'folders'}" if others else ""
            yield Note(
                f"{start} in {self._files.shown_folder(sign.folder)}"
                f" ({sign.what}){more}, so verdicts on local links there are inferred;"
                " checking the built site settles them.",
                caveat=True,
            )

    def _reconsidered(self, path: str, target: Target) -> Target:
        finding, sign = target.finding, self._sign_of(path)
        if finding and finding.reason is Reason.MISSING_ANCHOR and (page := self._page_at(target.url)):
            sign = sign or self._sign_of(page)
            if (anchor := unquote(target.url.partition("#")[2])) in self._declared_ids(page):
                finding = evidence.DECLARED_ID.finding(self._files.shown(page), anchor)
        # Many libraries have example templates, which are worth a caveat only if a link in them fails.
        if sign and finding and (finding.basis or format_of(path) in _PROSE):
            self._seen[sign] += 1
        if sign and finding and finding.basis:
            finding = replace(finding, rests_on=Basis.INFERENCE)
        return Target(target.url, finding)

    def _page_at(self, url: str) -> str | None:
        path = path_in(url)
        if path in self._context.parsed:
            return path
        readmes = (join(path, name) for name in self._files.listing(path).files if name.lower().startswith("readme."))
        return min(readmes, default=None)

    def _find_declared_ids(self, page: str) -> set[str]:
        content = self._context.content(page)
        if content is None or format_of(page) not in (MARKDOWN, MDX):
            return set()
        # Whether `{#id}` counts is for the rules of the page's project to say.
        parsed = {heading.id for heading in content.headings}
        return document_signs.declared_ids(content, self._files.text(page)) - parsed

    def _find_sign(self, path: str) -> BuildSign | None:
        site = self._site_of(path)
        if site.kind == "described" and format_of(path) is HTML:
            # The description says where a folder is published, but not which of its files are templates.
            what = document_signs.syntax_in_html(self._files.text(path)) or self._template_in(parent(path))
            names = folder_names.TEMPLATES.intersection(relative(parent(path), site.project.root).split("/"))
            what = what or (f"templates in {min(names)}/" if names else None)
            return BuildSign(what, parent(path)) if what else None
        if site.generator:
            return BuildSign(site.unknown_rules, site.project.root, has_rules=True) if site.unknown_rules else None
        if format_of(path) in (HTML, CSS, SVG):
            return self._sign_of_web_file(path)
        content = self._context.content(path)
        if content is None or format_of(path) not in _PROSE or "/.github/" in path:
            return None
        return self._sign_in_folders(path) or self._sign_in_document(path, content)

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
        return any(unknown_generator_in(self._files, each) for each in self._folders_from(folder))

    def _find_build(self, folder: str, *, above_prose: bool) -> BuildSign | None:
        # Starlight is built on Astro, and Nextra and Fumadocs on Next.js.
        is_modelled = any(site.project.root == folder and site.kind in _ON_FRAMEWORKS for site in self._generated)
        if not (is_modelled and above_prose) and (found := unknown_generator_in(self._files, folder)):
            return BuildSign(f"{found.generator.name}: {found.config}", folder, is_a_config=True)
        # The scripts and workflows around a known generator are there to run it.
        if any(is_within(site.project.root, folder) for site in self._generated):
            return None
        what = folder_signs.build_in(self._files, folder)
        if not what and above_prose:  # These say nothing about HTML files, or about another folder.
            what = folder_signs.docs_build_in(self._files, folder) or folder_signs.hosting_in(self._files, folder)
        return BuildSign(what, folder) if what else None

    def _sign_in_folders(self, path: str) -> BuildSign | None:
        folders = [folder for folder in self._folders_from(parent(path)) if self._may_be_a_page(path, folder)]
        # A config names the generator, so it makes a better message than a nearer sign does.
        for folder in sorted(folders, key=lambda folder: unknown_generator_in(self._files, folder) is None):
            if sign := self._build_in(folder, above_prose=True):
                return sign
            # A site often has a folder of its own, and takes its pages from the docs beside it.
            is_in_docs = relative(path, folder).partition("/")[0] in folder_names.DOCS
            for site in (join(folder, name) for name in folder_names.SITES) if is_in_docs else ():
                if self._files.is_folder(site) and (sign := self._build_in(site, above_prose=False)):
                    return sign
        return None

    def _may_be_a_page(self, path: str, site: str) -> bool:
        """A README and its like are read on the forge, unless they lie among the pages of the site in that folder."""
        *folders, name = relative(path, site).split("/")
        if not document_signs.is_for_the_forge(name):
            return True
        if folder_signs.is_package(self._files, parent(path)) or parent(path) == self._files.repository_of(site):
            return False
        found = unknown_generator_in(self._files, site)
        is_index = (found and found.generator.readme_is_a_page) or folder_signs.has_summary(self._files, site)
        return bool(is_index) or not folder_names.DOCS.isdisjoint(folders)

    def _sign_of_web_file(self, path: str) -> BuildSign | None:
        """HTML is a built site unless it is a template, or lies among the sources of a build."""
        folders = self._folders_from(parent(path))
        if self._project_at(folders[-1]).why_absent(path):  # What git ignores is the output of a build.
            return None
        what = document_signs.syntax_in_html(self._files.text(path)) if format_of(path) is HTML else None
        if what := what or self._template_in(parent(path)):
            return BuildSign(what, parent(path))
        for folder in folders:
            names = relative(parent(path), folder).split("/")
            # Some generators copy from `public`, and others write the site there.
            is_output = names[0] == "public" and self._files.is_file(join(folder, "public/index.html"))
            is_source = names[0] in folder_names.SOURCES and not is_output and folder_names.OUTPUT.isdisjoint(names)
            if is_source and (sign := self._build_in(folder, above_prose=False)):
                return sign
        return None

    # Documents

    def _sign_in_document(self, path: str, content: Content) -> BuildSign | None:
        what = document_signs.written_for_a_generator(path, content)
        if not what and format_of(path) is MARKDOWN:
            what = document_signs.syntax_in_markdown(self._files.text(path))
        if what:
            return BuildSign(what, parent(path))
        if document_signs.is_for_the_forge(path):
            return None
        folders = self._folders_from(parent(path))
        for folder in folders if format_of(path) is ASCIIDOC else ():
            if what := self._asciidoc_build_in(folder):
                return BuildSign(what, folder)
            if folder.endswith("/content") and folder != folders[-1]:
                return BuildSign("AsciiDoc in content/", folder)
        # The top of a project holds documents of all sorts, so it says nothing about the folders in it.
        inner = (one for one in folders[1:2] if one != folders[-1] and not folder_signs.is_package(self._files, one))
        return next(filter(None, map(self._sign_of_neighbours, [folders[0], *inner])), None)

    def _find_among_neighbours(self, folder: str) -> BuildSign | None:
        """A page without a sign of its own is built like most of those around it."""
        names = (name for name in self._files.listing(folder).files if format_of(name) in (MARKDOWN, MDX))
        paths = [join(folder, name) for name in sorted(names) if not document_signs.is_for_the_forge(name)]
        pages = {path: content for path in paths[:MAX_NEIGHBOURS] if (content := self._context.content(path))}
        signs = [what for page in pages.items() if (what := document_signs.written_for_a_generator(*page))]
        if 2 * len(signs) > len(pages):
            return BuildSign(signs[0], folder)
        links = {link for page in pages.items() for link in document_signs.links_to_pages(self._files, *page)}
        routes = sum(is_route for _, is_route in links)
        is_mostly_routes = routes >= MIN_ROUTES and 2 * routes > len(links)
        return BuildSign("links written as routes", folder) if is_mostly_routes else None
