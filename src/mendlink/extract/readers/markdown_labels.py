"""Whether brackets whose label has no definition were meant as a link. Markdown shows them as text either way."""

import re
from collections.abc import Collection

from mendlink.lazy_regex import lazy_regex

MAX_UNUSED_DEFINITIONS = 100
_MIN_MISSPELLED_LENGTH = 5
_MIN_LIKENESS = 0.85

# `x[i][j]`, `f()[0][1]`, `$a[b][c]`, `\[a][b]`; then `[a][b][c]`, `[a][b](c)`, `[a-z][0-9]+`, `[]string`.
_CODE_BEFORE = lazy_regex(rb"[A-Za-z0-9\])}\\$^/.=]")
_CODE_AFTER = lazy_regex(rb"[\[({=+]")
_NOT_WORDS = lazy_regex(
    r"\W*|\w|[\d\s,;.:–-]+"  # A checkbox, an index, the numbers of citations.
    r"|[\^@#$-].*|(['\"]).*\1"  # A footnote, Pandoc's citation, an issue, a variable, an option, a key.
    r"|(?:\w-\w|\\?[^\w\s]|_)*(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d)(?:\w-\w|\\?[^\w\s]|_)*",  # A character class.
    re.S,
)
# `[BUG][UI]` in a changelog, `[Ctrl][C]`, and the fields of a log line.
_TAG = lazy_regex(r"[A-Z][A-Z\d_ -]*|Ctrl|Alt|Shift|Cmd")
_TYPE = lazy_regex(r"(?i:string|number|boolean|bool|object|any|int|byte)|.*[,|].*")
# What links are called, and what tags, keys and the arguments of a command are not.
_LINK_TEXT = lazy_regex(
    r"(?i:(?:the|an?|our|this|these|its|your) .+|here|link|docs|documentation|website|.+ (?:guide|page|docs))"
    r"|[`*_].+|v?\d+(?:\.\d+)+",
    re.S,
)
_LINK_LABEL = lazy_regex(r"[1-9]\d?|(?i:(?:.*[-_ ])?(?:link|url|ref|badge|img))")
_SLUG = lazy_regex(r"[a-z][a-z\d]*(?:(?:[-_.]|::)\w+)+")
_PHRASE = lazy_regex(r"[^\W\d]{2,} +[^\W\d]{2,}")
_USAGE = lazy_regex(r"(?i)options?|flags?|args?|arguments?|command")
_INVITATION = lazy_regex(rb"(?i)\b(?:see|read|visit) \Z")
_START_OF_LINE = lazy_regex(rb"(?:\A|\n)[ \t>#*+-]*(?:\d+[.)] +)?\Z")
_TYPE_PARAMETER = lazy_regex(r"[KT-V](?: \w+)?")

CONTEXT_BYTES = 40


def shows_a_link(before: bytes, text: str, label: str, *, among_links: bool) -> bool:
    """Whether `[text][label]` has a sign of a link that `[Fix][Android]` and `[Enter][Esc]` lack.

    `before` is the `CONTEXT_BYTES` before it. `among_links` says that the document has such links that work.
    """
    if _LINK_TEXT.fullmatch(text) or _LINK_LABEL.fullmatch(label):
        return True
    if _START_OF_LINE.search(before) and not (label.islower() and _PHRASE.search(text)):
        return False  # Tags open an entry of a changelog.
    if " " in label or _USAGE.fullmatch(text):
        return among_links and _PHRASE.search(text) is not None
    is_name = label.islower() and label.isascii()
    is_described = is_name and (_PHRASE.search(text) or not text.isascii() or label in text.lower())
    return bool(is_described or _SLUG.fullmatch(label) or (is_name and among_links) or _INVITATION.search(before))


def is_call(before: bytes, text: str) -> bool:
    """Whether `[text]()` is code, as `handlers[name]()` is."""
    return bool(_CODE_BEFORE.match(before) or text.isdigit() or _TYPE_PARAMETER.fullmatch(text))


def may_be_a_link(before: bytes, text: str, label: str, after: bytes) -> bool:
    """For `[text][label]`, or without a label `[text][]`. `before` and `after` are the bytes that touch it."""
    if _CODE_BEFORE.match(before) or _CODE_AFTER.match(after) or label.startswith(("^", "@")):
        return False
    if not label:
        return not _NOT_WORDS.fullmatch(text) and not _TYPE.fullmatch(text)
    if _NOT_WORDS.fullmatch(text):
        # `[1.2.0][release-notes]` is a link, and `[x][done]` and `[1][2]` are not.
        return (
            len(text) > 1 and text[0] not in "^@-'\"" and not _NOT_WORDS.fullmatch(label) and not _TAG.fullmatch(label)
        )
    return not (_TAG.fullmatch(text) and _TAG.fullmatch(label))


def is_misspelled(label: str, unused: Collection[str]) -> bool:
    """A lone `[label]` is mostly just text, unless a definition that nothing uses is spelled almost so."""
    if len(label) < _MIN_MISSPELLED_LENGTH or not 0 < len(unused) <= MAX_UNUSED_DEFINITIONS:
        return False
    from difflib import get_close_matches

    # Versions and issue numbers are all alike.
    others = [name for name in unused if re.sub(r"\d", "", name) != re.sub(r"\d", "", label)]
    return bool(get_close_matches(label, others, 1, _MIN_LIKENESS))
