"""What the middleware adds to a request: `python benchmarks/heal.py [--links N] [--dead N] [--pages N]`.

The times are the CPU time of the thread that serves, with the middleware less without it. A "changed" page has a new
token in every response, as a page with a form does, so that nothing can be remembered of its bytes.
"""

import argparse
import gzip
import itertools
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any

import sqlalchemy as sa
from suggest import make_paths, make_site

from mendlink import ASGIMiddleware, WSGIMiddleware
from mendlink.model import Finding, Reason
from mendlink.settings.service import ServiceSettings, SiteSettings
from mendlink.store.tables.cache import key_of
from mendlink.store.tables.service import site_link
from mendlink.watch import decisions, sites
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.scheduling.recording import record
from mendlink.watch.service import Service

PAGE_BYTES = 100_000
DEAD_ON_THE_SITE = 2_000
ROUNDS = 500


def make_store(db: str) -> list[str]:
    """Gives the dead links. Every other one of the first hundred has a replacement."""
    dead = [f"https://host{n % 200}.localhost/gone/{n}" for n in range(DEAD_ON_THE_SITE)]
    with Service(ServiceSettings(db=db, confirm_after=0)) as service:
        owner, settings = (
            sites.ensure_organisation(service, "default"),
            SiteSettings(base_url="https://docs.localhost/"),
        )
        site = sites.add_site(service, owner, "docs", outbound=True, settings=settings)
        push_documents(service, site, [PushedDocument(id="all", links=tuple(dead))])
        for later in 1, 2:
            with service.writing() as connection:
                findings = dict.fromkeys(map(key_of, dead), Finding(Reason.NOT_FOUND, "", 404))
                record(connection, service, findings, time.time() + later)
        with service.writing() as connection:  # The archive has no copy of any.
            connection.execute(site_link.update().values(looked_up_at=time.time()))
        for link in dead[:100:2]:
            decisions.set_replacement(service, site, key_of(link), link.replace("gone", "new"))
    return dead


def make_page(links: int, dead: list[str], rng: random.Random) -> bytes:
    """Markup as a documentation theme makes it: a tag every 50 bytes or so."""
    forms = ["/docs/section/page-{}/", "../page-{}.html#usage", "https://other.localhost/articles/{}"]
    addresses = [*dead, *(forms[n % 3].format(n) for n in range(links - len(dead)))]
    blocks = [f'<li class="item"><a class="reference" href="{url}">A page</a></li>\n' for url in addresses]
    prose = '<p>Some words of prose, with <code class="literal">code</code> in them, as any page of a manual has. '
    prose += "The paragraph goes on for a while, and has another sentence or so before it ends.</p>\n"
    blocks += [prose] * ((PAGE_BYTES - sum(map(len, blocks))) // len(prose))
    rng.shuffle(blocks)
    return (
        f"<!doctype html><meta charset=utf-8><title>A page</title><script>let a = 1</script>{''.join(blocks)}".encode()
    )


class Site:
    """The application, in both interfaces."""

    def __init__(self) -> None:
        self.status, self.body, self.coding = 200, b"", []

    def headers(self) -> list[tuple[str, str]]:
        return [("content-type", "text/html; charset=utf-8"), ("content-length", str(len(self.body))), *self.coding]

    def wsgi(self, environ: Any, start_response: Any) -> list[bytes]:
        start_response(f"{self.status} Status", self.headers())
        return [self.body]

    async def asgi(self, scope: Any, receive: Any, send: Any) -> None:
        headers = [(name.encode(), value.encode()) for name, value in self.headers()]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body})


def ask_wsgi(app: Any, target: str) -> bytes:
    path, _, query = target.partition("?")
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": path, "QUERY_STRING": query, "HTTP_HOST": "docs.localhost"}
    return b"".join(app(environ | {"REMOTE_ADDR": "127.0.0.1"}, lambda *_: None))


def ask_asgi(app: Callable[..., Coroutine[Any, Any, None]], path: str) -> bytes:
    sent = []

    async def send(message: Any) -> None:
        sent.append(message.get("body", b""))

    scope = {"type": "http", "method": "GET", "path": path, "headers": [(b"host", b"docs.localhost")]}
    for _ in app(scope, None, send).__await__():
        raise AssertionError("a request waited for something")
    return b"".join(sent)


def timed(ask: Callable[[Any, str], bytes], app: Any, path: str) -> float:
    started = time.thread_time()
    ask(app, path)
    return (time.thread_time() - started) * 1000


def show(name: str, times: list[float]) -> None:
    slow = statistics.quantiles(times, n=100)[98]
    print(f"  {name:36} median {statistics.median(times):5.2f} ms   99th percentile {slow:5.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=200, help="on the page")
    parser.add_argument("--dead", type=int, default=10, help="of those")
    parser.add_argument("--pages", type=int, default=10_000, help="to suggest from")
    arguments, rng, site, tokens = parser.parse_args(), random.Random(0), Site(), itertools.count()
    queries: list[threading.Thread] = []
    with tempfile.TemporaryDirectory() as folder:
        dead = make_store(db := f"sqlite:///{folder}/store.sqlite3")
        sa.event.listen(sa.Engine, "before_cursor_execute", lambda *_: queries.append(threading.current_thread()))
        wsgi, asgi = WSGIMiddleware(site.wsgi, "docs", db=db), ASGIMiddleware(site.asgi, "docs", db=db)
        sound, rotten = (make_page(arguments.links, dead[:count], rng) for count in (0, arguments.dead))
        print(f"Added to {len(rotten):,} bytes, {rotten.count(b'<'):,} tags, {arguments.links} links (target: 1 ms)")
        for kind, ask, bare, healing in ("WSGI", ask_wsgi, site.wsgi, wsgi), ("ASGI", ask_asgi, site.asgi, asgi):
            for count, page in (0, sound), (arguments.dead, rotten):
                times = []
                for _ in range(ROUNDS):
                    site.body = page + b"<input value=%d>" % next(tokens)
                    times.append(timed(ask, healing, "/docs/page/") - timed(ask, bare, "/docs/page/"))
                assert ask(healing, "/docs/page/").count(b"data-originalurl") == (min(count, 100) + 1) // 2
                show(f"{kind}, {count} dead, changed", times)
        site.body = rotten
        show(f"WSGI, {arguments.dead} dead, unchanged", [timed(ask_wsgi, wsgi, "/docs/page/") for _ in range(ROUNDS)])
        site.coding = [("content-encoding", "gzip")]
        for name, changes in ("unchanged", False), ("changed", True):
            times = []
            for _ in range(ROUNDS):
                site.body = gzip.compress(rotten + b"%d" % (changes and next(tokens)), 1, mtime=0)
                times.append(timed(ask_wsgi, wsgi, "/docs/page/"))
            show(f"WSGI, {arguments.dead} dead, {name}, gzipped", times)
        print(f"Queries made by the thread that serves: {queries.count(threading.current_thread())} (target: 0)")
        wsgi.close(), asgi.close()

        pages = make_site(arguments.pages, rng)
        listed = [{"path": page.path, "title": page.title, "text": page.text} for page in pages]
        wsgi = WSGIMiddleware(site.wsgi, "docs", db=db, pages=listed)
        wsgi.healer.not_found.budget.is_spent = lambda: False  # Else these requests would be shed as a flood.
        site.status, site.body, site.coding = 404, b"own", []
        while ask_wsgi(wsgi, pages[0].path.upper()) != b"":  # Until the pages are indexed, and this is redirected.
            time.sleep(0.2)
        print(f"A whole 404, to the redirect or the page of suggestions, among {len(pages):,} pages (target: 10 ms)")
        for kind, paths in make_paths(pages, rng).items():
            show(kind, [timed(ask_wsgi, wsgi, path) for path in dict.fromkeys(paths)])
        wsgi.close()


if __name__ == "__main__":
    main()
