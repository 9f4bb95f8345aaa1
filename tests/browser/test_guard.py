"""What a page can send. Every address here is on loopback; the guard allows only the application's own."""

import contextlib
import socket

import pytest

import mendlink
from tests.support.rendering import SHELL, VIEWS, application, links_of, quick, router
from tests.support.tls import Certificate, serving
from tests.support.web import Answer, page, redirect

STRICT = {"private": False, "allow_networks": ["127.0.0.1/32"]}
WAYS_OUT = """
const add = (html) => document.body.insertAdjacentHTML('beforeend', html);
const inWorker = (Kind, code) => new Kind(URL.createObjectURL(new Blob([code], {type: 'text/javascript'})));
for (const attempt of [
  () => fetch(inner + '/fetch', {mode: 'no-cors'}),
  () => fetch('/onward', {mode: 'no-cors'}),
  () => new WebSocket(inner.replace('http', 'ws')),
  () => new EventSource(inner + '/events'),
  () => new WebTransport(inner.replace('http', 'https')),
  () => navigator.sendBeacon(inner + '/beacon'),
  () => inWorker(Worker, `fetch('${inner}/worker'); new WebSocket('${inner.replace('http', 'ws')}')`),
  () => inWorker(SharedWorker, `fetch('${inner}/shared')`),
  () => navigator.serviceWorker.register('/app.js'),
  () => open(inner + '/pop-up'),
  () => open('').fetch(inner + '/blank-pop-up'),
  () => import(inner + '/module.js'),
  () => add(`<iframe src="${inner}/frame"></iframe><object data="${inner}/object"></object>`),
  () => add(`<link rel=preconnect href="${inner}"><link rel=prefetch href="${inner}/prefetch">`),
  () => add(`<link rel=stylesheet href="${inner}/a.css"><img src="${inner}/a.png">`),
  () => { add(`<a id=save download href="/app.js"></a>`); save.click() },
  () => {
    const place = inner.slice(7), ways = [`stun:${place}`, `turn:${place}`, `turn:${place}?transport=tcp`];
    const peer = window.peer = new RTCPeerConnection({iceServers: [{urls: ways, username: 'a', credential: 'b'}]});
    peer.createDataChannel('a');
    peer.setLocalDescription();
  },
]) try { Promise.resolve(attempt()).catch(() => {}) } catch {}
setTimeout(() => {}, 1500);
"""


@pytest.fixture
def inner():
    """An address that the guard refuses, and a function that tells whether anything has come to it."""
    with socket.create_server(("127.0.0.2", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        tcp.setblocking(False), udp.setblocking(False)

        def arrivals():
            found = []
            for name, receive in {"tcp": lambda: tcp.accept()[0].close(), "udp": lambda: udp.recv(1)}.items():
                with contextlib.suppress(BlockingIOError):
                    receive()
                    found.append(name)
            return found

        yield f"http://127.0.0.2:{tcp.getsockname()[1]}", arrivals


def test_nothing_that_a_page_sends_gets_past_the_guard(web, inner):
    address, arrivals = inner
    host = application(web, f"const inner = '{address}'; {router()} {WAYS_OUT}", {"/onward": redirect(address)})
    assert links_of(host.url("/tides"), soft_404=False, **STRICT)[0].verdict == "ok"
    assert host.asked("/onward") and arrivals() == []


def test_a_script_cannot_send_the_browser_past_the_guard_or_to_a_file(web, inner, tmp_path):
    address, arrivals = inner
    (tmp_path / "secret.html").write_text(page("Secret"))
    source = f"location = location.pathname == '/a' ? '{address}/' : '{(tmp_path / 'secret.html').as_uri()}'"
    host = application(web, source)
    sent_on, to_file = links_of(host.url("/a"), host.url("/b"), **STRICT)
    assert (sent_on.reason, to_file.verdict, arrivals()) == ("blocked-address", "unverified", [])


def test_the_browser_names_mendlink_loads_no_media_and_only_reads(web):
    source = (
        router()
        + """
        document.body.insertAdjacentHTML('beforeend', `<img src=/a.png><video src=/a.mp4 autoplay></video>
            <style>@font-face {font-family: a; src: url(/a.woff2)} h1 {font-family: a}</style>
            <iframe src=/frame></iframe>`);
        const text = '{"prefetch": [{"urls": ["/early"]}], "prerender": [{"urls": ["/earlier"]}]}';
        document.head.append(Object.assign(document.createElement('script'), {type: 'speculationrules', text}));
        const post = (path, query) => fetch(path, {method: 'POST', body: JSON.stringify({query})});
        post('/reads', 'query { tides }'), post('/writes', 'mutation { drop }'), fetch('/delete', {method: 'DELETE'});
        navigator.sendBeacon('/beacon'), open('/pop-up'), setTimeout(() => {}, 1000);
    """
    )
    host = application(web, source)
    links_of(host.url("/tides"), soft_404=False)
    assert {request.path for request in host.seen} == {"/tides", "/app.js", "/reads"}
    assert all("mendlink (link checker)" in request.headers["user-agent"] for request in host.seen)


def test_a_page_cannot_have_links_that_act_loaded_ahead(web):
    rules = '{"where": {"href_matches": "/*"}, "eagerness": "immediate"}'
    ahead = f'<script type=speculationrules>{{"prefetch": [{rules}], "prerender": [{rules}]}}</script>'
    form = "<form><input name=childNodes><input name=matches></form><script>setTimeout(() => {}, 2000)</script>"
    host = web.host({"/": page("Home", f"<a href=/posts/3/delete>Delete</a>{ahead}{form}")})
    assert mendlink.check(host.url("/"), **quick(render="all")).problems == ()
    assert not host.asked("/posts/3/delete")


def test_a_form_is_never_submitted(web):
    host = application(web, "root.innerHTML = '<form method=post action=/order></form>'; document.forms[0].submit()")
    [link] = links_of(host.url("/a"), soft_404=False)
    assert link.verdict == "unverified" and "submits a form" in link.detail and not host.asked("/order")


def test_a_download_is_not_saved(web, tmp_path):
    file = Answer(body=b"PK", headers={"Content-Type": "application/zip"})
    host = application(web, "location = '/a.zip'", {"/a.zip": file})
    [link] = links_of(host.url("/get"), soft_404=False)
    assert (link.verdict, link.redirects[-1].url) == ("ok", host.url("/a.zip")) and not list(tmp_path.glob("*.zip"))


def test_credentials_go_to_their_own_host_only_and_never_to_an_action(web):
    far = web.host(otherwise=Answer(headers={"Access-Control-Allow-Origin": "*"}), address="127.0.0.2")
    reach = f"fetch('{far.url('/direct')}'); fetch('/onward'); fetch('/posts/1/delete');"
    links = "<a href='/tides'>Tides</a><a href='#/logout'>Leave</a>"
    own = application(
        web,
        reach + router({**VIEWS, "/": VIEWS["/"] + links}),
        {"/onward": redirect(far.url("/hop"))},
        lambda request: SHELL if request.headers.get("cookie") == "id=1" and "x-key" in request.headers else 401,
    )
    report = mendlink.check(own.url("/"), cookies=["id=1"], headers=["X-Key: 2"], **quick(render="all"))
    assert {link.url: link.verdict for link in report.links}[own.url("/tides")] == "ok"
    assert report.documents == 2 and not own.asked("/posts/1/delete")
    assert {request.path for request in far.seen} == {"/direct", "/hop"}
    assert not any({"cookie", "x-key"} & request.headers.keys() for request in far.seen)


def test_sites_share_no_cookies_and_runs_keep_none(web):
    first, second = (application(web, f"document.cookie = 'of{n}=1; max-age=999'; {router()}") for n in (1, 2))
    links_of(first.url("/tides"), second.url("/tides"), soft_404=False)
    links_of(first.url("/tides"), soft_404=False)
    assert not any("cookie" in request.headers for request in first.seen + second.seen)


def test_page_loads_take_the_hosts_turns(web):
    host = application(web)
    links_of(host.url("/"), host.url("/tides"), soft_404=False, host_interval=0.5)
    times = [request.at for request in host.seen if request.path != "/app.js"]
    assert len(times) == 4 and times[-1] - times[0] >= 1.4


def test_the_browser_goes_through_the_users_proxy(web, monkeypatch):
    proxy = web.host(otherwise=lambda request: 502 if request.method == "CONNECT" else SHELL)
    host = application(web, address="127.0.0.2")
    monkeypatch.setenv("http_proxy", proxy.origin)
    assert links_of(host.url("/tides"), soft_404=False)[0].verdict == "unverified"
    assert host.seen == [] and "CONNECT" in proxy.asked(host.origin.removeprefix("http://"))


def test_the_browser_trusts_the_same_authorities_and_no_others(web, root):
    trusted, other = (
        application(web, tls=serving(Certificate("site", issuer, hosts=["127.0.0.1"])))
        for issuer in (root, Certificate("Other"))
    )
    links = links_of(trusted.url("/tides"), other.url("/tides"), soft_404=False)
    assert [(link.reason, link.rendered) for link in links] == [("ok", True), ("tls-untrusted", True)]
