"""Jupyter notebooks: the Markdown cells, at their positions in the notebook's JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from mendlink.extract.dates import first_date
from mendlink.extract.positions import Lines
from mendlink.extract.readers.markdown import extract_markdown
from mendlink.extract.spans import Escaping, LinkSyntax, Span
from mendlink.extract.words import opening
from mendlink.model import Content, Heading, Occurrence, Reference

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*+:)?|[{}\[\]]')
# Version 3 kept its cells in worksheets.
_CELL_DEPTHS = {'"cells"': 3, '"worksheets"': 5}
# An unescaped quote ends one of a cell's strings, and the next quote starts the next. Most end with `\n`,
# and to take the two as one escape halves the work.
_ESCAPE = re.compile(r'\\n"[^"]*+"|\\u[dD][89abAB]..\\u....|\\u....|\\.|"[^"]*+"')


def extract_notebook(text: str, source: str) -> Content:
    if not text.strip():
        return Content()
    try:
        # Unlike faster decoders, this one takes the NaN that plotting libraries leave in outputs.
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ValueError(f"it is not a valid notebook: {cause}") from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells", notebook.get("worksheets")), list):
        raise ValueError("it is not a valid notebook: it has no list of cells")
    lines = Lines(text)
    occurrences: list[Occurrence] = []
    ignored: list[Occurrence] = []
    headings: list[Heading] = []
    references: list[Reference] = []
    ids, words, title = [], [], ""
    for cell in _markdown_cells(Span(text)):
        content = extract_markdown(cell.text, source)
        occurrences += _in_file(content.occurrences, cell, lines)
        ignored += _in_file(content.ignored, cell, lines)
        moved = _in_file([each.occurrence for each in content.references], cell, lines)
        references += map(Reference, (each.role for each in content.references), moved)
        ids += content.ids
        headings += content.headings
        words.append(content.text)
        title = title or content.title
    metadata = notebook.get("metadata")
    date = first_date([metadata.get("date")]) if isinstance(metadata, dict) else None
    prose = opening(" ".join(words))
    return Content(occurrences, ignored, ids, headings, title=title, date=date, references=references, text=prose)


def locate(span: Span, start: int, written: str) -> LinkSyntax:
    from mendlink.extract.readers import markdown_links

    cells = _cached_cells(span)
    cell = cells[bisect_right(cells, start, key=lambda cell: cell.origin(0)) - 1]
    return markdown_links.locate(cell, cell.offset_of(start), written)


@lru_cache(maxsize=32)  # The links of one document are located one by one.
def _cached_cells(document: Span) -> list[Span]:
    return list(_markdown_cells(document))


def _in_file(occurrences: list[Occurrence], cell: Span, file: Lines) -> Iterator[Occurrence]:
    lines = Lines(cell.text)
    for found in occurrences:
        line, column = file.position(cell.origin(lines.offset(found.line, found.column)))
        yield replace(found, line=line, column=column)


@lru_cache(maxsize=1024)
def _unescaped(escape: str) -> str:
    # A lone surrogate is valid in JSON, but the Markdown parser takes only UTF-8.
    inside = escape if escape == '\\"' else escape.partition('"')[0]
    return str(json.loads(f'"{inside}"')).encode(errors="replace").decode()


def _markdown_cells(document: Span) -> Iterator[Span]:
    """No JSON decoder gives positions, so the text, which is known to be valid by now, is scanned once more."""
    text = document.text
    escaping = Escaping(lambda new: json.dumps(new, ensure_ascii=False)[1:-1], _ESCAPE, lambda old: _unescaped(old[0]))
    depth, cell_depth, key, is_markdown = 0, 0, "", False
    strings: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        mark = text[token.start()]
        if mark in "{[":
            depth += 1
        elif mark in "}]":
            depth -= 1
            if depth < cell_depth:
                if is_markdown and strings:
                    yield document.part(strings[0].start() + 1, strings[-1].end() - 1, escaping)
                key, is_markdown, strings = "", False, []
        elif token[1]:
            name = token[0].rstrip(": \t\r\n")
            key = name if depth == cell_depth else key
            if depth == 1:
                cell_depth = _CELL_DEPTHS.get(name, 0)
        elif key == '"source"':
            strings.append(token)
        elif key == '"cell_type"':
            is_markdown = token[0] == '"markdown"'
