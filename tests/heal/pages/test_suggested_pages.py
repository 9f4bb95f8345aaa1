"""Which pages the 404 page leads to, from whatever source they are known."""

import pytest

from mendlink import WSGIMiddleware
from mendlink.urls.secrets import holds_secret
from mendlink.watch.ingest.pushing import withdraw_documents
from tests.support.healing import HOME, healed_site, settle, suggested
from tests.support.watching import DAY

SERVER, CLIENT = "/docs/server/logging/", "/docs/client/logging/"
NOINDEX = '<meta name="robots" content="noindex">'


def html(title, head="", words="Some words"):
    return f"<!doctype html><title>{title}</title>{head}<main><p>{words} about {title}.</p></main>"


def canonical(address):
    return f'<link rel="canonical" href="{address}">'


class Origin:
    """A site whose home page links to all of `pages`. It can be swept, and visited through the middleware."""

    def __init__(self, site, pages, swept=False, **options):
        self.site, self.pages, self.headers, self.options = site, pages, {}, options
        if swept:
            self.watched = site.watch.add(site.serve_wsgi(self.app) + "/", name="swept")
            self.options = {"site": "swept", "register_pages": False} | options
            self.sweep()
        self.restart()

    def app(self, environ, start_response):
        path = environ["REQUEST_URI"]
        links = "".join(f'<a href="{each}">a page</a>' for each in self.pages)
        body = html("Home") + links if path == "/" else self.pages.get(path)
        headers = [("Content-Type", "text/html"), *self.headers.get(path, [])]
        start_response("200 OK" if body else "404 Not Found", headers)
        return [(body or "Not here").encode()]

    def sweep(self):
        self.site.watch.later(DAY)
        self.site.watch.sweep(self.watched)

    def restart(self):
        self.middleware = self.site.heal(WSGIMiddleware, self.app, **self.options)
        self.url = self.site.serve_wsgi(self.middleware)
        self.client = self.site.client(self.url)
        settle(self.middleware)

    def visit(self, *paths):
        for path in paths:
            self.client.get(path)
            settle(self.middleware)

    def offered(self, path):
        """A redirect's target, or the set of suggestions."""
        settle(self.middleware)
        answer = self.client.get(path)
        return answer.headers.get("location") or set(suggested(answer))


def test_a_sweep_offers_no_hidden_page_and_each_other_once(site):
    pages = {
        "/plans/meta": html("Plans", NOINDEX),
        "/plans/header": html("Plans"),
        "/plans/9f86d081884c7d659a2feaa0c55ad015": html("Plans"),
        "/plans/draft?preview_token=abc": html("Plans"),
        "/plans/private": html("Plans"),
        "/plans/merger?key=hunter2": html("Plans"),
        "/plans/xkqpzmwbvtrhgnls/": html("Plans"),
        "/plans/open/": html("Plans", canonical("/plans/open/")),
        "/plans/open/index.html": html("Plans"),
        "/plans/open/?sort=date": html("Plans"),
        "/plans/open/?print=1": html("Plans", NOINDEX + canonical("/plans/open/")),
        "/print/plans": html("Plans", canonical("/plans/open/")),
        "/plans/miswritten": html("Plans B", canonical("/nowhere")),
        "/plans/template": html("Plans C", canonical("/")),
    }
    origin = Origin(site, pages, swept=True)
    origin.headers["/plans/header"] = [("X-Robots-Tag", "noindex, nofollow")]
    origin.headers["/plans/private"] = [("Cache-Control", "private, no-store")]
    origin.sweep()
    origin.options["pages"] = ["/plans/meta/", "/plans/header", "/print/plans", "/plans/listed?token=abc"]
    origin.restart()
    assert origin.offered("/plan") - {"/"} == {"/plans/open/", "/plans/miswritten", "/plans/template"}


def test_pushed_pages_pass_the_same_filter(database_url):
    with healed_site(database_url) as site:
        site.watch.push(site.site, "1", url="/plans/a", body=html("Plans", NOINDEX))
        site.watch.push(site.site, "2", url="/plans/b", title="Plans", noindex=True)
        site.watch.push(site.site, "3", url="/share/Xk3_9fQ-2LmZp0aB7cDe/plans", title="Plans")
        site.watch.push(site.site, "4", url="/?p=4", body=html("Plans", canonical("/plans/")))
        assert Origin(site, {}).offered("/Plans.html") == "/plans/"
        assert Origin(site, {}).offered("/plans/c") in ("/plans/", {"/plans/"})


def test_a_listed_page_is_dropped_once_it_is_served_as_noindex(site):
    origin = Origin(site, {"/layoffs/": html("Layoffs", NOINDEX)})
    origin.options["pages"] = ["/layoffs/", "/about/"]
    origin.restart()
    assert origin.offered("/layoffs.html") == "/layoffs/"
    origin.visit("/layoffs/")
    origin.restart()
    assert "/layoffs/" not in origin.offered("/layoffs.html")


def test_a_learned_redirect_ends_when_its_target_becomes_noindex(site):
    site.publish()
    origin = Origin(site, {SERVER: html("Server logs")}, register_pages=False)
    for n in range(1, 6):
        visitor = site.client(origin.url, f"127.0.9.{n}")
        visitor.get(suggested(visitor.get("/logging"))[SERVER])
    assert origin.offered("/logging") == SERVER
    site.watch.push(site.site, SERVER, url=SERVER, noindex=True)
    origin.visit(SERVER, SERVER)
    assert SERVER not in origin.offered("/logging")


@pytest.mark.parametrize(
    ("path", "is_secret"),
    [
        ("/d/123e4567-e89b-12d3-a456-426614174000", True),
        ("/s/1a2b3c4d5e6f7a8b", True),
        ("/d/qW3rT_yU1oP-aS9dF2gHjK", True),
        ("/invite/k3j9x2ab", True),
        ("/report?access_token=a", True),
        ("/merger?key=hunter2", True),
        ("/preview/merger?k=hunter2", True),
        ("/d/xkqpzmwbvtrhgnls/roadmap", True),
        ("/s/aumeorilantepsoa", True),
        ("/d?doc=QHZUVKEJXOWFAPTG", True),
        ("/country?code=DE", False),
        ("/hilfe/rechtschreibpruefung/geschwindigkeitsbeschraenkung", False),
        ("/pl/bezwzglednosc/najczestszepytania", False),
        ("/api/xmlhttprequesteventtarget", False),
        ("/api/getElementsByTagNameNS", False),
        ("/man3/SSL_CTX_set1_X509_verify", False),
        ("/blog/2019/05/top-10-tips-for-2020-and-2021", False),
        ("/share/photos2024", False),
        ("/news.php?sid=5&fbclid=IwAR2xQ9fT3kLm8ZpA7cD1eF", False),
    ],
)
def test_a_secret_is_told_from_a_name(path, is_secret):
    assert holds_secret(path) is is_secret


def neighbours():
    return {SERVER: html("Logging", words="The server"), CLIENT: html("Logging", words="The client")}


def test_a_removed_page_has_not_moved_to_its_neighbour_after_sweeps_and_a_restart(site):
    origin = Origin(site, neighbours(), swept=True)
    del origin.pages[CLIENT]
    origin.pages["/about"] = html("About") + (link := f'<a href="{CLIENT}">client</a>')
    for _ in range(3):
        origin.sweep()
    origin.restart()
    typos = "/docs/client/loging/", "/docs/clinet/logging/", "/doc/client/logging"
    for path in CLIENT, CLIENT.rstrip("/"), CLIENT + "index.html", CLIENT + "?tab=1", *typos:
        assert isinstance(offered := origin.offered(path), set) and SERVER in offered
    assert origin.offered("/docs/server/loging/") == SERVER
    assert origin.client.get("/about").text == origin.pages["/about"].replace(link, "client")
    for n in range(1, 7):
        visitor = site.client(origin.url, f"127.0.9.{n}")
        visitor.get(suggested(visitor.get(CLIENT))[SERVER])
    assert origin.offered(CLIENT) != SERVER


def test_a_page_that_moved_between_two_sweeps_is_redirected(site):
    origin = Origin(site, {CLIENT: html("Logging")}, swept=True)
    origin.pages = {SERVER: html("Logging", words="Other words")}
    origin.sweep()
    assert origin.offered(CLIENT) == SERVER


def test_a_withdrawn_page_has_not_moved_to_its_neighbour_but_a_renamed_one_has(database_url):
    with healed_site(database_url) as site:
        for path, body in reversed(neighbours().items()):
            site.watch.push(site.site, path, url=path, body=body)
        site.watch.push(site.site, "7", url="/blog/winter-tides", title="Winter tides")
        site.watch.push(site.site, "7", url="/news/winter-tides", title="Winter tides")
        withdraw_documents(site.service, site.site, [CLIENT])
        origin = Origin(site, {})
        assert origin.offered(CLIENT) != SERVER
        assert origin.offered("/blog/winter-tides") == "/news/winter-tides"


@pytest.mark.parametrize("has_moved", [False, True])
def test_among_served_pages_the_same_words_tell_a_move(site, has_moved):
    origin = Origin(site, neighbours())
    if has_moved:
        origin.pages[SERVER] = origin.pages[CLIENT]
    origin.visit(CLIENT, SERVER)
    del origin.pages[CLIENT]
    origin.visit(CLIENT)
    assert (origin.offered(CLIENT) == SERVER) is has_moved


@pytest.mark.parametrize(("before", "has_moved"), [([CLIENT, SERVER], False), ([CLIENT], True)])
def test_a_list_of_pages_is_remembered_over_a_restart(site, before, has_moved):
    origin = Origin(site, {})
    for paths in before, [SERVER]:
        origin.options["pages"] = [{"path": path, "title": "Logging"} for path in paths] + [HOME + "/about/"]
        origin.restart()
    assert (origin.offered(CLIENT) == SERVER) is has_moved


CREW, TEAM = "/our-crew/", "/team/"


def link_becomes(origin, text, path=CREW):
    """The link to a missing page as it is served, once sweeps have found it dead."""
    origin.pages["/about"] = html("About") + f'<a href="{path}">{text}</a>'
    for _ in range(3):
        origin.sweep()
    origin.restart()
    mended = origin.client.get("/about").text.removeprefix(html("About"))
    return mended.split('"')[1] if mended.startswith("<a") else None


def test_a_page_that_kept_its_title_and_opening_words_has_moved_whatever_its_path(site):
    page = html("Who sails with us")
    origin = Origin(site, {CREW: page, "/our-crews-boats/": html("Boats")}, swept=True)
    for path in "/people/", TEAM:
        origin.pages = {path: page, "/our-crews-boats/": html("Boats")}
        origin.sweep()
    assert origin.offered(CREW) == origin.offered("/people") == TEAM
    assert link_becomes(origin, "here") == TEAM


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([CREW, TEAM], [TEAM]),
        ([CREW, "/jobs/"], [TEAM]),
        ([CREW], [TEAM, "/jobs/"]),
        ([CREW], ["/de/team/"]),
    ],
)
def test_words_that_several_pages_share_show_no_move(site, before, after):
    origin = Origin(site, dict.fromkeys(before, html("Coming soon")), swept=True)
    origin.pages = dict.fromkeys(after, html("Coming soon"))
    origin.sweep()
    assert isinstance(origin.offered(CREW), set)


@pytest.mark.parametrize(
    ("text", "before", "after", "home"),
    [
        ("Our crew", [], [TEAM], TEAM),
        ("the sailors", [], [TEAM], None),
        ("Our crew", [], [TEAM, "/staff/"], None),
        ("Our crew", [CREW, TEAM], [TEAM], None),
    ],
)
def test_a_link_leads_to_the_one_page_that_is_titled_as_it_reads(site, text, before, after, home):
    def pages(paths):
        return {path: html("Our crew", words=path) for path in paths} | {"/our-crews-boats/": html("Boats")}

    origin = Origin(site, pages(before), swept=True)
    origin.pages = pages(after)
    assert link_becomes(origin, text) == home
