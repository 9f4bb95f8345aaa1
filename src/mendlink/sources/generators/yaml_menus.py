"""The entries of a menu that is written in YAML, each at its place in the file."""

from collections.abc import Callable, Iterator

import yaml

from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.readers.front_matter import MAX_FRONT_MATTER_DEPTH
from mendlink.model import Content, Occurrence
from mendlink.sources.resolving.model import SourceText


def menu_entries(page: SourceText, link_in: Callable[[list[str], str], str | None]) -> Content:
    """`link_in` is given the keys above each value, and the value. It returns the link that the value starts with."""
    return IgnoredLines(page.text).applied_to(Content(list(_entries(page, link_in))))


def _entries(page: SourceText, link_in: Callable[[list[str], str], str | None]) -> Iterator[Occurrence]:
    keys: list[str | None] = []  # For each open collection: its current key; "" in a list; None if a key comes next.
    try:
        for event in yaml.parse(page.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(None if isinstance(event, yaml.MappingStartEvent) else "")
                if len(keys) > MAX_FRONT_MATTER_DEPTH:
                    raise ValueError("it is nested too deeply")
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif isinstance(event, yaml.ScalarEvent) and keys and keys[-1] is None:
                keys[-1] = event.value or " "
                continue
            elif isinstance(event, yaml.ScalarEvent) and (mark := event.start_mark):
                link = link_in([key for key in keys if key], event.value)
                if link:
                    yield Occurrence(page.name, mark.line + 1, mark.column + 1 + (event.style in ("'", '"')), link)
            if keys and keys[-1]:
                keys[-1] = None
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None
