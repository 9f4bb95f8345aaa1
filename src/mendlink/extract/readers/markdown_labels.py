"""Whether brackets whose label has no definition were meant as a link. Markdown shows them as text either way."""

import re
from collections.abc import Collection

MAX_UNUSED_DEFINITIONS = 100
_MIN_MISSPELLED_LENGTH = 5
_MIN_LIKENESS = 0.85

# `x[i][j]`, `f()[0][1]`, `$a[b][c]`, `\[a][b]`; then `[a][b][c]`, `[a][b](c)`, `[a-z][0-9]+`, `[]string`.
_CODE_BEFORE = re.compile(rb"[A-Za-z0-9\])}\\$^/.=]")
_CODE_AFTER = re.compile(rb"[\[({=+]")
_NOT_WORDS = re.compile(
    r"\W*|\w|[\d\s,;.:–-]+"  # A checkbox, an index, the numbers of citations.
    r"|[\^@#$-].*|(['\"]).*\1"  # A footnote, Pandoc's citation, an issue, a variable, an option, a key.
    r"|(?:\w-\w|\\?[^\w\s]|_)*(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d)(?:\w-\w|\\?[^\w\s]|_)*",  # A character class.
    re.S,
)
# `[BUG][UI]` in a changelog, `[Ctrl][C]`, and the fields of a log line.
_TAG = re.compile(r"[A-Z][A-Z\d_ -]*|Ctrl|Alt|Shift|Cmd")
_TYPE = re.compile(r"(?i:string|number|boolean|bool|object|any|int|byte)|.*[,|].*")


def is_meant_as_link(before: bytes, text: str, label: str, after: bytes) -> bool:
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
