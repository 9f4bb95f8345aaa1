import asyncio
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.model import MendlinkError
from mendlink.net.gateway import Gateway
from mendlink.repair.preserve import replies
from mendlink.repair.preserve.pages import CitedPage
from mendlink.repair.preserve.preserver import Preserver
from mendlink.settings.fix import FixSettings
from mendlink.settings.load import load
from tests.support.clock import LeapingClock
from tests.support.save_page_now import ACCESS, KEYS, SECRET, SavePageNow, as_json, error
from tests.support.web import RESET, Answer, redirect

A, B = "https://tides.org/a", "https://tides.org/b"
MANY = [f"https://tides.org/page-{number}" for number in range(8)]
JULY_2020, DAY = 1_593_561_600, 86400


class Kept:
    def __init__(self):
        self.rows = {}

    def recall(self, question, since):
        answer, at = self.rows.get(question, (None, 0))
        return answer if at >= since else None

    def record(self, question, answer, now):
        self.rows[question] = answer, now


class Account(SavePageNow):
    """Runs that share a store and a clock. The archive's host is private, so nothing is ever looked up in the DNS."""

    def __init__(self, web):
        super().__init__(web)
        self.kept, self.clock = Kept(), LeapingClock()

    def run(self, *pages, dry_run=False, limit=None, resolve=(), **settings):
        defaults = self.settings | {"archive_keys": KEYS, "archive_save_interval": 10}
        settings, self.outcomes = load(FixSettings, defaults | settings), {}

        async def report(outcome):
            assert self.outcomes.setdefault(outcome.url, outcome) is outcome

        async def work():
            async with Gateway(settings, clock=self.clock, resolve=resolve) as gateway:
                self.clock.is_idle = lambda: gateway.is_idle
                self.last = Preserver(gateway, settings, self.kept, report, dry_run=dry_run, limit=limit)
                for page in pages:
                    await self.last.add(CitedPage(page, JULY_2020) if isinstance(page, str) else page)
                await self.last.finish()

        asyncio.run(work())
        return [self.outcomes[getattr(page, "url", page)].result for page in pages]


@pytest.fixture
def archive(web):
    return Account(web)


def test_a_capture_is_remembered_while_the_index_lacks_it(archive):
    assert archive.run(A) == ["captured"]
    assert archive.outcomes[A].snapshot.startswith(archive.url) and archive.outcomes[A].snapshot.endswith(A)
    archive.host.seen.clear()
    assert archive.run(A) == ["has-copy"]
    assert archive.host.seen == []


@pytest.mark.parametrize(
    ("day", "answer", "result"),
    [
        ("20200601", None, "has-copy"),
        ("20240101", None, "has-copy"),
        ("20190101", None, "captured"),
        ("20200701", Answer(403), "captured"),
    ],
)
def test_only_a_page_with_no_good_copy_since_shortly_before_its_link_is_captured(archive, day, answer, result):
    archive.add(A, day, answer)
    assert archive.run(A) == [result]
    assert archive.submitted == [A] * (result == "captured")


def test_the_copy_of_where_a_link_leads_counts_only_with_the_redirect(archive):
    archive.add(B, "20200701")
    archive.add(A, "20200701", redirect(B, 301))
    assert archive.run(CitedPage(A, JULY_2020, (B,)), CitedPage(MANY[0], JULY_2020, (B,))) == ["has-copy", "captured"]


def test_an_excluded_page_is_not_submitted(archive):
    archive.trouble = [Answer(403, "AdministrativeAccessControlException")]
    assert (archive.run(A), archive.submitted) == (["refused"], [])


@pytest.mark.parametrize(
    "url",
    [
        "https://tides.org/a?token=abc",
        "https://web.archive.org/web/2020/https://tides.org/",
        "https://tides.org/share/x7Kp2mQ9",
        "https://tides.org/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
        "https://tides.org/a;jsessionid=12",
        "https://tides.org/posts/3/delete",
        "https://tides.org/list?action=unsubscribe",
        "https://tides.org/logout",
        "https://keyed.org/a",
    ],
)
def test_the_archive_hears_nothing_of_a_link_that_may_act_or_hold_a_secret(archive, url):
    hosts = {"keyed.org": {"headers": {"X-Key": "1"}}}
    assert archive.run(url, CitedPage(A, JULY_2020, (url, B)), hosts=hosts) == ["withheld"] * 2
    assert archive.host.seen == []


def test_a_public_archive_hears_nothing_of_private_hosts(archive):
    port = archive.host.server_address[1]
    public = {"archive_url": f"http://archive.tides.org:{port}/web", "archive_cdx": archive.cdx}
    resolve = [f"archive.tides.org:{port}:127.0.0.1", "wiki.tides.org:443:127.0.0.1"]
    pages = "http://wiki.internal/a", "https://wiki.tides.org/a"
    assert archive.run(*pages, dry_run=True, resolve=resolve, **public) == ["withheld"] * 2
    assert archive.host.seen == []


@pytest.mark.parametrize("when", ["refusals", "endings"])
@pytest.mark.parametrize(
    ("code", "result", "a_day_later"),
    [
        ("blocked-url", "refused", "refused"),
        ("unauthorized", "refused", "refused"),
        ("too-many-daily-captures", "has-copy", "captured"),
        ("cannot-fetch", "left", "captured"),
        ("too-many-requests", "left", "captured"),
        ("never-heard-of", "left", "captured"),
    ],
)
def test_an_error_sent_as_200_concerns_its_page_alone(archive, when, code, result, a_day_later):
    getattr(archive, when)[A] = [error(code)]
    assert archive.run(A, B) == [result, "captured"]
    assert code in archive.outcomes[A].reason
    assert (archive.run(A), archive.submitted) == ([result], [A, B])
    archive.clock.advance(DAY)
    assert archive.run(A) == [a_day_later]


def test_a_capture_of_a_sign_in_page_is_no_success(archive):
    archive.endings[A] = [as_json(status="success", timestamp="20270101000000", original_url="https://tides.org/login")]
    assert archive.run(A) == ["refused"]


def test_the_limits_of_a_minute_and_of_captures_at_once_are_kept(archive):
    archive.polls, times = 12, []
    archive.on_submission = lambda: times.append(archive.clock.monotonic())
    assert archive.run(*MANY) == ["captured"] * 8
    assert archive.most_running == 3
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= 10


def test_the_room_that_the_account_has_is_asked_for(archive):
    archive.polls, archive.others = 6, 11
    assert archive.run(*MANY[:3]) == ["captured"] * 3
    assert (archive.most_running, archive.submitted) == (1, MANY[:3])
    archive.others = 12
    assert (archive.run(A, B), archive.submitted) == (["left"] * 2, MANY[:3])


def test_a_full_session_is_waited_out(archive):
    archive.refusals[A] = [error("user-session-limit")]
    assert archive.run(A) == ["captured"]


def test_the_daily_limit_ends_the_run_and_the_next_goes_on(archive):
    archive.daily_limit, archive.polls = 2, 8
    assert archive.run(*MANY[:5]) == ["captured"] * 2 + ["left"] * 3
    assert "2 captures a day" in archive.last.stopped and len(archive.lookups) == 3
    archive.daily_limit = 10
    assert archive.run(*MANY[:5]) == ["has-copy"] * 2 + ["captured"] * 3
    assert archive.submitted == MANY[:5]


@pytest.mark.parametrize("quota", [404, as_json(), as_json(available="many")])
def test_an_archive_that_tells_no_quota_is_still_used(archive, quota):
    archive.host.routes["/save/status/user"] = quota
    assert archive.run(A) == ["captured"]


def test_a_job_that_outlasts_a_run_is_polled_by_the_next(archive):
    archive.polls = 1000
    assert archive.run(A) == archive.run(A, dry_run=True) == ["pending"]
    archive.polls = 0
    assert (archive.run(A), archive.submitted) == (["captured"], [A])


@pytest.mark.parametrize("is_forgotten", [True, False])
def test_a_lost_job_is_submitted_again_later(archive, is_forgotten):
    archive.polls = 1000
    archive.run(A)
    archive.jobs.clear() if is_forgotten else archive.clock.advance(DAY)
    assert archive.run(A) == ["left"]
    archive.polls = 0
    archive.clock.advance(DAY)
    assert archive.run(A) == ["captured"]


@pytest.mark.parametrize(
    "answer", [RESET, 502, "<html>Sorry</html>", Answer(body="[" * 100_000), Answer(body=b'{"a":"\xff"}')]
)
def test_a_submission_with_no_clear_answer_is_not_repeated(archive, answer):
    archive.host.routes["/save/status/user"] = Answer(body="{}", headers={"Connection": "close"})
    archive.refusals[A] = [answer]
    assert (archive.run(A, B), archive.submitted) == (["left", "captured"], [A, B])


def test_a_429_pauses_for_a_minute(archive):
    archive.refusals[A], times = [429], []
    archive.on_submission = lambda: times.append(archive.clock.monotonic())
    assert archive.run(A) == ["captured"]
    assert times[1] - times[0] >= 60


def test_failures_in_a_row_end_the_run(archive):
    archive.refusals = {url: [error("never-heard-of")] for url in MANY}
    archive.add(A, "20200701")
    assert archive.run(*MANY[:3], A, *MANY[3:]) == ["left"] * 3 + ["has-copy"] + ["left"] * 5
    assert archive.submitted == MANY[:5]


def test_nothing_is_submitted_while_the_index_is_down(archive):
    archive.trouble = [503] * 100
    assert (archive.run(*MANY), archive.submitted) == (["left"] * 8, [])
    assert "in a row" in archive.last.stopped


def test_a_blocked_machine_stops_at_once_and_blames_no_page(archive):
    archive.refusals[A] = [error("blocked-client-ip")]
    assert (archive.run(A, B), archive.last.is_shut_out, archive.submitted) == (["left"] * 2, True, [A])
    assert archive.run(A) == ["captured"]


def test_the_keys_go_to_the_save_address_alone_and_are_never_kept(archive, web):
    elsewhere = web.host()
    archive.refusals = {A: [redirect(elsewhere.url("/save"), 307)], B: [error(SECRET, f"Bad header: LOW {KEYS}")]}
    assert archive.run(A, B) == ["left"] * 2
    assert elsewhere.seen == []
    assert all(("authorization" in each.headers) == each.path.startswith("/save") for each in archive.host.seen)
    assert not any(key in repr([archive.kept.rows, archive.outcomes]) for key in (ACCESS, SECRET))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"archive_keys": None}, "captures need keys"),
        ({"archive_keys": f"{KEYS}\nX: 1"}, "ACCESS:SECRET"),
        ({"archive_save_url": None}, "archive_save_url must say"),
        ({"archive_save_url": "http://127.0.0.2/save"}, "on the host of archive_url"),
        ({"archive_url": "http://tides.org/web", "archive_save_url": "http://tides.org/save"}, "https://"),
        ({"archive": False}, "`archive` is off"),
    ],
)
def test_settings_that_would_misplace_the_keys_are_refused(archive, settings, words):
    with pytest.raises(MendlinkError, match=words) as raised:
        archive.run(**settings)
    assert SECRET not in str(raised.value)


_NAMES = "status status_ext message job_id timestamp original_url available daily_captures daily_captures_limit"
_VALUES = st.sampled_from(["success", "error", "20270101000000", "99999999999999", "http://[", None, [], {}])


@given(st.dictionaries(st.sampled_from(_NAMES.split()), _VALUES | st.text() | st.integers()))
def test_any_reply_can_be_read(fields):
    assert replies.read_quota(fields).has_room in (True, False)
    assert isinstance(replies.read_submission(fields), replies.Job | replies.Failed)
    assert isinstance(replies.read_status(replies.Job("1"), fields), replies.Job | replies.Saved | replies.Failed)
