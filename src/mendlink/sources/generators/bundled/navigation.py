"""Sidebars and menus that are plain data in JavaScript or JSON, as documents with links."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from mendlink import urls
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines
from mendlink.model import Content, Occurrence, Reference
from mendlink.sources.generators.bundled.modules import Modules
from mendlink.sources.generators.javascript import Literal
from mendlink.sources.resolving.model import SourceText

MAX_ITEMS = 200_000

T = TypeVar("T")


class Entry(NamedTuple):
    """`role` tells the model's `lookup_reference` how to read the link. One that is no `Literal` is passed over."""

    role: str
    link: object
    label: object = ""


def descendants(start: T, children: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Constants that name one another can make a small file stand for billions of items, hence the limit."""
    waiting, left = [start], MAX_ITEMS
    while waiting:
        yield (item := waiting.pop())
        if left > 0:
            left -= len(more := list(children(item)))
            waiting += more


def values_in(value: object) -> Iterator[object]:
    """At any depth."""
    return descendants(value, lambda item: item.values() if isinstance(item, dict) else listed(item))


def tables_in(value: object) -> Iterator[dict[str, object]]:
    return (item for item in values_in(value) if isinstance(item, dict))


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


class Navigation:
    """`find(modules, start)` gives the entries that each of `starts`, and the files that it imports, have."""

    def __init__(
        self, modules: Modules, starts: Iterable[str], find: Callable[[Modules, str], Iterable[Entry]]
    ) -> None:
        self._modules, self._find = modules, find
        self._starts: dict[str, dict[str, None]] = {}
        self._entries: dict[str, list[Entry]] = {}
        for start in starts:
            for entry in find(modules, start):
                if isinstance(entry.link, Literal):
                    self._starts.setdefault(entry.link.file, {})[start] = None
                    self._entries.setdefault(entry.link.file, []).append(entry)
        self.files = list(self._starts)

    def __contains__(self, path: str) -> bool:
        return path in self._starts

    def parse(self, page: SourceText) -> Content:
        entries = self._entries[page.path]
        if page.text != self._modules.texts[page.path]:  # `fix` reads the result of its edits.
            edited = Modules(self._modules.project, {page.path: page.text})
            entries = [entry for start in self._starts[page.path] for entry in self._find(edited, start)]
        lines, found = Lines(page.text), {}
        for role, link, label in entries:
            if isinstance(link, Literal) and link and link.file == page.path:
                text = str(label) if isinstance(label, str) else ""
                found[link.offset] = Reference(
                    role, Occurrence(page.name, *lines.position(link.offset), str(link), text)
                )
        links = [found[offset] for offset in sorted(found)]
        absolute = [each.occurrence for each in links if _is_absolute(each.occurrence.written)]
        local = [each for each in links if not _is_absolute(each.occurrence.written)]
        return IgnoredLines(page.text).applied_to(Content(absolute, references=local))


def _is_absolute(link: str) -> bool:
    return urls.scheme_of(link) is not None or link.startswith("//")
