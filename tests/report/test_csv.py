import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.report.csv import render
from mendlink.report.text import printable
from tests.support.reports import report, saying, varied


def rows(found):
    return list(csv.DictReader(io.StringIO("".join(render(found, everything=False)), newline=""), strict=True))


def test_each_occurrence_is_a_row_with_the_whole_check():
    first, second, *others = rows(varied())
    assert first == {
        "url": "https://h.test/one",
        "verdict": "broken",
        "reason": "not-found",
        "status": "404",
        "fails": "true",
        "source": "docs/a.md",
        "line": "3",
        "column": "9",
        "written": "x",
        "text": "the guide",
        "detail": "The evidence.",
        "redirects": "301 https://h.test/moved",
        "latency_ms": "80",
        "standing": "unknown",
        "excuse": "",
        "suggestions": "",
    }
    assert (second["url"], second["source"]) == ("https://h.test/one", "docs/b c.md")
    assert [row["fails"] for row in others] == ["true", "true", "false", "false"]


def test_an_empty_report_is_a_header():
    assert "".join(render(report(), everything=False)).count("\r\n") == 1


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", "  =1"])
def test_a_formula_is_kept_as_text(formula):
    row = rows(saying(formula))[0]
    assert row["url"] == row["source"] == row["text"] == row["detail"] == "'" + formula


@given(st.text())
def test_any_text_is_read_back_and_never_starts_a_formula(text):
    first, second = rows(saying(text))
    assert first["text"] in (printable(text), "'" + printable(text))
    assert not any(cell.startswith(tuple("=+-@\t\r\n")) for row in (first, second) for cell in row.values())
