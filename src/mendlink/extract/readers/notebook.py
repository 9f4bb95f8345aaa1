"""Jupyter notebooks: the Markdown cells, at their positions in the notebook's JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from mendlink.extract.dates import first_date
from mendlink.extract.positions import Lines
from mendlink.extract.readers.markdown import extract_markdown
from mendlink.extract.words import opening
from mendlink.model import Content, Heading, Occurrence

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?|[{}\[\]]')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.")


def extract_notebook(text: str, source: str) -> Content:
    if not text.strip():
        return Content()
    try:
        # Unlike faster decoders, this one takes the NaN that plotting libraries leave in outputs.
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ValueError(f"it is not a valid notebook: {cause}") from None
    # Version 3 kept its cells in worksheets.
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells", notebook.get("worksheets")), list):
        raise ValueError("it is not a valid notebook: it has no list of cells")
    lines = Lines(text)
    occurrences: list[Occurrence] = []
    ignored: list[Occurrence] = []
    headings: list[Heading] = []
    ids, words, title = [], [], ""
    for cell in _markdown_cells(text, 3 if "cells" in notebook else 5):
        content = extract_markdown(cell.text, source)
        occurrences += [cell.moved(found, lines) for found in content.occurrences]
        ignored += [cell.moved(found, lines) for found in content.ignored]
        ids += content.ids
        headings += content.headings
        words.append(content.text)
        title = title or content.title
    metadata = notebook.get("metadata")
    date = first_date([metadata.get("date")]) if isinstance(metadata, dict) else None
    return Content(occurrences, ignored, ids, headings, title=title, date=date, text=opening(" ".join(words)))


class _Source:
    """The text of a cell, and where each stretch of it between two escapes is in the file."""

    def __init__(self, strings: list[re.Match[str]]) -> None:
        self._starts: list[int] = []
        self._origins: list[int] = []
        pieces, length = [], 0
        for string in strings:
            self._starts.append(length)
            self._origins.append(string.start() + 1)
            for escape in _ESCAPE.finditer(string.string, string.start(), string.end()):
                self._starts.append(self._starts[-1] + escape.start() - self._origins[-1] + 1)
                self._origins.append(escape.end())
            pieces.append(json.loads(string[0]).encode(errors="replace").decode())
            length += len(pieces[-1])
        self.text = "".join(pieces)
        self._lines = Lines(self.text)

    def moved(self, found: Occurrence, file: Lines) -> Occurrence:
        offset = self._lines.offset(found.line, found.column)
        stretch = bisect_right(self._starts, offset) - 1
        line, column = file.position(self._origins[stretch] + offset - self._starts[stretch])
        return replace(found, line=line, column=column)


def _markdown_cells(text: str, cell_depth: int) -> Iterator[_Source]:
    """No JSON decoder tells positions, so the text, which is known to be valid by now, is walked once more."""
    depth, key, is_markdown = 0, "", False
    strings: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        mark = text[token.start()]
        if mark in "{[":
            depth += 1
        elif mark in "}]":
            depth -= 1
            if depth < cell_depth:
                if is_markdown:
                    yield _Source(strings)
                key, is_markdown, strings = "", False, []
        elif token[1]:
            key = token[0].rstrip(": \t\r\n") if depth == cell_depth else key
        elif key == '"source"':
            strings.append(token)
        elif key == '"cell_type"':
            is_markdown = token[0] == '"markdown"'
