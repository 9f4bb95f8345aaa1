"""Untrusted text, made safe to display."""

from mendlink.lazy_regex import lazy_regex

# Control characters drive terminals, and the bidirectional overrides make one URL look like another.
_UNPRINTABLE = lazy_regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text on one line, with whatever could act on a terminal or break XML spelled as an escape."""
    escaped = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return escaped.replace("##[", "#\\x23[")  # CI runners obey `##[command]` anywhere in a line.


def counted(number: int, noun: str) -> str:
    """`1 link`, `2,000 links`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
