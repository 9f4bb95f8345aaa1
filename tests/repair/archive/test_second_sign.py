import datetime as dt

import pytest

from mendlink import Reason
from mendlink.net.gateway import Gateway
from mendlink.repair.archive import captures
from mendlink.repair.archive.lookup import MAX_REPLAYS
from mendlink.repair.remedies import ArchiveUnavailable, Remedies
from mendlink.run import loop
from mendlink.settings.fix import FixSettings
from mendlink.store.cache import Cache
from mendlink.store.queries.archive import ArchiveAnswers
from tests.support.clock import LeapingClock
from tests.support.wayback import Wayback
from tests.support.web import Answer, page, redirect

URL = "http://harbour.test/blog/tides"
SINCE = dt.datetime(2026, 6, 1, tzinfo=dt.UTC)
SILENCE = "The archive has no good copy since 2026-06-01."
SOFT_404 = page("Page not found")


@pytest.fixture
def archive(web):
    return Wayback(web)


@pytest.fixture(autouse=True)
def every_capture_is_recent(monkeypatch):
    monkeypatch.setattr("mendlink.repair.remedies.RECENT_SECONDS", 100 * 365 * 86400)


def sign(archive, /, *, silence_counts=True, answers=None, clock=None, **options):
    settings = FixSettings(**archive.settings | options)
    reason = Reason.REFUSED if silence_counts else Reason.SOFT_404

    async def work():
        async with Gateway(settings, clock=clock or LeapingClock()) as gateway:
            remedies = Remedies(gateway, settings, answers)
            return await remedies.archive_sign(URL + "#noon", reason, SINCE.replace(tzinfo=dt.UTC).timestamp())

    return loop.run(work())


def gone_on(day):
    return f"The archive found it gone too, on {dt.date.fromisoformat(day)}."


@pytest.mark.parametrize("day", ["20240301", "20260701"])
@pytest.mark.parametrize(
    "answer",
    [
        Answer(404),
        Answer(410, "gone", {"Content-Type": "text/plain"}),
        SOFT_404,
        page("Harbour", "<p>Sorry, the page you requested could not be found.</p>"),
        "<title>harbour.test is for sale</title><p>Make an offer",
        "<title>Welcome to nginx!</title><p>It is installed",
        redirect("http://harbour.test/", 301),
        redirect("http://harbour.test/404.html"),
        redirect("https://www.hugedomains.com/domain_profile.cfm?d=harbour.test"),
        '<meta http-equiv="refresh" content="0; url=/"><p>Moved',
    ],
)
def test_a_latest_capture_that_shows_the_page_gone_is_a_sign(archive, answer, day):
    archive.add(URL, "20200101")
    archive.add(URL, day, answer)
    assert sign(archive, silence_counts=False) == gone_on(day)
    assert len(archive.replays) == 1


@pytest.mark.parametrize(
    "latest",
    [
        {"answer": Answer(403)},
        {"answer": Answer(429), "listed": "-"},
        {"answer": Answer(503)},
        {"answer": "<title>Just a moment...</title><p>Checking"},
        {"answer": "<title>Down for maintenance</title><p>Back soon"},
        {"answer": redirect("http://harbour.test/login")},
        {"answer": redirect("http://harbour.test/blog/")},
        {"answer": redirect("http://tides.test/", 301)},
        {"answer": Answer(404), "played": False},
        {"answer": Answer(404), "original": URL.replace("tides", "Tides")},
    ],
)
def test_a_wall_or_an_error_is_only_silence(archive, latest):
    archive.add(URL, "20200101")
    archive.add(URL, "20260701", **latest)
    assert sign(archive, silence_counts=False) == ""
    assert sign(archive) == SILENCE


@pytest.mark.parametrize(
    "good",
    [
        {},
        {"listed": "-"},
        {"answer": Answer(body=b"%PDF", headers={"Content-Type": "application/pdf"})},
        {"answer": redirect("http://harbour.test/new/tides", 301)},
        {"answer": redirect("http://harbour.test/new/tides")},
        {"answer": redirect(URL.replace("http", "https"), 301)},
        {"answer": Answer(404), "listed": "200", "played": False},
    ],
)
def test_a_capture_since_the_failures_began_that_may_be_good_rules_out_a_sign(archive, good):
    archive.add(URL, "20260601", **good)
    archive.add(URL, "20260701", SOFT_404)
    archive.add(URL, "20260801", Answer(404))
    assert sign(archive) == ""


def test_a_page_that_came_back_or_was_never_captured_is_only_silence(archive):
    assert (sign(archive), sign(archive, silence_counts=False)) == (SILENCE, "")
    archive.add(URL, "20200101", Answer(404))
    archive.add(URL, "20210101")
    assert (sign(archive), sign(archive, silence_counts=False)) == (SILENCE, "")


@pytest.mark.parametrize("second", ["01", "09"])
def test_a_redirect_to_https_is_judged_by_the_capture_that_it_led_to(archive, second):
    archive.add(URL, f"202607010000{second}", redirect(URL.replace("http", "https"), 301))
    archive.add(URL, "20260701000005", Answer(404))
    assert sign(archive) == gone_on("20260701")


def test_many_captures_are_a_sign_only_if_few_replays_cover_them(archive):
    days = [f"{SINCE + dt.timedelta(n):%Y%m%d}" for n in range(MAX_REPLAYS + 5)]
    for day in days:
        archive.add(URL, day, SOFT_404)
    assert (sign(archive), archive.replays) == ("", [])
    for day in days:
        archive.add(URL, day, SOFT_404, digest="SAME")
    assert (sign(archive), len(archive.replays)) == (gone_on(days[-1]), 1)


def test_the_end_of_a_long_history_is_asked_for(archive, monkeypatch):
    monkeypatch.setattr(captures, "HISTORY_ROWS", 3)
    monkeypatch.setattr(captures, "NEARBY_ROWS", 3)
    for day in range(2, 8):
        archive.add(URL, f"2001010{day}")
        archive.add(URL, f"2026070{day}", Answer(404))
    assert sign(archive) == gone_on("20260707")
    archive.add(URL, "20260701")
    assert sign(archive) == ""


def test_a_kept_listing_serves_for_a_day(archive):
    cache, clock = Cache("cache"), LeapingClock()
    answers = ArchiveAnswers(cache.engine)
    assert sign(archive, answers=answers, clock=clock) == SILENCE
    archive.add(URL, "20260701")
    assert sign(archive, answers=answers, clock=clock) == SILENCE
    clock.advance(2 * 86400)
    assert sign(archive, answers=answers, clock=clock) == ""
    cache.close()


def test_an_archive_that_is_off_down_or_excludes_the_site_is_not_silent(archive):
    assert (sign(archive, archive=False), archive.host.seen) == ("", [])
    archive.trouble = [Answer(403, "AdministrativeAccessControlException: Blocked Site Error")]
    assert sign(archive) == ""
    archive.trouble = [503] * 10
    with pytest.raises(ArchiveUnavailable):
        sign(archive)
