"""What the name or the text of a template or a plugin shows, without running it."""

import re
from functools import lru_cache

from mendlink.lazy_regex import lazy_regex

# Plugins are too many to list, but one that changes addresses or ids mostly says so in its name.
CHANGES_LINKS = lazy_regex(
    r"(?i)slug|anchor|heading|header-?id|permalink|url|route|redirect|rewrit|alias|wiki|obsidian|link(?!ify|.?check|code)"
)
_ID = lazy_regex(r"\b(?:id|name)=[\"']?([^\"'{\s>]*)(\{?)|\{:? ?#([\w-]*)(\{)")
_LONGEST_START = 1000


def mentions(code: str, name: str) -> bool:
    """Whether it has this name of a file or a folder in a string."""
    return bool(name) and name in code and re.search(rf"[\"'`/]{re.escape(name)}(?![\w-])", code) is not None


def variable_part(template: str, anchor: str, *, any_id: bool) -> str | None:
    """What a variable must hold for the template to make an anchor: "b" for `id="a-{{ x }}"` and `a-b`.

    None if it cannot make it. `any_id` counts an id that is all variable.
    """
    whole, starts = _ids_in(template)
    lengths = range(0 if any_id else 1, min(len(anchor), _LONGEST_START) + 1)
    found = [(starts[anchor[:length]], anchor[length:]) for length in lengths if anchor[:length] in starts]
    found += [(whole[anchor], "")] if anchor in whole else []
    return min(found)[1] if found else None


@lru_cache(maxsize=32)
def _ids_in(template: str) -> tuple[dict[str, int], dict[str, int]]:
    """The fixed part of each id with its first offset; and the same for only those that a variable completes."""
    whole: dict[str, int] = {}
    starts: dict[str, int] = {}
    for found in _ID.finditer(template):
        start = found[1] or found[3] or ""
        whole.setdefault(start, found.start())
        if found[2] or found[4]:
            starts.setdefault(start, found.start())
    return whole, starts


def letters(text: str) -> str:
    """What all ways to make a slug of a text have in common."""
    return re.sub(r"[\W_]+", "", text.lower())
