"""Text, tables, notebooks and SVG."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract import formats
from mendlink.extract.readers.notebook import extract_notebook
from mendlink.extract.readers.svg import extract_svg
from mendlink.extract.readers.table import extract_table
from mendlink.extract.readers.text import extract_text
from mendlink.model import Kind
from tests.support.documents import pointed_at, written

H = "https://h.example"


def test_a_list_is_read_to_the_end_of_each_line():
    text = f"Links\r\n\r\n# {H}/no\r\n {H}/Apple_Inc.\r\n{H}/b \r\n{H}/c\r\n{H}/d # note\r\n"
    content = extract_text(text, "a.txt")
    assert written(content) == [f"{H}/Apple_Inc.", f"{H}/b", f"{H}/c", f"{H}/d"]
    assert set(pointed_at(text, content, 5)) == {"https"}
    assert {found.kind for found in content.occurrences} == {Kind.ENTRY}


def test_in_prose_a_full_stop_ends_the_sentence():
    content = extract_text(f"The tables are at\n{H}/a.\nOr here:\n  {H}/b\n<x xmlns:y='{H}/no'>", "a.txt")
    assert [(one.written, one.line, one.kind) for one in content.occurrences] == [
        (f"{H}/a", 2, Kind.LINK),
        (f"{H}/b", 4, Kind.ENTRY),
    ]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (f"url\n{H}/a,b\n{H}/c;d\n{H}/e", ["/a,b", "/c;d", "/e"]),
        (f"{H}/a,First\n{H}/b,Second", ["/a", "/b"]),
        (f"Links, March\n\nname;url\nA;{H}/a,b\nB;{H}/c", ["/a,b", "/c"]),
        (f"sep=;\n{H}/a,b;c,d,e", ["/a,b"]),
        (f'a,b\n"see {H}/a,\nand {H}/b.", "{H}/c,d"', ["/a", "/b", "/c,d"]),
        (f'a,b\n"=HYPERLINK(""{H}/a"",""x"")",5" disk\nc,{H}/b', ["/a", "/b"]),
    ],
)
def test_a_tables_separator_is_found_from_its_rows(text, paths):
    assert written(extract_table(text, "a.csv")) == [H + path for path in paths]


@given(
    st.lists(st.tuples(st.text('ab ,;"\né', max_size=6), st.text("ab,;=?.", max_size=6)), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, separator, quoting):
    rows = [(name, f"{H}/{path}z") for name, path in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("name", "url"), *rows])
    content = extract_table(file.getvalue(), "a.csv")
    assert written(content) == [url for _, url in rows]
    assert set(pointed_at(file.getvalue(), content, 5)) == {"https"}


@pytest.mark.parametrize("style", [{}, {"indent": 1}, {"ensure_ascii": False, "sort_keys": True}])
def test_a_notebooks_links_are_those_of_its_markdown_at_their_place_in_the_file(style):
    cells = [
        {
            "source": ['# "Tides" 🌊\n', "é\\\\ [a](b)\t[c](d)"],
            "metadata": {"source": "[x](no)"},
            "cell_type": "markdown",
        },
        {
            "cell_type": "code",
            "source": "f[0](no)",
            "outputs": [{"data": {"cell_type": "markdown", "x": float("nan")}}],
        },
        {"cell_type": "markdown", "source": "x\n\n[e](f)"},
    ]
    text = json.dumps({"cells": cells, "metadata": {}}, **style)
    content = extract_notebook(text, "a.ipynb")
    assert pointed_at(text, content, 6) == ["[a](b)", "[c](d)", "[e](f)"]
    assert content.title == '"Tides" 🌊'


@pytest.mark.parametrize(
    ("text", "cause"), [('{"cells": [', "line 1"), ("[]", "no list of cells"), ("[" * 9999, "deep")]
)
def test_a_broken_notebook_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        extract_notebook(text, "a.ipynb")


def test_an_svgs_namespaces_and_own_ids_are_no_links():
    text = f"""<!DOCTYPE svg [<!ENTITY ns "{H}/no">]>
<svg xmlns="&ns;" xmlns:l="http://www.w3.org/1999/xlink"><use l:href="#no"/><g fill="url(#no)"/>
é<a l:href="a?b&amp;c"><text>Chart</text></a><image href="d.png"/><style>@import "e.css";</style></svg>"""
    content = extract_svg(text, "a.svg")
    assert written(content) == ["a?b&c", "d.png", "e.css"]
    assert pointed_at(text, content, 2) == ["<a", "<i", "<s"]


def test_a_broken_svg_is_named():
    assert "not well-formed" in extract_svg("<svg><g></svg>", "a.svg").problems[0]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (f"# My links\n{H}/a\n", formats.TEXT),
        ("<!-- a -->\n<!DOCTYPE html><p>f[0](x)", formats.HTML),
        ("<p><a href=a>b</a>", formats.HTML),
        ("<p align=center><img src=a></p>\n\n[a](b)", formats.MARKDOWN),
        ("<?xml version='1.0'?><urlset>", formats.SITEMAP),
    ],
)
def test_a_format_is_told_from_its_content(text, format):
    assert formats.sniff(text.encode()) is format


@given(st.binary(max_size=40), st.sampled_from([b"", b"\xef\xbb\xbf"]))
def test_decoding_keeps_the_positions_of_a_lossless_decoding(data, bom):
    decoded = formats.TEXT.decode(bom + b"a" + data)
    assert (decoded.bom, len(decoded.text)) == (bom, len((b"a" + data).decode(decoded.encoding, "surrogateescape")))
