"""Addresses that hold a secret: whoever knows one may see its page, and nobody else should be led to it."""

import re
from urllib.parse import unquote

from mendlink.urls.queries import is_secret, parameters

_TOKEN = re.compile(
    r"""[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-                                     # a UUID
      | (?<![a-z\d])(?=[a-z]*+\d++[a-z]++\d|\d++[a-z]++\d)[a-z\d]{20}
      | (?<![a-z\d])(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{16}
      | /(?:invit(?:e|ation)|share|preview|private|secret|token|confirm|verify|unsubscribe|(?:password[_-])?reset)s?
        /(?=[a-z]*+\d++[a-z]|\d++[a-z]++\d)[a-z\d]{8}                       # a short one, where the folder says so
    """,
    re.I | re.X,
)
_BASE64 = re.compile(r"[A-Za-z\d_-]{16,}")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_BREAK = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")


def holds_secret(target: str) -> bool:
    """`target` is a path with any query. Tracking parameters are random too, and do not count."""
    counted = parameters(target)
    text = unquote(" ".join([target.partition("#")[0].partition("?")[0], *counted]))
    return any(map(is_secret, counted)) or bool(_TOKEN.search(text)) or any(map(_is_random, _BASE64.findall(text)))


def _is_random(run: str) -> bool:
    """Unlike `getElementsByTagName`, a token in mixed case is not made of words."""
    is_mixed = run != run.lower() and run != run.upper()
    return is_mixed and len(_BREAK.findall(run)) >= max(4, len(run) // 6) and 2 * len(_WORD.sub("", run)) > len(run)
