"""What the name or the text of a template or a plugin shows, without running it."""

import re

from mendlink.lazy_regex import lazy_regex

# Plugins are too many to list, but one that changes addresses or ids mostly says so in its name.
CHANGES_LINKS = lazy_regex(
    r"(?i)slug|anchor|heading|header-?id|permalink|url|route|redirect|rewrit|alias|wiki|obsidian|link(?!ify|.?check|code)"
)
_ID = lazy_regex(r"\b(?:id|name)=[\"']?([^\"'{\s>]*)(\{?)|\{:? ?#([\w-]*)(\{)")


def mentions(code: str, name: str) -> bool:
    """Whether it has this name of a file or a folder in a string."""
    return bool(name) and name in code and re.search(rf"[\"'`/]{re.escape(name)}(?![\w-])", code) is not None


def variable_part(template: str, anchor: str, *, any_id: bool) -> str | None:
    """What a variable must hold for the template to make an anchor: "b" for `id="a-{{ x }}"` and `a-b`.

    None if it cannot make it. `any_id` counts an id that is all variable.
    """
    for found in _ID.finditer(template):
        start, is_open = found[1] or found[3] or "", found[2] or found[4]
        if anchor == start or (is_open and anchor.startswith(start) and (start or any_id)):
            return anchor.removeprefix(start)
    return None


def letters(text: str) -> str:
    """What all ways to make a slug of a text have in common."""
    return re.sub(r"[\W_]+", "", text.lower())
