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


@pytest.mark.parametrize("home", [{}, HOME], ids=["shell at home", "drawn in advance"])
def test_a_file_is_told_from_a_route_that_ends_like_one(web, home):
    files = ["/js/a.js", "/a/index-B7x9k2Qp.js", "/a/b.min.css", "/i/a.png", "/d/a.pdf"]
    routes = ["/package/chart.js", "/mrdoob/three.js", "/repo/blob/main/lib/index.js", "/viewer/files/a.pdf"]
    host = web.host(home, SHELL)
    verdicts = {path: finding_of(host.url(path)).verdict for path in files + routes}
    assert verdicts == dict.fromkeys(files, "broken") | dict.fromkeys(routes, "unverified")


def test_a_shell_that_only_one_folder_gets_may_be_a_viewer(web):
    host = web.host(HOME, lambda request: SHELL if request.path.startswith("/share/") else 404)
    assert finding_of(host.url("/share/report.pdf")).verdict == "unverified"


@pytest.mark.parametrize("text", ["The page {} was not found.", "Your search for {} returned no results."])
@pytest.mark.parametrize("name", ["Old_Harbour_Plan", "harbour"])
def test_a_missing_page_that_repeats_its_name(web, text, name):
    def wiki(request):
        title = last_name(request).replace("_", " ")
        return page(title, f"<p>{text.format(title)}</p>")

    assert finding_of(web.host(HOME, wiki).url(f"/wiki/{name}")).reason == "soft-404"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("The article I bookmarked last year no longer exists. Who has a copy?", "ok"),
        ("This page does not exist in the printed manual, so here it is.", "ok"),
        ("The article no longer exists. Who has a copy?", "unverified"),
    ],
)
@pytest.mark.parametrize("otherwise", [404, page("Page not found", "<p>This page does not exist.</p>")], ids=range(2))
def test_one_sentence_condemns_no_post(web, text, verdict, otherwise):
    host = web.host(HOME | {"/topic?f=1&id=9": page("Where is the old guide?", f"<p>{text}</p>")}, otherwise)
    assert finding_of(host.url("/topic?f=1&id=9")).verdict == verdict


@pytest.mark.parametrize(("path", "title"), [("/help/account-suspended", "Account suspended"), ("/tag/iis7", "IIS7")])
def test_a_page_that_is_named_after_a_default_page(web, path, title):
    host = web.host(HOME | {path: f"<title>{title}</title><p>Write to us.</p>"})
    assert finding_of(host.url(path)).reason == "ok"


@pytest.mark.parametrize(
    ("folder", "text", "own_page", "verdict"),
    [
        ("/jobs/", "We are not hiring.", False, "unverified"),
        ("/teams/", "We are not hiring right now.", False, "unverified"),
        ("/tiimit/", "Emme palkkaa.", True, "unverified"),
        ("/tiimit/", "Emme palkkaa.", False, "broken"),
    ],
)
def test_an_empty_listing_is_known_by_its_folder_or_its_words(web, folder, text, own_page, verdict):
    routes = HOME | ({folder: page("Openings")} if own_page else {})
    host = web.host(routes, lambda r: page("Openings", f"<p>{text}</p>") if r.path.startswith(folder) else 404)
    assert finding_of(host.url(folder + "harbour")).verdict == verdict


@pytest.mark.parametrize(
    ("link", "body", "reason"),
    [
        ("/chat#narrow/stream/7-general", "<script src=/a.js></script>", "unseen-anchor"),
        ("/chat#narrow/stream/7-general", "", "missing-anchor"),
        ("/chat#general", "<script src=/a.js></script>", "missing-anchor"),
        ("/a/b/-/blob/main/c.md#knots", "<script src=/a.js></script>", "unseen-anchor"),
        ("/a/b/-/blob/main/c.md#knots", '<script src=/a.js></script><a id="user-content-tides">', "missing-anchor"),
    ],
)
def test_an_anchor_that_a_script_may_handle(web, link, body, reason):
    host = web.host({link.partition("#")[0]: page() + body})
    assert finding_of(host.url(link)).reason == reason
