"""What an address says about whether a request for it may change its site.

No list of words knows every application, so there are two tests. `why_it_may_act` knows the shapes of actions, and
what it finds is never requested. `is_content` knows the shapes of pages, and only what it passes gets credentials.
"""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from mendlink import urls
from mendlink.judge.actions.words import (
    ADMIN_AREAS,
    AMBIGUOUS,
    CHANGING,
    DESTRUCTIVE,
    LIBRARIES,
    READING,
    SIGN_OUT,
    TOP_ADMIN_AREAS,
    is_noun,
    words_in,
)
from mendlink.lazy_regex import lazy_regex
from mendlink.urls.sessions import without_session_id
from mendlink.urls.sign_in import looks_like_sign_in

_TOKEN_NAME = lazy_regex(r".*(?:nonce|[cx]srf|token|sectok|sesskey|form_?key|authenticity).*")
_SECRET_NAME = lazy_regex(r".*(?:sig|signature|hmac|hash|secret|key|tok|auth|code|checksum)")
_RANDOM = lazy_regex(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{10,}|(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=_]{20,}|eyJ.{20,}")
_ACTION_NAME = lazy_regex(r"_?(?:\w*action\d?|act|do|op|operation|cmd|command|task|exec|method|func|function|event)")
_SEARCH_NAME = lazy_regex(r"q|s|search|query|keywords?|tag|utm_\w+|redirect_to|returnto|return_?url|next")
# These choose a page, a part of a list or a language.
_CONTENT_NAME = lazy_regex(
    r"p|pg|n|t|f|id|page|paged|pagename|title|name|slug|path|file|media|doc|post|article|topic|thread|forum|board|item"
    r"|product|sku|cat|category|section|author|year|month|day|date|m|sort|order|orderby|dir|offset|start|limit|per_?page"
    r"|tab|view|option|format|feed|lang|language|locale|hl|v|ver|version|rev|ref|w|h|width|height|size|post_type"
    r"|course|lesson|project|user|group|download|dl|inline|raw|\w*id"
)
_RECORD_ID = lazy_regex(r"\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=.*\d)[0-9a-z]{16,}", re.IGNORECASE)
_DATE_FOLDERS = lazy_regex(r"/(?:19|20)\d\d(?:/[01]?\d(?:/[0-3]?\d)?)?(?=/|$)")
_SIGN_IN = lazy_regex(r"[:=](?:user)?(?:log|sign)[-_]?(?:in|on)(?![a-z])", re.IGNORECASE)
_SCRIPT = lazy_regex(r"\.(?:php\d?|aspx?|ashx|jsp|jspa|do|action|cgi|pl|cfm|py|json)$", re.IGNORECASE)
_EXTENSION = lazy_regex(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_SHORT_NAME_WORDS = 3
_ANY_VERB = DESTRUCTIVE | CHANGING | AMBIGUOUS


class _PathAndQuery(NamedTuple):
    """`names` are the path's segments, without a date's folders, an extension, or the name of a static file."""

    names: list[str]
    parameters: list[tuple[str, str]]
    is_file: bool

    @property
    def record_ids(self) -> set[str]:
        values = [value for name, value in self.parameters if name not in ("page", "paged", "v", "ver")]
        numbered_pages = {name for before, name in pairwise(self.names) if before == "page"}
        return {text for text in self.names + values if _RECORD_ID.fullmatch(text)} - numbered_pages

    @property
    def is_in_a_library(self) -> bool:
        # A wiki keeps its tools beside its articles, under names such as `Special:Purge`.
        is_plain = not self.parameters and not any(":" in name for name in self.names)
        return is_plain and not LIBRARIES.isdisjoint(name.lower() for name in self.names)


def why_it_may_act(url: str, *, signed_in: bool) -> str | None:
    """Half a sentence. Without credentials little can be done to a site, so only the plainest shapes count then."""
    if carries_token(url):
        return "it carries a token"
    address = _parse(url)
    if not signed_in:
        return "it names an action" if _destroys_a_record(address) else None
    if SIGN_OUT.search(unquote(urls.target_of(url))):
        return "it would end the session"
    if not address.is_file and any(_looks_secret(name, value) for name, value in address.parameters):
        return "it carries a token"
    if area := _admin_area(address):
        return f"it lies in an admin area, /{area}/"
    if _names_an_action(address):
        return "it names an action"
    # Such a link is otherwise asked for as a visitor, but this one would sign in by itself.
    has_session = without_session_id(url, likely_too=True) != url
    return "it carries a session id" if has_session and not is_content(url) else None


def carries_token(url: str) -> bool:
    return "?" in url and any(value and _TOKEN_NAME.fullmatch(name) for name, value in _parameters(url))


def is_content(url: str) -> bool:
    """Whether an address in which `why_it_may_act` finds nothing also looks like that of a page or a file."""
    address = _parse(url)
    if signs_in(url) and not address.is_in_a_library:  # It may start another session, and end ours.
        return False
    if not all(_chooses_content(name, value, address.is_file) for name, value in address.parameters):
        return False
    if address.is_file or not address.names:
        return True
    *above, last = address.names
    words = words_in(last.rpartition(":")[2])
    if not words or len(words) > _SHORT_NAME_WORDS or last.isdecimal() or (len(words) == 1 and is_noun(words[0])):
        return True
    # `/posts/3/zap` does something to a record, in whatever language; `/posts/3/a-longer-title` shows it.
    if above and _RECORD_ID.fullmatch(above[-1]) and len(words) < _SHORT_NAME_WORDS:
        return False
    return address.is_in_a_library or not (words[0] in CHANGING or words[0] in DESTRUCTIVE)


def is_titled_page(url: str) -> bool:
    """Whether it lies where names are titles, as in a manual or a blog, and picks no record."""
    address = _parse(url)
    return address.is_in_a_library and not address.record_ids


def signs_in(url: str) -> bool:
    return looks_like_sign_in(url) or _SIGN_IN.search(unquote(urls.target_of(url))) is not None


def record_ids(url: str) -> set[str]:
    """The numbers and other ids by which an address picks a record."""
    return _parse(url).record_ids


def _parse(url: str) -> _PathAndQuery:
    path = _DATE_FOLDERS.sub("", unquote(urls.path_of(without_session_id(url))))
    parameters = _parameters(url)
    names = [name for name in path.split("/") if name]
    extension = _EXTENSION.search(path)
    # Some frameworks end every route in `.html`.
    is_routed = path.endswith((".html", ".htm")) and (bool(parameters) or LIBRARIES.isdisjoint(names))
    is_file = extension is not None and not _SCRIPT.search(path) and not is_routed
    names = names[:-1] if is_file else [_EXTENSION.sub("", name) for name in names]
    # A front controller takes its route from the query, as in `?q=node/3/delete`.
    routes = (value for name, value in parameters if name in ("q", "r", "route") and "/" in value)
    return _PathAndQuery(names + [name for route in routes for name in route.split("/") if name], parameters, is_file)


def _parameters(url: str) -> list[tuple[str, str]]:
    query = urls.target_of(without_session_id(url, likely_too=True)).partition("?")[2]
    pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    return [(unquote_plus(name).lower(), unquote_plus(value)) for name, _, value in pairs]


def _starts_or_ends_with(verbs: frozenset[str], name: str, most_words: int = 2) -> bool:
    words = words_in(name.rpartition(":")[2])
    return 0 < len(words) <= most_words and (words[0] in verbs or words[-1] in verbs)


def _destroys_a_record(address: _PathAndQuery) -> bool:
    for name, value in address.parameters:
        if name in DESTRUCTIVE or (_ACTION_NAME.fullmatch(name) and _starts_or_ends_with(DESTRUCTIVE, value)):
            return True
    most_words = 2 if address.parameters else 1  # `/12/remove-rust` is a post.
    named = any(_starts_or_ends_with(DESTRUCTIVE, name, most_words) for name in address.names)
    return named and bool(address.record_ids)


def _looks_secret(name: str, value: str) -> bool:
    if _CONTENT_NAME.fullmatch(name) and len(name) > 1:
        return False
    return _RANDOM.fullmatch(value or name) is not None or (len(value) >= 8 and bool(_SECRET_NAME.fullmatch(name)))


def _admin_area(address: _PathAndQuery) -> str | None:
    for depth, name in enumerate(map(str.lower, address.names)):
        if name in LIBRARIES:
            break
        if name in ADMIN_AREAS or (depth == 0 and name in TOP_ADMIN_AREAS):
            return name
    return None


def _names_an_action(address: _PathAndQuery) -> bool:
    verbs = _ANY_VERB if address.record_ids else DESTRUCTIVE
    # In a manual the last name is a title, such as `remove-rust`; the folders above it are not.
    title = address.names[-1] if address.is_in_a_library and not address.is_file else None
    for name in address.names:
        if name.lower() in verbs or (name is not title and _starts_or_ends_with(DESTRUCTIVE, name)):
            return True
    return any(_is_action_parameter(name, value, verbs) for name, value in address.parameters)


def _is_action_parameter(name: str, value: str, verbs: frozenset[str]) -> bool:
    if _ACTION_NAME.fullmatch(name):
        return bool(value) and value.lower() not in READING
    if _starts_or_ends_with(DESTRUCTIVE, name) or name in CHANGING:
        return True
    return not _SEARCH_NAME.fullmatch(name) and (value.lower() in verbs or _starts_or_ends_with(DESTRUCTIVE, value))


def _chooses_content(name: str, value: str, is_file: bool) -> bool:
    if _ACTION_NAME.fullmatch(name):
        return value.lower() in READING
    is_cache_buster = (
        is_file and (not value or _RANDOM.fullmatch(value) is not None) and any(map(str.isdigit, name + value))
    )
    return is_cache_buster or bool(_CONTENT_NAME.fullmatch(name) or _SEARCH_NAME.fullmatch(name))
