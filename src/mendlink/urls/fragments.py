"""Whether a fragment finds its place in a page."""

import re
from collections.abc import Container
from urllib.parse import unquote

# The top of the page, hash routes, parameters for a script or a player, and line numbers.
_NEVER_FAILS = re.compile(
    r"(?i:top)?|[/!?].*|[^=]*=.*|[ln]\d+|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|lines?-\d+(?:[-:,]\d+)*", re.S
)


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
