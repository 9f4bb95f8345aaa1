"""What a report says in sum: what was not read, what is excused, and the many places of one link."""

import json

import pytest

from mendlink.model import Basis, Problem, Reason
from mendlink.report.formats import renderer
from mendlink.report.hints import next_steps
from tests.support.reports import at, link, report

FOLDED = ["terminal", "markdown", "github"]
FINE, DEAD = link("https://h.test/fine", Reason.OK), link("https://h.test/new")
OLD = [link(f"https://h.test/old{number}", excuse="It is in the baseline.") for number in range(18)]
CUT_SHORT = Problem("feed.xml", "It breaks off.", fatal=True, cut_short=True)
MISSING = Problem("typo.md", "There is no such file.", fatal=True)


def text(format, made, everything=False):
    return "".join(renderer(format)(made, everything=everything))


@pytest.mark.parametrize("format", [*FOLDED, "html", "junit", "sarif"])
@pytest.mark.parametrize("links", [[FINE], [DEAD], OLD])
@pytest.mark.parametrize("fatal", [False, True])
def test_the_headline_counts_what_was_not_read(format, links, fatal):
    said = text(format, report(*links, problems=(Problem("feed.xml", "It breaks off.", fatal),)))
    assert "1 source was not read in full" in said
    assert "No link fails" not in said


@pytest.mark.parametrize("format", ["terminal", "github"])
def test_the_last_line_names_what_was_not_read(format):
    problems = tuple(Problem(f"{name}.xml", "It breaks off.") for name in "aabcde")
    made = report(DEAD, problems=problems, notes=("A doubt.",), caveats=("A doubt.",))
    assert text(format, made).endswith("so links may have been missed: a.xml, b.xml, c.xml and 2 more.\n")
    assert json.loads(text("json", made))["summary"]["unread"] == 5


def test_a_problem_that_hides_no_link_leaves_the_all_clear():
    made = report(FINE, problems=(Problem("cache", "It is locked.", incomplete=False),))
    assert text("terminal", made).splitlines()[-1].startswith("No link fails.")


@pytest.mark.parametrize(
    ("links", "problems", "code"),
    [([FINE], [CUT_SHORT], 2), ([DEAD], [CUT_SHORT], 1), (OLD, [CUT_SHORT], 2), ([DEAD], [CUT_SHORT, MISSING], 2)],
)
def test_failing_links_outrank_an_input_cut_short_but_not_a_missing_one(links, problems, code):
    assert report(*links, problems=tuple(problems)).exit_code == code


@pytest.mark.parametrize("format", FOLDED)
def test_excused_links_are_counted_unless_all_is_asked_for(format):
    said = text(format, report(DEAD, *OLD))
    assert "h.test/new" in said
    assert "h.test/old" not in said
    assert "Excused: 18 links" in said
    assert "19 broken (18 excused)" in said
    assert "h.test/old17" in text(format, report(DEAD, *OLD), everything=True)


def test_a_run_that_passes_with_dead_links_does_not_say_that_none_fails():
    assert "Passed with 18 links excused." in text("terminal", report(*OLD))
    assert "Passed with 1 warning." in text("terminal", report(link("https://h.test/", fails=False)))


@pytest.mark.parametrize("format", FOLDED)
def test_the_many_places_of_a_link_are_folded(format):
    made = report(link("https://h.test/", Reason.NOT_FOUND, *(at(f"p{n // 2}.md", n + 1) for n in range(40))))
    said = text(format, made)
    assert "p1.md:3" in said
    assert "p1.md:4" not in said
    assert "37 more places in 19 documents" in said
    assert "p19.md:40" in text(format, made, everything=True)


@pytest.mark.parametrize(
    ("url", "reason", "source", "fields", "hinted"),
    [
        ("https://h.test/", Reason.NOT_FOUND, "a.md", {}, True),
        ("https://h.test/", Reason.NOT_FOUND, "sitemap.xml", {}, False),
        ("https://h.test/", Reason.NOT_FOUND, "stdin", {}, False),
        ("https://h.test/#a", Reason.MISSING_ANCHOR, "a.md", {}, False),
        ("https://h.test/", Reason.PARKED, "a.md", {"basis": Basis.INFERENCE}, False),
        ("file:///b.md", Reason.MISSING_FILE, "a.md", {"suggestions": ("c.md", "d.md")}, False),
        ("file:///b.md", Reason.MISSING_FILE, "a.md", {"suggestions": ("c.md",), "evident": True}, True),
    ],
)
def test_fix_is_hinted_at_only_where_it_can_mend(write, url, reason, source, fields, hinted):
    write({"a.md": "", "sitemap.xml": ""})
    made = report(link(url, reason, at(source), **{"basis": Basis.PROOF} | fields))
    assert any("mendlink fix" in hint for hint in next_steps(made)) == hinted
