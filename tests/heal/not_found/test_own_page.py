"""Suggestions inside a site's own 404 page, and what happens to them in a flood."""

import gzip
import re

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink import WSGIMiddleware
from mendlink.heal.not_found.budget import BURST_SECONDS, SHARE, SuggestionBudget
from mendlink.heal.not_found.own_page import MAX_OWN_PAGE, with_suggestions
from mendlink.heal.redirects.rules import set_redirect
from tests.support.clock import ManualClock
from tests.support.healing import TITLES, get, no_pages, offered, settle, suggested
from tests.support.serving import proxy_in_thread
from tests.support.web import Answer

THEMED = '<link rel="stylesheet" href="/a.css"><main><h1>Perdu</h1><p>Désolé.</p></main>'
LIST = re.compile(r'<div class="mendlink-suggestions">.*</div>', re.S)


@pytest.mark.parametrize(
    "page",
    [
        "<header><h1>Site</h1></header><main><header><H1>Oops</H1></header><div><p>Sorry</p>*<p>More</p></div></main>",
        "<h1><a href=/>Site</a></h1><p>Motto</p><h2>Page not found</h2>*<h2>Archive</h2><p>2020</p>",
        "<header><h1>Site</h1></header><nav><h2>Menu</h2></nav><h2>Oops</h2>*<footer><p>Ours</p></footer>",
        "<script>'<h1>404</h1>'</script><!-- <h1>404</h1> --><template><h1>404</h1></template><h1>Oops</h1>*",
        '<body><svg/><i title="<h1>404</h1>" class=a>Gone</i>*<footer><h2>Links</h2></footer></body>',
        "<main><h1>404</h1> <h2>Gone <b>away</b></h2>*</main>",
        "<div class=a><div>404</div><div>It is <b>gone</b></div>*</div><footer><a href=/>Home</a></footer>",
        "<main><img src=a>Gone*</main>",
        "<div role=dialog><div><h2>Cookies</h2></div><h2>Ours</h2><p>Agree?</p></div><h2 class=a>Perdu</h2>*",
        '<h1 hidden>Site</h1><div class=a>Perdu</div>*<div style="color: red; display: none"><p>Sign in</p></div>',
        '<div hidden id="shown-by-a-script"><h1>404</h1><p>Gone</p>*</div>',
        '<div class="a hidden b"><h1>Perdu</h1>*</div><button><h2>404</h2></button>',
        "<body class=lost>Gone*</body></html>",
        "<h1>404</h1><p>Gone</p><div id='mendlink-suggestions'>!</div>",
    ],
)
def test_they_go_under_the_message_or_where_the_site_has_marked(page):
    original = re.sub("[*]|!(?!-)", "", page).encode()
    assert with_suggestions(original, lambda is_marked: b"!" if is_marked else b"*") == page.encode()


@pytest.mark.parametrize(
    "page",
    [
        "",
        "<html><head><title>404 Not Found</title></head><body><center><h1>404 Not Found</h1></center><hr></body>",
        "<style>:root { color-scheme: light dark }</style><h1>Error response</h1><p>Error code: 404</p>",
        '<!doctype html><title>Shop</title><div id="app"></div><script src="/app.js"></script>',
    ],
)
def test_a_stock_page_or_an_empty_shell_has_no_theme_to_keep(page):
    assert with_suggestions(page.encode(), lambda _: b"*") is None


@given(st.lists(st.sampled_from(["<main>", "</main>", "<h1>", "</h1>", "</p>", "<nav>", "</nav>", "<!--", "<", "x"])))
def test_every_other_byte_stays(pieces):
    page = "".join(pieces).encode()
    new = with_suggestions(page, lambda _: b"*")
    assert new is None or (new.count(b"*"), new.replace(b"*", b"")) == (1, page)


def healed(site, body, headers=(), **settings):
    def app(environ, start_response):
        start_response("404 Not Found", [*({"Content-Type": "text/html; charset=utf-8"} | dict(headers)).items()])
        yield from (body[:20], body[20:])

    site.publish(TITLES | {"/docs/server/logging/": "Journal <b>à</b> 日"})
    middleware = site.heal(WSGIMiddleware, app, **settings)
    settle(middleware)
    return middleware


def test_the_page_keeps_its_encoding_and_policy_and_is_not_cached(site):
    own = {"Content-Type": "text/html; charset=iso-8859-1", "Content-Encoding": "gzip", "Content-Security-Policy": "a"}
    cached = {"ETag": '"1"', "Cache-Control": "max-age=60", "Expires": "never"}
    response = get(healed(site, gzip.compress(THEMED.encode("latin-1")), own | cached), "/logging")
    assert (response.status_code, LIST.sub("", response.text)) == (404, THEMED)
    assert "Journal &lt;b&gt;&#224;&lt;/b&gt; &#26085;" in response.text
    assert "/docs/server/logging/" in suggested(response)
    assert [response.headers.get(name) for name in own | cached] == [*own.values(), None, "no-store", None]


@pytest.mark.parametrize(
    ("path", "body", "headers"),
    [
        ("/qqqq-zzzz", THEMED.encode(), {}),
        ("/logging", THEMED.encode(), {"Cache-Control": "no-transform"}),
        ("/logging", THEMED.encode(), {"Content-Encoding": "unknown"}),
        ("/logging", THEMED.encode("utf-16"), {}),
        ("/logging", THEMED.encode() + b" " * MAX_OWN_PAGE, {}),
    ],
    ids=["nothing to suggest", "no-transform", "coding", "utf-16", "large"],
)
def test_a_page_that_cannot_take_them_stays(site, path, body, headers):
    assert get(healed(site, body, headers), path).content == body


def test_it_can_be_turned_off(site):
    text = get(healed(site, THEMED.encode(), suggest_in_page=False), "/logging").text
    assert "Perdu" not in text and "Were you looking" in text


def test_a_suggestion_works_where_only_a_folder_is_routed_to_the_proxy(site, web):
    site.publish()
    upstream = web.host(otherwise=Answer(404, THEMED, {"Content-Type": "text/html"}))
    proxy = proxy_in_thread(site, upstream.origin)
    client = site.client(site.nginx(f"location /docs/ {{ proxy_pass {proxy.url}; }}"))
    link = suggested(client.get("/docs/logging"))["/docs/server/logging/"]
    assert client.get(link).headers["location"] == "/docs/server/logging/"


def test_the_budget_is_a_share_of_the_time():
    clock = ManualClock()
    budget, spent = SuggestionBudget(clock, clock.monotonic), 0
    while clock.elapsed < 1000:
        if budget.is_spent():
            clock.advance(0.01)
        else:
            with budget.spending():
                clock.advance(0.01)
            spent += 0.01
    assert spent == pytest.approx(BURST_SECONDS + 1000 * SHARE, abs=0.1)


def test_suggestions_are_shed_first_and_redirects_stay(site, monkeypatch):
    site.publish()
    set_redirect(site.service, site.site, "/old", "/about/", "editor")
    settle(middleware := site.heal(WSGIMiddleware, no_pages))
    monkeypatch.setattr(SuggestionBudget, "is_spent", lambda _: True)
    assert (get(middleware, "/logging").text, offered(middleware, "/old")) == ("Not here", {"/about/"})
    assert len(middleware.healer.sync.observations.events) <= 1


def test_the_proxy_sheds_them_only_while_others_wait(site, web, monkeypatch):
    site.publish()
    upstream = web.host({"/": "Fine", "/logging?busy": lambda _: httpx.get(proxy.url, verify=False) and 404})
    proxy = proxy_in_thread(site, upstream.origin)
    monkeypatch.setattr(SuggestionBudget, "is_spent", lambda _: True)
    client = site.client(proxy.url)
    assert (bool(suggested(client.get("/logging"))), suggested(client.get("/logging?busy"))) == (True, {})
