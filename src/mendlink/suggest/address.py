"""A path split into folders, name, date and ids, so that paths in different URL styles can be compared."""

import re
import unicodedata
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from msgspec import Struct

from mendlink.lazy_regex import lazy_regex
from mendlink.suggest.words import stem, words
from mendlink.urls.queries import parameters

MAX_PATH_LENGTH = 2048
MAX_NAME_LENGTH = 200
MAX_FOLDERS = 12

_ORIGIN = lazy_regex(r"https?://[^/?#]*/?", re.IGNORECASE)
_SCRIPT = r"php\d?|phtml|aspx?|jspx?|cfm|cgi|pl|do|action"
PAGE_EXTENSION = re.compile(rf"(?:\.(?:[sx]?html?|mdx?|markdown|rst|{_SCRIPT})){{1,2}}$", re.IGNORECASE)
_ENDS_IN_SCRIPT = lazy_regex(rf"\.(?:{_SCRIPT})/?$", re.IGNORECASE)
_FOLDER_PAGES = frozenset({"index", "_index", "readme"})
_NAMING_KEY = lazy_regex(r"title|(?:page|post|article)?_?(?:name|slug|id)|page|post|article|doc|topic|path|[pqt]")
_ID_KEY = lazy_regex(r"(?:\w*_)?(?:\w?id|sku|isbn|item|product|article|post|no|nr|number)|(?:product|item|cat)id")
_DISPLAY_KEYS = frozenset({"lang", "language", "locale", "hl", "ref", "source", "print", "amp", "sort", "order"})
_DATE = lazy_regex(r"(?<=/)((?:19|20)\d\d)(?:[/_-](0?[1-9]|1[0-2])(?:[/_-](3[01]|[0-2]?\d))?[/_-]|/)")
_ID_IN_NAME = lazy_regex(
    r"^(?!(?:19|20)\d\d\D)(\d+)[_-](?=[^\W\d_])|(?<=[^\W\d_])[_-](\d{5,}|(?=[a-f]*\d)[0-9a-f]{12})$"
)
_PATCH_ZERO = lazy_regex(r"(\d\.\d+)\.0\b")  # 1.2.0 is 1.2.
# Punctuation that is copied along with a link from a sentence.
_STRAY = " .,;:!)]>\"'"


class Address(Struct, frozen=True):
    """`/Blog/2019/05/42-Hello_World.php` has the folder `blog`, a date, the id 42 and the name `helloworld`."""

    key: str  # The same for paths that differ only in case, encoding, extension, slashes or an index file's name.
    folders: tuple[str, ...]  # Like `name`, each is its words run together.
    name: str
    folder_words: tuple[str, ...]
    name_words: tuple[str, ...]
    date: tuple[int, ...]  # Year, month and day, as far as they are given.
    ids: dict[str, str]  # Each with its folder, which tells the kind of record.

    @property
    def trail(self) -> tuple[str, ...]:
        return (*self.folders, self.name) if self.name else self.folders


def path_of(written: str) -> str:
    """The path and query of a URL, or a path as it is."""
    written = written.strip()
    origin = _ORIGIN.match(written)
    return "/" + written[origin.end() :] if origin else written


def other_parameters(target: str) -> set[str]:
    """Those that count, but that `parse` leaves out because they hold no name to be matched, such as `sku=5`."""
    path = target.partition("?")[0]
    return {each for each in parameters(target) if not _naming_parameters(path, each)}


def record_ids(target: str) -> set[str]:
    """The values of the parameters that may say which record a page shows, unless another one gives its name."""
    path, _, query = target.partition("?")
    if any(not value.isdecimal() for _, value in _naming_parameters(path, query)):
        return set()
    pairs = (each.lower().partition("=")[::2] for each in parameters(target))
    is_script = _is_script(path)
    return {value or key for key, value in pairs if _ID_KEY.fullmatch(key) or (is_script and key not in _DISPLAY_KEYS)}


def parse(path: str) -> Address:
    path = path[:MAX_PATH_LENGTH]
    whole = "/" + "".join(segment + "/" for segment in _segments(path))
    # `/index.php?option=3` is not the home page, though nothing is known of it but that.
    key = path if whole == "/" and "?" in path else whole.casefold()
    date: tuple[int, ...] = ()
    if dated := _DATE.search(whole):
        date = tuple(int(part) for part in dated.groups() if part)
        # A date with nothing after it names an archive page.
        whole = whole[: dated.start()] + (whole[dated.end() :] or dated[0].replace("/", " "))
    segments = [segment[:MAX_NAME_LENGTH] for segment in whole.split("/") if segment][-MAX_FOLDERS - 1 :]
    ids = _ids(segments)
    name = _ID_IN_NAME.sub("", segments.pop()) if segments else ""
    if name.isdecimal() and segments and not date and not segments[-1].isdecimal():
        name = f"{segments.pop()} {name}"  # A number alone is not a name.
    folders = [words(segment) for segment in segments if not segment.isdecimal()]
    name_words = words(_PATCH_ZERO.sub(r"\1", name))
    return Address(
        key=key,
        folders=tuple("".join(folder) for folder in folders),
        name="".join(name_words)[:MAX_NAME_LENGTH],
        folder_words=tuple(word for folder in folders for word in folder),
        name_words=tuple(name_words),
        date=date,
        ids=ids,
    )


def _ids(segments: list[str]) -> dict[str, str]:
    """Shorter numbers are more often a chapter's place or a version than an id."""
    ids = {}
    for folder, segment in pairwise(["", *segments]):
        found = _ID_IN_NAME.search(segment)
        number = (segment if segment.isdecimal() else found[1] or found[2] if found else "").lstrip("0")
        if len(number) >= 3:
            ids[number] = stem(folder.lower())
    return ids


def _segments(target: str) -> list[str]:
    path, _, query = target.partition("#")[0].partition("?")
    # Twice, because links that have passed through another program are often encoded again.
    path = unicodedata.normalize("NFKC", unquote(unquote(path))).replace("\\", "/")
    path = path.partition(";")[0].partition("#")[0].rstrip(_STRAY)
    segments = [PAGE_EXTENSION.sub("", segment.strip()) for segment in path.split("/")]
    segments = [segment for segment in segments if segment.strip(".")]
    last = segments[-1].lower() if segments else None
    if last in _FOLDER_PAGES or (last == "default" and PAGE_EXTENSION.search(path)):
        segments.pop()
    for _, value in _naming_parameters(path, query):
        segments += [PAGE_EXTENSION.sub("", part) for part in value.split("/") if part]
    return segments


def _naming_parameters(path: str, query: str) -> list[tuple[str, str]]:
    """Those that hold the name or id of the page. After an ordinary path, `?page=2` and `?q=x` do not."""
    is_script = _is_script(path)
    return [
        (key, value)
        for key, value in parse_qsl(query)
        if key == "title" or (is_script and _NAMING_KEY.fullmatch(key.lower()))
    ]


def _is_script(path: str) -> bool:
    return path == "/" or _ENDS_IN_SCRIPT.search(path) is not None
