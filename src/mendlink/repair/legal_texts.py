"""Licences and legal notices, which must stay verbatim: whole files, and blocks quoted in other files. No I/O."""

import re
from bisect import bisect_right
from itertools import accumulate

from mendlink.extract.positions import Lines, with_line_feeds

MAX_BLOCK_REACH = 3_000  # Characters either side of a licence's wording that can belong to its paragraph or comment.
MAX_LICENCE_LENGTH = 60_000  # The GPL has 35,000 characters.

WHY_VERBATIM = "it is in a licence or a legal notice, which must stay verbatim"

_FOLDER = re.compile(r"(?i)[._]?(?:(?:third|3rd)[-_]?party[-_]?)?li[csz]en[csz]e[sn](?:[-_](?:binary|bundled))?")
# The word has one stem in most languages: Lizenz, licencia, licença, licentie, lisens, lisans, лицензия.
_LICENCE = r"(?:un)?li[csz][ea]n[cçszt](?!ing|ed|ee|or)\w{0,4}|л[иі]ценз\w{0,3}"
_LEGAL_WORD = re.compile(
    rf"(?i){_LICENCE}|copying|copyright|notices?|patents|eula|legalcode|dco|[ic]?cla|ofl|(?:[al]?gpl|g?fdl)v?"
)
_QUALIFIER = re.compile(
    r"(?i)third|rd|party|oss|open|source|lesser|lib|runtime|binary|bundled|code|docs?|data|fonts?|legal|v|only|or|later"
    r"|gnu|clause|by|sa|nc|nd|en|de|fr|es|ja|zh|cn"
)
_LICENCE_NAME = re.compile(r"(?i)mit|apache|bsd|isc|mpl|epl|eupl|cddl|bsl|cc|zlib|artistic")
_EXTENSION = re.compile(r"(?i)\.(?:md|markdown|mdx|txt|text|rst|x?html?)$")

# Between two words of a notice there may be line ends, comment marks, tags, and a notebook's escapes.
_GAP = r"(?:\\[nrt]|</?[a-zA-Z][^<>]{0,200}>|&\w{2,6};|\W){1,200}+"


def _phrases(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrase.replace(" ", _GAP) for phrase in phrases), re.I)


# The wording of standard notices. A sentence of the author's own, such as "Licensed under MIT", is not among them.
_NOTICE = _phrases(
    "you may not use (?:this|these) (?:file|work|software)s? except in compliance",
    "you may obtain a copy of the licen[cs]e",
    "licensed to the apache software foundation",
    "is free software you can redistribute it",
    "should have received a copy of the",
    "permission is granted to copy distribute",
    "is subject to the terms of the mozilla public",
    "contents of this file are subject to",
    "accompanying materials are made available under the",
    "permission is hereby granted",
    "permission to use copy modify",
    "redistribution and use in source and binary",
    "distributed under the boost software license",
    "use of this source code is governed by",
    "this font software is licensed under",
    "this license is copied below",
    "to view a copy of this licen[cs]e visit",
    "this product includes software (?:developed|written)",
    "SPDX-License-Identifier",
    r"@license\b",
)
# How licences that have links between their paragraphs begin and end.
_WHOLE_LICENCES = (
    (_phrases("apache license version 2 0 january 2004"), _phrases("end of terms and conditions")),
    (
        _phrases("everyone is permitted to copy and distribute verbatim"),
        _phrases("why-not-lgpl", "instead of this license", "that s all there is to it", "to permit their use in free"),
    ),
    (_phrases("free and unencumbered software released into"), _phrases("for more information please refer to")),
    (_phrases("creative commons corporation (?:creative commons )?is not a law"), _phrases("may be contacted at")),
)
# A line with no word on it, or the edge of an HTML block, a comment, a code fence or a heading.
_BREAK = re.compile(
    r"^(?:\\[nr]|[^\w\n])*+$|</?(?:p|div|li|td|pre|h\d|head|body|footer|section)\b[^<>]*>"
    r"|<!--|-->|/\*|\*/|^[ \t]*(?:```|~~~).*",
    re.I | re.M,
)
_COMMENTS = (("<!--", "-->"), ("/*", "*/"))
_LEADS_ON = re.compile(r"(?i)\b(?:at|from|see|visit|to)(?:\\[nr]|[^\w.])*+$")
_COPYRIGHT = re.compile(r"(?im)^[^\w\n]*(?:copyright\b|©)")
_WORD = re.compile(r"\w")


def is_legal_file(path: str) -> bool:
    """`LICENSE-MIT`, `third_party_notices.md` or anything in `LICENSES/`, but not `how-to-pick-a-license.md`."""
    *folders, name = re.split(r"[/\\]", path)
    if any(map(_FOLDER.fullmatch, folders)):
        return True
    stem = _EXTENSION.sub("", name)
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", stem))
    legal = [word for word in words if _LEGAL_WORD.fullmatch(word)]
    if any(word.isupper() and len(word) > 4 for word in legal) or re.search(r"(?i)\.licen[cs]e$", stem):
        return True
    names = [word for word in words if _LICENCE_NAME.fullmatch(word)]
    has_version = re.search(r"\d\.\d|\d-clause", stem, re.I) is not None
    is_all_known = all(word in legal or word in names or _QUALIFIER.fullmatch(word) for word in words)
    is_dated_post = re.match(r"\d{4}-\d\d-", stem) is not None
    return bool(legal or (names and has_version)) and is_all_known and not is_dated_post


class LegalBlocks:
    """The parts of a document that quote a licence or its standard notice."""

    def __init__(self, text: str) -> None:
        text = with_line_feeds(text)
        spans, lines = sorted([*_notices(text), *_whole_licences(text)]), Lines(text)
        self._starts = [lines.position(start) for start, _ in spans]
        self._ends = [lines.position(end) for end in accumulate((end for _, end in spans), max)]

    def hold(self, line: int, column: int) -> bool:
        index = bisect_right(self._starts, (line, column))
        return index > 0 and (line, column) < self._ends[index - 1]


def _notices(text: str) -> list[tuple[int, int]]:
    return [_block_around(text, *found.span()) for found in _NOTICE.finditer(text)]


def _whole_licences(text: str) -> list[tuple[int, int]]:
    spans = []
    for opening, closing in _WHOLE_LICENCES:
        position = 0
        while first := opening.search(text, position):
            last = closing.search(text, first.end(), first.end() + MAX_LICENCE_LENGTH) or first
            position = last.end()
            spans.append((_block_around(text, *first.span())[0], _block_around(text, *last.span())[1]))
    return spans


def _block_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The comment that holds some wording; else its paragraph, with the copyright line and the address beside it."""
    low, high = max(0, start - MAX_BLOCK_REACH), min(len(text), end + MAX_BLOCK_REACH)
    for opener, closer in _COMMENTS:
        opened, closed = text.rfind(opener, low, start), text.find(closer, end, high)
        if opened >= 0 and closed >= 0 and closer not in text[opened:start] and opener not in text[end:closed]:
            return opened, closed
    before, after = _paragraphs(text, low, start), _paragraphs(text, end, high)
    start, end = before.pop()[0], after.pop(0)[1]
    above = next((span for span in reversed(before) if _WORD.search(text, *span)), None)
    below = next((span for span in after if _WORD.search(text, *span)), None)
    if above and _COPYRIGHT.search(text[slice(*above)]):
        start = above[0]
    # Apache's notice ends a paragraph with "a copy of the License at", and gives the address in the next.
    if below and _LEADS_ON.search(text, max(start, end - 100), end):
        end = below[1]
    return start, end


def _paragraphs(text: str, start: int, end: int) -> list[tuple[int, int]]:
    # At the end of the range `$` matches in the middle of a line, whose comment mark would then pass for a blank line.
    breaks = [found for found in _BREAK.finditer(text, start, end) if found.end() < end or _WORD.search(found[0])]
    edges = [start, *(edge for found in breaks for edge in found.span()), end]
    return list(zip(edges[::2], edges[1::2], strict=True))
