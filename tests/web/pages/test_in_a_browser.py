import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mendlink.accounts.users import first_admin_link
from mendlink.model import Finding, Reason, Redirect
from mendlink.store.tables.cache import key_of
from mendlink.watch.sweeps import queue_sweep
from mendlink.web.app import ROUTERS
from mendlink.web.routing import PageRoute
from tests.support.browser import browser, page  # noqa: F401
from tests.support.dashboard import NOT_FOUND

expect.set_options(timeout=60_000)

MARKUP = '"><img src=x onerror=alert(1)><script>alert(1)</script>'
LONG = "https://long.localhost/" + "unbroken" * 200


@pytest.fixture
def tab(page):  # noqa: F811
    page.set_default_timeout(60_000)
    return page


@pytest.fixture
def first_run(monkeypatch):
    """The link that a new `mendlink serve` prints. Here a link is dead at its second check, and no archive is asked."""
    for name, value in {
        "ALLOW_NETWORKS": "127.0.0.0/8",
        "HOST_INTERVAL": "0",
        "CONFIRM_AFTER": "0",
        "ARCHIVE": "false",
    }.items():
        monkeypatch.setenv(f"MENDLINK_{name}", value)
    command = [sys.executable, "-m", "mendlink", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if "/welcome/" in line)
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0


def enter(tab, dashboard, path):
    tab.context.add_cookies([{"name": "mendlink_session", "value": dashboard.session(), "url": dashboard.url}])
    tab.goto(dashboard.url + path)


def test_from_the_first_run_to_an_export(tab, first_run, web):
    go_on = threading.Event()
    outside = web.host({"/slow": lambda _: go_on.wait(100) and "fine"}, address="127.0.0.2")
    links = "".join(f'<a href="{outside.url(path)}">the {path[1:]} one</a>' for path in ("/gone", "/lost", "/slow"))
    site = web.host({"/": f"<title>Home</title>{links}"})
    origin, asked = first_run.partition("/welcome")[0], []
    tab.on("request", lambda request: asked.append(request.url))

    tab.goto(first_run)
    tab.get_by_label("Name or e-mail address").fill("ada")
    tab.get_by_label("Password").fill("correct horse battery")
    tab.get_by_role("button", name="Create the admin").click()
    tab.get_by_role("link", name="Add your first site").click()
    tab.get_by_label("Address", exact=True).fill(site.url())
    tab.get_by_label("Check links to other sites").check()
    tab.get_by_role("button", name="Add the site").click()

    expect(tab.locator("#sweep")).to_contain_text(re.compile(r"Checking links: \d+ of \d+"))
    go_on.set()
    expect(tab.locator("#sweep")).to_be_hidden()
    expect(tab.locator("#listed")).to_have_text("Broken links 2")

    tab.get_by_role("link", name=outside.url("/gone")).click()
    expect(tab.locator("#evidence .badge")).to_have_text("failing")
    tab.get_by_role("button", name="Check again").click()
    expect(tab.locator("#evidence .badge")).to_have_text("dead")
    expect(tab.locator("main")).to_contain_text("the gone one")
    tab.get_by_label("Note (optional)").fill("It needs a login")
    tab.get_by_role("button", name="This link is fine").click()
    expect(tab.locator("#evidence")).to_contain_text("It needs a login")

    tab.get_by_role("link", name="Links", exact=True).click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Export CSV").click()
    exported = Path(download.value.path()).read_text("utf-8-sig")
    assert outside.url("/lost") in exported and outside.url("/gone") not in exported
    assert all(url.startswith(origin) for url in asked)


def test_links_can_be_dealt_with_from_the_keyboard_alone(tab, dashboard):
    def reach(selector):
        for _ in range(60):
            tab.keyboard.press("Tab")
            if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
                assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") != "none"
                return
        pytest.fail(f"Tab never reaches {selector}")

    links = [f"https://gone.localhost/{n}" for n in range(51)]
    dashboard.add_site("docs", {"/": "".join(f'<a href="{url}">x</a>' for url in links)})
    dashboard.find(dict.fromkeys(links, NOT_FOUND))
    enter(tab, dashboard, "/sites/docs")
    tab.once("dialog", lambda dialog: dialog.accept())
    for selector, key in [
        (".skip", "Enter"),
        ("[data-select-all]", "Space"),
        ("[name=matching]", "Space"),
        ("[value=fine]", "Enter"),
    ]:
        reach(selector)
        tab.keyboard.press(key)
    expect(tab.get_by_role("status")).to_have_text("Marked 51 links as fine.")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_passes_axe_fits_the_screen_and_shows_markup_as_text(tab, dashboard, scheme, width):
    escaped = MARKUP.replace("<", "&lt;").replace('"', "&quot;")
    cited = [LONG, "javascript:alert(1)", "https://walled.localhost/", "https://failing.localhost/"]
    body = f"<title>{escaped}</title>" + "".join(f'<a href="{url}">{escaped}</a>' for url in cited)
    site = dashboard.add_site("docs", {"/" + "deep/" * 40: body})
    astray = Finding(Reason.BAD_REDIRECT, MARKUP, 302, (Redirect(302, "javascript:alert(1)"),))
    dashboard.find({LONG: astray, cited[2]: Finding(Reason.BOT_WALL, "A wall.", 403)})
    dashboard.find({LONG: astray, cited[3]: NOT_FOUND})
    dashboard.add_site("empty")
    queue_sweep(dashboard.service, site)
    dashboard.token()
    editor = dashboard.api("editor")
    editor.post("/api/v1/sites/docs/ignores", json={"kind": "pattern", "value": MARKUP, "note": MARKUP})
    editor.put("/api/v1/sites/docs/pacing/slow.localhost", json={"interval": 5})
    editor.post("/api/v1/sites/docs/channels", json={"kind": "email", "address": "web@localhost"})

    secret = first_admin_link(dashboard.service, dashboard.organisation()).rpartition("/")[2]
    values = {"name": "docs", "link": key_of(LONG).hex(), "number": 1, "secret": secret}
    routes = [
        route for each in ROUTERS for route in each.routes if isinstance(route, PageRoute) and "GET" in route.methods
    ]
    paths = [route.path.format(**values) for route in routes if set(route.param_convertors) <= set(values)]
    paths += ["/sites/empty", "/sites/docs?state=all&q=a", f"/sites/docs/links/{key_of(cited[1]).hex()}", "/nowhere"]
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    faults, axe = [], Axe()
    admin = dashboard.signed_in()
    for path in (path for path in paths if "content-disposition" not in admin.head(path).headers):  # Not downloads.
        if path == "/sign-in":
            tab.context.clear_cookies()
            tab.goto(dashboard.url + path)
        else:
            enter(tab, dashboard, path)
        for violation in axe.run(tab).response["violations"]:
            faults.append((path, violation["id"], [node["html"][:100] for node in violation["nodes"][:3]]))
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((path, "wider than the screen"))
        if tab.locator("main script, main img, [href^='javascript' i]").count():
            faults.append((path, "a stranger's markup is live"))
    assert faults == []
