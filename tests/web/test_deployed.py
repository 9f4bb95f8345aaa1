"""The service as the manual deploys it: two `mendlink serve` on PostgreSQL, behind nginx with TLS."""

import json
import re
import ssl
import sys
from pathlib import Path

import httpx
import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from mendlink.accounts import sessions
from tests.support.databases import postgres, postgres_url  # noqa: F401
from tests.support.healing import MENDED, PAGE, healed_site, suggested
from tests.support.mail import MailServer
from tests.support.programs import free_port
from tests.support.watching import eventually

MANUAL = Path(__file__).parents[2] / "docs/operating.md"
LOCATION = re.search(r"```nginx\n(location / .*?)```", MANUAL.read_text(), re.S)[1]
NGINX_ADDRESS = "127.0.0.9"  # It connects from here, so that only the setting makes it trusted.
PASSWORD = "a long, odd password"


class Deployment:
    def __init__(self, site):
        self.site, self.authority, self.logs = site, trustme.CA(), []
        self.certificate = self.authority.issue_cert("127.0.0.1")
        self.authority.cert_pem.write_to_path("authority.pem")
        self.certificate.private_key_and_cert_chain_pem.write_to_path("nginx.pem")
        self._port = free_port()
        self.url = f"https://127.0.0.1:{self._port}"
        self.settings = {
            "db": site.db,
            "trusted_proxies": [NGINX_ADDRESS],
            "allow_networks": ["127.0.0.0/8"],
            "host_interval": 0,
            "archive": False,
            "soft_404": False,
            "confirm_after": 0,
        }

    def start(self, *command, location=LOCATION, **settings):
        """Two of the command, which nginx takes in turn."""
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in (self.settings | settings).items())
        Path("mendlink.toml").write_text("".join(lines))
        self.servers = [self._run(command) for _ in range(2)]
        tls = f"ssl_certificate {Path.cwd()}/nginx.pem; ssl_certificate_key {Path.cwd()}/nginx.pem;"
        servers = "".join(f"server {url.removeprefix('http://')};" for url in self.servers)
        self.site.nginx(
            f"listen 127.0.0.1:{self._port} ssl; {tls} proxy_bind {NGINX_ADDRESS};"
            f"add_header X-Server $upstream_addr always; {location.replace('127.0.0.1:8080', 'both')}",
            f"upstream both {{ {servers} }}",
        )

    def _run(self, command):
        port, log = free_port(), Path(f"{len(self.logs)}.log")
        self.logs.append(log)
        with log.open("w") as file:
            command = [sys.executable, "-m", "mendlink", *command, "--port", port]
            return self.site.run(command, port, stdout=file, stderr=file)

    def visitor(self, address="127.0.0.2", **options):
        transport = httpx.HTTPTransport(
            local_address=address, verify=ssl.create_default_context(cafile="authority.pem")
        )
        client = httpx.Client(base_url=self.url, transport=transport, timeout=60, **options)
        return self.site.ending.enter_context(client)

    def first_admin(self):
        """By the link that the last server printed."""
        ada = self.visitor(follow_redirects=True)
        link = httpx.URL(re.search(r"http\S+/welcome/\S+", self.logs[-1].read_text())[0])
        assert "docs" in submit(ada, link.path, link.path, name="ada", password=PASSWORD).text
        return ada

    def events(self):
        lines = (line for log in self.logs for line in log.read_text().split("\n")[:-1])
        return [json.loads(line) for line in lines if line.startswith("{")]


@pytest.fixture
def deployment(postgres_url):  # noqa: F811
    with healed_site(postgres_url) as site:
        deployed = Deployment(site)
        yield deployed
    assert not [event for event in deployed.events() if "traceback" in event]


def submit(client, page, action, **fields):
    return client.post(
        action, data={"csrf": re.search(r'name="csrf" value="(\w+)"', client.get(page).text)[1], **fields}
    )


def sign_in(client, password=PASSWORD):
    return submit(client, "/sign-in", "/sign-in", name="ada", password=password)


def test_two_servers_act_as_one_and_believe_only_nginx(deployment, web):
    deployment.start("serve")
    ada = deployment.first_admin()
    pages = [ada.get("/account") for _ in range(2)]
    assert len({page.headers["x-server"] for page in pages}) == 2 and all("<h1>ada" in page.text for page in pages)
    assert all(cookie.secure and cookie.name.startswith("__Host-") for cookie in ada.cookies.jar)
    assert ada.get("/sites/docs/").url == f"{deployment.url}/sites/docs"
    invited = submit(ada, "/organisation/users", "/organisation/users", name="bo", role="viewer")
    assert f"{deployment.url}/welcome/" in invited.text

    # The limit counts both servers' failures by the visitor's own address, whatever the visitor says that it is.
    guesser = deployment.visitor("127.0.0.3", follow_redirects=True)
    for number in range(sessions.MAX_FOR_USER_AT_ADDRESS):
        guesser.headers["X-Forwarded-For"] = f"127.0.1.{number}"
        assert sign_in(guesser, "wrong").status_code == 400
    assert sign_in(guesser).status_code == 429
    assert sign_in(deployment.visitor("127.0.0.4", follow_redirects=True)).url.path == "/"
    assert {event["address"] for event in deployment.events() if event["event"] == "sign_in.failed"} == {"127.0.0.3"}
    direct = deployment.site.client(deployment.servers[0], headers={"X-Forwarded-Proto": "https"})
    assert "Secure" not in direct.get("/sign-in").headers["set-cookie"]

    token = re.search(
        r'id="secret".*?value="(.*?)"', submit(ada, "/account", "/organisation/tokens", name="cms", role="editor").text
    )
    cms = deployment.visitor(headers={"Authorization": f"Bearer {token[1]}"})
    hosts = [web.host(otherwise=200, address=f"127.0.0.{n}") for n in range(20, 40)]
    document = {"id": "post", "links": [host.url("/a") for host in hosts]}
    cms.post("/api/v1/sites/docs/documents", json={"documents": [document]}).raise_for_status()
    eventually(lambda: cms.get("/api/v1/sites/docs/links?state=healthy").json()["total"] == len(hosts))
    assert [len(host.asked("/a")) for host in hosts] == [1] * len(hosts)

    session = dict(ada.cookies)
    submit(ada, "/account", "/sign-out")
    assert [deployment.visitor(cookies=session).get("/").status_code for _ in range(2)] == [303, 303]


@pytest.mark.parametrize("upstream", ["127.0.0.1:8080", "127.0.0.1:8080/"], ids=["passed on", "stripped"])
def test_it_lives_under_a_path(deployment, upstream):
    location = LOCATION.replace("location /", "location /links/").replace("127.0.0.1:8080", upstream)
    deployment.start("serve", "--no-worker", location=location, public_url=f"{deployment.url}/links")
    ada = deployment.first_admin()
    assert {(cookie.name[:9], cookie.path, cookie.secure) for cookie in ada.cookies.jar} == {
        ("__Secure-", "/links", True)
    }
    for path in re.findall(r'(?:href|src)="(/[^"]*)"', ada.get("/links/sites/docs/").text):
        assert ada.get(path).status_code == 200


@pytest.mark.filterwarnings("ignore:Requiring AUTH")  # aiosmtpd does not know when it has TLS from the start.
@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_one_mail_tells_of_a_dead_link_over_tls_with_a_password(deployment, web, monkeypatch, scheme):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    deployment.certificate.configure_cert(tls)
    secure = {"tls_context": tls, "require_starttls": True} if scheme == "smtp" else {"ssl_context": tls}
    accepted, password = [], "p@ss/wörd"

    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login.decode(), login.password.decode()) in accepted, handled=False)

    with MailServer(authenticator=authenticate, auth_required=True, auth_require_tls=False, **secure) as mail:
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        deployment.start("serve", smtp_url=f"{scheme}://ann%40localhost:p%40ss%2Fw%C3%B6rd@127.0.0.1:{mail.port}")
        ada, settings = deployment.first_admin(), "/sites/docs/settings"
        page = submit(ada, settings, f"{settings}/channels", kind="email", address="ada@localhost")
        refused = submit(ada, settings, re.search(r'action="([^"]+/test)"', page.text)[1])
        assert "refuses the user name or password" in refused.text and "%40ss" not in refused.text

        accepted.append(("ann@localhost", password))
        gone = web.host(otherwise=404).url("/gone")
        watch, site = deployment.site.watch, deployment.site.site
        watch.push(site, "post", links=[gone])
        eventually(lambda: watch.states(site).get(gone) == "failing")
        submit(ada, settings, "/sites/docs/sweeps", everything="true")
        eventually(lambda: any(event["event"] == "notification.sent" for event in deployment.events()))
    assert [gone in message.get_body("plain").get_content() for message in mail.messages] == [True]
    assert not any(secret in log.read_text() for log in deployment.logs for secret in (password, "%40ss"))


def test_an_outage_of_the_database_is_said_plainly_and_passes_by_itself(deployment, web):
    deployment.start("serve")
    ada = deployment.first_admin()
    overview = ada.get("/").text
    form = {"csrf": re.search(r'name="csrf" value="(\w+)"', ada.get("/account").text)[1]}
    postgres().crash()
    try:
        answers = [ada.get("/"), ada.get("/sites/docs"), ada.post("/sites/docs/sweeps", data=form), ada.get("/sign-in")]
        for answer in *answers, deployment.visitor().get("/sign-in"), ada.get("/healthz"), ada.get("/metrics"):
            assert (answer.status_code, answer.headers["retry-after"]) == (503, "5")
            assert "database cannot be used just now" in answer.text and str(postgres().port) not in answer.text
        for path in "/static/heal.js", *re.findall(r'"(/static/[^"]+)"', answers[0].text):
            assert ada.get(path).status_code == 200
    finally:
        postgres().start()
    assert [ada.get("/").text for _ in range(2)] == [overview] * 2
    url = web.host(otherwise=200).url("/a")
    deployment.site.watch.push(deployment.site.site, "post", links=[url])
    assert ada.post("/sites/docs/sweeps", data=form).status_code == 200
    eventually(lambda: any(event["event"] == "sweep.completed" for event in deployment.events()), 60)
    assert url in ada.get("/sites/docs?state=healthy").text


def test_two_proxies_heal_as_one_even_without_the_database(deployment, web):
    site, upstream = deployment.site, web.host({"/": PAGE}, otherwise=404)
    site.publish()
    site.kill_the_usual()
    deployment.start("proxy", "docs", "--upstream", upstream.origin)
    visitor = deployment.visitor(headers={"X-Forwarded-Proto": "gopher"})
    assert [visitor.get("/").text for _ in range(2)] == [MENDED] * 2
    told = upstream.seen[-1].headers
    assert (told["x-forwarded-proto"], told["x-forwarded-for"]) == ("https", f"127.0.0.2, {NGINX_ADDRESS}")

    # One proxy offers each link, and the other takes the click.
    for number in range(10, 20):
        clicker = deployment.visitor(f"127.0.0.{number}")
        offer = clicker.get("/logging")
        if offer.status_code == 404:
            click = clicker.get(suggested(offer)["/docs/server/logging/"])
            assert click.headers["location"] == "/docs/server/logging/"
            assert click.headers["x-server"] != offer.headers["x-server"]
    eventually(lambda: [visitor.get("/logging").status_code for _ in range(2)] == [301, 301])

    postgres().crash()
    try:
        assert [visitor.get("/").text for _ in range(2)] == [MENDED] * 2
        assert visitor.get("/logging").headers["location"] == "/docs/server/logging/"
    finally:
        postgres().start()
