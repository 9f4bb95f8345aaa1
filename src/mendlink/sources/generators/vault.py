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
from mendlink.extract.positions import Lines, with_line_feeds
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
from mendlink.sources.resolving.routes import Route, RouteKind, route_from
from mendlink.sources.resolving.routing import locate

MAX_SAME_NAMED = 20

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
        self._keys_of = cache(self._find_keys)
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.root,
            find_routes=lambda: (Route("/" + relative(path, self.root), RouteKind.PAGE, path) for path in self._notes),
            owns=self._owns,
            parse=self._parse,
            heading_ids=_heading_names,
            rewrites_raw_html=True,
            expand=self._markdown_link,
            lookup=lambda source, link: locate(self._repository, source, link),
            lookup_absolute=self._repository.lookup_absolute,
            lookup_reference=self._wikilink,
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
        text = with_line_feeds(page.text)
        start, lines = read_front_matter(text).end, Lines(text)
        links = list(self._wikilinks_in(text))
        marks = outside_code(_COMMENT_MARK, text) if self._rules.has_comments else []
        edges = [mark.start() for mark in marks if mark.start() >= start]
        comments = [Patch(first, last + 2, "") for first, last in zip(edges[::2], edges[1::2], strict=False)]
        content = parse_with_named_links(page, [link for link in links if link.start >= start], comments)
        if self._is_unchecked(page.path):
            return Content(headings=content.headings)
        properties = [
            Reference(WIKILINK, Occurrence(page.name, *lines.position(link.start), link.written, link.text))
            for link in links
            if link.start < start and text[link.start - 1] in "\"'" and text.startswith(("'", '"'), link.end)
        ]
        return replace(content, references=properties + content.references, ids=content.ids + _BLOCK_ID.findall(text))

    def _wikilinks_in(self, text: str) -> Iterator[NamedLink]:
        defined = set(_DEFINITION.findall(text.lower())) if self._rules.uses_definitions else set()
        for link in outside_code(WIKILINK_SYNTAX, text):
            before = text[max(0, link.start() - 200) : link.start()]
            is_code = before.rfind("<code>") > before.rfind("</code>")
            if not is_code and not _NO_NAME.search(link["target"]) and link[0].lower().strip("![]") not in defined:
                kind = Kind.EMBED if link["embed"] else Kind.LINK
                yield NamedLink(*link.span(), WIKILINK, link["target"].strip(), link["text"] or "", kind)

    # Files

    @cached_property
    def _files(self) -> list[str]:
        return sorted(self.project.walk(self.root), key=lambda path: (len(path), path))

    @cached_property
    def _by_end(self) -> dict[str, list[str]]:
        """By each end of its path. The whole path starts with `/`."""
        files: dict[str, list[str]] = {}
        for path in self._files:
            names = _folded("/" + relative(path, self.root)).split("/")
            for start in range(len(names)):
                files.setdefault("/".join(names[start:]), []).append(path)
        return files

    @cached_property
    def _notes(self) -> list[str]:
        return [path for path in self._files if format_of(path) is MARKDOWN]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        fronts = ((note, self.project.front_matter(note)) for note in self._notes)
        return {_folded(name): note for note, front in fronts for name in front.texts("aliases") + front.texts("alias")}

    def _matches(self, source: str, name: str) -> list[str]:
        """The files that a name may mean, the likeliest first. Too many `..` stop at the top of the vault."""
        here = "/" + relative(source, self.root)
        for path in (f"{name}.md", name, *(f"{name.rstrip('/')}/{index}" for index in self._rules.index_names)):
            ends = [route_from(here, path), *([] if path.startswith(("./", "../")) else ["/" + path, path])]
            if files := [file for end in ends for file in self._by_end.get(_folded(end), [])[:MAX_SAME_NAMED]]:
                return files
        return []

    def _by_name(self, source: str, name: str, anchor: str) -> Location:
        if files := self._matches(source, name) if name else [source]:
            # Which of several is opened depends on the program, so the anchor may be in any.
            file = next((file for file in files if self._has_anchor(file, anchor)), files[0])
            if format_of(file) is not MARKDOWN:
                return Location(file, evidence.FILE_FOUND)
            return self._in_note(file, anchor)
        if note := self._aliases.get(_folded(name)):
            return Location(note, evidence.NOTE_ALIAS.named(self.files.shown(note)))
        name += "" if _ATTACHMENT.search(name) else ".md"
        file = join(self.root, route_from("/" + relative(source, self.root) if name.startswith(".") else "/", name))
        kept_in = [] if name.endswith(".md") else [self.project.path(folder) for folder in self._rules.attachments]
        tried = [file, *(join(folder, name) for folder in (parent(source), *kept_in))]
        doubt = next(filter(None, map(self.project.why_absent, tried)), None)
        return Location(file, doubt or evidence.NO_SUCH_NAME.named(f"{name} in the vault"))

    def _in_note(self, note: str, anchor: str, *, is_known: bool = False) -> Location:
        if is_known or self._has_anchor(note, anchor):
            return Location(note, evidence.ANCHOR_FOUND, fragment=anchor)
        return found(note)._replace(fragment=anchor)

    def _wikilink(self, source: str, written: str, role: str) -> Location:
        name, _, anchor = written.partition("#")
        return self._by_name(source, name.strip(), anchor.strip())

    def _markdown_link(self, source: str, written: str) -> str | Location:
        if urls.scheme_of(written) or written.startswith("//") or urls.is_placeholder(written):
            return written
        link, _, anchor = written.partition("#")
        link, anchor = unquote(link.partition("?")[0], errors="replace"), unquote(anchor, errors="replace")
        location = locate(self._repository, source, link) if link else found(source)
        if not location.is_ok:
            name = link if self._rules.markdown_links_by_name or link.startswith("/") else f"./{link}"
            by_name = self._by_name(source, name, anchor)
            # `../../issues` may be a page of the forge, but `../../a.png` can only be a file of the vault.
            is_file = (
                location.evidence is evidence.OUTSIDE_REPOSITORY and _ATTACHMENT.search(link) and "/blob/" not in link
            )
            location = location if by_name.is_missing and not is_file else by_name
        if not (page := location.page) or not anchor or format_of(page) is not MARKDOWN:
            return location._replace(fragment=anchor)
        return self._in_note(
            page, anchor, is_known=not self._repository.anchors(page).isdisjoint({anchor, anchor.lower()})
        )

    def _names_of(self, file: str, old: str, role: str) -> Iterator[str]:
        """The shortest name that no other file has; but a link that had folders keeps as many."""
        if role != WIKILINK or old.startswith((".", "/")) or not is_within(file, self.root):
            return
        names = relative(file, self.root).split("/")
        for count in range(min(old.count("/") + 1, len(names)), len(names) + 1):
            name = "/".join(names[-count:])
            if count == len(names) or self._by_end.get(_folded(name)) == [file]:
                yield name if old.endswith(".md") else name.removesuffix(".md")

    # Headings

    def _find_keys(self, note: str) -> set[str]:
        """Obsidian compares a heading as it is written, with its markup."""
        headings = (self.project.content(note) or Content()).headings
        as_written = (line[1].strip().rstrip("#") for line in outside_code(_HEADING, self.project.text(note)))
        names = (name for name in self.site.anchors(note) if not name.startswith("^"))
        return {
            self._rules.heading_key(text.strip()) for text in (*(each.text for each in headings), *as_written, *names)
        }

    def _has_anchor(self, note: str, anchor: str) -> bool:
        """For `Heading`, `Heading#Subheading` or `^block`."""
        if not anchor or format_of(note) is not MARKDOWN:
            return False
        if (last := anchor.rpartition("#")[2]).startswith("^"):
            return not self.site.anchors(note).isdisjoint({last, last.lower()})
        return all(self._rules.heading_key(part.strip()) in self._keys_of(note) for part in anchor.split("#") if part)


def _heading_names(note: str, content: Content) -> Iterator[str]:
    """Each heading as a wikilink would name it."""
    return (" ".join(re.sub(r"[#|^:\\\[\]]|%%", " ", heading.text).split()) for heading in content.headings)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _spell_anchor(anchor: str, old: str, role: str) -> str:
    """A Markdown link that was written for GitHub stays so."""
    return github_slug(anchor) if not role and old == github_slug(old) and not anchor.startswith("^") else anchor
