"""The same site in Starlette, Flask and Django, on real servers."""

import contextlib
import gzip
import sys
import threading
import zlib
from pathlib import Path
from types import ModuleType

import brotli
import flask
import pytest
import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, StreamingResponse
from starlette.routing import Route, WebSocketRoute
from websockets.sync.client import connect

from mendlink import ASGIMiddleware, MendlinkError, WSGIMiddleware
from mendlink.heal.middleware import codings, healer
from mendlink.heal.rewrite import rewriter
from mendlink.store.queries import views
from tests.support.clock import ManualClock
from tests.support.healing import DEAD, MENDED, NEW, PAGE, settle, suggested
from tests.support.programs import free_port, need
from tests.support.watching import eventually

CUT = PAGE.index("old.localhost")
DATA = {"page": PAGE}


class Stream:
    """It is cut inside a dead link, and goes on only when it is told to."""

    def __init__(self):
        self.go_on = threading.Event()

    def __iter__(self):
        yield PAGE[:CUT].encode()
        assert self.go_on.wait(20)
        yield PAGE[CUT:].encode()


def starlette(stream):
    async def echo(socket):
        await socket.accept()
        await socket.send_text(await socket.receive_text())
        await socket.close()

    return Starlette(
        routes=[
            Route("/page", lambda _: HTMLResponse(PAGE), methods=["GET", "POST"]),
            Route("/file.html", lambda _: FileResponse("page.html")),
            Route("/data", lambda _: JSONResponse(DATA)),
            Route("/stream", lambda _: StreamingResponse(iter(stream), media_type="text/html")),
            WebSocketRoute("/socket", echo),
        ]
    )


def flask_app(stream):
    app = flask.Flask(__name__)
    app.add_url_rule("/page", "page", lambda: PAGE, methods=["GET", "POST"])
    app.add_url_rule("/file.html", "file", lambda: flask.send_file(Path("page.html").absolute()))
    app.add_url_rule("/data", "data", lambda: DATA)
    app.add_url_rule("/stream", "stream", lambda: flask.Response(iter(stream)))
    return app


def django_app(stream):
    from django import http
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from django.urls import clear_url_caches, path
    from django.views.static import serve

    if not settings.configured:
        middleware = ["django.middleware.http.ConditionalGetMiddleware", "django.middleware.common.CommonMiddleware"]
        settings.configure(
            ALLOWED_HOSTS=["*"], SECRET_KEY="x", MIDDLEWARE=middleware, LOGGING_CONFIG=None, TIME_ZONE=None
        )
    settings.ROOT_URLCONF = ModuleType("urls")
    settings.ROOT_URLCONF.urlpatterns = [
        path("page", lambda _: http.HttpResponse(PAGE)),
        path("file.html", lambda request: serve(request, "page.html", ".")),
        path("data", lambda _: http.JsonResponse(DATA)),
        path("stream", lambda _: http.StreamingHttpResponse(iter(stream))),
    ]
    clear_url_caches()
    return get_wsgi_application()


@pytest.fixture(params=[starlette, flask_app, django_app])
def served(request, site, write):
    write({"page.html": PAGE})
    site.publish()
    site.stream = Stream()
    is_asgi = request.param is starlette
    site.middleware = site.heal(ASGIMiddleware if is_asgi else WSGIMiddleware, request.param(site.stream))
    site.web = site.client((site.serve_asgi if is_asgi else site.serve_wsgi)(site.middleware))
    return site


@pytest.fixture
def rotten(served):
    served.kill_the_usual()
    settle(served.middleware)
    return served


def test_pages_are_mended_and_nothing_else_is(rotten):
    page = rotten.web.get("/page")
    assert (page.text, int(page.headers["content-length"])) == (MENDED, len(MENDED.encode()))
    assert rotten.web.get("/file.html").content == MENDED.encode()
    assert rotten.web.get("/data").json() == DATA
    assert rotten.web.post("/page").text == PAGE
    assert rotten.web.get("/page", headers={"User-Agent": "mendlink (link checker)"}).text == PAGE


def test_head_and_ranges_speak_of_the_mended_bytes(rotten):
    whole, head = rotten.web.get("/file.html"), rotten.web.head("/file.html")
    assert (head.content, head.headers["etag"]) == (b"", whole.headers["etag"])
    assert int(head.headers["content-length"]) == len(whole.content)
    part = rotten.web.get("/file.html", headers={"Range": "bytes=60-199"})
    if "accept-ranges" in whole.headers:
        assert (part.status_code, part.content) == (206, whole.content[60:200])
        assert part.headers["content-range"] == f"bytes 60-199/{len(whole.content)}"
        assert rotten.web.get("/file.html", headers={"Range": "bytes=-5"}).content == whole.content[-5:]
        assert rotten.web.get("/file.html", headers={"Range": "bytes=99999-"}).status_code == 416
        part = rotten.web.get("/file.html", headers={"Range": "bytes=60-199", "If-Range": '"another"'})
    assert (part.status_code, part.content) == (200, whole.content)


def test_a_cached_copy_is_fresh_exactly_until_a_link_in_it_changes(served):
    def ask_again(cached):
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        return served.web.get(
            "/file.html", headers={names[name]: cached.headers[name] for name in names if name in cached.headers}
        )

    original = served.web.get("/file.html")
    served.kill("https://elsewhere.localhost/")
    settle(served.middleware)
    assert ask_again(original).status_code == 304
    served.kill_the_usual()
    settle(served.middleware)
    mended = ask_again(original)
    assert (mended.content, ask_again(mended).status_code) == (MENDED.encode(), 304)
    served.replace(DEAD, NEW + "2")
    settle(served.middleware)
    assert NEW + "2" in ask_again(mended).text


def test_a_stream_flows_and_is_mended_across_its_chunks(rotten):
    with rotten.web.stream("GET", "/stream") as response:
        chunks = response.iter_bytes()
        first = next(chunks)
        rotten.stream.go_on.set()
        assert first + b"".join(chunks) == MENDED.encode()


def test_a_404_becomes_a_redirect_or_suggestions(served):
    sure, unsure = served.web.get("/docs/instalation.html?utm_source=x"), served.web.get("/logging")
    assert (sure.status_code, sure.headers["location"]) == (302, "/docs/installation/?utm_source=x")
    assert (unsure.status_code, served.web.head("/logging").status_code) == (404, 404)
    assert served.web.get(suggested(unsure)["/docs/server/logging/"]).headers["location"] == "/docs/server/logging/"
    for path in "/docs/installation.png", "/api/installation", "/.env", "/wp-login.php":
        own = served.web.get(path)
        assert (own.status_code, suggested(own)) == (404, {})


def test_a_served_page_is_registered(served):
    served.web.get("/page")
    eventually(lambda: settle(served.middleware) or DEAD in served.watch.links(served.site))
    assert "Café" in [page.title for page in served.watch.read(lambda db: list(views.pages(db, served.site)))]


def test_a_fault_in_mending_serves_the_original(rotten, monkeypatch):
    monkeypatch.setattr(rewriter, "LINK_TAGS", None)
    rotten.stream.go_on.set()
    assert rotten.web.get("/page").text == rotten.web.get("/stream").text == PAGE


def test_websockets_pass_and_gzip_may_be_inside(site):
    site.kill_the_usual()
    stream = Stream()
    stream.go_on.set()
    url = site.serve_asgi(site.heal(ASGIMiddleware, GZipMiddleware(starlette(stream), minimum_size=1)))
    with connect(url.replace("http", "ws") + "/socket", proxy=None) as socket:
        socket.send(DEAD)
        assert socket.recv(20) == DEAD
    for path in "/page", "/page", "/stream":
        page = site.client(url).get(path)
        assert (page.headers["content-encoding"], page.text) == ("gzip", MENDED)


def call(app, chunks, *headers):
    """The headers and the body that a WSGI server would be given."""

    def answer(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html"), *headers])
        yield from chunks

    started, app.app = [], answer
    body = b"".join(app({"REQUEST_METHOD": "GET", "PATH_INFO": "/"}, lambda _, given: started.append(dict(given))))
    return started[0], body


@pytest.mark.parametrize("name", ["gzip", "deflate", "br", "zstd"])
def test_each_coding_is_undone_and_done_again(site, name):
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    library = {"gzip": gzip, "deflate": zlib, "br": brotli, "zstd": zstd}[name]
    site.kill_the_usual()
    app, packed, coding = site.heal(WSGIMiddleware, None), library.compress(PAGE.encode()), ("Content-Encoding", name)
    bytewise = [packed[at : at + 1] for at in range(len(packed))]
    headers, body = call(app, bytewise, coding, ("Content-Length", str(len(packed))))
    assert (library.decompress(body), headers["Content-Length"]) == (MENDED.encode(), str(len(body)))
    assert library.decompress(call(app, bytewise, coding)[1]) == MENDED.encode()


def test_what_cannot_or_may_not_be_mended_passes_as_it_is(site):
    site.kill_the_usual()
    app, page = site.heal(WSGIMiddleware, None), PAGE.encode()
    for header in ("Content-Encoding", "gzip"), ("Content-Encoding", "unknown"), ("Cache-Control", "no-transform"):
        assert call(app, [page], header)[1] == page
    large = page + b" " * codings.MAX_PAGE
    assert call(app, [large], ("Content-Length", str(len(large))))[1] == large
    assert call(app, [packed := gzip.compress(large)], ("Content-Encoding", "gzip"))[1] == packed


def test_it_starts_with_the_store_down_and_heals_once_that_is_back(site):
    site.kill_the_usual()
    Path("volume").write_text("not yet a folder")
    with pytest.warns(RuntimeWarning, match="serves pages as they are"):
        app = site.heal(WSGIMiddleware, None, db="sqlite:///volume/site.sqlite3")
    Path("link").symlink_to(".")
    assert call(app, [PAGE.encode()])[1] == PAGE.encode()
    Path("volume").unlink()
    Path("link").rename("volume")
    eventually(lambda: call(app, [PAGE.encode()])[1] == MENDED.encode())


def test_a_store_that_stops_answering_delays_nothing_and_ends_the_mending(site):
    site.kill_the_usual()
    app, clock = site.heal(WSGIMiddleware, None), ManualClock()
    app.healer.clock = clock
    settle(app)
    is_waiting, may_answer = threading.Event(), threading.Event()

    def hang(*_):
        if threading.current_thread().name == "mendlink-read":
            is_waiting.set()
        may_answer.wait(60)

    with contextlib.ExitStack() as ending:
        sa.event.listen(sa.Engine, "before_cursor_execute", hang)
        ending.callback(sa.event.remove, sa.Engine, "before_cursor_execute", hang)
        ending.callback(may_answer.set)
        assert is_waiting.wait(30)
        assert call(app, [PAGE.encode()])[1] == MENDED.encode()
        clock.advance(healer.STALE_SECONDS + 1)
        assert call(app, [PAGE.encode()])[1] == PAGE.encode()


def test_wrong_arguments_are_named(site):
    with pytest.raises(MendlinkError, match="did you mean 'unlink_dead'"):
        WSGIMiddleware(None, "docs", unlink_ded=False)
    with pytest.raises(MendlinkError, match="there is no file absent"):
        WSGIMiddleware(None, "docs", not_found_template="absent")
    with pytest.warns(RuntimeWarning, match="no site named 'dogs'"):
        site.heal(WSGIMiddleware, None, site="dogs")


def test_each_worker_of_a_forking_server_learns_of_a_new_replacement(site, write):
    site.kill_the_usual()
    source = f"""
import os, flask, mendlink
app = flask.Flask(__name__)
app.add_url_rule("/", "page", lambda: ({PAGE!r}, {{"X-Process": os.getpid()}}))
app.wsgi_app = mendlink.WSGIMiddleware(app.wsgi_app, site="docs", db={site.db!r})
"""
    write({"shop.py": source})
    port, gunicorn = free_port(), need("gunicorn", Path(sys.executable).parent)
    url = site.run([gunicorn, "--preload", "-w2", f"-b127.0.0.1:{port}", "shop:app"], port)
    web, healed = site.client(url), set()
    assert web.get("/").text == MENDED
    site.replace(DEAD, NEW + "2")

    def both_know():
        page = web.get("/")
        healed.update([page.headers["x-process"]] if NEW + "2" in page.text else [])
        return len(healed) == 2

    eventually(both_know)
    eventually(lambda: "https://fine.localhost/" in site.watch.links(site.site))
