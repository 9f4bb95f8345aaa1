"""What an address suggests about its page: content, the next page of a list, or an application's history of it."""

import re
from urllib.parse import unquote

from mendlink import urls

_HISTORY = "blame|annotate|commits?|commitdiff|blobdiff|changesets?|diff|revisions?|rev|oldid|shortlog"
# Each of these may as well name a section of an ordinary site.
_TOOLS = (
    "history|log|compare|patch|raw|edit|backlinks?|recent|timeline|activity|feed|rss|atom|print|printable|export"
    "|login|register"
)
_RETURN = "replytocom|redirect_to|returnto|return_?url"
# `diff=easy` names no revision.
_REVISION = r"(?:[^&;]{0,40}\d|(?:prev|next|cur|current|head|tip|main|master|true|on|yes)(?![^&;]))"
_HISTORY_IN_QUERY = re.compile(
    rf"[?&;](?:({_HISTORY})={_REVISION}|({_RETURN})=[^&;]|(?:a|act|action|do|op|cmd|mode|format)=({_HISTORY}|{_TOOLS})(?![a-z]))"
)
_HISTORY_IN_PATH = re.compile(rf"/({_HISTORY})/(?:\d+|(?=[a-f]*\d)[0-9a-f]{{7,}})(?![^/.])")
_TOOL_IN_PATH = re.compile(rf"/_?({_HISTORY}|{_TOOLS}|search|special(?=:))(?![^/:])")
_HASH = re.compile(r"(?<![0-9a-z])[0-9a-f]{40}(?:[0-9a-f]{24})?(?![0-9a-z])")
_PAGE_NUMBER = re.compile(
    r"/page/(\d+)/?|[?&;](?:\w*page[dn]?|page_?(?:no|num|number)|p|pg|pagina|seite)=(\d+)"
    r"|[?&;](?:offset|ofs|start|skip|limitstart)=\d+",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+")
_IN_A_LIST = re.compile(r"[,|+]|%2C|%7C|%20", re.IGNORECASE)


def history_word(target: str) -> str | None:
    """What shows that a path and query are those of a revision, a diff, an editor or the like, such as `oldid`."""
    path, mark, query = target.lower().partition("?")
    if found := _HISTORY_IN_QUERY.search(mark + query):
        return found[1] or found[2] or found[3]
    if path.endswith((".html", ".htm")) and not _HASH.search(path):
        return None
    found = _HISTORY_IN_PATH.search(path)
    if found is None and _HASH.search(target):
        found = _TOOL_IN_PATH.search(path)
    return found[1] if found else None


def tool_word(target: str) -> str | None:
    """As `history_word`, for signs that content has too: `/history/` may be a museum's."""
    path = unquote(target.lower().partition("?")[0])
    if found := not path.endswith((".html", ".htm")) and _TOOL_IN_PATH.search(path):
        return found[1]
    return "hash" if _HASH.search(target) and len(parameters(target)) != 1 else None


def parameters(target: str) -> list[str]:
    """Those with a value, as `name=value`, or a bare `name`. Older programs separate them with `;`."""
    return [pair for pair in re.split("[&;]", target.partition("?")[2]) if pair and not pair.endswith("=")]


def choices(target: str) -> set[str]:
    """The parameters, with `colour=red,blue` taken as two."""
    pairs = (pair.partition("=") for pair in parameters(target))
    return {name + equals + value for name, equals, values in pairs for value in _IN_A_LIST.split(values)}


def changes_filters(page: str, link: str, unfiltered: str) -> bool:
    """Whether a link adds words to a page's path below `unfiltered` or drops some, as `/shirts/red/wool` does."""
    start = unfiltered.partition("?")[0].rstrip("/") + "/"
    paths = [target.partition("?")[0] for target in (page, link)]
    own, other = (set(re.findall(r"[^\W_]+", path[len(start) :])) for path in paths)
    return all(path.startswith(start) for path in paths) and bool(own and other) and (own < other or other < own)


def folder_of(target: str) -> str:
    """With a wiki's namespace, as in `/wiki/Talk:`."""
    folder, _, name = target.partition("?")[0].rstrip("/").rpartition("/")
    return f"{folder}/{name[: name.find(':') + 1]}"


def without_numbers(url: str) -> str:
    return _NUMBER.sub("", url)


def is_next_page(page: str, link: str) -> bool:
    """Whether a link only turns the page of the list that it is on."""
    number = _PAGE_NUMBER.search(link)
    if number and list_of(page) == list_of(link):
        # A page that links to `?p=1` to `?p=500` is an index of pages, and not the first of a list.
        return _PAGE_NUMBER.search(page) is not None or (number[1] or number[2]) in (None, "2")
    return len(parameters(link)) == 1 and urls.path_of(page) == urls.path_of(link) and _differ_in_numbers(page, link)


def list_of(url: str) -> str:
    """What the pages of one list have in common."""
    path, _, query = urls.target_of(url).partition("?")
    pairs = sorted(pair for pair in parameters("?" + query) if not _PAGE_NUMBER.fullmatch("&" + pair))
    return _PAGE_NUMBER.sub("", path).rstrip("/") + "?" + "&".join(pairs)


def _differ_in_numbers(one: str, other: str) -> bool:
    return without_numbers(one) == without_numbers(other)
