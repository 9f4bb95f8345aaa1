from mendlink.model import Reason
from mendlink.report.grouping import by_cause, listed
from tests.support.reports import link, varied


def test_fine_and_skipped_links_are_listed_only_on_request():
    assert {found.verdict for found in listed(varied(), False)} == {"broken", "unreachable", "unverified"}
    assert len(listed(varied(), True)) == 7


def test_failing_causes_come_first_then_the_most_frequent_and_fine_ones_last():
    links = [
        *(link(f"ok{n}", Reason.OK) for n in range(9)),
        *(link(f"wall{n}", Reason.BOT_WALL, status=403) for n in range(5)),
        link("a", Reason.SERVER_ERROR, status=500),
        link("b", Reason.SERVER_ERROR, status=503),
        link("c", Reason.SERVER_ERROR, status=503),
        link("d", Reason.NOT_FOUND),
    ]
    titles = [cause.title for cause in by_cause(links)]
    assert titles == ["server error (503)", "server error (500)", "not found (404)", "bot wall (403)", "fine"]


def test_a_new_failure_is_listed_before_the_excused_links_of_its_cause():
    (cause,) = by_cause([link("a", excuse="Old."), link("b", excuse="Old."), link("c")])
    assert [found.url for found in cause.links] == ["c", "a", "b"]
