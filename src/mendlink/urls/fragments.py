"""Whether a fragment finds its place in a page."""

import re
from collections.abc import Container
from urllib.parse import unquote

from mendlink.lazy_regex import lazy_regex

# The top of the page, hash routes, parameters for a script or a player, and line numbers.
_NEVER_FAILS = lazy_regex(
    r"(?i:top)?|[/!?].*|[^=]*=.*|[ln]\d+|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|lines?-\d+(?:[-:,]\d+)*", re.S
)
# A path or a structure, a sigil, coordinates, or a long token.
_UNLIKE_AN_ID = lazy_regex(r"[/|&;{}\[\]]|^[:@~*]|^-?[\d.]+,-?\d|^(?=.*\d)(?=.*[A-Z])[A-Za-z\d+]{32}")


def anchor_of(fragment: str) -> str | None:
    """The part of a fragment that must be an id in the page; None if the fragment can never fail."""
    name = fragment.partition(":~:")[0]
    return None if _NEVER_FAILS.fullmatch(name) else name


def has_anchor(ids: Container[str], name: str) -> bool:
    """Browsers try the name as written, then decoded; forges put `user-content-` before authors' ids."""
    if name in ids:
        return True
    decoded = unquote(name)
    return decoded in ids or f"user-content-{decoded}" in ids or f"user-content-{name}" in ids


def may_be_for_a_script(name: str) -> bool:
    """Whether a fragment looks like a route or an application's state, as Zulip's `#narrow/stream/…` does."""
    return _UNLIKE_AN_ID.search(unquote(name[:500])) is not None
