"""Addresses that hold a secret: whoever knows one may see its page, and nobody else should be led to it."""

import re
from urllib.parse import unquote

from mendlink.urls.queries import is_secret, parameters

_TOKEN = re.compile(
    r"""[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-                                     # a UUID
      | /(?:[dfs]|share|invite|preview)/[a-z]{16}                           # where file hosts put theirs
      | (?<![a-z\d])(?=[a-z]*+\d++[a-z]++\d|\d++[a-z]++\d)[a-z\d]{20}
      | (?<![a-z\d])(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{16}
      | /(?:invit(?:e|ation)|share|preview|private|secret|token|confirm|verify|unsubscribe|(?:password[_-])?reset)s?
        (?:/(?=[a-z]*+\d++[a-z]|\d++[a-z]++\d)[a-z\d]{8}                    # a short one, where the folder says so
          | (?:/[^ ]*+)?[ ][^ =]++=)                                        # or any parameter there
    """,
    re.I | re.X,
)
_SHARING_FOLDER = re.compile(
    r"(?i)/(?:[ds]|(?:invit(?:e|ation)|share|preview|private|secret|token|confirm|verify|unsubscribe|reset)[sd]?)[/?]"
)
_BASE64 = re.compile(r"[A-Za-z\d_-]{16,}")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_BREAK = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_LETTERS = re.compile(r"[a-z]{12,}|[A-Z]{12,}")
# Two letters that seldom meet in words of the Latin script: a consonant before one that does not usually follow it.
_RARE_PAIR = re.compile(
    r"(?=q[^ul]|[^aeiounrs]q|[^aeiouynr]x|j[^aeiouyskn]|x[^aeiouycpt]|[^aeiouylnrsdb][jv]|[^aeiouylnrstdc]z"
    r"|v[^aeiouylrn]|[bcfgjmpvwz][dfgkw](?<!ck)(?<!ff)(?<!gg)(?<!pf)(?<!zw)|[fghkpvwz][bcp](?<!pp)|[bdfmvz]h|y[yjq])"
)


def holds_secret(target: str) -> bool:
    """`target` is a path with any query. Tracking parameters are random too, and do not count."""
    counted = parameters(target)
    text = unquote(" ".join([target.partition("#")[0].partition("?")[0], *counted]))
    if any(map(is_secret, counted)) or _TOKEN.search(text):
        return True
    return any(map(_is_random, _BASE64.findall(text))) or any(map(_is_no_word, _LETTERS.findall(text)))


def is_private_link(target: str) -> bool:
    """A secret in a folder that is named for sharing. Elsewhere it may well be a commit's hash or a record's id."""
    return _SHARING_FOLDER.search(target) is not None and holds_secret(target)


def _is_no_word(letters: str) -> bool:
    """Of random letters, two pairs in five are rare ones. Words that are run together have one where they meet."""
    return len(_RARE_PAIR.findall(letters.lower())) >= max(3, len(letters) / 8)


def _is_random(run: str) -> bool:
    """Unlike `getElementsByTagName`, a token in mixed case is not made of words."""
    is_mixed = run != run.lower() and run != run.upper()
    return is_mixed and len(_BREAK.findall(run)) >= max(4, len(run) // 6) and 2 * len(_WORD.sub("", run)) > len(run)
