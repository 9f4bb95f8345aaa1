"""Where renderers and the Markdown parser disagree on what is math, in which `f[x](y)` is no link."""

import re
from collections.abc import Iterator

from mendlink.extract.patches import Patch
from mendlink.extract.readers.fences import Code
from mendlink.lazy_regex import lazy_regex

_DELIMITER = lazy_regex(r"\$\$|\\(begin|end)\{(?:equation|align|eqnarray|gather|multline|array|split|\w?matrix)\*?\}")
# Within a line `\[` is an escaped bracket. mdBook doubles the backslash.
_IN_BRACKETS = lazy_regex(
    r"^[ \t]*+(\\{1,2}\[[ \t\r]*+\n(?:(?![ \t]*+\\{1,2}[\[\]])[ \t]*+\S.*+\n)++[ \t]*+\\{1,2}\])", re.M
)
_PRICE = lazy_regex(r"\$(?<=[A-Za-z(/–-]\$)(?=\d)")
_LONGEST_FORMULA = 10_000


def math_patches(text: str, start: int) -> list[Patch]:
    # A search for one character is many times faster than one for two.
    has_dollar, has_backslash = "$" in text, "\\" in text
    has_blocks = (has_dollar and "$$" in text) or (has_backslash and "\\begin{" in text)
    patches = list(_blocks(text, start)) if has_blocks else []
    if has_backslash and "\\[" in text and (formulas := list(_IN_BRACKETS.finditer(text, start))):
        code = Code(text)
        patches += [Patch(*formula.span(1), "***") for formula in formulas if formula.start(1) not in code]
    # To the parser the dollar of `US$9` closes a formula that an earlier price opened.
    return patches + [Patch(*price.span()) for price in _PRICE.finditer(text, start)] if has_dollar else patches


def _blocks(text: str, start: int) -> Iterator[Patch]:
    """Formulas on lines of their own. The parser ends one at an empty line, or one that looks like a list item."""
    code = Code(text)
    opening: re.Match[str] | None = None
    for mark in _DELIMITER.finditer(text, start):
        if mark.start() in code:
            continue
        if opening is None or mark.start() - opening.end() > _LONGEST_FORMULA:
            opening = mark if mark[1] != "end" else None
        elif mark[0] == opening[0].replace("begin", "end"):
            before = text[max(0, opening.start() - 40) : opening.start()].rpartition("\n")[2]
            after = text[mark.end() : mark.end() + 40].partition("\n")[0]
            # One stray delimiter would pair each later one wrongly, so what holds a heading is not taken for math.
            if not (before.strip(" \t>") or after.strip() or "\n#" in text[opening.end() : mark.start()]):
                yield Patch(opening.start(), mark.end(), "***")
            opening = None
