"""Rust's regular expressions in Python's syntax, for matching URLs. Those are ASCII, so Unicode classes can be too."""

import re
from collections.abc import Iterator

from mendlink.lazy_regex import lazy_regex

_TOKEN = lazy_regex(
    r"""
      \\[xuUpP]\{[^}]*\} | \\b\{(?:start|end)(?:-half)?\} | \\[pP]?.  # escapes
    | \[:\^?[a-z]+:\] | \[\^?\]?                                      # classes
    | \(\?P?<[^\W\d][\w.\[\]]*> | \(\?[a-zA-Z-]+[:)]                  # named groups, flags
    | && | -- | ~~ | .
    """,
    re.VERBOSE | re.DOTALL,
)
_FLAGS = lazy_regex(r"\(\?([a-zA-Z]*)-?([a-zA-Z]*)([:)])")
_ASSERTIONS = {
    r"\z": r"\Z",
    r"\<": r"\b(?=\w)",
    r"\>": r"\b(?<=\w)",
    r"\b{start}": r"\b(?=\w)",
    r"\b{end}": r"\b(?<=\w)",
    r"\b{start-half}": r"(?<!\w)",
    r"\b{end-half}": r"(?!\w)",
}
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_UNICODE_NAMES = {"l": "alpha", "letter": "alpha", "alphabetic": "alpha", "latin": "alpha", "ll": "lower"}
_UNICODE_NAMES |= {"lu": "upper", "n": "digit", "nd": "digit", "number": "digit"}


def translate(pattern: str) -> str:
    """Raises ValueError for syntax that Python has no equivalent of."""
    tokens = iter(_TOKEN.findall(pattern))
    parts: list[str] = []
    # In Rust, `(?i)` holds to the end of its group. Here it becomes a group of its own; these are open, level by level.
    scopes: list[list[str]] = [[]]
    for token in tokens:
        if flags := _FLAGS.fullmatch(token):
            parts.append(_flag_group(flags[1], flags[2]))
            if flags[3] == ")":
                scopes[-1].append(parts[-1])
            else:
                scopes.append([])
        elif token[0] == "(":
            parts.append("(")  # The name is dropped: it is never used, and Rust allows names that Python rejects.
            scopes.append([])
        elif token == ")" and len(scopes) > 1:
            parts.append(")" * (len(scopes.pop()) + 1))
        elif token == "|":
            parts.append(")" * len(scopes[-1]) + "|" + "".join(scopes[-1]))
        elif token[0] == "[" and not token.endswith(":]"):
            parts.append(f"[{'^' if '^' in token else ''}{_members(token, tokens)}]")
        elif named := _named_class(token):
            parts.append(f"[{'^' if named[1] else ''}{named[0]}]")
        else:
            parts.append(_ASSERTIONS.get(token) or _character(token))
    return "".join(parts) + ")" * len(scopes[-1])


def _flag_group(on: str, off: str) -> str:
    # Greed, Unicode and CRLF modes do not change whether an ASCII line matches.
    on, off = (re.sub("[UuR]", "", letters) for letters in (on, off))
    return f"(?{on}-{off}:" if off else f"(?{on}:"


def _members(opening: str, tokens: Iterator[str]) -> str:
    """What a class holds, up to its `]`. A class within it is merged into it."""
    members = [r"\]"] if opening.endswith("]") else []
    depth = 1
    for token in tokens:
        named = _named_class(token)
        if token in ("&&", "--", "~~") or token.startswith("[^") or (named and named[1]):
            raise ValueError(f"{token} within [...] is not supported")
        depth += {"[": 1, "]": -1}.get(token, 0)
        if depth == 0:
            return "".join(members)
        if named:
            members.append(named[0])
        elif token not in ("[", "]"):
            members.append("\\" + token if token in ("|", "^") else _character(token))
    raise ValueError("a [ is never closed")


def _named_class(token: str) -> tuple[str, bool] | None:
    """The members of `[:alpha:]` or `\\p{L}`, and whether it is negated."""
    if token.startswith("[:"):
        name, negated = token.strip("[:^]"), "^" in token
    elif token.startswith((r"\p", r"\P")):
        name, negated = token[2:].strip("{}").lower(), token[1] == "P"
    else:
        return None
    if members := _CLASSES.get(_UNICODE_NAMES.get(name, name)):
        return members, negated
    raise ValueError(f"the class {token} is not supported")


def _character(token: str) -> str:
    return re.escape(chr(int(token[3:-1], 16))) if token.startswith((r"\x{", r"\u{", r"\U{")) else token
