"""Idle and stalled clients, at the proxy and at the dashboard's server."""

import asyncio
import itertools
import resource
import sys

import httpx
import pytest

from mendlink.net.inbound import FIRST_REQUEST_SECONDS, NEXT_REQUEST_SECONDS, STALL_SECONDS
from mendlink.web.server import limited_server
from tests.support.healing import site  # noqa: F401
from tests.support.programs import free_port
from tests.support.serving import Served, connect, proxy_in_thread, read_to_end
from tests.support.watching import eventually

CAPACITY = 6


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: docs.localhost\r\n\r\n".encode()


async def app(scope, receive, send):
    if scope["type"] != "http":
        return
    while (await receive()).get("more_body"):
        pass
    left = asyncio.ensure_future(receive())
    await send({"type": "http.response.start", "status": 200})
    chunks = itertools.repeat(bytes(1 << 16)) if scope["path"] == "/endless" else [b"first"]
    for chunk in itertools.takewhile(lambda _: not left.done(), chunks):
        await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await asyncio.sleep(0)
    if scope["path"] == "/events":
        await left
    await send({"type": "http.response.body"})


async def as_the_dashboard(listener, limits, stop):
    server = limited_server(app, limits, [])
    server.config.timeout_keep_alive = 1000  # It is on the real clock.
    tasks = [asyncio.create_task(each) for each in (server.serve([listener]), limits.enforce())]
    await stop.wait()
    server.should_exit = tasks[1].cancel()
    await tasks[0]


@pytest.fixture(params=["proxy", "dashboard"])
def served(request, site):  # noqa: F811
    if request.param == "proxy":
        return proxy_in_thread(site, site.serve_asgi(app), CAPACITY)
    return Served(site.ending, as_the_dashboard, CAPACITY)


def answered(served, path):
    client, received = served.connect(get(path)), b""
    while b"first" not in received:
        received += client.recv(1000)
    return client


def test_headers_must_come_in_time_however_they_trickle(served):
    silent, trickling = served.connect(), served.connect(b"GET / HTTP/1.1\r\n")
    eventually(lambda: len(served.limits.idle) == 2)
    served.later(FIRST_REQUEST_SECONDS - 1)
    trickling.sendall(b"A: b\r\n")
    assert len(served.limits.open) == 2
    served.later(1)
    assert read_to_end(silent) == read_to_end(trickling) == b""


def test_a_kept_connection_has_longer_and_a_quiet_response_has_no_limit(served):
    kept, events = answered(served, "/"), answered(served, "/events")
    eventually(lambda: len(served.limits.idle) == 1)
    served.later(NEXT_REQUEST_SECONDS - 1)
    assert len(served.limits.open) == 2
    kept.sendall(b"GET / HT")
    served.later(1)
    read_to_end(kept)
    served.later(3600)
    assert [each.transport.get_extra_info("peername") for each in served.limits.open] == [events.getsockname()]


@pytest.mark.parametrize("sent", [get("/endless"), b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf"])
def test_a_stalled_download_or_upload_is_ended(served, sent):
    client = served.connect(sent)
    eventually(lambda: served.limits.stalled)
    served.later(STALL_SECONDS - 1)
    assert served.limits.open
    eventually(lambda: served.later(STALL_SECONDS) or not served.limits.open)
    assert not read_to_end(client).endswith(b"0\r\n\r\n")


def test_a_slow_download_goes_on(served):
    client = served.connect(get("/endless"))
    for _ in range(3):
        eventually(lambda: served.limits.stalled)
        served.later(STALL_SECONDS - 1)
        with client.makefile("rb") as body:
            assert len(body.read(8 << 20)) == 8 << 20


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\n", get("/"), get("/endless")])
def test_those_who_wait_make_room_and_those_being_served_stay(served, sent):
    events = answered(served, "/events")
    for count in range(1, CAPACITY):
        served.connect(sent)
        eventually(lambda count=count: len(served.limits.idle) + len(served.limits.stalled) == count)
    served.later(3)
    eventually(lambda: served.later(3) or _is_served(served.url))
    assert events.getsockname() in [each.transport.get_extra_info("peername") for each in list(served.limits.open)]


def test_a_server_that_is_full_of_work_refuses_and_then_recovers(served):
    streams = [answered(served, "/events") for _ in range(CAPACITY)]
    assert not _is_served(served.url)
    streams[0].close()
    eventually(lambda: _is_served(served.url))


@pytest.mark.parametrize("command", [["proxy", "docs", "--upstream"], ["serve", "--public-url"]])
def test_the_commands_outlast_more_idle_connections_than_they_have_descriptors(site, web, command):  # noqa: F811
    port, origin = free_port(), web.host({"/healthz": "Fine"}).origin
    arguments = [sys.executable, "-m", "mendlink", *command, origin, "--port", port, "--db", site.db]
    url = site.run(arguments, port, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 200)))
    for _ in range(300):
        site.ending.enter_context(connect(("127.0.0.1", port), b"GET / HTTP/1.1\r\n"))
    assert site.client(url).get("/healthz").status_code == 200


def _is_served(url):
    try:
        with httpx.Client(verify=False) as client:
            return client.get(url).text == "first"
    except (OSError, httpx.TransportError):
        return False
