"""The real application on a real socket, with no worker. A test file imports the `dashboard` fixture."""

import contextlib
import html
import re
import socket
import threading

import httpx
import pytest
import sqlalchemy as sa
import uvicorn

from mendlink.accounts import tokens
from mendlink.accounts.callers import digest, new_secret, operator
from mendlink.model import Finding, Reason
from mendlink.settings.service import ServiceSettings, SiteSettings
from mendlink.store.accounts import users
from mendlink.store.records import Role
from mendlink.store.tables.service import site_link
from mendlink.watch import sites
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.scheduling.recording import record
from mendlink.watch.service import Service
from mendlink.web.app import create_app
from tests.support.clock import ManualClock

DAY = 86400
NOT_FOUND = Finding(Reason.NOT_FOUND, "The server answers 404 Not Found.", 404)
OK = Finding(Reason.OK, "", 200)


def said(page, role="alert"):
    """A page's refusal; or, with the role `status`, its notice."""
    return html.unescape(re.search(rf'role="{role}"[^>]*>([^<]*)', page.text)[1])


class Client(httpx.Client):
    def submit(self, path, /, **fields):
        """Sends a form. If it is refused or makes a secret, gives the page that says so, and not the redirect to it."""
        answer = self.send_form(path, **fields)
        return self.send(answer.next_request) if "mendlink_outcome" in answer.cookies else answer

    def send_form(self, path, /, **fields):
        """With the CSRF token that a page would have given it."""
        page = self.get("/account" if "mendlink_session" in self.cookies else "/sign-in", follow_redirects=True)
        return self.post(path, data={"csrf": re.search(r'name="csrf" value="(\w+)"', page.text)[1], **fields})


class Dashboard:
    def __init__(self, service, app, url):
        self.service, self.clock, self.app, self.url = service, service.clock, app, url
        self.clients = []

    def organisation(self, name="default"):
        return sites.ensure_organisation(self.service, name)

    def operator(self, org="default"):
        return operator(self.service, self.organisation(org))

    def anonymous(self, **options):
        self.clients.append(Client(base_url=self.url, timeout=60, verify=False, **options))
        return self.clients[-1]

    def session(self, role="admin", org="default"):
        """The value of the session's cookie, for a user who is named after the role."""
        organisation, secret, now = self.organisation(org), new_secret(), self.clock.now()
        with self.service.writing() as db:
            user = users.find_user(db, organisation, role) or users.insert_user(db, organisation, role, Role(role), now)
            users.insert_session(db, digest(secret), user, now, 1000 * DAY)
        return secret

    def signed_in(self, role="admin", org="default"):
        client = self.anonymous()
        client.cookies.set("mendlink_session", self.session(role, org), "127.0.0.1")
        return client

    def token(self, role="admin", org="default"):
        return tokens.create_token(self.operator(org), role, Role(role))[1]

    def api(self, role="admin", org="default"):
        return self.anonymous(headers={"Authorization": f"Bearer {self.token(role, org)}"})

    def add_site(self, name="docs", pages=None, org="default"):
        """A site at https://NAME.localhost/. `pages` maps a path to the HTML that is pushed for it."""
        settings = SiteSettings(base_url=f"https://{name}.localhost/")
        site = sites.add_site(self.service, self.organisation(org), name, outbound=True, settings=settings)
        documents = [PushedDocument(id=path, url=path, body=body) for path, body in (pages or {}).items()]
        push_documents(self.service, site, documents)
        return site

    def find(self, findings, days=1):
        """Records {URL: Finding} as if a worker had found it, once a day. Two days of `NOT_FOUND` make a link dead."""
        for _ in range(days):
            self.clock.advance(DAY)
            with self.service.writing() as db:
                subjects = db.execute(sa.select(site_link.c.url, site_link.c.subject))
                found = {subject: findings[url] for url, subject in subjects if subject and url in findings}
                record(db, self.service, found, self.clock.now())


@contextlib.contextmanager
def serving(db, web_settings=None, **settings):
    settings = ServiceSettings(db=db, allow_networks=("127.0.0.0/8",), **settings)
    with Service(settings, ManualClock()) as service, socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(service, web_settings)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", loop="asyncio", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        dashboard = Dashboard(service, app, f"http://127.0.0.1:{listener.getsockname()[1]}")
        try:
            yield dashboard
        finally:
            for client in dashboard.clients:
                client.close()
            server.should_exit = True
            thread.join(20)


@pytest.fixture
def dashboard(tmp_path):
    with serving(f"sqlite:///{tmp_path}/dashboard.sqlite3") as served:
        yield served
