"""CSV and TSV, as spreadsheets export them."""

import re
from collections import Counter

from mendlink.extract.bare_urls import find_urls, whole_url
from mendlink.extract.positions import with_line_feeds
from mendlink.model import Content, Kind, Occurrence

_SEPARATORS = "\t;,|"
_SAMPLE = 65_536
_DECLARED = re.compile(r"\"?sep=(.)\"?\r?\n", re.I)
_QUOTED = r'"(?:[^"]++|"")*+"'


def extract_table(text: str, source: str, *, separator: str | None = None) -> Content:
    """`separator` is what the file's name promises. The `csv` module tells no positions, so cells are found here."""
    text = with_line_feeds(text)
    apart = re.escape(separator if separator and separator in text[:_SAMPLE] else _separator_of(text))
    cells = re.compile(rf" *+({_QUOTED})(?= *(?:[{apart}\r\n]|\Z))|[^{apart}\r\n]+")
    found = []
    line, line_start, counted = 1, 0, 0
    for cell in cells.finditer(text):
        if "://" not in cell[0]:
            continue
        start, end = (cell.start(1) + 1, cell.end() - 1) if cell[1] else cell.span()
        whole = whole_url(text[start:end])
        for at, url in [(text.index(whole, start), whole)] if whole else find_urls(text, start, end):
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
    is_one_column = all(whole_url(row) or best not in row for row in rows) and 2 * score(best)[0] <= len(rows)
    return "\t" if is_one_column else best
