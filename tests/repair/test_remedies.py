import asyncio
import datetime as dt
import gzip
import time
from itertools import pairwise

import pytest

from mendlink.net.gateway import Gateway
from mendlink.repair.archive import captures
from mendlink.repair.archive.lookup import MAX_REPLAYS
from mendlink.repair.remedies import ArchiveUnavailable, Remedies, RemedyKind
from mendlink.run import loop
from mendlink.settings.fix import FixSettings
from mendlink.store.cache import Cache
from mendlink.store.queries.archive import ArchiveAnswers
from tests.support.clock import LeapingClock
from tests.support.wayback import Wayback
from tests.support.web import RESET, Answer, page, redirect, words

WRITTEN = dt.datetime(2008, 6, 1, tzinfo=dt.UTC)
PNG = Answer(body=b"\x89PNG...", headers={"Content-Type": "image/png"})


@pytest.fixture
def archive(web):
    return Wayback(web)


@pytest.fixture
def site(web):
    return web.host({"/": page("Welcome"), "/new/tides": page("Tides"), "/blog/": page("Blog")})


@pytest.fixture
def answers():
    cache = Cache("cache")
    yield ArchiveAnswers(cache.engine)
    cache.close()


def find_all(archive, urls, /, date=WRITTEN, *, embed=False, answers=None, clock=None, reserve=None, **options):
    settings = FixSettings(search_sites=False, **archive.settings | options)

    async def work():
        async with Gateway(settings, clock=clock or LeapingClock(), reserve=reserve) as gateway:
            remedies = Remedies(gateway, settings, answers)
            found = []
            for url in urls:
                found += await asyncio.gather(remedies.find(url, date, embed=embed), return_exceptions=True)
            return found

    return loop.run(work())


def find(archive, url, /, *arguments, **options):
    [found] = find_all(archive, [url], *arguments, **options)
    if isinstance(found, Exception):
        raise found
    return found


def test_the_nearest_capture_may_be_before_or_after(archive, site):
    url = site.url("/a")
    early, near, late = (archive.add(url, day) for day in ("20060301", "20080710", "20150101"))
    assert find(archive, url + "#noon").url == near + "#noon"
    assert find(archive, url, dt.datetime(2007, 1, 1)).url == early
    assert find(archive, url, None).url == late


def test_a_page_that_was_never_archived_has_no_remedy(archive, site):
    assert find(archive, site.url("/a")) is None


@pytest.mark.parametrize(
    "bad",
    [
        {"answer": Answer(404, page("Tides")), "listed": "-"},
        {"answer": Answer(429, page("Tides")), "listed": "-"},
        {"answer": Answer(503, page("Tides")), "listed": "-"},
        {"answer": redirect("/web/2008/http://elsewhere.test/"), "listed": "-"},
        {"answer": page("Page not found")},
        {"answer": page("Seite nicht gefunden", "<p>Leider.</p>")},
        {"answer": page("Harbour", "<p>Sorry, the page you requested could not be found.</p>")},
        {"answer": "<title>Database Error</title><h1>Error establishing a database connection</h1>"},
        {"answer": "<title>tides.test is for sale</title><p>Make an offer"},
        {"answer": "<title>Just a moment...</title><p>Checking"},
        {"answer": "<title>Log in</title><p>Password <input type=password>"},
        {"answer": '<meta http-equiv="refresh" content="0; url=/"><p>Moved'},
        {"answer": ""},
        {"answer": "<p>Got an HTTP 301 response at crawl time", "played": False},
        {"answer": redirect("/web/20240101000000id_/http://a.test/"), "listed": "200", "played": False},
        {"answer": Answer(404), "listed": "200", "played": False},
    ],
)
def test_a_capture_that_is_not_the_page_is_passed_over(archive, site, bad):
    url = site.url("/a")
    archive.add(url, "20080602", **bad)
    good = archive.add(url, "20060301")
    assert find(archive, url).url == good


def test_an_article_about_errors_is_a_real_page(archive, site):
    article = page("When a page is not found", f"<p>Sorry, that page does not exist.</p><p>{words(1, 400)}</p>")
    snapshot = archive.add(site.url("/a"), "20080602", article)
    assert find(archive, site.url("/a")).url == snapshot


def test_years_of_parking_are_skipped(archive, site):
    url = site.url("/a")
    good = archive.add(url, "20120101")
    for week in range(300):
        day = dt.date(2018, 1, 1) + dt.timedelta(weeks=week)
        archive.add(url, f"{day:%Y%m%d}", "<title>Buy this domain</title><p>Now")
    assert find(archive, url, None).url == good
    assert len(archive.host.seen) <= MAX_REPLAYS + 2


def test_a_long_history_is_asked_for_around_the_date(archive, site, monkeypatch):
    monkeypatch.setattr(captures, "HISTORY_ROWS", 3)
    monkeypatch.setattr(captures, "NEARBY_ROWS", 3)
    url = site.url("/a")
    for day in range(1, 6):
        archive.add(url, f"2001010{day}")
        archive.add(url, f"2008060{day}", Answer(404))
    revisit = archive.add(url, "20090101", listed="-")
    assert find(archive, url).url == revisit


def test_an_image_gets_the_raw_form_and_never_a_page(archive, site):
    url = site.url("/a.png")
    archive.add(url, "20080602")
    assert find(archive, url, embed=True) is None
    archive.add(url, "20060301", PNG)
    assert find(archive, url, embed=True).url == f"{archive.url}/20060301000000id_/{url}"
    assert find(archive, url).url == f"{archive.url}/20060301000000/{url}"


@pytest.mark.parametrize("inside", ["", "/web/20120101000000id_/"])
def test_a_recorded_redirect_to_a_live_page_beats_a_snapshot(archive, site, inside):
    url = site.url("/a")
    archive.add(url, "20080602")
    archive.add(url, "20120101", redirect(inside + site.url("/new/tides"), 301))
    remedy = find(archive, url)
    assert (remedy.kind, remedy.url) == (RemedyKind.MOVED, site.url("/new/tides"))


@pytest.mark.parametrize(("to", "status"), [("/", 301), ("/blog/", 301), ("/gone", 301), ("/new/tides", 302)])
def test_a_redirect_to_a_fallback_page_or_for_a_while_is_no_new_home(archive, site, to, status):
    url = site.url("/blog/a")
    snapshot = archive.add(url, "20080602")
    archive.add(url, "20120101", redirect(site.url(to), status))
    assert find(archive, url).url == snapshot


def test_the_buyer_of_a_domain_is_no_new_home(archive, site, web):
    buyer = web.host({"/offers/casino": page("Win big"), "/p/7": page("Tides")}, address="127.0.0.2")
    snapshot = archive.add(site.url("/a"), "20080602")
    archive.add(site.url("/a"), "20200101", redirect(buyer.url("/offers/casino"), 301))
    assert find(archive, site.url("/a")).url == snapshot
    archive.add(site.url("/a"), "20200101", redirect(buyer.url("/p/7"), 301))
    assert find(archive, site.url("/a")).url == buyer.url("/p/7")


def test_a_prefix_rule_counts_only_where_the_new_address_is_fine(archive, site):
    moved = {site.url("/old"): site.url("/new")}
    assert find(archive, site.url("/old/tides"), moved=moved).url == site.url("/new/tides")
    assert not archive.host.seen
    assert find(archive, site.url("/old/ropes"), moved=moved) is None
    assert find(archive, site.url("/old/tides#gone"), moved=moved) is None


def test_secrets_and_archived_links_are_never_sent(archive, site):
    links = [
        site.url("/a").replace("//", "//me:pw@"),
        site.url("/a?access_token=x"),
        f"{archive.url}/2008/{site.url()}",
    ]
    assert find_all(archive, links) == [None, None, None]
    assert find(archive, site.url("/a"), archive=False) is None
    assert not archive.host.seen


def test_an_excluded_site_is_not_archived(archive, site):
    archive.trouble = [Answer(403, "AdministrativeAccessControlException: Blocked Site Error")] * 2
    assert find(archive, site.url("/a")) is None


@pytest.mark.parametrize(
    "trouble",
    [
        503,
        429,
        403,
        404,
        RESET,
        "<h1>Offline</h1>",
        "",
        '{"error": 1}',
        '[["a"], [1]]',
        "[[]]",
        '[["timestamp", "statuscode"], ["busy"]]',
    ],
)
def test_an_archive_in_trouble_is_not_taken_for_an_empty_one(archive, site, answers, trouble):
    snapshot = archive.add(site.url("/a"), "20080602")
    archive.trouble = [trouble] * 50
    with pytest.raises(ArchiveUnavailable, match="the archive did not answer"):
        find(archive, site.url("/a"), answers=answers)
    archive.trouble = []
    assert find(archive, site.url("/a"), answers=answers).url == snapshot


def test_an_archive_that_lists_but_does_not_play_has_not_answered(archive, site):
    archive.add(site.url("/a"), "20080602", "<h1>Offline</h1>", played=False)
    with pytest.raises(ArchiveUnavailable, match="does not play"):
        find(archive, site.url("/a"))


@pytest.mark.parametrize("listed", ["200", "301"])
@pytest.mark.parametrize("trouble", [Answer(403, "Blocked"), redirect("/maintenance"), "<h1>Offline</h1>"])
def test_trouble_with_one_replay_neither_picks_a_worse_copy_nor_is_kept(archive, site, answers, listed, trouble):
    url = site.url("/tides")
    archive.add(url, "20240101")
    archive.add(url, "20080602", trouble, listed=listed, played=False)
    with pytest.raises(ArchiveUnavailable):
        find(archive, url, answers=answers)
    snapshot = archive.add(url, "20080602", redirect(site.url("/new/tides"), 301) if listed == "301" else None)
    assert find(archive, url, answers=answers).url == (site.url("/new/tides") if listed == "301" else snapshot)


@pytest.mark.parametrize(
    "answer",
    [Answer(404), Answer(403, "This URL has been excluded"), redirect("/web/20240101000000id_/http://a.test/")],
)
def test_a_capture_that_the_archive_says_it_cannot_play_is_passed_over(archive, site, answer):
    archive.add(site.url("/a"), "20080602", answer, listed="200", played=False)
    snapshot = archive.add(site.url("/a"), "20240101")
    assert find(archive, site.url("/a")).url == snapshot


def test_an_archive_that_is_down_is_soon_left_alone(archive, site):
    archive.trouble = [503] * 100
    found = find_all(archive, [site.url(f"/{n}") for n in range(20)], retries=0)
    assert all(isinstance(each, ArchiveUnavailable) for each in found)
    assert len(archive.host.seen) == 3


def test_a_429_pauses_everything_for_a_minute(archive, site):
    snapshot, clock, times = archive.add(site.url("/a"), "20080602"), LeapingClock(), []
    archive.trouble = [lambda _: times.append(clock.monotonic()) or 429]
    assert find(archive, site.url("/a"), clock=clock).url == snapshot
    assert clock.monotonic() - times[0] >= 60


def test_lookups_keep_their_interval_and_reserve_it(archive, site, answers):
    clock, turns = LeapingClock(), []

    async def reserve(host, gap):
        turns.append((host, gap, clock.monotonic()))
        return 0

    links = [site.url(f"/{n}") for n in range(4)]
    find_all(archive, links, clock=clock, reserve=reserve, answers=answers, archive_interval=2.5)
    assert [turn[:2] for turn in turns] == [("127.0.0.1", 2.5)] * 4
    assert all(later[2] - earlier[2] > 2.49 for earlier, later in pairwise(turns))


def test_kept_answers_serve_the_next_run_and_other_dates(archive, site, answers):
    url = site.url("/a")
    early, late = archive.add(url, "20080602"), archive.add(url, "20150101")
    assert find(archive, url, answers=answers).url == early
    assert find(archive, url, None, answers=answers).url == late
    assert len(archive.lookups) == 1
    archive.trouble = [503] * 10
    assert find(archive, url, answers=answers).url == early


@pytest.mark.parametrize(
    ("path", "original"),
    [("/a/pcL4f", "/a/pCL4f"), ("/watch?v=aB", "/watch?v=Ab"), ("/a?x=1", "/a?x=2"), ("/a%2Fb", "/a/b")],
)
def test_another_pages_capture_is_neither_a_copy_nor_a_move(archive, site, path, original):
    url = site.url(path)
    archive.add(url, "20080602", original=site.url(original))
    archive.add(url, "20120101", redirect(site.url("/new/tides"), 301), original=site.url(original))
    assert find(archive, url) is None
    own = archive.add(url, "20200101")
    assert find(archive, url).url == own


@pytest.mark.parametrize(
    ("url", "original"),
    [
        ("https://tides.test/A", "http://WWW.Tides.test:80/A"),
        ("http://www.tides.test/A", "https://tides.test:443/A/"),
        ("http://tides.test/~me/caf%C3%A9_(1)", "http://tides.test/%7eme/café_%281%29"),
        ("http://tides.test/?b=x%20y&a=/B", "http://tides.test?a=%2FB&b=x+y"),
        ("http://tides.test/a?b=1", "http://tides.test/a;jsessionid=1F?PHPSESSID=2e&b=1"),
    ],
)
def test_a_capture_under_another_spelling_is_the_same_page(archive, url, original):
    snapshot = archive.add(url, "20080602", original=original)
    assert find(archive, url).url == snapshot


@pytest.mark.parametrize("status", [200, 301])
@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Link", '<http://a.test/a,b>; rel="timegate", <@>; rel="original"'),
        ("Content-Location", "/web/20080602000000id_/@"),
    ],
)
def test_a_replay_that_names_another_page_is_passed_over(archive, site, status, header, value):
    def played(path):
        headers = {header: value.replace("@", site.url(path)), "Location": site.url("/new/tides")}
        archive.add(site.url("/aB"), "20080602", Answer(status, page("Tides"), headers))
        return find(archive, site.url("/aB"))

    assert played("/Ab") is None
    assert played("/aB") is not None


def test_the_archives_own_redirect_to_another_letter_case_is_not_followed(archive, site):
    archive.add(site.url("/Ab"), "20080602")
    onward = redirect(f"/web/20080602000000id_/{site.url('/Ab')}")
    archive.add(site.url("/aB"), "20080602", onward, listed="200", played=False)
    assert find(archive, site.url("/aB")) is None


def test_answers_that_the_first_release_kept_are_asked_again(archive, site, answers):
    url, now = site.url("/a"), LeapingClock().now()
    snapshot = archive.add(url, "20080602")
    answers.record(f"{archive.cdx} {captures.history_query(url)}", '{"captures":[],"rows":0,"is_pywb":false}', now)
    answers.record(f"{archive.url}/20080602000000id_/{url}", '{"shown":"nothing"}', now)
    assert find(archive, url, answers=answers).url == snapshot


HEAD = b"<!doctype html><html><head><script src=a.js></script>"


def stalling(seconds):
    yield HEAD
    time.sleep(seconds)
    yield page("Tides").partition("<head>")[2].encode()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Answer(body=stalling(1)),
        lambda: Answer(body=iter([page("Tides").encode()[:600]]), headers={"Content-Length": 9000}),
        lambda: Answer(body=iter([b"\x89PNG"]), headers={"Content-Length": 9000, "Content-Type": "image/png"}),
        lambda: Answer(body=iter([HEAD])),
        lambda: Answer(body=iter([])),
        lambda: Answer(body=b"\x28\xb5\x2f\xfd....", headers={"Content-Encoding": "zstd"}),
        lambda: Answer(body=b"not gzip at all", headers={"Content-Encoding": "gzip"}),
        lambda: Answer(body=gzip.compress(page("Tides").encode())[:60], headers={"Content-Encoding": "gzip"}),
        lambda: Answer(body=gzip.compress(page("Tides").encode())),
    ],
    ids=["slow", "short", "short file", "closed", "no body", "zstd", "bad gzip", "short gzip", "unnamed gzip"],
)
def test_an_incomplete_replay_neither_picks_a_worse_copy_nor_is_kept(archive, site, answers, make):
    url = site.url("/a")
    archive.add(url, "20240101")
    archive.add(url, "20080602", make())
    with pytest.raises(ArchiveUnavailable, match="capture of 2008-06-02"):
        find(archive, url, answers=answers, timeout=0.5)
    snapshot = archive.add(url, "20080602")
    assert find(archive, url, answers=answers).url == snapshot


@pytest.mark.parametrize(
    "answer",
    [
        Answer(body=page("Tides", f"<p>{words(1, 300_000)}</p>")),
        Answer(body=page("Tides", head=f"<script>{'a();' * 400_000}</script>")),
        Answer(body=b"%PDF" * 400_000, headers={"Content-Type": "application/pdf"}),
        Answer(body=gzip.compress(page("Tides").encode()), headers={"Content-Encoding": "gzip"}),
        Answer(body=gzip.compress(b"tar"), headers={"Content-Type": "application/gzip"}),
    ],
    ids=["long text", "long script", "large file", "gzip page", "gzip file"],
)
def test_a_large_or_compressed_capture_is_a_good_one(archive, site, answer):
    snapshot = archive.add(site.url("/a"), "20080602", answer)
    assert find(archive, site.url("/a")).url == snapshot


def test_captures_that_cannot_be_unpacked_do_not_stop_other_lookups(archive, site, answers):
    links = [site.url(f"/{n}") for n in range(5)]
    for url in links[:4]:
        archive.add(url, "20080602", Answer(body=b"....", headers={"Content-Encoding": "unheard-of"}))
    find_all(archive, links[:4], answers=answers)
    snapshot = archive.add(links[4], "20080602")
    assert find_all(archive, links, answers=answers)[4].url == snapshot


def test_a_lookup_may_take_longer_than_a_link(archive, site):
    archive.trouble = [lambda _: time.sleep(0.6) or Answer(body="[]")]
    assert find(archive, site.url("/a"), timeout=0.3, retries=0) is None
