"""Pages of wikis and other applications that answer 200 for anything, and differ by little."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.checking import finding_of
from tests.support.web import page, redirect

HOME = {"/": page("Home")}
SHELL = '<title>App</title><div id="app"></div><script src="/app.js"></script>'


def asked(request, name):
    return parse_qs(urlsplit(request.path).query).get(name, [""])[0]


def last_name(request):
    return request.path.rpartition("/")[2]


def test_a_wikis_deleted_page_is_unlike_a_missing_one_but_says_so(web):
    texts = {"tides": None, "knots": "<h2>This page does not exist anymore</h2><p>See its old revisions."}

    def wiki(request):
        return page(asked(request, "id"), texts.get(asked(request, "id"), "<h2>This topic does not exist yet</h2>"))

    host = web.host(HOME, wiki)
    assert [finding_of(host.url(f"/w?id={name}")).reason for name in texts] == ["ok", "soft-404"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('The revision #99 of the page named "Tides" does not exist.', "soft-404"),
        ("You have followed a link to a page that does not exist yet.", "soft-404"),
        ("If the page does not exist, the server says so.", "ok"),
    ],
)
def test_a_missing_revision_on_a_host_that_says_404_otherwise(web, text, reason):
    host = web.host(HOME | {"/w?title=Tides&oldid=99": page("Tides", f"<p>{text}")})
    assert finding_of(host.url("/w?title=Tides&oldid=99")).reason == reason


def no_results(name):
    return page("Search", f"<p>You searched for {name} today</p><p>No results. Try other words.</p>")


def test_a_path_that_is_turned_into_a_search_with_no_results(web):
    in_place = web.host(HOME, lambda request: no_results(last_name(request)))
    sent_on = web.host(
        HOME, lambda r: no_results(asked(r, "q")) if "?" in r.path else redirect(f"/search?q={last_name(r)}")
    )
    assert [finding_of(host.url("/news/tides")).reason for host in (in_place, sent_on)] == ["soft-404", "soft-404"]


def test_a_search_or_a_listing_that_is_empty_has_worked(web):
    def site(request):
        name = asked(request, "q") or last_name(request)
        return no_results(name) if request.path.startswith(("/search?", "/uploads/")) else 404

    host = web.host(HOME, site)
    assert [finding_of(host.url(path)).reason for path in ("/search?q=tides", "/uploads/ann")] == ["ok", "ok"]


def test_a_calendars_page_is_not_called_broken(web):
    def calendar(request):
        month = "May 2019" if request.path.endswith("2019-05") else "June 2026"
        return page("Events", f"<h2>{month}</h2>" + "".join(f"<p>Day {day} is free" for day in range(31)))

    host = web.host(HOME, lambda request: calendar(request) if request.path.startswith("/events/") else 404)
    assert finding_of(host.url("/events/2019-05")).reason == "ok"
    assert finding_of(host.url("/events/2026-06")).verdict != "broken"


@pytest.mark.parametrize(("path", "verdict"), [("/a.pdf", "broken"), ("/assets/a.js", "broken"), ("/a", "unverified")])
def test_a_file_that_is_answered_with_an_applications_shell(web, path, verdict):
    assert finding_of(web.host(otherwise=SHELL).url(path)).verdict == verdict
