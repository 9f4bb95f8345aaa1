import datetime as dt

import pytest

from mendlink.vcs import link_history
from mendlink.vcs.commits import Commit, Hunk
from mendlink.vcs.link_history import LinkHistory, address_of, count_in


def commit(year, *hunks):
    return Commit(dt.datetime(year, 1, 1, tzinfo=dt.UTC), list(hunks), is_copy=False)


@pytest.mark.parametrize(
    ("line", "count"),
    [("http://h.org/a/, <https://h.org/a#b>", 2), ("https://h.org/a/b https://h.org/a.html", 0), ("", 0)],
)
def test_an_address_is_not_mentioned_by_a_longer_one(line, count):
    assert count_in(line, address_of("https://h.org/a")) == count


def test_equal_lines_are_told_apart_after_others_have_moved_them():
    line = "https://h.org/a"
    history = LinkHistory(
        [
            commit(2001, Hunk(0, [], [line], 1)),
            commit(2002, Hunk(0, [], ["Words."] * 9, 1)),
            commit(2003, Hunk(3, [], [line], 4)),
        ]
    )
    assert [history.added_on("//h.org/a", line, number).year for number in (4, 11)] == [2003, 2001]


def test_dating_a_link_looks_only_at_the_lines_that_may_have_it(monkeypatch):
    lines = [f"See https://h.org/p/{n}." for n in range(200)]
    history = LinkHistory([commit(1800 + n, Hunk(n, [], [line], n + 1)) for n, line in enumerate(lines)])
    searched = []
    monkeypatch.setattr(link_history, "count_in", lambda *given: searched.append(given) or count_in(*given))
    years = [history.added_on(f"//h.org/p/{n}", line, n + 1).year for n, line in enumerate(lines)]
    assert (years, len(searched)) == (list(range(1800, 2000)), len(lines))
