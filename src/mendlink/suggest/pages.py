"""What the suggester is given, and what it gives back."""

import re

from msgspec import Struct

# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks before they look.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f\ud800-\udfff]*")


class SitePage(Struct, frozen=True):
    """A page that exists. `path` is as it would be requested, `text` its opening words, `language` a tag like `de`."""

    path: str
    title: str = ""
    text: str = ""
    language: str | None = None


class Candidate(Struct, frozen=True):
    """A page that may be the one that was wanted. `score` estimates that chance, from 0 to 1."""

    path: str
    title: str
    score: float


class Suggestion(Struct, frozen=True):
    """Candidates for a missing path, best first. `redirect` is the first one's path, if it is sure enough."""

    path: str
    candidates: tuple[Candidate, ...] = ()
    redirect: str | None = None


def is_own_path(path: str) -> bool:
    """Whether a link or a redirect to `path` stays on the site."""
    return _OWN_PATH.fullmatch(path) is not None
