"""Judging an AsciiDoc link in each page that shows it. A subclass says how its site finds files."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.formats import ASCIIDOC, extension_of, format_of
from mendlink.extract.readers.asciidoc.attributes import REFERENCE, expanded
from mendlink.extract.readers.asciidoc.elements import Element
from mendlink.extract.readers.asciidoc.reader import read_elements
from mendlink.extract.readers.asciidoc.regions import included_part
from mendlink.extract.readers.asciidoc.section_ids import plain_title
from mendlink.model import Verdict
from mendlink.model.documents import AsciiDocRole as Role
from mendlink.sources.asciidoc.pages import InitialAttributes, LinkContext, LinkKey, Page
from mendlink.sources.files import join, parent
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.urls.fragments import anchor_of

Destination = str | Location | None  # A URL, a local target, or no link at all.

_MACRO_IN_ATTRIBUTE = re.compile(r"(link:|xref:)?([^\[\]]+)")


class AsciiDocLinks(ABC):
    def __init__(self, project: ProjectFiles) -> None:
        self.project, self.files = project, project.files
        self.page, self._anchors = cache(self._make_page), cache(self._find_anchors)
        self._elements, self._links_in = cache(self._read), cache(self._find_links)
        self._contexts_of = cache(self._find_contexts)

    @abstractmethod
    def pages(self) -> Iterable[str]:
        """The files that are shown as pages."""

    @abstractmethod
    def initial_attributes(self, page: str) -> InitialAttributes: ...

    @abstractmethod
    def locate(self, role: Role, source: str, target: str, context: LinkContext) -> Location:
        """`target` has its attributes filled in and no fragment. The role is `LINK`, `XREF`, `IMAGE` or `INCLUDE`."""

    @abstractmethod
    def find_include(self, source: str, target: str, context: LinkContext) -> str | None:
        """Pages are being put together when this is called, so it must not ask for one."""

    @abstractmethod
    def lookup(self, source: str, written: str, role: str) -> Destination:
        """A site model's `lookup_reference`."""

    def _make_page(self, path: str) -> Page:
        return Page(path, self.initial_attributes(path), self._elements, self.find_include)

    def _read(self, path: str, options: str) -> list[Element]:
        if "tag" in options or "lines" in options:
            return read_elements(included_part(self.project.text(path), options))
        return self._elements(path, "") if options else read_elements(self.project.text(path))

    def anchors(self, page: str) -> frozenset[str]:
        return self._anchors(page)

    def forge_anchors(self, page: str) -> frozenset[str]:
        """Those of `anchors` that no build of the page has. A link may lead to one, but is not mended to."""
        return frozenset()

    def _find_anchors(self, page: str) -> frozenset[str]:
        return frozenset(self.page(page).ids)

    @cached_property
    def including_pages(self) -> dict[str, list[Page]]:
        """For each file, the pages that it is or that take it in."""
        pages: dict[str, list[Page]] = {}
        for page in map(self.page, self.pages()):
            for file in page.files:
                pages.setdefault(file, []).append(page)
        return pages

    def contexts(self, key: LinkKey, pages: Sequence[Page]) -> list[LinkContext]:
        """Empty if a condition or a tag hides the link in all these pages."""
        if contexts := [context for page in pages for context in page.contexts.get(key, ())]:
            return contexts
        if key in self._links_in(key.source):
            return []
        # `fix` asks about links that are not written yet. Those must work wherever their like do.
        return [context for page in pages for context in self._contexts_of(page.path, key.source, key.role)]

    def _find_contexts(self, page: str, source: str, role: str) -> list[LinkContext]:
        alike = (each for key, each in self.page(page).contexts.items() if key[:2] == (source, role))
        return list({id(context): context for contexts in alike for context in contexts}.values())

    def _find_links(self, source: str) -> set[LinkKey]:
        content = self.project.content(source)
        return {LinkKey(source, each.role, each.occurrence.written) for each in (content.references if content else ())}

    def in_context(self, key: LinkKey, context: LinkContext) -> Destination:
        source, role, target = key.source, Role(key.role), expanded(key.written, context.attributes)
        unset = REFERENCE.search(target)
        if role in (Role.ATTRIBUTE, Role.ATTRIBUTE_WITH_TEXT):
            parts, has_text = _MACRO_IN_ATTRIBUTE.fullmatch(target), role is Role.ATTRIBUTE_WITH_TEXT
            if parts and parts[1] and has_text:
                role, target = Role(parts[1]), parts[2]
            elif parts and urls.has_web_scheme(target):
                return target.split()[0]
            elif not (has_text and unset and unset.start() == 0):
                return None
        if role is Role.IMAGE and urls.has_web_scheme(folder := context.attributes.get("imagesdir", "")):
            target = self.remote_image(folder, target)
        if urls.has_web_scheme(target) or target.startswith(("data:", "//")):
            return target
        if role is Role.LINK and urls.scheme_of(target):
            return target
        if unset:
            return Location(join(parent(source), target), evidence.UNSET_ATTRIBUTE.named(unset[0]))
        if role in (Role.IMAGE, Role.INCLUDE):
            return self.locate(role, source, target, context)._replace(page=None)
        path, mark, fragment = target.partition("#")
        if role is Role.LINK:
            path = unquote(path.partition("?")[0], errors="replace")
        elif not mark and (role is Role.SHORT_XREF or not extension_of(path)):
            path, fragment = "", self._id_named(context.page, path)
        if not path:
            return found(context.page)._replace(page=context.page, fragment=fragment)
        if role is not Role.LINK:
            # `<<a.b#c>>` names `a.b.adoc`, and `xref:a.b#c[]` names `a.b`.
            is_whole = format_of(path) is ASCIIDOC if role is Role.SHORT_XREF else extension_of(path)
            role, path = Role.XREF, path if is_whole else path + ".adoc"
        return self.locate(role, source, path, context)._replace(fragment=fragment)

    def remote_image(self, imagesdir: str, target: str) -> str:
        return target if urls.scheme_of(target) or target.startswith("/") else f"{imagesdir.rstrip('/')}/{target}"

    def _id_named(self, page: str, name: str) -> str:
        """A cross reference may give a title in place of an id, if that has a space or a capital."""
        if name in self.anchors(page) or (name == name.lower() and " " not in name):
            return name
        return self.page(page).ids_by_text.get(plain_title(" ".join(name.split())), name)

    def verdict(self, destination: Destination) -> Verdict:
        if not isinstance(destination, Location) or destination.evidence is None:
            return Verdict.OK
        page, anchor = destination.page, unquote(destination.fragment)
        if not page or format_of(page) is not ASCIIDOC or not anchor_of(anchor) or anchor in self.anchors(page):
            return destination.evidence.reason.verdict
        return Verdict.UNVERIFIED if self.doubt_about_anchor(MissingAnchor(page, anchor, "", False)) else Verdict.BROKEN

    def doubt_about_anchor(self, missing: MissingAnchor) -> Explanation | None:
        page = self.page(missing.page)
        if page.unread_include:
            return evidence.UNREAD_INCLUDE.named(page.unread_include)
        if missing.anchor in page.conditional_ids:
            return evidence.CONDITIONAL_ID
        if missing.anchor in ("toc", "toctitle", "preamble", "footnotes") or missing.anchor.startswith("_footnote"):
            return evidence.GENERATOR.named("Asciidoctor")
        return evidence.MARKUP.named("an attribute that a build sets") if page.has_unset_attribute_in_id else None
