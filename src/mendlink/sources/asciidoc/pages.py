"""An AsciiDoc file with all that it includes, as Asciidoctor's preprocessor puts it together."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from mendlink.extract.readers.asciidoc import attributes as attribute_syntax
from mendlink.extract.readers.asciidoc.elements import Anchor, AttributeEntry, Condition, Element, Link, Section
from mendlink.extract.readers.asciidoc.reader import written
from mendlink.extract.readers.asciidoc.section_ids import UniqueIds, plain_title, section_id
from mendlink.model.documents import AsciiDocRole as Role
from mendlink.sources.resolving.model import MAX_INCLUDED_FILES

MAX_INCLUDE_DEPTH = 64  # Asciidoctor's own limit.
MAX_ELEMENTS_A_PAGE = 1_000_000


class LinkContext(NamedTuple):
    """The page in which a link is shown, and the attributes at that point."""

    page: str
    attributes: Mapping[str, str]


class LinkKey(NamedTuple):
    source: str
    role: str
    written: str


class InitialAttributes(NamedTuple):
    """Those that a build gives to a page. The page cannot change the `locked` ones."""

    values: Mapping[str, str]
    locked: frozenset[str] = frozenset()


ReadElements = Callable[[str, str], list[Element]]  # It takes a file and an include's attribute list.
FindInclude = Callable[[str, str, LinkContext], str | None]  # It takes the including file and the target.


class Page:
    def __init__(self, path: str, initial: InitialAttributes, read: ReadElements, find_include: FindInclude) -> None:
        self.path = path
        self.ids = UniqueIds()
        self.titles: list[str] = []  # Those of the sections whose ids are generated, without markup.
        self.ids_by_text: dict[str, str] = {}
        self.conditional_ids: set[str] = set()  # Those that the page would have under other conditions.
        self.files = {path}
        self.unread_include: str | None = None
        self.has_unset_attribute_in_id = False
        self.first_values: dict[str, str] = {}  # What the page's own entries first set each attribute to.
        self.contexts: dict[LinkKey, list[LinkContext]] = {}
        self.attributes = dict(initial.values)
        self._locked, self._read, self._find_include = initial.locked, read, find_include
        self._context: LinkContext | None = None  # It is shared by the links between two attribute entries.
        self._held_links: dict[str, list[LinkKey]] = {}  # Those in the value of each attribute.
        self._has_title = False
        self._includes_left, self._elements_left = MAX_INCLUDED_FILES, MAX_ELEMENTS_A_PAGE
        self._add_file(path, "", 0)

    def _add_file(self, path: str, options: str, depth: int) -> None:
        skipped = 0  # How many conditions are open since the one that failed.
        elements = self._read(path, options)
        self._elements_left -= len(elements)
        for element in elements:
            if isinstance(element, Condition):
                if element.keyword == "endif":
                    skipped = max(0, skipped - 1)
                elif skipped or not attribute_syntax.holds(element, self.attributes):
                    skipped += 1
            elif skipped:
                self._skip(path, element)
            elif isinstance(element, AttributeEntry):
                self._set(element)
            elif isinstance(element, Link):
                self._add_link(path, element, depth)
            elif isinstance(element, Section):
                self._add_section(element, is_included=depth > 0)
            elif isinstance(element, Anchor):
                self._add_id(element.id, element.text)

    def _expanded(self, text: str) -> str:
        return attribute_syntax.expanded(text, self.attributes)

    def _set(self, entry: AttributeEntry) -> None:
        if entry.name in self._locked:
            return
        self._context = None
        self._held_links.pop(entry.name, None)
        if entry.value is None:
            self.attributes.pop(entry.name, None)
        else:
            self.attributes[entry.name] = value = attribute_syntax.value_of(entry.value, self.attributes)
            self.first_values.setdefault(entry.name, value)

    def _add_link(self, path: str, link: Link, depth: int) -> None:
        key = LinkKey(path, link.role, written(link))
        if link.attribute:
            self._held_links.setdefault(link.attribute, []).append(key)
            return
        self._context = context = self._context or LinkContext(self.path, self.attributes.copy())
        names = attribute_syntax.REFERENCE.findall(link.target)
        for each in (key, *(held for name in names for held in self._held_links.get(name.lower(), ()))):
            contexts = self.contexts.setdefault(each, [])
            if not contexts or contexts[-1] is not context:
                contexts.append(context)
        if link.role is not Role.INCLUDE or link.is_verbatim:
            return
        file = self._find_include(path, self._expanded(key.written), context)
        if file and depth < MAX_INCLUDE_DEPTH and self._includes_left and self._elements_left > 0:
            self._includes_left -= 1
            self.files.add(file)
            self._add_file(file, self._expanded(link.text), depth + 1)
        else:
            self.unread_include = self.unread_include or key.written

    def _add_section(self, section: Section, *, is_included: bool) -> None:
        title = self._expanded(section.title)
        is_page_title = section.level == 0 and not self._has_title and not is_included
        self._has_title = True
        if section.id:
            self._add_id(section.id, title)
        elif not is_page_title and "sectids" in self.attributes:
            self.has_unset_attribute_in_id |= attribute_syntax.REFERENCE.search(title) is not None
            self.titles.append(plain := plain_title(title))
            name = self.ids.add(self._id_of(plain), self.attributes.get("idseparator", "_"))
            self.ids_by_text.setdefault(plain, name)

    def _id_of(self, title: str) -> str:
        return section_id(title, self.attributes.get("idprefix", "_"), self.attributes.get("idseparator", "_"))

    def _add_id(self, name: str, text: str) -> None:
        name = self._expanded(name)
        self.has_unset_attribute_in_id |= "{" in name
        if name not in self.ids:
            self.ids.add(name)
        if text:
            self.ids_by_text.setdefault(plain_title(self._expanded(text)), name)

    def _skip(self, path: str, element: Element) -> None:
        if isinstance(element, Anchor):
            self.conditional_ids.add(self._expanded(element.id))
        elif isinstance(element, Section):
            title = plain_title(self._expanded(element.title))
            self.conditional_ids |= {title, self._expanded(element.id or "") or self._id_of(title)}
        elif isinstance(element, Link) and element.role is Role.INCLUDE and not element.is_verbatim:
            context = LinkContext(self.path, self.attributes)
            if file := self._find_include(path, self._expanded(written(element)), context):
                for inner in self._read(file, element.text) if self._elements_left > 0 else ():
                    self._elements_left -= 1
                    if not isinstance(inner, Link):
                        self._skip(file, inner)
