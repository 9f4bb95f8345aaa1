"""CSV and TSV, as spreadsheets export them."""

import re
from collections import Counter

from mendlink.extract.bare import find_urls
from mendlink.extract.positions import with_line_feeds
from mendlink.model import Content, Kind, Occurrence

_SEPARATORS = "\t;,|"
_SAMPLE = 65_536
_DECLARED = re.compile(r"\"?sep=(.)\"?\r?\n", re.I)
_QUOTED = r'"(?:[^"]++|"")*+"'
_WHOLE = re.compile(r"\s*+(https?://\S++)\s*", re.I)


def extract_table(text: str, source: str, *, separator: str | None = None) -> Content:
    """The `csv` module tells no positions, so cells are found by its rules here."""
    text = with_line_feeds(text)
    apart = re.escape(separator or _separator_of(text))
    cells = re.compile(rf" *+({_QUOTED})(?= *(?:[{apart}\r\n]|\Z))|[^{apart}\r\n]+")
    found = []
    line, line_start, counted = 1, 0, 0
    for cell in cells.finditer(text):
        if "://" not in cell[0]:
            continue
        start, end = (cell.start(1) + 1, cell.end() - 1) if cell[1] else cell.span()
        whole = _WHOLE.fullmatch(text, start, end)
        is_one = whole and not re.search(r"[,;|]https?://", whole[1])
        for at, url in [(whole.start(1), whole[1])] if whole and is_one else find_urls(text, start, end):
            if ends := text.count("\n", counted, at):
                line, line_start = line + ends, text.rfind("\n", counted, at) + 1
            counted = at
            written = url.replace('""', '"') if cell[1] else url
            found.append(Occurrence(source, line, at - line_start + 1, written, "", Kind.ENTRY))
    return Content(found)


def _separator_of(text: str) -> str:
    """The one that gives the most rows the same number of cells. A title row or a ragged row does not upset that."""
    if declared := _DECLARED.match(text):
        return declared[1]
    rows = [row for row in re.sub(_QUOTED, "x", text[:_SAMPLE]).splitlines() if row.strip()]

    def score(separator: str) -> tuple[int, int]:
        counts = Counter(row.count(separator) for row in rows if separator in row)
        # URLs hold commas and semicolons too, but rarely straight before another URL.
        before_urls = sum(f"{separator}http" in row for row in rows)
        return max(counts.values(), default=0) + before_urls, -_SEPARATORS.index(separator)

    best = max(_SEPARATORS, key=score)
    # In a single column, with no separator in any row but those with URLs, the commas are the URLs' own.
    is_one_column = all(_WHOLE.fullmatch(row) or best not in row for row in rows) and 2 * score(best)[0] <= len(rows)
    return "\t" if is_one_column else best
