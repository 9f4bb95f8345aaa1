"""Which language a page is in, and which a visitor wants."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from mendlink.suggest.pages import SitePage

# The languages that sites are commonly translated into; all of ISO 639 would take `/io/` and `/os/` for languages.
_CODES = (
    "af|ar|az|be|bg|bn|ca|cn|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|he|hi|hr|hu|hy|id|is|it|ja|jp|ka|kk|ko|lt|lv|"
    "mk|ms|nb|nl|nn|no|pl|pt|ro|ru|si|sk|sl|sq|sr|sv|sw|ta|te|th|tr|uk|ur|uz|vi|zh"
)
_FOLDER = re.compile(rf"(/(?:[^/?]+/)??)((?:{_CODES})(?:[_-](?:[a-z]{{2}}|han[st]|latn|419))?)(?:/|$)", re.IGNORECASE)
_COUNTRY_CODES = {"cn": "zh", "jp": "ja"}
_MAX_HEADER_LENGTH = 200


def tag(language: str) -> str:
    language = language.strip().lower().replace("_", "-")
    return _COUNTRY_CODES.get(language, language)


def primary(language: str) -> str:
    return tag(language).partition("-")[0]


def folder_of(path: str) -> tuple[str, str] | None:
    """What a path's first or second folder would say of its language: (what comes before it, the tag)."""
    found = _FOLDER.match(path)
    return (found[1].lower(), tag(found[2])) if found else None


def language_folders(pages: Sequence[SitePage]) -> set[tuple[str, str]]:
    """The folders that really are a language's, unlike the `/it/` of an IT department.

    Their pages declare it. Failing that, it takes a second such folder, or paths that also exist outside it.
    """
    paths = {page.path for page in pages}
    inside = defaultdict(list)
    for page in pages:
        if folder := folder_of(page.path):
            inside[folder].append(page)
    neighbours = Counter(parent for parent, _ in inside)

    def is_language(parent: str, language: str, pages: list[SitePage]) -> bool:
        if declared := [primary(page.language) for page in pages if page.language]:
            return primary(language) in declared
        mirrored = sum(_FOLDER.sub(r"\1", page.path, count=1) in paths for page in pages if page.path.count("/") > 1)
        return neighbours[parent] > 1 or 2 * mirrored > len(pages)

    return {folder for folder, pages in inside.items() if is_language(*folder, pages)}


def choose(wishes: Iterable[str], offered: Collection[str]) -> str | None:
    """The offered language that best matches the first preference that has a match."""
    for language in wishes:
        if language in offered:
            return language
        if related := [other for other in offered if primary(other) == primary(language)]:
            return min(related)
    return None


def preferences(header: str) -> list[str]:
    """The tags of an `Accept-Language` header, or of a lone tag, most wanted first."""
    qualities = {}
    for item in header[:_MAX_HEADER_LENGTH].split(","):
        language, _, parameter = item.partition(";")
        quality = re.search(r"q=([01](?:\.\d*)?)", parameter)
        qualities[tag(language)] = float(quality[1]) if quality else 1.0
    return sorted((language for language in qualities if qualities[language]), key=lambda each: -qualities[each])
