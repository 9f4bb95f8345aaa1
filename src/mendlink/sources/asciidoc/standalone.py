"""AsciiDoc outside Antora: in a repository, and among the pages of a generator that hands them to Asciidoctor.

The attributes that a build passes are not known, so a link is broken only if it works in no way that is usual.
"""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from mendlink.extract.formats import ASCIIDOC, extension_of, format_of
from mendlink.extract.readers.asciidoc.section_ids import UniqueIds, plain_title, section_id
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Verdict
from mendlink.model.documents import AsciiDocRole as Role
from mendlink.sources.asciidoc.links import AsciiDocLinks, Destination
from mendlink.sources.asciidoc.pages import InitialAttributes, LinkContext, LinkKey
from mendlink.sources.files import ancestors, is_within, join, parent
from mendlink.sources.resolving import evidence, routing
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, SiteModel
from mendlink.sources.resolving.routes import is_page_like
from mendlink.sources.resolving.templates import letters
from mendlink.sources.signs.documents import is_for_the_forge

_ON_GITHUB = {"env": "github", "env-github": "", "outfilesuffix": ".adoc", "relfilesuffix": ".adoc"}
_IN_A_SITE = {"env": "site", "env-site": "", "outfilesuffix": ".html"}
_ALWAYS = {"sectids": "", "asciidoctor": "", "backend": "html5", "backend-html5": "", "basebackend-html": ""}
_IMAGE_FOLDER = re.compile(r"(?i)/_?(?:images?|imgs?|assets|figures|media|resources|static)/")
_BEST_FIRST = (Verdict.OK, Verdict.SKIPPED, Verdict.UNVERIFIED, Verdict.BROKEN)


class StandaloneLinks(AsciiDocLinks):
    def __init__(self, site: SiteModel, has_unknown_build: Callable[[str], bool]) -> None:
        super().__init__(site.project)
        self._site, self._has_unknown_build = site, has_unknown_build
        self._loose_titles = cache(lambda page: set(map(letters, self.page(page).titles)))
        self._top = site.project.top if site.generator else site.project.root

    def pages(self) -> Iterable[str]:
        return (file for files in self._files_by_name.values() for file in files if format_of(file) is ASCIIDOC)

    def initial_attributes(self, page: str) -> InitialAttributes:
        name = page.rpartition("/")[2]
        own = {"docdir": parent(page), "docname": name.rpartition(".")[0], "docfilesuffix": extension_of(name)}
        return InitialAttributes(_ALWAYS | own | (_IN_A_SITE if self._site.generator else _ON_GITHUB))

    def lookup(self, source: str, written: str, role: str) -> Destination:
        key, page = LinkKey(source, role, written), self.page(source)
        contexts = self.contexts(key, [page])
        result = self._best(key, contexts or [LinkContext(source, page.attributes)])
        if isinstance(result, str) or (result and self.verdict(result) is Verdict.OK):
            return result
        if result is None and role == Role.ATTRIBUTE and "/" not in written:
            return None
        # A chapter may be right only in its book.
        others = self.contexts(key, [each for each in self.including_pages.get(source, ()) if each is not page])
        if others:
            result = self._best(key, others + contexts)
        if not contexts and not others and isinstance(result, Location) and self.verdict(result) is Verdict.BROKEN:
            return Location(result.path, evidence.CONDITIONAL_LINK, fragment=result.fragment)
        return result

    def _best(self, key: LinkKey, contexts: list[LinkContext]) -> Destination:
        """A doubt about an attribute gives way to a page that sets it."""
        results = [result for context in contexts if (result := self.in_context(key, context))]
        known = [each for each in results if not _lacks_an_attribute(each)]
        return min(known or results, key=lambda result: _BEST_FIRST.index(self.verdict(result)), default=None)

    def find_include(self, source: str, target: str, context: LinkContext) -> str | None:
        file = self._file(parent(source), target)
        return file if self.files.is_file(file) and self.project.holds(file) else None

    def _file(self, folder: str, target: str) -> str:
        """`{docdir}` makes a path absolute."""
        return join("/" if is_within(target, self._top) else folder, target)

    def locate(self, role: Role, source: str, target: str, context: LinkContext) -> Location:
        page, imagesdir = context.page, context.attributes.get("imagesdir", "")
        if role is Role.IMAGE and imagesdir and not target.startswith("/"):
            target = f"{imagesdir.rstrip('/')}/{target}"
        if "{" in target:
            return Location(join(parent(page), target), evidence.UNSET_ATTRIBUTE.named("imagesdir"))
        if role is Role.INCLUDE or is_within(target, self._top):
            location = self._on_disk(self._file(parent(source), target))
        elif role is Role.XREF:
            location = self._referred(source, context.attributes.get("relfileprefix", "") + target, page)
        else:
            location = routing.locate(self._site, page, target.replace("%20", " "))
        doubt = location.is_missing and self._doubt_about_file(role, source, target, context)
        return Location(location.path, doubt) if doubt else location

    def _on_disk(self, file: str) -> Location:
        if self.files.is_file(file):
            return found(file)
        if not is_within(file, self._top):
            return Location(file, evidence.OUTSIDE_PROJECT)
        return Location(file, self.project.why_absent(file) or evidence.NO_FILE)

    def _referred(self, source: str, target: str, page: str) -> Location:
        file = join(parent(page), target)
        names = [file.removesuffix(".adoc") + ending for ending in ASCIIDOC.extensions]
        included = [*names, join(parent(source), target)]
        if page != source and not self.page(page).files.isdisjoint(included):
            return found(page)  # A cross reference to a file that the page includes stays in the page.
        if not target.startswith("/") and (existing := self.files.first_file([file, *names])):
            return found(existing)
        if re.search(r"[:$@]", target):
            return Location(file, evidence.ADDRESS_IN_A_SITE.named("Antora"))
        if not self._site.generator:
            return routing.locate(self._site, page, target)
        address = routing.as_browser(self._site, page, re.sub(r"\.adoc$", ".html", target))
        return address if not address.is_missing or target.startswith("/") else self._on_disk(file)

    def _doubt_about_file(self, role: Role, source: str, target: str, context: LinkContext) -> Explanation | None:
        if self.project.settings.project == "repository":
            return None
        is_built, folders = self._is_built(source), self._folders_above(source)
        if role is Role.INCLUDE:
            is_elsewhere = is_built and any(self.files.is_file(join(folder, target)) for folder in folders)
            return evidence.BUILD_ATTRIBUTE.named("base_dir") if is_elsewhere else None
        name = "/" + re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(target))
        alike = [file for file in self._files_by_name.get(name.rpartition("/")[2], ()) if file.endswith(name)]
        if role is Role.IMAGE and not is_for_the_forge(source):
            in_image_folder = any(_IMAGE_FOLDER.search(file[len(self._top) : -len(name) + 1]) for file in alike)
            if (is_built and alike) or (in_image_folder and "imagesdir" not in context.attributes):
                return evidence.BUILD_ATTRIBUTE.named("imagesdir")
        if self._site.generator:
            return None
        stem = join(parent(context.page), target).removesuffix(".html")
        if target.endswith(".html") and any(self.files.is_file(stem + ending) for ending in ASCIIDOC.extensions):
            return evidence.RIGHT_IN_A_SITE
        if role is Role.XREF:
            # A browser stops at the root of the site, and the page may be in another format.
            others = (stem.removesuffix(".adoc") + ending for ending in (".md", ".html"))
            alike = [*(alike if "../" in target else ()), *filter(self.files.is_file, others)]
        is_address = target.startswith("/") or alike or (role is Role.LINK and is_page_like("/" + target))
        return evidence.RIGHT_IN_A_SITE if is_built and is_address else None

    def _is_built(self, source: str) -> bool:
        return bool(self._site.generator) or self._has_unknown_build(source)

    def _folders_above(self, path: str) -> list[str]:
        return [folder for folder in ancestors(parent(path)) if is_within(folder, self._top)]

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file in self.project.walk(self._top):
            files.setdefault(file.rpartition("/")[2], []).append(file)
        return files

    # Anchors

    def _find_anchors(self, page: str) -> frozenset[str]:
        return self._ids(page) | self.forge_anchors(page)

    def _ids(self, page: str) -> frozenset[str]:
        """GitHub, GitLab and jekyll-asciidoc make `low-tide` where Asciidoctor itself makes `_low_tide`."""
        ids, titles = UniqueIds(), self.page(page).titles
        hyphenated = [ids.add(section_id(title, "", "-"), "-") for title in titles]
        return frozenset([*self.page(page).ids, *hyphenated])

    def forge_anchors(self, page: str) -> frozenset[str]:
        """The forge also gives every heading an anchor of its own."""
        content = self.project.content(page)
        headings = [heading.text for heading in content.headings] if content and not self._site.generator else []
        readme = ["readme"] if page.rpartition("/")[2].lower().startswith("readme.") else []
        return frozenset([*numbered(map(github_slug, headings)), *readme]) - self._ids(page)

    def doubt_about_anchor(self, missing: MissingAnchor) -> Explanation | None:
        if doubt := super().doubt_about_anchor(missing):
            return doubt
        page, anchor = missing.page, missing.anchor
        if self._is_built(page) and letters(anchor) in self._loose_titles(page):
            return evidence.OTHER_SLUGS.named("A build")
        # A book may be put together by a list of chapters that is not AsciiDoc.
        is_elsewhere = self._may_be_a_chapter(page) and not self._all_ids.isdisjoint([anchor, plain_title(anchor)])
        return evidence.PARTIAL if is_elsewhere else None

    def _may_be_a_chapter(self, page: str) -> bool:
        content = self.project.content(page)
        has_title = content and content.headings and content.headings[0].level == 1
        return not is_for_the_forge(page) and not self._site.generator and (not has_title or self._is_built(page))

    @cached_property
    def _all_ids(self) -> set[str]:
        return {name for page in map(self.page, self.pages()) for name in (*page.ids, *page.ids_by_text)}


def _lacks_an_attribute(result: Destination) -> bool:
    why = result.evidence if isinstance(result, Location) else None
    return why is not None and why.sentence == evidence.UNSET_ATTRIBUTE.sentence
