from hypothesis import example, given
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped

from mendlink.model import Problem
from mendlink.report.junit import render
from mendlink.report.text import printable
from tests.support.reports import HOSTILE, report, saying, varied


def parsed(found, everything=False):
    return JUnitXml.fromstring("".join(render(found, everything=everything)).encode())


def cases(xml):
    return [case for suite in xml for case in suite]


def test_only_failing_links_are_failures():
    outcomes = {case.name: [type(result) for result in case.result] for case in cases(parsed(varied(), True))}
    assert outcomes["https://h.test/one"] == outcomes["https://h.test/busy"] == [Failure]
    assert outcomes["https://h.test/old"] == outcomes["https://h.test/wall"] == [Skipped]
    assert outcomes["https://h.test/fine"] == []


def test_a_failure_gives_every_place():
    first = cases(parsed(varied()))[0]
    assert (first.classname, first.time) == ("not found (404)", 0.08)
    assert first.result[0].text.splitlines()[-2:] == ['at docs/a.md:3:9 "the guide"', "at docs/b c.md:7:1"]


def test_the_stated_totals_are_those_that_a_reader_counts():
    xml = parsed(varied(interrupted=True))
    stated = xml.tests, xml.failures, xml.errors, xml.skipped
    xml.update_statistics()
    assert stated == (xml.tests, xml.failures, xml.errors, xml.skipped) == (8, 3, 1, 4)


def test_a_clean_run_has_a_passing_test():
    assert [case.is_passed for case in cases(parsed(report()))] == [True]


def test_fatal_problems_are_errors_with_names_of_their_own():
    problems = Problem("a.md", "One.", fatal=True), Problem("a.md", "Two.", fatal=True)
    whole, *errors = [case for case in cases(parsed(report(problems=problems))) if case.result]
    assert whole.is_skipped
    assert [(case.name, type(case.result[0])) for case in errors] == [("a.md", Error), ("a.md (2)", Error)]


@given(st.text())
@example("".join(HOSTILE))
def test_any_text_is_read_back(text):
    first = cases(parsed(saying(text)))[0]
    assert first.name == printable(text)
    assert printable(text) in first.result[0].text
