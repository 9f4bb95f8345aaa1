"""URLs in prose, where only convention says at which character they end."""

import re
from collections.abc import Iterator

from mendlink.lazy_regex import lazy_regex

# Starting at the literal `://` lets the regular expression engine skip through the text.
_SCHEME_END = lazy_regex(r"://(?:(?<=(?i:http)://)|(?<=(?i:https)://))")
# Quotes and punctuation of many scripts, arrows, box drawing and emoji all end a URL.
_NEVER_IN_URL = (
    r"\s<>\"`\\^\x00-\x1f\x7f«»‘“”„…—•،؛؟।\u200b\u2190-\u21ff\u2500-\u27bf\u3000-\u3004\u3008-\u303f\ufeff"
    r"！（），．：；＜＞？［］｜\ufffd\U0001f000-\U0001faff"
)
_URL_CHARACTERS = lazy_regex(rf"(?:[^{_NEVER_IN_URL}]++|<[A-Za-z][\w -]{{0,60}}>(?=[/.:])|\\(?=[_()&#~%*-]))*+")
# In scripts without spaces a sentence goes straight on after a host name.
_HOST_THEN_WORDS = lazy_regex(r"(?i:https?://[a-z0-9.-]+\.[a-z]{2,})(?=[\u3040-\u9fff\uac00-\ud7af\u0e00-\u0e7f])")
# What follows a URL that was cut short because a part of it is left for the reader to fill in.
_PLACEHOLDER = lazy_regex(r"(?<=[/=.:@#-])(?:<[A-Za-z][\w -]{0,60}>|…)(?:[\w/.=?&-]|<[A-Za-z][\w -]{0,60}>)*")
_HTML_TAG = lazy_regex(r"<(?:br|p|a|b|i|hr|li|td|tr|img|div|span|sup)\b", re.I)
_POSSIBLE_END = lazy_regex(r"[()\[\]{}|?']|[,;]https?://|&(?:nbsp|lt|gt|quot);")
_WHOLE = lazy_regex(r"(?i)\s*+(https?://(?:[^\s,;|]++|[,;|](?!https?://|\s*+$))++)[,;]?\s*")
# A path with spaces can be told from a URL with a remark only if the spaces come before a file's extension.
_WITH_SPACES = lazy_regex(
    r"(?i)\s*+(https?://[^\s/]++(?:/[^\s/]*+(?=/))*+/[^\s/.]++(?: [\w(][\w()/+-]*+)++\.\w{2,4})\s*"
)
_OPENER = {")": "(", "]": "[", "}": "{"}
_CLOSING_PUNCTUATION = ".,;:!?'’*"
# Prose about URLs: `https://...`, `http://host:port/path`, `http://[server]/`, `http://%s/`.
_NO_ADDRESS = lazy_regex(r"(?i)https?://(?:[^\w\[{<$\uf8f0]|$|\[[^\]:]*(?:\]|$)|(?:[^/?#@]*@)?+[^/?#:\[]*+:[a-z$%*\[])")

# What a program fills in or matches: `$VERSION`, `%s`, `/*`.
_VARIABLE = r"\$[A-Z_]{2}|/\$\w|%[sv(]|%d(?![0-9a-fA-F])|/\*|\.\*"


def is_pattern(url: str) -> bool:
    """Whether a URL in code or in a config stands for many, in a way that would be taken literally in prose."""
    return re.search(_VARIABLE, url) is not None


def whole_url(text: str) -> str | None:
    """The URL that a line of a list or a cell consists of. All of it counts, even the full stop of `Apple_Inc.`"""
    found = _WHOLE.fullmatch(text) or _WITH_SPACES.fullmatch(text)
    return found[1] if found else None


def find_urls(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """Each http or https URL between two offsets, with the offset where it starts."""
    end = len(text) if end is None else end
    run_end = 0  # Of the characters that may be in a URL; one run can hold many URLs.
    while found := _SCHEME_END.search(text, start, end):
        begin = found.start() - (5 if text[found.start() - 1] in "sS" else 4)
        if begin >= run_end:
            run_end = (_URL_CHARACTERS.match(text, found.end(), end) or found).end()
        host = _HOST_THEN_WORDS.match(text, begin, run_end)
        stop = host.end() if host else _balanced_end(text, begin, run_end)
        blank = _PLACEHOLDER.match(text, stop, end)
        if blank and not _HTML_TAG.match(blank[0]):
            stop = blank.end()
        before = text[begin - 1] if begin else " "
        url = _without_punctuation(text[begin:stop], before)
        # After `git+`, the letters are the end of another scheme.
        if not _NO_ADDRESS.match(url) and not (before == "+" and text[begin - 2 : begin - 1].isalpha()):
            yield begin, url
        start = max(begin + len(url), found.end())


def _balanced_end(text: str, begin: int, end: int) -> int:
    """Where a bracket closes that the URL did not open, or the next cell, string or URL starts."""
    opened: list[str] = []
    in_query, in_quotes = False, text[begin - 1 : begin] == "'"
    for found in _POSSIBLE_END.finditer(text, begin, end):
        mark = found[0]
        if mark in "([{":
            opened.append(mark)
        elif mark in _OPENER:
            if not opened or opened.pop() != _OPENER[mark]:
                return found.start()
        elif mark[0] == "&":
            return found.start()
        elif mark == "?":
            in_query = True
        elif in_quotes if mark == "'" else not in_query:
            return found.start()
    return end


def _without_punctuation(url: str, before: str) -> str:
    if url.endswith("/..."):
        return url
    # Underscores and tildes end real URLs too, so they are markup only if they also came first.
    return url.rstrip(_CLOSING_PUNCTUATION + "([" + (before if before in "_~" else ""))
