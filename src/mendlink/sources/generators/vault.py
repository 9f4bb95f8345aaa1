"""A folder of notes that link to each other by name, as Obsidian and Foam keep them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.positions import Lines
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.extract.readers.wikilinks import WIKILINK as WIKILINK_SYNTAX
from mendlink.extract.slugs import github_slug
from mendlink.model import Content, Kind, Occurrence, Reference
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.generator_table import unknown_generator_in
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.plain.repository import repository
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel, SourceText, UnsureAnchors
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.references import WIKILINK, NamedLink, parse_with_named_links
from mendlink.sources.resolving.routes import Route, RouteKind
from mendlink.sources.resolving.routing import locate

_BLOCK_ID = re.compile(r"(?<![\w\[#])(\^[A-Za-z0-9-]++)[ \t|]*+\r?$", re.M)
_HEADING = re.compile(r"^[ \t>]*+#{1,6}[ \t]++(.{1,1000})", re.M)
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,1000})\]:", re.M)
_COMMENT_MARK = re.compile("%%")
# A template's blank, a shell's test, or a list of numbers.
_NO_NAME = re.compile(r"\{\{|<%|\$\{|^\s.*\s$|^[\d\s.+-]*,[\d\s.,+-]*$|^(?:TOC|toc|_TOC_)$")
_ATTACHMENT = re.compile(r"(?i)\.(?:md|png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|webm|mov|canvas|base)$")


class VaultRules(NamedTuple):
    heading_key: Callable[[str], str]  # A link finds a heading whose text gives the same key.
    templates: Sequence[str] = ()  # Folders whose notes are filled in later, and so are not checked.
    attachments: Sequence[str] = ()
    index_names: Sequence[str] = ()  # The notes that stand for their folder.
    markdown_links_by_name: bool = False
    uses_definitions: bool = False  # `[name]: path` says where `[[name]]` leads.
    has_comments: bool = False  # They are written as `%% text %%`.


class Vault:
    def __init__(self, project: ProjectFiles, rules: VaultRules) -> None:
        self.project, self.files, self.root, self._rules = project, project.files, project.root, rules
        self._unchecked = [project.path(name) for name in (".obsidian", ".foam", ".trash", *rules.templates)]
        # Notes are also read on GitHub, so a Markdown link that works there is left alone.
        self._repository = repository(ProjectFiles(project.context, self.files.repository_of(self.root) or self.root))
        self._headings_of = cache(self._find_headings)
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.root,
            find_routes=lambda: (Route("/" + relative(path, self.root), RouteKind.PAGE, path) for path in self._notes),
            owns=self._owns,
            parse=self._parse,
            heading_ids=self._heading_ids,
            rewrites_raw_html=True,
            expand=self._expand,
            lookup=lambda source, link: locate(self._repository, source, link),
            lookup_absolute=self._repository.lookup_absolute,
            lookup_reference=lambda source, written, _: self._wikilink(source, written),
            paths_to=self._names_of,
            spell_anchor=_spell_anchor,
            unsure_anchors=[UnsureAnchors(evidence.PLUGIN.named("Excalidraw"), r"\^", "^excalidraw-plugin:")],
            unknown_plugins=self._publishers,
        )

    def _owns(self, path: str) -> bool:
        is_hidden = "/." in "/" + relative(path, self.root) and not self._is_unchecked(path)
        return is_within(path, self.root) and format_of(path) is MARKDOWN and not is_hidden

    def _is_unchecked(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._unchecked)

    def _publishers(self) -> Iterator[str]:
        folders = (folder for folder in ancestors(self.root) if is_within(folder, self._repository.project.root))
        others = (unknown_generator_in(self.files, folder) for folder in folders)
        return (f"the config of {other.generator.name}" for other in others if other)

    # Reading

    def _parse(self, page: SourceText) -> Content:
        text = page.text
        defined = set(_DEFINITION.findall(text.lower())) if self._rules.uses_definitions else set()
        links = [
            NamedLink(
                *link.span(),
                WIKILINK,
                link["target"].strip(),
                link["text"] or "",
                Kind.EMBED if link["embed"] else Kind.LINK,
            )
            for link in outside_code(WIKILINK_SYNTAX, text)
            if not _NO_NAME.search(link["target"]) and link[0].lower().strip("![]") not in defined
        ]
        start, lines = read_front_matter(text).end, Lines(text)
        marks = [
            mark for mark in outside_code(_COMMENT_MARK, text) if self._rules.has_comments and mark.start() >= start
        ]
        comments = [Patch(first.start(), last.end(), "") for first, last in zip(marks[::2], marks[1::2], strict=False)]
        content = parse_with_named_links(page, [link for link in links if link.start >= start], comments)
        if self._is_unchecked(page.path):
            return Content(headings=content.headings)
        properties = [
            Reference(WIKILINK, Occurrence(page.name, *lines.position(link.start), link.written, link.text))
            for link in links
            if link.start < start and text[link.start - 1] in "\"'" and text[link.end] in "\"'"
        ]
        return replace(content, references=properties + content.references, ids=content.ids + _BLOCK_ID.findall(text))

    # Files

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in sorted(self.project.walk(self.root), key=lambda path: (len(path), path)):
            files.setdefault(_folded(path.rpartition("/")[2]), []).append(path)
        return files

    @cached_property
    def _notes(self) -> list[str]:
        return [path for paths in self._by_name.values() for path in paths if format_of(path) is MARKDOWN]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        fronts = ((note, self.project.front_matter(note)) for note in self._notes)
        return {_folded(name): note for note, front in fronts for name in front.texts("aliases") + front.texts("alias")}

    def _matches(self, source: str, name: str) -> list[str]:
        """The files that a name may mean, the likeliest first."""
        for path in (f"{name}.md", name, *(f"{name.rstrip('/')}/{index}" for index in self._rules.index_names)):
            exact = [_folded(join(start, path)) for start in (parent(source), self.root)]
            same_named = self._by_name.get(_folded(path.rpartition("/")[2]), [])
            alike = (
                file for file in same_named if _folded(file) in exact or _folded(file).endswith(_folded("/" + path))
            )
            if files := sorted(
                alike, key=lambda file: (_folded(file) not in exact, not is_within(file, parent(source)))
            ):
                return files
        return []

    def _wikilink(self, source: str, written: str) -> Location:
        name, _, anchor = (part.strip() for part in written.partition("#"))
        files = self._matches(source, name) if name else [source]
        # Which of several is opened depends on the program, so the anchor may be in any.
        file = next(
            (file for file in files[:20] if anchor and self._anchor_in(file, anchor)), files[0] if files else None
        )
        if file:
            location = found(file) if format_of(file) is MARKDOWN else Location(file, evidence.FILE_FOUND)
            return location._replace(fragment=self._anchor_in(file, anchor) or anchor) if location.page else location
        if note := self._aliases.get(_folded(name)):
            return Location(note, evidence.NOTE_ALIAS.named(self.files.shown(note)))
        name += "" if _ATTACHMENT.search(name) else ".md"
        file = join(parent(source) if name.startswith(".") else self.root, name)
        if not is_within(file, self.root):
            return Location(file, evidence.OUTSIDE_PROJECT)
        kept_in = [] if name.endswith(".md") else [self.project.path(folder) for folder in self._rules.attachments]
        tried = [file, *(join(folder, name) for folder in (parent(source), *kept_in))]
        doubt = next(filter(None, map(self.project.why_absent, tried)), None)
        return Location(file, doubt or evidence.NO_SUCH_NAME.named(f"{name} in the vault"))

    def _expand(self, source: str, written: str) -> str | Location:
        """For Markdown's own links."""
        if urls.scheme_of(written) or written.startswith("//") or urls.is_placeholder(written):
            return written
        link, _, fragment = written.partition("#")
        link, anchor = unquote(link.partition("?")[0], errors="replace"), unquote(fragment, errors="replace")
        location = locate(self._repository, source, link) if link else found(source)
        if not location.is_ok:
            is_named = self._rules.markdown_links_by_name
            name = link if is_named or link.startswith((".", "/")) else f"./{link}"
            if (by_name := self._wikilink(source, f"{name}#{anchor}")).is_missing:
                return location
            location = by_name
        if not (page := location.page) or not anchor:
            return location._replace(fragment=fragment)
        if anchor in self._repository.anchors(page) or anchor.lower() in self._repository.anchors(page):
            return location._replace(page=None, fragment=fragment, evidence=evidence.ANCHOR_FOUND)
        return location._replace(fragment=self._anchor_in(page, anchor) or fragment)

    def _names_of(self, file: str, old: str, role: str) -> Iterator[str]:
        """The shortest name that no other file has; but a link that had folders keeps as many."""
        names = relative(file if old.endswith(".md") else file.removesuffix(".md"), self.root).split("/")
        if role != WIKILINK or old.startswith((".", "/")):
            return
        for count in range(min(old.count("/") + 1, len(names)), len(names) + 1):
            name = "/".join(names[-count:])
            if count == len(names) or self._matches(self.root + "/\0/", name) == [file]:
                yield name

    # Headings

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        """Each heading as a wikilink would name it."""
        return (" ".join(re.sub(r"[#|^:\\\[\]]|%%", " ", heading.text).split()) for heading in content.headings)

    def _find_headings(self, page: str) -> dict[str, str]:
        """Anchors by their keys. Obsidian compares a heading as it is written, with its markup."""
        key, content = self._rules.heading_key, self.project.content(page) or Content()
        anchors = {
            key(heading.text.strip()): name
            for heading, name in zip(content.headings, self._heading_ids(page, content), strict=True)
        }
        anchors |= {key(name): name for name in sorted(self.site.anchors(page)) if not name.startswith("^")}
        marked_up = (line[1].strip().rstrip("#").strip() for line in outside_code(_HEADING, self.project.text(page)))
        first = next(iter(anchors.values()), "")
        return {key(line): first for line in marked_up} | anchors

    def _anchor_in(self, page: str, anchor: str) -> str:
        """The page's own spelling of `Heading`, `Heading#Subheading` or `^block`; empty if it has none such."""
        if not anchor or format_of(page) is not MARKDOWN:
            return ""
        if (last := anchor.rpartition("#")[2]).startswith("^"):
            return next((name for name in (last, last.lower()) if name in self.site.anchors(page)), "")
        names = [
            self._headings_of(page).get(self._rules.heading_key(part.strip()), "") for part in anchor.split("#") if part
        ]
        return names[-1] if names and all(names) else ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _spell_anchor(anchor: str, old: str, role: str) -> str:
    """A Markdown link that was written for GitHub stays so."""
    return github_slug(anchor) if not role and old == github_slug(old) and not anchor.startswith("^") else anchor
