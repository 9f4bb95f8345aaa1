"""The real command, in front of nginx and of an application."""

import asyncio
import sys
import threading

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from mendlink.cli.commands.proxy import command as proxy_command
from mendlink.cli.commands.serve import command as serve_command
from mendlink.heal.proxy.forwarding import HeaderForwarder
from tests.support.healing import DEAD, MENDED, NEW, PAGE, suggested
from tests.support.programs import free_port
from tests.support.watching import eventually
from tests.support.web import RESET


def proxy(site, upstream, *flags, db=None):
    port = free_port()
    command = [sys.executable, "-m", "mendlink", "proxy", "docs", "--upstream", upstream, "--port", port, *flags]
    return site.client(site.run([*command, "--db", db or site.db], port))


def test_it_heals_a_site_that_nginx_serves(site, write):
    blob = PAGE.encode() + bytes(range(256)) * 4000
    write({"public/index.html": PAGE, "public/docs/index.html": "<p>Docs", "public/blob": blob})
    site.publish()
    site.kill_the_usual()
    web = proxy(site, site.nginx("gzip on;"))
    packed, plain = web.get("/"), web.get("/", headers={"Accept-Encoding": "identity"})
    assert (packed.headers["content-encoding"], packed.content) == ("gzip", MENDED.encode())
    assert (plain.content, int(plain.headers["content-length"])) == (MENDED.encode(), len(MENDED.encode()))
    assert web.get("/", headers={"If-None-Match": packed.headers["etag"]}).status_code == 304
    head = web.head("/", headers={"Accept-Encoding": "identity"})
    assert [head.headers[name] for name in ("etag", "content-length")] == [
        plain.headers["etag"],
        str(len(plain.content)),
    ]
    assert web.get("/blob").content == blob
    assert int(web.head("/blob").headers["content-length"]) == len(blob)
    assert web.get("/blob", headers={"Range": "bytes=10-99"}).content == blob[10:100]
    assert web.get("/docs").headers["location"] == "/docs/"
    assert web.get("/docs/instalation").headers["location"] == "/docs/installation/"
    assert "/docs/server/logging/" in suggested(web.get("/logging"))
    assert "nginx" in web.get("/logo.png").text
    site.replace(DEAD, NEW + "2")
    eventually(lambda: NEW + "2" in web.get("/").text)
    eventually(lambda: "https://fine.localhost/" in site.watch.links(site.site))


def test_it_streams_both_ways_and_passes_websockets(site):
    heard, left = threading.Event(), threading.Event()

    async def upload(request):
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            heard.set()
        scope = request.scope
        told = {"size": size, "target": (scope["raw_path"] + b"?" + scope["query_string"]).decode(), **request.headers}
        answer = JSONResponse(told)
        answer.set_cookie("a", "1"), answer.set_cookie("b", "2")
        return answer

    async def events():
        try:
            yield "data: first\n\n"
            await asyncio.Event().wait()
        finally:
            left.set()

    async def echo(socket):
        await socket.accept("chat")
        await socket.send_text(await socket.receive_text())
        await socket.send_bytes(await socket.receive_bytes())
        await socket.close(4001, "done")

    def body():
        yield b"x" * 1000
        assert heard.wait(20)
        yield from [b"y" * 100_000] * 30

    routes = [
        Route("/events", lambda _: StreamingResponse(events(), media_type="text/event-stream")),
        Route("/up/{rest:path}", upload, methods=["GET", "POST"]),
        WebSocketRoute("/socket", echo),
    ]
    site.kill_the_usual()
    web = proxy(site, site.serve_asgi(Starlette(routes=routes)))
    answer = web.post(
        "/up/a%2Fb//c?x=%2f+",
        content=body(),
        headers={"X-Forwarded-For": "127.9.9.9", "Connection": "x-hop", "X-Hop": "1"},
    )
    told = answer.json()
    assert (told["size"], told["target"], told["x-forwarded-for"]) == (3_001_000, "/up/a%2Fb//c?x=%2f+", "127.0.0.1")
    assert (told["host"], "x-hop" in told, dict(answer.cookies)) == (
        web.base_url.netloc.decode(),
        False,
        {"a": "1", "b": "2"},
    )
    web.cookies.clear()
    told = web.post("/up/", content=b"abc").json()
    assert (told["content-length"], {"cookie", "content-type", "transfer-encoding"} & told.keys()) == ("3", set())
    with web.stream("GET", "/events") as stream:
        assert next(stream.iter_lines()) == "data: first"
    assert left.wait(20)
    address = f"ws://{web.base_url.netloc.decode()}"
    with connect(address + "/socket", subprotocols=["chat"], proxy=None) as socket:
        socket.send("é"), socket.send(b"\xff")
        assert (socket.subprotocol, socket.recv(20), socket.recv(20)) == ("chat", "é", b"\xff")
        with pytest.raises(ConnectionClosed, match=r"4001.*done"):
            socket.recv(20)
    with pytest.raises(InvalidStatus, match="403"), connect(address + "/nothing", proxy=None):
        pass


def test_it_serves_with_the_store_down_and_hides_no_failure_of_the_upstream(site, web, write):
    write({"broken.sqlite3": "not a database" * 100})
    cut = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"
    upstream = web.host({"/": PAGE, "/cut": cut, "/reset": RESET})
    client = proxy(site, upstream.origin, db="sqlite:///broken.sqlite3")
    assert (client.get("/").text, client.get("/reset").status_code) == (PAGE, 502)
    with pytest.raises(httpx.TransportError):
        client.get("/cut")


def test_what_is_wrong_is_said_at_the_start(site, cli):
    for arguments, words in [
        (["dogs", "--upstream", "http://127.0.0.1:9"], "no site named 'dogs'"),
        (["docs", "--upstream", "127.0.0.1:9"], "write the site's origin"),
    ]:
        done = cli("proxy", *arguments, "--port", 0, "--db", site.db)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_trusted_proxy_is_believed_and_a_named_upstream_gets_its_own_host():
    sent = [("host", "docs.localhost"), ("x-forwarded-for", "192.0.2.1"), ("x-forwarded-proto", "https")]
    assert dict(HeaderForwarder("http://origin.localhost", None, ["127.0.0.1"]).request(sent, "127.0.0.1", "http")) == {
        "host": "origin.localhost",
        "x-forwarded-for": "192.0.2.1, 127.0.0.1",
        "x-forwarded-host": "docs.localhost",
        "x-forwarded-proto": "https",
    }
    assert (
        dict(HeaderForwarder("http://origin.localhost", True, []).request(sent, "", "http"))["host"] == "docs.localhost"
    )


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("http://127.0.0.1:3000", "/"),
        ("http://127.0.0.1:3000?a=1", "/?a=1"),
        ("//127.0.0.1:3000/a", "/a"),
        ("http://127.0.0.1:3000//a.localhost/", None),
        ("http://127.0.0.1:30001/a", None),
        ("/a?to=http://127.0.0.1:3000/", None),
    ],
)
def test_a_redirect_to_the_upstream_stays_behind_the_proxy(written, sent):
    headers = HeaderForwarder("http://127.0.0.1:3000", None, []).response([("location", written)], "docs.localhost")
    assert headers == [("location", sent or written)]


def test_it_can_run_beside_the_dashboard_as_installed():
    ports = {
        option.default for each in (proxy_command, serve_command) for option in each.params if option.name == "port"
    }
    assert len(ports) == 2
