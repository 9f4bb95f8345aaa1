import re

import pytest

from mendlink.model import Reason
from mendlink.report import github
from tests.support.reports import HOSTILE, at, link, report, saying, varied


def lines(found):
    return "".join(github.render(found, everything=False)).splitlines()


def commands(found):
    return [line for line in lines(found) if line.lstrip().startswith("::")]


def test_each_occurrence_is_annotated_unless_it_is_excused():
    problem, first, second, _, on_a_page, wall = commands(varied())
    assert problem == "::warning title=mendlink::bad.md: It is not UTF-8."
    assert first.startswith("::error file=docs/a.md,line=3,col=9,title=Broken link%3A not found (404)::docs/a.md:3:9: ")
    assert second.startswith("::error file=docs/b c.md,line=7,col=1,")
    assert on_a_page.startswith("::error title=")
    assert wall.startswith("::notice file=")


def test_properties_and_messages_are_escaped():
    (command,) = commands(report(link("https://h.test/a%0Ab", Reason.NOT_FOUND, at("a,b::c%.md"))))
    assert command.startswith("::error file=a%2Cb%3A%3Ac%25.md,line=3,")
    assert "https://h.test/a%250Ab" in command


@pytest.mark.parametrize("text", [*HOSTILE, "::error::forged"], ids=ascii)
def test_a_stranger_cannot_add_a_command(text):
    assert [re.match(r"::(\w+)", command)[1] for command in commands(saying(text))] == ["warning", "error"]
    assert not any("##[" in line for line in lines(saying(text)))


@pytest.mark.parametrize("taken", [0, 500_000])
def test_the_summary_is_cut_to_fit_and_says_so(taken):
    many = report(*(link(f"https://h.test/{n}/{'é' * 300}") for n in range(2000)))
    summary = "".join(github.step_summary(many, everything=False, taken=taken))
    assert github.MAX_SUMMARY_BYTES - 1000 < taken + len(summary.encode()) <= github.MAX_SUMMARY_BYTES
    assert "2,000 links fail" in summary
    assert "The rest is left out" in summary.splitlines()[-1]
