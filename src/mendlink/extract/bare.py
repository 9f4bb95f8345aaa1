"""URLs in prose, where only convention says at which character they end."""

import re
from collections.abc import Iterator

# Starting at the literal `://` lets the regular expression engine skip through the text.
_AFTER_SCHEME = re.compile(
    r"://(?:(?<=(?i:http)://)|(?<=(?i:https)://))"
    r"(?:<[A-Za-z][\w -]{0,60}>(?=[/.:])|[^\s<>\"`\\^\x00-\x1f\x7f«»‘“”„…—\u200b\u3000-\u3004\u3008-\u303f\ufeff"
    r"\uff01\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1c\uff1e\uff1f\uff3b\uff3d\uff5c\ufffd،؛؟।]|\\(?=[_()&#~%*-]))++"
)
# What follows a URL that was cut short because a part of it is left for the reader to fill in.
_BLANK_TO_FILL = re.compile(r"(?<=[/=.:@#-])(?:<[A-Za-z][\w -]{0,60}>|…)(?:[\w/.=?&-]|<[A-Za-z][\w -]{0,60}>)*")
_HTML_TAG = re.compile(r"<(?:br|p|a|b|i|hr|li|td|tr|img|div|span|sup)\b", re.I)
_NEEDS_A_LOOK = re.compile(r"[()\[\]{}|]|[,;]https?://")
_OPENER = {")": "(", "]": "[", "}": "{"}
_CLOSING_PUNCTUATION = ".,;:!?'’*"
# Prose about URLs: `https://...`, `http://host:port/path`, `http://[server]/`, `http://%s/`.
_NO_ADDRESS = re.compile(r"(?i)https?://(?:[^\w\[{<$\uf8f0]|$|\[[^\]:]*(?:\]|$)|(?:[^/?#@]*@)?+[^/?#:\[]*+:[a-z$%*\[])")


def find_urls(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """Each http or https URL between two offsets, with the offset where it starts."""
    end = len(text) if end is None else end
    while found := _AFTER_SCHEME.search(text, start, end):
        begin = found.start() - (5 if text[found.start() - 1] in "sS" else 4)
        stop = _balanced_end(text, begin, found.end())
        blank = _BLANK_TO_FILL.match(text, stop, end)
        if blank and not _HTML_TAG.match(blank[0]):
            stop = blank.end()
        before = text[begin - 1] if begin else " "
        url = _without_punctuation(text[begin:stop], before)
        # After `git+` the letters are the end of another scheme.
        if not _NO_ADDRESS.match(url) and not (before == "+" and text[begin - 2 : begin - 1].isalpha()):
            yield begin, url
        start = max(stop, found.start() + 3)


def _balanced_end(text: str, begin: int, end: int) -> int:
    """Where a bracket closes that the URL did not open, or the next cell or URL starts."""
    opened: list[str] = []
    in_query = text.find("?", begin, end)
    for found in _NEEDS_A_LOOK.finditer(text, begin, end):
        mark, at = found[0], found.start()
        if mark in "([{":
            opened.append(mark)
        elif mark in _OPENER:
            if not opened or opened.pop() != _OPENER[mark]:
                return at
        elif not 0 <= in_query < at:
            return at
    return end


def _without_punctuation(url: str, before: str) -> str:
    if before == "'" and "'" in url:
        url = url[: url.index("'")]
    if url.endswith("/..."):
        return url
    # Underscores and tildes end real URLs too, so they are markup only if they also came first.
    return url.rstrip(_CLOSING_PUNCTUATION + "([" + (before if before in "_~" else ""))
