"""Buttons, private pages and links that work are served as they were written."""

from mendlink import WSGIMiddleware
from mendlink.heal.overview import missing_paths
from mendlink.heal.redirects import set_redirect
from tests.support.healing import (
    ANONYMOUS_COOKIES,
    BUTTONS,
    DEAD,
    LOST,
    MENDED,
    NO_BUTTONS,
    PAGE,
    SIGN_IN_COOKIES,
    settle,
)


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
