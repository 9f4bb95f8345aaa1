"""What passes between a visitor and the upstream, byte by byte."""

import contextlib
import gzip
import itertools
import socket
import ssl
import threading

import httpx
import pytest
import trustme
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from mendlink.heal.proxy.server import DRAIN_SECONDS, MAX_HEADER
from mendlink.heal.proxy.upstream import ANSWER_SECONDS
from mendlink.net.inbound import STALL_SECONDS
from tests.support.serving import proxy_in_thread, read_to_end
from tests.support.watching import eventually
from tests.support.web import HANG, RESET, Answer, redirect

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"


def exchange(served, line, headers=b"", body=b""):
    sent = line + b"\r\nHost: docs.localhost\r\nConnection: close\r\n" + headers + b"\r\n" + body
    return read_to_end(served.connect(sent))


def test_a_request_gains_and_loses_no_header_of_its_own(site, web):
    upstream = web.host(otherwise="Fine")
    packed = gzip.compress(b"text")
    headers = b"X-Empty:\r\nCookie: a=\xe9\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n" % len(packed)
    headers += b"X_Forwarded_For: 127.9.9.9\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
    exchange(proxy_in_thread(site, upstream.origin), b"PATCH //a/../%2e%2E/b?c=%zz&[d] HTTP/1.1", headers, packed)
    (seen,) = upstream.seen
    assert (seen.method, seen.path, seen.body) == ("PATCH", "//a/../%2e%2E/b?c=%zz&[d]", packed)
    assert seen.headers == {
        "host": "docs.localhost",
        "x-forwarded-for": "127.0.0.1",
        "x-forwarded-host": "docs.localhost",
        "x-forwarded-proto": "http",
        "x-empty": "",
        "cookie": "a=\xe9",
        "content-encoding": "gzip",
        "content-length": str(len(packed)),
    }


@pytest.mark.parametrize(
    ("answer", "has", "lacks"),
    [
        (OK + b"Content-Length: 2\r\n\r\nhi", b"\r\n\r\nhi", b"content-type|server"),
        (OK + b"A: caf\xc3\xa9\r\nB: caf\xe9\r\nContent-Length: 0\r\n\r\n", b"a: caf\xc3\xa9\r\nb: caf%e9\r\n", b"-\r"),
        (OK + b"A b: c\r\nD: e\r\nContent-Length: 0\r\n\r\n", b"\r\nd: e\r\n", b"a b"),
        (b"HTTP/1.1 103 Early\r\nLink: <a>\r\n\r\n" + OK + b"Content-Length: 2\r\n\r\nhi", b" 200 ok", b"link|103 e"),
        (b"HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n", b" 304 ", b"chunked"),
        (CHUNKED + b"0\r\nTrailer: a\r\n\r\n", b"hello\r\n0\r\n\r\n", b"trailer"),
        (b"HTTP/1.0 200 OK\r\n\r\nuntil the end", b"until the end", b"content-length"),
        (OK + b"Content-Length: 2\r\nContent-Length: 2\r\n\r\nhi", b"hi\r\n0\r\n", b"content-length"),
        (OK + b"Content-Length: 2, 2\r\n\r\nhi", b"hi\r\n0\r\n", b"content-length"),
        (CHUNKED, b"hello", b"\r\n0\r\n"),
        (b"no HTTP at all\r\n\r\n", b" 502 ", b"no http"),
    ],
)
def test_a_response_passes_whatever_its_shape(site, web, answer, has, lacks):
    received = exchange(proxy_in_thread(site, web.host({"/": answer}).origin), b"GET / HTTP/1.1").lower()
    assert has in received and not any(each in received for each in lacks.split(b"|"))


def test_a_stream_to_an_http_1_0_client_ends_with_the_connection(site, web):
    served = proxy_in_thread(site, web.host({"/": CHUNKED + b"0\r\n\r\n"}).origin)
    assert read_to_end(served.connect(b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")).endswith(b"\r\n\r\nhello")


def test_nginx_in_front_tells_half_a_stream_from_a_whole_one(site, web):
    upstream = web.host({"/half": CHUNKED, "/whole": CHUNKED + b"0\r\n\r\n"})
    served = proxy_in_thread(site, upstream.origin)
    client = site.client(site.nginx(f"location / {{ proxy_pass {served.url}; proxy_http_version 1.0; }}"))
    assert client.get("/whole").text == "hello"
    with pytest.raises(httpx.HTTPError):
        client.get("/half").raise_for_status()


def test_raw_bytes_are_encoded_in_each_target_and_in_no_body(site, web):
    upstream = web.host(otherwise="Fine")
    served, line = proxy_in_thread(site, upstream.origin), b"POST /caf\xc3\xa9%20?q=\xe9&[a] HTTP/1.1\r\n"
    client = served.connect()
    for _ in range(2):
        client.sendall(line + b"Host: a\r\nContent-Length: %d\r\n\r\n" % len(line))
        eventually(lambda: served.limits.stalled)
        client.sendall(line)
        received = b""
        while not received.endswith(b"Fine"):
            received += client.recv(1000)
    assert [(each.path, each.body) for each in upstream.seen] == [("/caf%C3%A9%20?q=%E9&[a]", line)] * 2


def test_a_head_request_with_a_body_is_answered(site, web):
    served = proxy_in_thread(site, web.host(otherwise="Fine").origin)
    assert b" 200 " in exchange(served, b"HEAD / HTTP/1.1", b"Content-Length: 4\r\n", b"body")


def test_one_connection_carries_every_method_in_turn(site, web):
    upstream = web.host(otherwise=lambda request: request.method + request.body.decode())
    client = site.client(proxy_in_thread(site, upstream.origin).url)
    asked = [("HEAD", ""), ("PUT", "a"), ("GET", ""), ("GET", "b"), ("HEAD", ""), ("POST", ""), ("PROPFIND", "c")]
    for method, body in asked:
        assert client.request(method, "/", content=body).text == ("" if method == "HEAD" else method + body)


def test_a_client_that_waits_to_send_its_body_is_told_to(site, web):
    served = proxy_in_thread(site, web.host(otherwise=lambda request: request.body.decode()).origin)
    head = b"POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n"
    client = served.connect(head)
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.sendall(b"body")
    assert read_to_end(client).endswith(b"\r\n\r\nbody")


@pytest.mark.parametrize("body", ["", "order=1"])
def test_a_post_is_never_sent_twice(site, web, body):
    upstream = web.host({"/": "Fine", "/pay": RESET})
    client = site.client(proxy_in_thread(site, upstream.origin).url)
    assert (client.get("/").status_code, client.post("/pay", content=body).status_code) == (200, 502)
    assert upstream.asked("/pay") == ["POST"]


@pytest.mark.parametrize(
    ("line", "headers"),
    [
        (b"GET http://other.localhost/ HTTP/1.1", b""),
        (b"GET / HTTP/1.1", b"A: " + b"a" * (MAX_HEADER + 1) + b"\r\n"),
        (b"POST / HTTP/1.1", b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n"),
    ],
    ids=["another host", "a long header", "two lengths"],
)
def test_a_bad_request_reaches_nobody_and_is_not_logged(site, web, line, headers, caplog):
    upstream = web.host(otherwise="Fine")
    assert b" 400 " in exchange(proxy_in_thread(site, upstream.origin), line, headers)
    assert (upstream.seen, caplog.text) == ([], "")


def test_an_upstream_that_never_answers_is_a_504(site, web):
    upstream = web.host({"/": HANG})
    served = proxy_in_thread(site, upstream.origin)
    client = served.connect(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    eventually(lambda: upstream.seen)
    served.later(ANSWER_SECONDS)
    assert client.recv(100).startswith(b"HTTP/1.1 504 ")


def test_an_upstream_that_takes_no_more_of_an_upload_is_a_504(site):
    upstream = site.ending.enter_context(socket.create_server(("127.0.0.1", 0)))
    served = proxy_in_thread(site, f"http://127.0.0.1:{upstream.getsockname()[1]}")
    client = served.connect(b"PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 9000000000\r\n\r\n")
    # The clock must not leap before the headers are read, or the client is taken for an idle one.
    upstream.settimeout(30)
    site.ending.enter_context(upstream.accept()[0])
    client.setblocking(False)

    def is_answered():
        with contextlib.suppress(BlockingIOError):
            for _ in range(20):
                client.send(bytes(1 << 20))
        if not (served.limits.stalled or served.limits.idle):
            served.later(STALL_SECONDS - 1)
        with contextlib.suppress(BlockingIOError):
            return client.recv(100).startswith(b"HTTP/1.1 504 ")

    eventually(is_answered)


def test_an_upload_may_take_longer_than_the_upstream_has_to_answer(site, web):
    served = proxy_in_thread(site, web.host(otherwise=lambda request: request.body.decode()).origin)
    client = served.connect(b"PUT / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: 10\r\n\r\n")
    for _ in range(10):
        eventually(lambda: served.clock.monotonic() in list(served.limits.stalled.values()))
        served.later(STALL_SECONDS - 1)
        client.sendall(b"a")
    assert read_to_end(client).endswith(b"a" * 10)


def test_the_upstream_is_read_no_faster_than_the_visitor_reads(site, web):
    chunks = itertools.count()
    upstream = web.host({"/": Answer(body=(bytes(1 << 20) for _ in chunks), headers={"Content-Type": "video/mp4"})})
    served = proxy_in_thread(site, upstream.origin)
    served.connect(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
    eventually(lambda: served.limits.stalled)
    for _ in range(20):  # Time enough for the proxy to read on, if it would.
        exchange(served, b"GET /robots.txt HTTP/1.1")
    assert next(chunks) < 16  # The kernel's buffers hold several.
    assert sum(each.transport.get_write_buffer_size() for each in list(served.limits.open)) < 256 << 10


def test_a_request_that_has_begun_may_end_when_the_proxy_stops(site, web):
    upstream = web.host({"/hang": HANG}, otherwise=lambda request: request.body.decode())
    served = proxy_in_thread(site, upstream.origin)
    idle, hanging = served.connect(), served.connect(b"GET /hang HTTP/1.1\r\nHost: a\r\n\r\n")
    uploading = served.connect(b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nbo")
    eventually(lambda: upstream.seen and served.limits.stalled)
    served.stop()
    assert read_to_end(idle) == b""
    uploading.sendall(b"dy")
    assert read_to_end(uploading).endswith(b"\r\n\r\nbody")
    served.later(DRAIN_SECONDS)
    assert read_to_end(hanging) == b""


def test_an_upstreams_certificate_is_verified(site, web, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    origin = web.host({"/": "Fine"}, tls=context).origin
    assert site.client(proxy_in_thread(site, origin).url).get("/").status_code == 502
    authority.cert_pem.write_to_path("authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
    assert site.client(proxy_in_thread(site, origin).url).get("/").text == "Fine"


def test_a_websocket_is_not_redirected_to_another_host(site, web):
    other = web.host(otherwise="Fine")
    served = proxy_in_thread(site, web.host(otherwise=redirect(other.url())).origin)
    with pytest.raises(InvalidStatus, match="502"), connect(served.url.replace("http", "ws"), proxy=None):
        pass
    assert other.seen == []


def test_a_websockets_refusal_passes_as_it_is(site, web):
    refusal = Answer(status=401, body=b"Sign in", headers={"WWW-Authenticate": "Basic"})
    served = proxy_in_thread(site, web.host(otherwise=refusal).origin)
    with pytest.raises(InvalidStatus) as refused, connect(served.url.replace("http", "ws"), proxy=None):
        pass
    response = refused.value.response
    assert (response.status_code, response.headers["www-authenticate"], response.body) == (401, "Basic", b"Sign in")


def test_a_websocket_keeps_its_cookie_and_trusts_the_same_authorities_as_a_page(site, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("sockets.pem")
    monkeypatch.setenv("CURL_CA_BUNDLE", "sockets.pem")

    def set_cookie(connection, request, response):
        response.headers["Set-Cookie"] = "server=2"

    with serve(lambda each: each.send(each.recv()), "127.0.0.1", 0, ssl=context, process_response=set_cookie) as echo:
        threading.Thread(target=echo.serve_forever, daemon=True).start()
        served = proxy_in_thread(site, f"https://127.0.0.1:{echo.socket.getsockname()[1]}")
        with connect(served.url.replace("http", "ws"), proxy=None) as visitor:
            visitor.send("hello")
            assert (visitor.recv(20), visitor.response.headers["set-cookie"]) == ("hello", "server=2")


@pytest.fixture
def wordpress(web):
    """Like it, this puts its own port after the name that it was asked by, unless that is there."""

    def answer(request):
        name, _, port = request.headers["host"].partition(":")
        path = request.path.rstrip("/") + "/"
        is_canonical = (port, path) == (own_port, request.path) and request.method != "POST"
        return "Fine" if is_canonical else redirect(f"http://{name}:{own_port}{path}", 301)

    host = web.host(otherwise=answer)
    own_port = str(host.server_address[1])
    return host


@pytest.mark.parametrize("name", ["docs.localhost", "127.0.0.1:1"])
def test_a_site_that_insists_on_its_own_address_is_asked_by_it(site, wordpress, name):
    client = site.client(proxy_in_thread(site, wordpress.origin).url, headers={"Host": name})
    assert client.get("/tides").headers["location"] == "/tides/"
    assert [client.get("/tides/").text for _ in range(2)] == ["Fine", "Fine"]
    assert len(wordpress.asked("/tides/")) == 3


def test_a_redirect_to_the_same_page_is_made_relative_only_where_that_is_no_loop(site, wordpress, web):
    client = site.client(proxy_in_thread(site, wordpress.origin, preserve_host=True).url)
    assert client.get("/caf%C3%A9/").headers["location"] == wordpress.url("/caf%C3%A9/")
    assert client.post("/tides/").headers["location"] == "/tides/"
    upstream = web.host(otherwise=lambda _: redirect(upstream.url("/a"), **{"Set-Cookie": "checked=1"}))
    assert httpx.get(proxy_in_thread(site, upstream.origin).url + "/a", verify=False).headers["location"] == "/a"
