from hypothesis import given
from hypothesis import strategies as st

from mendlink.judge.standing import History, is_our_outage
from mendlink.model import Reason, Verdict

DAY, CONFIRM = 86400, 20 * 3600
checks = st.lists(st.tuples(st.sampled_from(Verdict), st.integers(0, 2 * DAY)), max_size=12)


def after(*checks):
    history, now = History(), 0
    for verdict, wait in checks:
        now += wait
        history = history.after(Verdict(verdict), now, CONFIRM)
    return history


def test_two_broken_or_three_failures_a_day_apart_are_dead():
    assert after().standing == "unknown"
    assert after(("broken", 0)).standing == "failing"
    assert after(("broken", 0), ("broken", CONFIRM)).standing == "dead"
    assert after(("broken", 0), ("unreachable", DAY)).standing == "failing"
    assert after(("broken", 0), ("unreachable", DAY), ("unreachable", DAY)).standing == "dead"


def test_failures_in_quick_succession_count_once():
    assert after(*[("broken", 60)] * 100).standing == "failing"


@given(checks)
def test_any_ok_resets_the_run(history):
    assert after(*history, ("ok", 1)).standing == "healthy"
    assert after(*history, ("ok", 1), ("broken", 1)).standing == "failing"


@given(checks)
def test_unverified_and_skipped_change_nothing(history):
    assert after(*history, ("unverified", DAY), ("skipped", DAY)) == after(*history)


def test_an_outage_needs_hosts_that_are_known_to_be_healthy():
    silent = [(f"h{n}", Reason.DNS) for n in range(10)]
    assert is_our_outage(silent, {"h1", "h2"})
    assert not is_our_outage(silent, set())
    assert not is_our_outage([*silent, ("a", Reason.OK), ("b", Reason.NOT_FOUND)], {"h1", "h2"})
