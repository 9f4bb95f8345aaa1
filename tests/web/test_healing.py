"""404s and redirects in the dashboard and the API, the script for static hosting, and the verdict of one URL."""

import pytest
from msgspec.structs import replace

from mendlink.heal.not_found import learning
from mendlink.heal.not_found.learning import ClickEvent, NotFoundEvent
from mendlink.heal.readiness import obstacles_of
from mendlink.heal.site_address import SiteAddress
from mendlink.settings.service import SiteSettings
from mendlink.store.accounts import audit
from mendlink.store.queries import views
from mendlink.store.tables.cache import key_of
from mendlink.suggest.pages import Candidate
from mendlink.watch import decisions, sites
from mendlink.watch.scheduling.recording import record
from mendlink.web.api import healing
from mendlink.web.app import MENDS_A_MINUTE
from tests.support.browser import browser, page  # noqa: F401
from tests.support.dashboard import DAY, NOT_FOUND, serving
from tests.support.healing import ANONYMOUS_COOKIES, BUTTONS, NO_BUTTONS, SCRIPT_HOOKS, SIGN_IN_COOKIES, look_up_all
from tests.support.web import page as html_page
from tests.support.web import redirect

DEAD, NEW, LOST = "https://old.localhost/a", "https://new.localhost/", "https://lost.localhost/"
BODY = (
    f'<a id="old" title="Mine" href="{DEAD}">old</a><p id="lost"><a href="{LOST}"><b>lost</b></a></p>'
    '<a id="own" href="/docs/instalation.html">own</a><a id="fine" href="https://fine.localhost/">fine</a>'
)
API = "/api/v1/sites/docs"


@pytest.fixture
def missed(dashboard):
    site = dashboard.add_site()
    candidates = Candidate("/server/", "<i>Server</i>", 0.5), Candidate("/client/", "Client", 0.4)
    events = [
        NotFoundEvent("/rare"),
        *(NotFoundEvent("/logging", candidates, None, v) for v in "ab"),
        ClickEvent("/logging", "/client/", "a"),
    ]
    with dashboard.service.changing(site.id) as (db, site):
        learning.record(db, site, SiteAddress.of(site), events, dashboard.clock.now())


@pytest.fixture
def script(dashboard):
    """That of a site with dead links."""
    pages = {"/": BODY, "/docs/installation/": "<title>Installation</title>", "/poll": '<a href="/vote.php">Vote</a>'}
    site = dashboard.add_site("docs", pages)
    own = "https://docs.localhost/docs/instalation.html", "https://docs.localhost/vote.php"
    with dashboard.service.reading() as db:
        dead = views.find_links(db, site, [DEAD, LOST, *own]).values()
    for _ in range(2):
        dashboard.clock.advance(DAY)
        with dashboard.service.writing() as db:
            record(db, dashboard.service, {link.subject: NOT_FOUND for link in dead}, dashboard.clock.now())
    decisions.set_replacement(dashboard.service, site, key_of(DEAD), NEW)
    look_up_all(dashboard.service)
    return dashboard.api("viewer").get(API + "/script").json()


def test_the_api_lists_404s_and_sets_exports_and_revokes_a_redirect(dashboard, missed):
    api = dashboard.api("editor")
    listed = api.get(API + "/404s").json()["paths"]
    assert [(item["path"], item["hits"]) for item in listed] == [("/logging", 2), ("/rare", 1)]
    assert listed[0]["suggestions"][0] == {"path": "/client/", "title": "Client", "score": 0.4, "shown": 2, "clicks": 1}
    assert api.put(API + "/redirects", json={"path": "/logging", "target": "//else.localhost"}).status_code == 400
    assert api.put(API + "/redirects", json={"path": "/logging", "target": "/client/"}).json()["state"] == "active"
    assert api.get(API + "/redirects/export?format=netlify").text == "/logging /client/ 301\n"
    assert api.delete(API + "/redirects?path=/logging").json()["state"] == "revoked"
    assert api.delete(API + "/redirects?path=/never").status_code == 404
    assert api.get(API + "/redirects/export?format=netlify").text == ""
    with dashboard.service.reading() as db:
        actions = {entry.action for entry in audit.list_entries(db, dashboard.organisation()).items}
    assert {"redirect.set", "redirect.revoke"} <= actions


def test_the_api_the_dashboard_and_advice_resolve_chains_and_warn(dashboard):
    dashboard.add_site("docs", {"/install/": "<title>Install</title>", "/start/": "<title>Start</title>"})
    api = dashboard.api("editor")

    def put(path, target):
        return api.put(API + "/redirects", json={"path": path, "target": target}).json()

    assert put("/setup", "/install/")["warnings"] == []
    assert (chained := put("/older", "/setup"))["target"] == "/setup"
    assert (chained["destination"], chained["warnings"]) == ("/install/", [])
    live, unknown = put("/start/", "/mistake")["warnings"]
    assert live.startswith("/start/ is a live page") and unknown.startswith("/mistake is not known")
    listed = dashboard.anonymous().get(
        "/sites/docs/404s/redirects", headers={"cookie": f"mendlink_session={dashboard.session('editor')}"}
    )
    assert live in listed.text and unknown in listed.text
    (advised,) = api.post(API + "/advice", json={"links": ["/older"]}).json()["links"]
    assert advised["suggestion"] == "https://docs.localhost/install/"


def test_an_editor_accepts_changes_exports_and_revokes_in_a_browser(dashboard, missed, page):  # noqa: F811
    page.context.add_cookies([{"name": "mendlink_session", "value": dashboard.session("editor"), "url": dashboard.url}])
    page.goto(dashboard.url + "/sites/docs/404s")
    page.get_by_text("<i>Server</i>").wait_for()
    page.get_by_role("button", name="Accept /logging to /server/").click()
    page.get_by_role("link", name="Change /logging").click()
    page.get_by_label("Leads to").fill("elsewhere")
    page.get_by_role("button", name="Save the redirect").click()
    assert "a path of this site" in page.get_by_role("alert").inner_text()
    page.get_by_label("Leads to").fill("/client/")
    page.get_by_role("button", name="Save the redirect").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Netlify").click()
    assert download.value.path().read_text() == "/logging /client/ 301\n"
    page.get_by_role("button", name="Revoke /logging").click()
    page.get_by_text("Revoked by editor").wait_for()


@pytest.mark.parametrize("unlink", ["true", "false"])
def test_the_script_mends_a_static_page(script, web, page, unlink):  # noqa: F811
    tag = f'<script src="{script["src"]}" data-site="{script["site"]}" data-unlink="{unlink}"></script>'
    host = web.host({"/": f"<!doctype html>{tag}{BODY}"})
    page.goto(host.url())
    old = page.wait_for_selector("#old[data-originalurl]")
    assert [old.get_attribute(name) for name in ("href", "data-originalurl")] == [NEW, DEAD]
    assert old.get_attribute("title") == "Mine (The original link is dead, and was replaced.)"
    assert page.get_attribute("#own", "href") == host.url("/docs/installation/")
    assert (page.inner_html("#lost") == "<b>lost</b>") == (unlink == "true")
    assert page.get_attribute("#fine", "title") is None


def test_the_script_leaves_buttons_alone(script, web, page):  # noqa: F811
    links = "".join(f'<a href="{url}" {each}>x</a>' for each in BUTTONS + NO_BUTTONS for url in (LOST, DEAD))
    tag = f'<script src="{script["src"]}" data-site="{script["site"]}"></script>'
    page.goto(web.host({"/": f"<!doctype html>{tag}{links}"}).url())
    page.wait_for_selector("[data-originalurl]")
    addresses = page.eval_on_selector_all("a", "links => links.map(link => link.href)")
    assert addresses == [LOST, DEAD] * len(BUTTONS) + [NEW] * len(NO_BUTTONS)


def test_the_script_unlinks_no_link_to_the_site_itself_that_a_script_may_use(script, web, page):  # noqa: F811
    links = "".join(f'<a href="/vote.php" {each}>x</a>' for each in [*SCRIPT_HOOKS, 'title="Plain"'])
    tag = f'<script src="{script["src"]}" data-site="{script["site"]}"></script>'
    page.goto(web.host({"/": f"<!doctype html>{tag}{links}"}).url())
    page.wait_for_selector("[title=Plain]", state="detached")
    assert page.locator("a[href]").count() == len(SCRIPT_HOOKS)


def test_the_script_leaves_a_signed_in_page_alone(script, web, page):  # noqa: F811
    def is_mended(cookies="", markup=""):
        spy = "<script>fetch = () => { window.asked = true; return new Promise(() => {}) }</script>"
        tag = f'<script src="{script["src"]}" data-site="{script["site"]}"></script>'
        url = web.host({"/": f"<!doctype html>{spy}{tag}{markup}{BODY}"}).url()
        pairs = [cookie.split("=", 1) for cookie in cookies.split("; ") if cookie]
        page.context.clear_cookies()
        page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in pairs])
        page.goto(url)
        return page.evaluate("'asked' in window")

    assert all(map(is_mended, ANONYMOUS_COOKIES))
    assert not any(map(is_mended, SIGN_IN_COOKIES))
    assert not is_mended(markup='<body class="home logged-in">')
    assert not is_mended(markup='<a href="/users/sign_out">Sign out</a>')
    assert is_mended(markup='<a href="/users/sign_out" hidden>Sign out</a><a href="/blog/logout-bugs">Bugs</a>')


def test_the_public_endpoint_knows_only_the_sites_links_fetches_nothing_and_is_limited(dashboard, script, web):
    host, other = web.host({}), "https://other.localhost/"
    dashboard.add_site("blog", {"/": f'<a href="{other}">x</a>'})
    dashboard.find({other: NOT_FOUND}, days=2)
    anybody = dashboard.anonymous()

    def ask(*links, site=script["site"]):
        return anybody.post("/api/v1/public/mends", data={"site": site, "links": list(links)})

    assert [found["link"] for found in ask(DEAD, other, host.url(), "\0", "http://[").json()["links"]] == [DEAD]
    assert host.seen == []
    assert ask(DEAD, site="default/docs/guessed").json() == ask(DEAD, site="default/nothing").json()
    assert ask(*["/"] * (healing.MAX_LINKS + 1)).status_code == 422
    statuses = [ask(LOST).status_code for _ in range(MENDS_A_MINUTE)]
    assert (statuses[0], statuses[-1]) == (200, 429)
    dashboard.clock.advance(60)
    assert ask(LOST).status_code == 200


def test_a_verdict_has_its_chain_and_its_evidence(tmp_path, web):
    host = web.host({"/": html_page("Home"), "/old": redirect("/gone/page", 301)}, html_page("Page not found"))
    with serving(f"sqlite:///{tmp_path}/db.sqlite3", host_interval=0) as dashboard:
        dashboard.add_site()
        found = dashboard.api("viewer").get(API + "/verdict", params={"url": host.url("/old")}).json()
        assert (found["reason"], found["redirects"]) == ("soft-404", [{"status": 301, "url": host.url("/gone/page")}])
        assert "made-up" in found["detail"]
        assert dashboard.api("editor").get(API + "/verdict", params={"url": "file:///etc/passwd"}).status_code == 400


def test_a_verdict_heeds_the_outbound_switch_and_keeps_credentials_from_viewers(dashboard, web):
    outside = web.host({"/": "fine"})
    own = web.host({"/out": redirect(outside.url()), "/": lambda asked: "fine" if "x-key" in asked.headers else 403})
    settings = SiteSettings(headers=("X-Key: 1",), soft_404=False)
    sites.add_site(dashboard.service, dashboard.organisation(), "docs", [own.url()], settings=settings)
    viewer, editor = dashboard.api("viewer"), dashboard.api("editor")

    def verdict(caller, url):
        return caller.get(API + "/verdict", params={"url": url}).json()["verdict"]

    assert (verdict(editor, own.url()), verdict(viewer, own.url())) == ("ok", "unverified")
    assert (verdict(editor, outside.url()), verdict(editor, own.url("/out")) != "ok") == ("skipped", True)
    assert outside.seen == []


def test_a_verdict_is_guarded(dashboard, web):
    host = web.host({"/": "fine"})
    dashboard.service.settings = replace(dashboard.service.settings, allow_networks=())
    dashboard.add_site()
    assert dashboard.api().get(API + "/verdict", params={"url": host.url()}).json()["reason"] == "blocked-address"
    assert host.seen == []


def test_a_verdict_never_asks_for_a_link_that_acts(dashboard, web):
    own = web.host({"/out": redirect("/posts/3/delete")}, otherwise="done")
    sites.add_site(
        dashboard.service, dashboard.organisation(), "docs", [own.url()], settings=SiteSettings(cookies=("id=1",))
    )
    for path in "/post.php?post=3&_wpnonce=0a1b2c3d4e", "/admin/users", "/out":
        answer = dashboard.api("editor").get(API + "/verdict", params={"url": own.url(path)}).json()
        assert (answer["verdict"], answer["reason"]) == ("skipped", "possible-action")
    assert {request.path for request in own.seen} == {"/out"}


def test_a_renamed_page_is_proposed_and_mended_until_a_person_revokes_that(dashboard):
    old, new = "https://docs.localhost/our-crew/", "https://docs.localhost/team/"
    dashboard.add_site("docs", {"/": '<a href="/our-crew/">Our crew</a>', "/team/": "<title>Our crew</title>"})
    dashboard.find({old: NOT_FOUND}, days=2)
    api, link = dashboard.api("editor"), f"/links/{key_of(old).hex()}"
    asked = {"site": api.get(API + "/script").json()["site"], "links": ["/our-crew/"]}

    def answers():
        mended = dashboard.anonymous().post("/api/v1/public/mends", data=asked).json()["links"]
        return [each["url"] for each in (*api.get(API + link).json()["proposals"], *mended) if each["url"]]

    assert answers() == [new, "/team/"]
    api.put(API + "/redirects", json={"path": "/our-crew/", "target": "/team/"})
    api.delete(API + "/redirects", params={"path": "/our-crew/"})
    assert answers() == []


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://127.0.0.1:8080", "cannot reach 127.0.0.1"),
        ("https://10.0.0.7", "cannot reach 10.0.0.7"),
        ("https://links", "cannot reach links"),
        ("http://links.example.org/tools", "no http script"),
        ("https://links.example.org", None),
    ],
)
def test_set_up_says_when_visitors_could_not_load_the_script(dashboard, address, words):
    site = dashboard.add_site(pages={"/": "Home"})
    site = replace(site, settings=SiteSettings(base_url="https://docs.example.org/"))
    with dashboard.service.reading() as db:
        found = obstacles_of(db, site, address)
    assert (found.everywhere, [words in each for each in found.script]) == ([], [True] if words else [])


def test_set_up_says_what_a_site_lacks(dashboard):
    sites.add_site(dashboard.service, dashboard.organisation(), "bare", outbound=False)
    text = dashboard.signed_in("viewer").get("/sites/bare/404s/set-up").text
    for words in "are not checked", "has no address", "SQLite", "has no pages", "cannot reach":
        assert words in text
