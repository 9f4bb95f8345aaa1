"""Session ids, which a site adds to its links so that every visit seems to find new addresses."""

import re

from mendlink.lazy_regex import lazy_regex

_NAMES = r"phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken"
# These names may as well pick a story or a conference's session, so the value must look the part too.
_LIKELY = r"(?:sid|sess(?:ion)?(?:[-_]?id)?)=[0-9a-z]{26,}"
_PARAMETER = lazy_regex(rf"(?:{_NAMES})=.*|{_LIKELY}", re.IGNORECASE)
_IN_URL = lazy_regex(rf";jsessionid=[^/?#]*|(?<=[?&])(?:{_NAMES})=[^&#]*&?", re.IGNORECASE)
_LIKELY_IN_URL = lazy_regex(rf"{_IN_URL.pattern}|(?<=[?&]){_LIKELY}(?:&|$)", re.IGNORECASE)
_LIKELY_ALONE = lazy_regex(rf"(?<=[?&]){_LIKELY}(?![^&#])", re.IGNORECASE)
_POSSIBLE = lazy_regex(rf"[?&;](?:{_NAMES}|\w*sess(?:ion)?(?:_?id)?|sid)=", re.IGNORECASE)


def is_session_id(parameter: str) -> bool:
    """`parameter` is `name=value`."""
    return _PARAMETER.fullmatch(parameter) is not None


def without_session_id(url: str, *, likely_too: bool = False) -> str:
    """`likely_too` is for a URL that its own host has written, as only that host can have given it a session."""
    if "=" not in url:
        return url
    address, mark, fragment = url.partition("#")
    plain = (_LIKELY_IN_URL if likely_too else _IN_URL).sub("", address)
    return plain.rstrip("?&") + mark + fragment if plain != address else url


def likely_session_id(url: str) -> str | None:
    """The `name=value` that only `likely_too` takes for a session id."""
    found = _LIKELY_ALONE.search(url)
    return found[0] if found else None


def has_session_id(url: str) -> bool:
    """Whether it may have one, for where it is safer to see one too many."""
    return _POSSIBLE.search(url) is not None
