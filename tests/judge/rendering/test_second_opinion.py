from pathlib import Path

import pytest

import mendlink
from mendlink import Basis, Verdict
from tests.support.rendering import SHELL, VIEWS, application, links_of, quick, reasons_of, router
from tests.support.web import RESET, Answer, page, redirect, words


def is_browser(request):
    return request.headers["user-agent"].startswith("Mozilla")


def test_routes_and_anchors_are_judged_as_drawn_in_any_language(web):
    host = application(web, f"setTimeout(() => {{ {router()} }}, 1200)")
    there, anchor, no_anchor, missing = links_of(*map(host.url, ["/tides", "/tides#neap", "/tides#spring", "/winds"]))
    assert (there.verdict, there.rendered, anchor.verdict) == ("ok", True, "ok")
    assert (no_anchor.reason, no_anchor.rendered) == ("missing-anchor", True)
    assert missing.reason == "soft-404" and missing.detail.startswith("In a browser: “Sivua ei ole” is")


def test_without_the_setting_the_report_counts_what_a_browser_could_settle(web):
    host, plain = application(web), web.host({"/a": page()})
    Path("links.txt").write_text("\n".join([host.url("/tides"), host.url("/winds"), plain.url("/a"), plain.url("/b")]))
    report = mendlink.check("links.txt", **quick(render="never"))
    assert "A browser could settle 2 links; --render doubts asks one." in report.notes
    assert not any(map(is_browser, host.seen))


def test_what_plain_requests_decide_is_not_rendered(web):
    host = web.host({"/": page(), "/a": page("A", "<p id=x></p><script>1</script>"), "/b": page("B")})
    expected = {"/a": "ok", "/a#x": "ok", "/b#y": "missing-anchor", "/gone": "not-found"}
    assert reasons_of(host, *expected) == expected
    assert not any(map(is_browser, host.seen))


@pytest.mark.parametrize("mark", ["#", "#!"])
def test_hash_routes(web, mark):
    route = f"location.hash.slice({len(mark)}).split('#')[0] || '/'"
    host = web.host({"/app/": f"<div id=root></div><script>{router(route=route)}</script>"})
    expected = {"/tides": "ok", "/winds": "soft-404", "/tides#neap": "ok", "/tides#spring": "missing-anchor", "/": "ok"}
    expected = {f"/app/{mark}{path}": reason for path, reason in expected.items()}
    assert reasons_of(host, *expected) == expected


def test_a_page_that_ignores_its_route_is_not_called_broken(web):
    host = web.host({"/": page("Home", f"<p>{words(1)}</p><script>1</script>")})
    assert links_of(host.url("/#/anything"))[0].verdict is Verdict.UNVERIFIED


def test_anchors_that_scripts_add_or_handle(web):
    source = """
        setTimeout(() => document.querySelector('h1').id = 'added', 100);
        if (location.hash == '#lazy') document.body.insertAdjacentHTML('beforeend', '<p id=lazy></p>');
        if (location.hash == '#scrolled') document.querySelector('h1').scrollIntoView();
        if (location.hash == '#tab') document.querySelector('.tab').style.display = 'block';
    """
    host = web.host({"/a": page("A", f"<p class=tab style='display:none'>{words(2)}</p><script>{source}</script>")})
    expected = {
        "/a#scrolled": "unseen-anchor",
        "/a#added": "ok",
        "/a#lazy": "ok",
        "/a#tab": "unseen-anchor",
        "/a#nope": "missing-anchor",
    }
    assert reasons_of(host, *expected) == expected


def test_redirects_by_script_are_followed(web):
    stub = "<h1>Moved</h1><p>This page has a new address.</p><script>location.replace('{}')</script>"
    host = web.host({"/": page(), "/new": page("New"), "/a": stub.format("/new"), "/b": stub.format("/gone")})
    moved, dead = links_of(host.url("/a"), host.url("/b"))
    assert (moved.verdict, [hop.url for hop in moved.redirects]) == ("ok", [host.url("/new")])
    assert dead.reason == "not-found"


def test_a_router_that_sends_unknown_routes_home_is_no_second_sign(web):
    host = application(web, f"if (location.pathname != '/tides') history.replaceState(0, '', '/'); {router()}")
    [link] = links_of(host.url("/winds"))
    assert (link.reason, link.second_sign) == ("soft-404", "")


@pytest.mark.parametrize(
    ("view", "asks", "sign"),
    [
        ("Sivu", "", ""),
        ("Sivu", "/api/winds", "answered with 404"),
        ("Page not found", "/api/me", "as an error"),
    ],
)
def test_likeness_alone_is_no_second_sign(web, view, asks, sign):
    source = router(missing=f"<h1>{view}</h1>") + (f"fetch('{asks}')" if asks else "")
    [link] = links_of(application(web, source, {"/api/winds": 404, "/api/me": 401}).url("/winds"))
    assert link.reason == "soft-404" and sign in link.second_sign and bool(sign) == bool(link.second_sign)


def test_a_gate_that_a_script_opens(web):
    gate = "<h1>One moment</h1><p>Setting things up.</p><script>document.cookie='in=1';location.reload()</script>"
    pages = {"/": page("Home"), "/a": page("A")}
    host = web.host(otherwise=lambda r: pages.get(r.path, 404) if "in=1" in r.headers.get("cookie", "") else gate)
    assert reasons_of(host, "/a", "/gone") == {"/a": "ok", "/gone": "not-found"}


def test_an_application_that_a_static_host_serves_as_its_404_page(web):
    host = application(web, routes={"/": SHELL}, shell=Answer(404, SHELL))
    assert reasons_of(host, "/tides", "/winds") == {"/tides": "ok", "/winds": "not-found"}


def test_components_with_a_shadow_root_are_read(web):
    host = application(web, f"root = document.getElementById('root').attachShadow({{mode: 'open'}}); {router()}")
    assert reasons_of(host, "/tides#neap", "/winds") == {"/tides#neap": "ok", "/winds": "soft-404"}


@pytest.mark.parametrize("refusal", [404, 500, RESET])
def test_a_host_that_fails_all_but_browsers(web, refusal):
    pages = {"/": page("Home"), "/a": page("A")}
    host = web.host(otherwise=lambda request: pages.get(request.path, 404) if is_browser(request) else refusal)
    assert reasons_of(host, "/a", "/gone") == {"/a": "ok", "/gone": "not-found"}


def test_a_browser_that_fails_too_is_proof(web):
    dropped, looping = web.host(otherwise=RESET), web.host({"/a": redirect("/a")})
    for link in links_of(dropped.url("/a"), looping.url("/a")):
        assert (link.basis, link.second_sign) == (Basis.PROOF, "It fails in a browser too.")


@pytest.mark.parametrize("data", [500, 401, RESET])
def test_a_page_whose_data_is_withheld_is_not_called_missing(web, data):
    load = "fetch('/api' + location.pathname).then(r => r.json()).catch(() => root.innerHTML = '<h1>Not found</h1>')"
    source = f"if (location.pathname == '/') {{ {router()} }} else {load}"
    host = application(web, source, shell=lambda request: data if request.path.startswith("/api") else SHELL)
    [link] = links_of(host.url("/tides"))
    assert link.verdict is Verdict.UNVERIFIED and "did not get " + host.url("/api/tides") in link.detail


@pytest.mark.parametrize(
    "waiting",
    [
        "root.innerHTML = '<p>Ladataan…</p>'",
        "root.innerHTML = '<h1>Sivu</h1><iframe hidden src=/sign-in.html></iframe>'",
        "root.innerHTML = '<h1>Sivu</h1><p class=row-skeleton>&nbsp;</p>'",
        "root.innerHTML = '<h1>Sivu</h1>'; new WebSocket(`ws://${location.host}/data`)",
    ],
)
def test_a_page_that_never_stops_loading_is_not_called_missing(web, waiting):
    host = application(web, f"if (location.pathname == '/') {{ {router()} }} else {{ {waiting} }}")
    [link] = links_of(host.url("/tides"))
    assert link.verdict is Verdict.UNVERIFIED and "did not get" in link.detail


@pytest.mark.parametrize(
    "challenge",
    [
        Answer(200, "<title>Just a moment...</title>"),
        Answer(200, "<h1>Checking your browser</h1>"),
        Answer(403, "<h1>Hetkinen</h1>"),
    ],
)
def test_a_challenge_is_never_solved(web, challenge):
    body = challenge.body + "<script>fetch('/solved'); document.cookie = 'ok=1'; location.reload()</script>"
    host = web.host(otherwise=lambda request: Answer(challenge.status, body) if is_browser(request) else SHELL)
    assert links_of(host.url("/a"))[0].verdict is Verdict.UNVERIFIED
    assert not host.asked("/solved") and not any("cookie" in request.headers for request in host.seen)


def test_fix_puts_every_dead_link_to_the_browser_first(web, write, cli):
    host = web.host({"/": page(), "/a": lambda request: page("A") if is_browser(request) else 404})
    write({"a.md": f"[one]({host.url('/a')}) [two]({host.url('/gone')})\n"})
    quick()
    cli("fix", "--write", "--render=doubts", "--unlink", "--no-archive", "--no-cache", "--host-interval=0")
    assert Path("a.md").read_text() == f"[one]({host.url('/a')}) two\n"


def test_all_crawls_the_site_as_it_is_drawn(web):
    far = web.host({"/": page()})
    views = {"/": VIEWS["/"] + "<a href='#/tides'>Tides</a><a href='#/winds'>Winds</a><a href='/about'>About</a>"}
    views["/tides"] = VIEWS["/tides"] + f"<a href='{far.url('/gone')}'>Far</a><img src='/lost.png'>"
    app = f"<div id=root></div><script>{router(views, route='location.hash.slice(1) || `/`')}</script>"
    adds = f"<script>document.body.innerHTML += '<a href={far.url('/added')}>Added</a>'</script>"
    host = web.host({"/": app, "/about": page("About", f"<p>{words(3)}</p>{adds}")})
    report = mendlink.check(host.url("/"), **quick(render="all"))
    failing = {link.url: link.occurrences[0].source for link in report.failures}
    assert failing == {
        host.url("/#/winds"): host.url("/"),
        far.url("/gone"): host.url("/#/tides"),
        host.url("/lost.png"): host.url("/#/tides"),
        far.url("/added"): host.url("/about"),
    }
    assert report.problems == ()


def test_doubts_does_not_crawl_an_application_and_says_so(web, cli):
    host = application(web, router({"/": VIEWS["/"] + "<a href='/tides'>Tides</a>"}))
    quick()
    done = cli("check", host.url("/"), "--render=doubts")
    assert done.returncode == 2 and "--render all" in done.stderr and not host.asked("/tides")
