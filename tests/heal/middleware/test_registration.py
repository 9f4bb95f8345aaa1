import subprocess
import sys

import httpx
import pytest

from mendlink import WSGIMiddleware
from mendlink.heal.middleware import registration
from mendlink.store.queries import views
from tests.support.healing import HOME, healed_site, settle
from tests.support.watching import DAY, Watch, eventually
from tests.support.wayback import Wayback

LINK = "https://cited.localhost/"
BODY = f'<title>A page</title><a href="{LINK}">a link</a>'


class Pages:
    """An application that gives `body` for any address."""

    def __init__(self, site, body=BODY, headers=(), **options):
        self.site, self.body, self.headers, self.status = site, body, list(headers), "200 OK"
        self.middleware = site.heal(WSGIMiddleware, self.app, **options)

    def app(self, environ, start_response):
        start_response(self.status, [("Content-Type", "text/html"), *self.headers])
        return [self.body.format(host=environ["HTTP_HOST"], path=environ["PATH_INFO"]).encode()]

    def get(self, *paths, **headers):
        with httpx.Client(transport=httpx.WSGITransport(self.middleware)) as client:
            return [client.get(HOME + path, headers=headers) for path in paths][-1]

    def registered(self):
        settle(self.middleware)
        return self.site.watch.read(lambda db: sorted(page.url for page in views.pages(db, self.site.site)))


def test_a_served_link_is_checked_and_ends_as_the_snapshot_from_the_pages_time(site, web):
    gone, archive = web.host({}).url("/gone"), Wayback(web)
    for year in 2009, 2015, 2021:
        archive.add(gone, f"{year}0601")
    pages = Pages(site, f'<meta property="article:published_time" content="2015-05-01"><a href="{gone}">x</a>')
    pages.get("/post")
    assert pages.registered() == [HOME + "/post"]
    worker = Watch(site.db, archive=True, **archive.settings)
    with worker.service:
        worker.kill(site.site)
        with worker.working():
            eventually(lambda: worker.links(site.site)[gone].proposed)
    settle(pages.middleware)
    assert (
        f'data-versionurl="{archive.url}/20150601000000/{gone}" data-versiondate="2015-05-01"'
        in pages.get("/post").text
    )


@pytest.mark.parametrize(
    ("path", "sent", "answered", "head"),
    [
        ("/a", {"Cookie": "session=1"}, [], ""),
        ("/a", {"Authorization": "Basic eDp5"}, [], ""),
        ("/a", {"HX-Request": "true"}, [], ""),
        ("/a", {}, [("Cache-Control", "private, max-age=5")], ""),
        ("/a", {}, [("Cache-Control", "no-store")], ""),
        ("/a", {}, [("Set-Cookie", "session=1")], ""),
        ("/a", {}, [("X-Robots-Tag", "noindex")], ""),
        ("/a", {}, [], '<meta name="ROBOTS" content="noindex">'),
        ("/a", {}, [], '<link rel="canonical" href="/b">'),
        ("/a?made-up=1", {}, [], ""),
        ("/?p=123", {}, [], ""),
        ("/share/9f86d081884c7d659a2feaa0c55ad015", {}, [], ""),
        ("/a", {"Host": "made-up.localhost"}, [], '<a href="https://{host}/b">b</a>'),
    ],
)
def test_what_is_private_or_made_up_is_not_registered(site, path, sent, answered, head):
    pages = Pages(site, head + BODY, answered)
    pages.get(path, **sent)
    assert (pages.registered(), site.watch.links(site.site)) == ([], {})


def test_a_page_is_one_page_under_any_host_and_may_be_named_by_its_query(site):
    pages = Pages(site, '<link rel="canonical" href="/?p=1">' + BODY)
    for n in range(3):
        pages.get(f"/?p={n + 1}", Host=f"host{n}.localhost")
    assert pages.registered() == [HOME + "/?p=1"]


def test_a_site_with_no_address_has_its_pages_kept_under_a_stand_in(tmp_path):
    with healed_site(f"sqlite:///{tmp_path}/bare.sqlite3", base_url=None) as site:
        pages = Pages(site, BODY + '<a href="http://{host}/b">b</a>')
        pages.get("/a", Host="made-up.localhost")
        assert pages.registered() == ["http://site.invalid/a"]
        assert site.watch.states(site.site) == {LINK: "pending", "http://site.invalid/b": "skipped"}


def test_an_application_that_answers_any_path_cannot_fill_the_store(site, monkeypatch):
    monkeypatch.setattr(registration, "MAX_COPIES", 3)
    monkeypatch.setattr(registration, "MAX_SERVED_PAGES", 8)
    pages = Pages(site)
    pages.get(*(f"/same/{n}" for n in range(9)))
    assert len(pages.registered()) == 3
    pages.body += "{path}"
    pages.get(*(f"/other/{n}" for n in range(30)))
    assert len(pages.registered()) == 8


def test_a_page_that_always_differs_is_taken_ever_more_rarely():
    throttle = registration.RegistrationThrottle()
    taken = [now for now in range(400) if throttle.is_due("/", now) and throttle.has_changed("/", b"%d" % now, now)]
    assert taken == [0, 10, 30, 70, 150, 310]


def test_a_page_is_withdrawn_when_it_has_gone_or_long_not_been_seen(site):
    pages = Pages(site, BODY + "{path}")
    pages.get("/a", "/b")
    assert len(pages.registered()) == 2
    pages.status = "404 Not Found"
    pages.get("/a")
    assert pages.registered() == [HOME + "/b"]
    registration.withdraw_unseen(site.service, site.site, site.watch.clock.now() + DAY)
    assert (pages.registered(), site.watch.links(site.site)) == ([], {})


def test_a_page_whose_links_are_known_is_not_kept_twice(site):
    site.watch.push(site.site, "7", url="/a", body=BODY)
    pages = Pages(site)
    pages.get("/a")
    assert pages.registered() == [HOME + "/a"]


def test_registering_can_be_turned_off(site):
    pages = Pages(site, register_pages=False)
    pages.get("/a")
    assert pages.registered() == []


def test_made_up_queries_do_not_keep_out_the_page_itself(site):
    pages = Pages(site)
    pages.get(*(f"/a?title={n}" for n in range(2 * registration.MAX_COPIES)), "/a")
    assert pages.registered() == [HOME + "/a"]


def test_a_link_that_is_built_from_the_host_header_is_the_sites_own(site):
    site.publish()
    site.kill(HOME + "/docs/instalation")
    pages = Pages(site, '<a href="http://{host}/docs/instalation">a</a><a href="http://b.localhost/docs/instalation">')
    settle(pages.middleware)
    assert pages.get("/", Host="b.localhost").text.count('href="/docs/installation/"') == 2
    assert pages.get("/", Host="127.0.0.1:8081").text.count('href="/docs/installation/"') == 1


def test_a_dead_link_may_go_to_a_listed_page_whose_path_is_not_ascii(site):
    site.kill(HOME + "/caf%C3%A9/menu.html")
    pages = Pages(site, '<a href="/café/menu.html">a</a>', pages=["/café/menu"])
    settle(pages.middleware)
    assert pages.get("/").text.startswith('<a href="/caf%C3%A9/menu" ')


def test_what_was_noted_is_written_when_the_process_ends(site):
    program = f"""
import mendlink, wsgiref.util
def app(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html")])
    return [{BODY.encode()}]
wsgiref.util.setup_testing_defaults(environ := {{}})
middleware = mendlink.WSGIMiddleware(app, site="docs", db={site.db!r})
middleware.healer.sync.run_once()
list(middleware(environ, lambda *_: None))
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
    assert LINK in site.watch.links(site.site)
