"""A watched site with dead links, and real servers to heal it in. A test file imports the `site` fixture."""

import contextlib
import html
import re
import socket
import subprocess
import threading
from pathlib import Path

import httpx
import pytest
import uvicorn
from werkzeug.serving import make_server

from mendlink.model import Finding, Reason
from mendlink.run import loop
from mendlink.store.queries.proposals import save_proposals
from mendlink.store.queries.sites import raise_revision
from mendlink.store.records import Proposal
from mendlink.store.tables.cache import key_of
from mendlink.watch.decisions import set_replacement
from mendlink.watch.replacements import ReplacementFinder
from mendlink.watch.scheduling.recording import record
from mendlink.watch.scheduling.runner import SliceRunner
from tests.support.programs import free_port, need
from tests.support.watching import DAY, Watch, eventually

HOME = "https://docs.localhost"
DEAD, NEW, LOST = "https://old.localhost/a?x=1&y=2", "https://new.localhost/a", "https://lost.localhost/"
PAGE = (
    "<!doctype html><html lang=en><title>Café</title>\r\n<p>Très bien: "
    f'<a href="{html.escape(DEAD)}">old</a>, <a class=x href="{LOST}">lost</a>, <a href="https://fine.localhost/">fine</a>'
    + "<p>Some words to make it worth compressing.</p>"
    * 30
)
MENDED = PAGE.replace(f'<a class=x href="{LOST}">lost</a>', "lost").replace(
    f'href="{html.escape(DEAD)}"',
    f'href="{NEW}" data-originalurl="{html.escape(DEAD)}" title="The original link is dead, and was replaced."',
)
TITLES = {
    "/docs/installation/": "Installation",
    "/docs/server/logging/": "Server logs",
    "/docs/client/logging/": "Client logs",
    "/about/": "About us",
}
# Attributes that make an <a> a button, and others that leave it a link.
BUTTONS = [
    'data-method="post"',
    "DATA-TURBO-METHOD=delete",
    'hx-post="/a"',
    'hx-get="/a"',
    'data-confirm="Sure?"',
    'class="btn btn-danger"',
    'role="button"',
    'onclick="send(this); return false"',
    'onclick="event.preventDefault()"',
    '@click.prevent="open"',
    'data-bs-toggle="modal"',
    'aria-expanded="false"',
    'data-action="click->cart#add"',
    'class="use-ajax"',
    'data-request="onSave"',
]
# No list names these, but a script may find its link by any of them.
SCRIPT_HOOKS = ['class="vote-up"', 'id="sign-out"', 'data-handler="onSave"', "up-follow", 'onclick="go(this)"']
NO_BUTTONS = ['class="btn"', 'data-method="get"', 'onclick="count(1)"', 'data-toggle="tooltip"', 'data-ajax="false"']
SIGN_IN_COOKIES = ["sessionid=1", "_ga=GA1.2.3; wordpress_logged_in_5c=a", "connect.sid=a", "remember_me=1"]
ANONYMOUS_COOKIES = [
    "_ga=GA1.2.1234567890.1700000000; _ga_AB12=GS1.1.1700000000.1.1; _fbp=fb.1.1700000000000.123456789",
    "OptanonConsent=isGpcEnabled=0&datestamp=Mon; _hjSessionUser_1=eyJpZCI6IjEyMzQ1Njc4OTAifQ",
    "theme=dark; csrftoken=0123456789abcdef0123456789abcdef",
]
NOT_FOUND = Finding(Reason.NOT_FOUND, "The server answers 404 Not Found.", 404)


class HealedSite:
    def __init__(self, watch, db, **options):
        self.watch, self.service, self.db = watch, watch.service, db
        self.site = watch.add(**{"base_url": HOME + "/"} | options)
        self.ending = contextlib.ExitStack()

    def publish(self, titles=TITLES):
        for path, title in titles.items():
            self.watch.push(self.site, path, url=path, title=title)

    def kill(self, *links, finding=NOT_FOUND, look_up=True):
        """Cites them, and records what a worker would have found on three days."""
        self.watch.push(self.site, f"citing {links[0]}", links=links)
        subjects = [link.subject for url, link in self.watch.links(self.site).items() if url in links]
        for _ in range(3):
            self.watch.later(DAY)
            with self.service.writing() as db:
                record(db, self.service, dict.fromkeys(subjects, finding), self.watch.clock.now())
        if look_up:
            look_up_all(self.service)

    def kill_the_usual(self):
        self.kill(DEAD, LOST)
        self.replace(DEAD, NEW)

    def replace(self, link, replacement):
        set_replacement(self.service, self.site, key_of(link), replacement)

    def propose(self, link, url, day, captured_at=None, embed=False):
        id, kind = self.watch.links(self.site)[link].id, "archived" if captured_at else "moved"
        with self.service.changing(self.site.id) as (db, _):
            save_proposals(db, [Proposal(id, day, embed, kind, url, "", captured_at)])
            raise_revision(db, self.site.id, "mends_revision")

    def heal(self, kind, app, **options):
        middleware = kind(app, **{"site": "docs", "db": self.db} | options)
        self.ending.callback(middleware.close)
        return middleware

    def client(self, url, address="127.0.0.1", **options):
        transport = httpx.HTTPTransport(local_address=address, verify=False)
        return self.ending.enter_context(httpx.Client(base_url=url, transport=transport, timeout=30, **options))

    def serve_asgi(self, app):
        listener = self.ending.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, log_config=None, loop="asyncio", proxy_headers=False, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        self.ending.callback(thread.join, 20)
        self.ending.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def serve_wsgi(self, app):
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.ending.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}"

    def run(self, command, port, **options):
        """A server in a process of its own."""
        process = self.ending.enter_context(subprocess.Popen(list(map(str, command)), **options))
        self.ending.callback(process.terminate)
        eventually(lambda: process.poll() is not None or _listens(port))
        assert process.poll() is None
        return f"http://127.0.0.1:{port}"

    def nginx(self, server, http=""):
        """It serves the working folder's `public`."""
        folder, port = Path.cwd(), free_port()
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}\n"
            f"http {{ access_log off; {' '.join(f'{kind}_temp_path {folder}/temp;' for kind in kinds)}\n"
            f"types {{ text/html html; }} default_type application/octet-stream; {http}\n"
            f"server {{ listen 127.0.0.1:{port}; root {folder}/public; {server} }} }}"
        )
        return self.run([need("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], port)


def look_up_all(service):
    """Looks for the dead links' replacements, as a worker would."""

    async def run():
        async with SliceRunner(service) as checking:
            lookups = ReplacementFinder(service, checking.gateways.shared)
            while await lookups.look_up_one():
                pass

    loop.run(run())


def settle(middleware):
    """Does now what its threads would do within a few seconds."""
    middleware.healer.sync.run_once()


def suggested(response):
    """The links of a page of suggestions, by the path that each leads to."""
    links = map(html.unescape, re.findall(r'href="([^"]*_mendlink=go[^"]*)"', response.text))
    return {httpx.URL(link).params["to"]: link for link in links}


def no_pages(environ, start_response):
    start_response("404 Not Found", [("Content-Type", "text/html")])
    return [b"Not here"]


def get(middleware, path):
    with httpx.Client(transport=httpx.WSGITransport(middleware)) as client:
        return client.get(HOME + path)


def offered(middleware, path):
    """The pages that a visitor to a missing path is sent to or shown."""
    response = get(middleware, path)
    return {response.headers["location"]} if response.is_redirect else set(suggested(response))


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def healed_site(db, **options):
    watch = Watch(db)
    with contextlib.closing(watch.service):
        site = HealedSite(watch, db, **options)
        with site.ending:
            yield site


@pytest.fixture
def site(tmp_path):
    with healed_site(f"sqlite:///{tmp_path}/site.sqlite3") as healed:
        yield healed
