"""Buttons, private pages and links that work are served as they were written."""

from mendlink import WSGIMiddleware
from mendlink.heal.not_found.overview import missing_paths
from mendlink.heal.redirects.rules import set_redirect
from mendlink.store.queries.due import NOW
from mendlink.watch.replacements import UNAVAILABLE_SECONDS
from tests.support.healing import (
    ANONYMOUS_COOKIES,
    BUTTONS,
    DEAD,
    HOME,
    LOST,
    MENDED,
    NO_BUTTONS,
    PAGE,
    SCRIPT_HOOKS,
    SIGN_IN_COOKIES,
    look_up_all,
    settle,
)
from tests.support.watching import Watch
from tests.support.wayback import Wayback


class Served:
    """`pages` by their paths and queries, behind the middleware."""

    def __init__(self, site, pages, **options):
        self.pages, self.headers = pages, []
        self.middleware = site.heal(WSGIMiddleware, self.app, register_pages=False, **options)
        self.client = site.client(site.serve_wsgi(self.middleware))
        settle(self.middleware)

    def app(self, environ, start_response):
        body = self.pages.get(environ["REQUEST_URI"])
        start_response("200 OK" if body else "404 Not Found", [("Content-Type", "text/html"), *self.headers])
        return [(body or "Not here").encode()]

    def get(self, path="/", **headers):
        self.client.cookies.clear()
        return self.client.get(path, headers={name.replace("_", "-"): value for name, value in headers.items()})


def test_a_button_stays_although_its_address_is_dead(site):
    site.kill_the_usual()
    pages = {f"/{n}": f'<a href="{LOST}" {each}>a</a><a {each} href="{DEAD}">b</a>' for n, each in enumerate(BUTTONS)}
    links = "".join(f'<a href="{LOST}" {each}>a</a>' for each in NO_BUTTONS)
    served = Served(site, pages | {"/": links})
    assert {path: served.get(path).text for path in pages} == pages
    assert served.get().text == "a" * len(NO_BUTTONS)


def test_a_link_to_the_site_itself_is_not_unlinked_if_a_script_may_use_it(site):
    site.kill(HOME + "/vote")
    hooked = "".join(f'<a href="/vote" {each}>a</a>' for each in SCRIPT_HOOKS)
    assert Served(site, {"/": hooked + '<a href="/vote" title="Vote" rel=next>b</a>'}).get().text == hooked + "b"


def test_a_signed_in_visitor_gets_the_page_as_it_is_and_any_other_gets_it_mended(site):
    site.kill_the_usual()
    served = Served(site, {"/": PAGE})
    for cookie in ANONYMOUS_COOKIES:
        assert served.get(cookie=cookie).text == MENDED, cookie
    for cookie in *SIGN_IN_COOKIES, "DW68700bfd=YWRtaW4%3D%7C0%7Cabcdefgh", "theme=dark, auth=1":
        assert served.get(cookie=cookie).text == PAGE, cookie
    assert served.get(authorization="Basic eDp5").text == served.get(x_forwarded_user="ann").text == PAGE


def test_a_cookie_that_every_visitor_gets_can_be_named(site):
    site.kill_the_usual()
    served = Served(site, {"/": PAGE}, anonymous_cookies=["PHPSESS*"])
    assert (served.get(cookie="PHPSESSID=1").text, served.get(cookie="PHPSESSID=1; auth=1").text) == (MENDED, PAGE)


def test_a_private_response_is_left_alone(site):
    site.kill_the_usual()
    served = Served(site, {"/": PAGE})
    for header in ("Cache-Control", "max-age=0, Private"), ("Cache-Control", "no-store"), ("Set-Cookie", "session=1"):
        served.headers = [header]
        assert served.get().text == PAGE
    served.headers = [("Cache-Control", "no-cache"), ("Set-Cookie", "lang=de; Expires=Thu, 01 Jan 2099 00:00:00 GMT")]
    assert served.get().text == MENDED


def test_a_cached_copy_is_not_fresh_after_signing_in_or_out(site):
    site.kill_the_usual()
    served = Served(site, {"/": PAGE})
    served.headers = [("ETag", '"1"')]
    assert served.get(cookie="session=1").headers["etag"] == '"1"' != served.get().headers["etag"]
    assert served.get(if_none_match='"1"').text == MENDED


def test_a_signed_in_visitor_gets_redirect_rules_but_no_guess_and_is_not_recorded(site):
    site.publish()
    set_redirect(site.service, site.site, "/team", "/about/", "editor")
    served = Served(site, {})
    assert served.get("/team", cookie="session=1").status_code == 301
    assert served.get("/docs/instalation", cookie="session=1").text == "Not here"
    settle(served.middleware)
    assert site.watch.read(missing_paths, site.site, 0, 9).total == 0
    assert served.get("/docs/instalation", cookie=ANONYMOUS_COOKIES[0]).status_code == 302


def test_a_link_is_back_as_soon_as_its_page_is_served_and_is_checked_again(site):
    site.kill(HOME + "/later#top", HOME + "/later?v=2")
    link, other = '<a href="/later#top">a</a>', '<a href="/later?v=2">b</a>'
    served = Served(site, {"/": link + other})
    assert served.get().text == "ab"
    served.pages["/later"] = "Here"
    served.get("/later", cookie="session=1")
    assert served.get().text == "ab"
    served.get("/later")
    assert served.get().text == link + "b"
    settle(served.middleware)
    assert [url for url, each in site.watch.links(site.site).items() if each.due_at == NOW] == [HOME + "/later#top"]
    del served.pages["/later"]
    served.get("/later")
    assert served.get().text == "ab"


def test_a_dead_link_is_checked_again_when_its_page_is_pushed(site):
    site.kill(HOME + "/later")
    site.publish({"/later": "Later"})
    assert site.watch.links(site.site)[HOME + "/later"].due_at == NOW


def test_a_link_is_unlinked_only_when_the_archive_has_said_that_it_has_no_copy(site, web):
    gone = web.host({}).url("/gone")
    site.kill(gone, look_up=False)
    served = Served(site, {"/": (link := f'<a href="{gone}">a</a>')})
    assert served.get().text == link
    down = web.host({}, 503).url("/web")
    for archive, text in ({"archive_url": down, "archive_interval": 0}, link), (Wayback(web).settings, "a"):
        worker = Watch(site.db, archive=True, **archive)
        site.watch.later(2 * UNAVAILABLE_SECONDS)
        worker.later(site.watch.clock.ahead)
        with worker.service:
            look_up_all(worker.service)
        settle(served.middleware)
        assert served.get().text == text
