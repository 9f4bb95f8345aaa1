"""Finding a renamed page by its title, which a dead link's path and text both still give."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from mendlink.suggest.address import Address, parse
from mendlink.suggest.names import in_other_edition, letters
from mendlink.suggest.pages import SitePage

MAX_TITLE_LENGTH = 200
BY_TITLE = "its title is the link's text and the old name"

_SEPARATOR = re.compile(r" (?:[|·•»–—-]|::) ")
_PAGES_TO_TELL = 3  # The site's name is known by being in this many titles.
_WORDS_TO_TELL = 4  # Shorter titles, such as "Logging" or "Release notes", recur in other sections.


def own_titles(pages: Sequence[SitePage]) -> list[str]:
    """The pages' titles, without the site's name that many begin or end with."""
    titles = [_SEPARATOR.split(page.title[:MAX_TITLE_LENGTH]) for page in pages]
    ends = Counter(end for parts in titles if len(parts) > 1 for end in {parts[0], parts[-1]})
    branding = {end for end, count in ends.items() if count >= max(_PAGES_TO_TELL, len(pages) / 4)}
    return [" ".join(part for part in parts if part not in branding) for parts in titles]


class TitleIndex:
    def __init__(self, pages: Sequence[SitePage]) -> None:
        self._by_title: dict[str, list[str]] = {}
        for page, title in zip(pages, own_titles(pages), strict=True):
            # On so small a site either end of a title may be the site's name.
            parts = _SEPARATOR.split(page.title[:MAX_TITLE_LENGTH]) if len(pages) <= _PAGES_TO_TELL else [title]
            for name in {letters(title), letters(parts[0]), letters(parts[-1])}:
                self._by_title.setdefault(name, []).append(page.path)
        self._pages = pages

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(parse(page.path).name for page in self._pages)

    def renamed(self, missing: str, texts: Iterable[str]) -> str | None:
        """The one page that is titled as the missing path is named and as a link to it reads.

        None if it has a rival: another page with that title or that name.
        """
        old = parse(missing)
        title = letters(" ".join(old.name_words))
        found = self._by_title.get(title, []) if title and title in map(letters, texts) else []
        if len(found) != 1 or "?" in missing or "?" in found[0] or in_other_edition(missing, found[0]):
            return None
        new = parse(found[0])
        if new.key == old.key or self._names[old.name] > (new.name == old.name):
            return None
        return found[0] if _may_be_one_page(old, new) else None


def _may_be_one_page(old: Address, new: Address) -> bool:
    """Not another post of a series, another record, or a page about the same thing in another section."""
    if (old.date and new.date and old.date != new.date) or not old.ids.keys() <= new.ids.keys():
        return False
    return old.folders == new.folders or len(old.name_words) >= _WORDS_TO_TELL
