"""The pages that the `nav` of mkdocs.yml names, which are the site's menu."""

from collections.abc import Iterator

import yaml

from mendlink import urls
from mendlink.model import Occurrence


def nav_entries(text: str, source: str) -> Iterator[Occurrence]:
    """Entries that name a Markdown file. Others are addresses, or marks for a plugin."""
    depth, in_nav, previous = 0, False, ""
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            in_nav = in_nav if depth > 1 else previous == "nav"
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.ScalarEvent):
            previous, mark = event.value, event.start_mark
            is_file = previous.endswith(".md") and set(previous).isdisjoint("*|") and not urls.scheme_of(previous)
            if in_nav and depth > 1 and is_file and mark and not previous.startswith("/"):
                yield Occurrence(source, mark.line + 1, mark.column + 1, previous)
