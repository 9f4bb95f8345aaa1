"""The anchors that GitHub gives to headings."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

_NOT_PLAIN = lazy_regex(r"[^A-Za-z0-9_ -]")


def github_anchors(content: Content) -> Iterator[str]:
    """The anchors of a document that GitHub shows, and the ids that its author gave for other renderers."""
    yield from content.ids
    yield from (heading.id for heading in content.headings if heading.id)
    # GitHub shows `{#id}` as part of the heading. Renderers differ on the space that an image or a tag leaves.
    shown = [f"{one.text} {one.id}" if one.id and not one.html else one.text for one in content.headings]
    yield from numbered(map(github_slug, shown))
    yield from numbered(github_slug(text.strip()) for text in shown)


def github_slug(text: str) -> str:
    """Lower case; letters, marks, digits, `_` and `-` stay; each space becomes `-`."""
    return _NOT_PLAIN.sub(_kept, text.lower()).replace(" ", "-")


def numbered(slugs: Iterable[str], separator: str = "-") -> Iterator[str]:
    """The slugs, with `-1`, `-2`... after those that were taken already."""
    repeats: dict[str, int] = {}
    for slug in slugs:
        unique = slug
        while unique in repeats:
            repeats[slug] += 1
            unique = f"{slug}{separator}{repeats[slug]}"
        repeats[unique] = 0
        yield unique


def _kept(found: re.Match[str]) -> str:
    category = unicodedata.category(found[0])
    return found[0] if category[0] in "LM" or category in ("Nd", "Nl", "Pc") or found[0] == "\u200d" else ""
