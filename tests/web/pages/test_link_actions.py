import html
import re

import pytest
from playwright.sync_api import expect

from mendlink.store.tables.cache import key_of
from tests.support.browser import browser, page  # noqa: F401
from tests.support.dashboard import NOT_FOUND, said

expect.set_options(timeout=60_000)

GONE = [f"https://manual.localhost/{n}" for n in range(120)]
LOGO, MENU = "https://docs.localhost/logo.png", "https://xn--caf-dma.localhost/caf%C3%A9%20menu/today"
INVALID = "http://[broken"
LINKS, IGNORES = "/sites/docs/links", "/sites/docs/settings/ignores"


@pytest.fixture
def editor(dashboard):
    dashboard.add_site("docs", {"/": "".join(f'<a href="{url}">x</a>' for url in (*GONE, LOGO, MENU, INVALID))})
    dashboard.find(dict.fromkeys((*GONE, LOGO, MENU), NOT_FOUND))
    client = dashboard.signed_in("editor")
    client.follow_redirects = True
    return client


@pytest.fixture
def tab(page, dashboard, editor):  # noqa: F811
    page.set_default_timeout(60_000)
    page.context.add_cookies([{"name": "mendlink_session", "value": dashboard.session(), "url": dashboard.url}])
    return page


def ids(*urls):
    return [key_of(url).hex() for url in urls]


def ignored(dashboard):
    return {link["url"] for link in dashboard.api().get(f"/api/v1{LINKS}?state=ignored&limit=500").json()["links"]}


def undo_form(answer):
    return html.unescape(re.search(r'action="([^"]*/undo[^"]*)"', answer.text)[1])


def test_undo_takes_back_that_one_action(dashboard, editor):
    editor.submit(LINKS, action="ignore", link=ids(GONE[0]))
    dashboard.clock.advance(1)
    answer = editor.submit(f"{LINKS}?state=all", action="ignore", matching="on")
    assert said(answer, "status").startswith("Added 122 links to the ignore list. Passed over 1 link")
    assert len(ignored(dashboard)) == 123
    assert said(editor.submit(undo_form(answer)), "status").startswith("Took 122 rules off the ignore list.")
    assert ignored(dashboard) == {GONE[0]}
    assert said(editor.submit(undo_form(answer))).startswith("There is nothing to undo")


def test_stop_ignoring_removes_links_own_rules_and_says_what_it_cannot(dashboard, editor):
    editor.submit(LINKS, action="ignore", link=ids(LOGO, INVALID, GONE[0]))
    editor.submit(IGNORES, rule_kind="host", value="manual.localhost")
    assert "The host manual.localhost is ignored." in editor.get("/sites/docs?state=ignored").text
    answer = editor.submit(f"{LINKS}?state=ignored", action="unignore", matching="on")
    assert said(answer, "status").startswith("Stopped ignoring 2 links. Passed over 120 links")
    assert ignored(dashboard) == set(GONE)
    assert "a host, a pattern or a setting" in said(editor.submit(LINKS, action="unignore", link=ids(GONE[0])))


def test_a_bulk_action_keeps_the_filters_and_the_page_while_there_is_one(editor):
    for links, lands_on in (GONE[-1:], "host=manual.localhost&page=3"), (GONE[-30:], "host=manual.localhost&page=2"):
        listing = editor.get("/sites/docs?host=manual.localhost&page=3").text
        form = html.unescape(re.search(rf'action="({LINKS}[^"]*)"', listing)[1])
        assert editor.submit(form, action="fine", link=ids(*links)).url.query.decode() == lands_on


@pytest.mark.parametrize(
    ("kind", "value", "matches"),
    [
        ("link", "/logo.png", {LOGO}),
        ("link", "https://café.localhost/café menu/today", {MENU}),
        ("link", INVALID, {INVALID}),
        ("host", "CAFÉ.localhost", {MENU}),
        ("host", "*.manual.localhost", set(GONE)),
        ("pattern", "*café*", {MENU}),
        ("pattern", "/café%20menu/*", {MENU}),
        ("pattern", "https://café.localhost/*", {MENU}),
        ("pattern", "docs.localhost/*.png", {LOGO}),
        ("pattern", "*.gif", set()),
    ],
)
def test_a_rule_matches_what_was_meant_and_says_how_many(dashboard, editor, kind, value, matches):
    notice = said(editor.submit(IGNORES, rule_kind=kind, value=value), "status")
    assert f"It matches {len(matches) or 'no'} link" in notice and ignored(dashboard) == matches
    again = dashboard.api().post("/api/v1/sites/docs/ignores", json={"kind": kind, "value": value})
    assert again.json()["matched"] == len(matches)


@pytest.mark.parametrize(
    ("kind", "value"),
    [("link", "logo.png"), ("link", "*.png"), ("host", "/logo.png"), ("host", "a.localhost/blog"), ("host", "a.*")],
)
def test_a_rule_of_the_wrong_kind_is_refused(editor, kind, value):
    assert said(editor.submit(IGNORES, rule_kind=kind, value=value)).endswith("add a pattern.")


def test_a_rule_that_is_there_keeps_its_note_and_offers_no_undo(dashboard, editor):
    editor.submit(IGNORES, rule_kind="pattern", value="logo", note="Ask the designer")
    dashboard.clock.advance(1)
    again = editor.submit(IGNORES, rule_kind="pattern", value="logo")
    assert "already" in said(again, "status") and "Ask the designer" in again.text and "Undo" not in again.text


def test_an_action_that_would_change_nothing_is_refused_and_not_logged(dashboard, editor):
    editor.submit(LINKS, action="ignore", link=ids(LOGO))
    editor.submit(f"{LINKS}/{ids(MENU)[0]}/actions", action="fine", note="It needs a login")
    api = dashboard.api()
    log = api.get("/api/v1/audit-log").json()
    for url, actions in (LOGO, "fine ignore check"), (MENU, "fine"), (GONE[0], "not-fine unignore still-fine"):
        for action in actions.split():
            assert said(editor.submit(f"{LINKS}/{ids(url)[0]}/actions", action=action)).startswith("Nothing was")
            assert said(editor.submit(LINKS, action=action, link=ids(url))).startswith("Nothing was changed")
            decision = {"action": action, "links": ids(url)}
            assert api.post("/api/v1/sites/docs/decisions", json=decision).json() == {"done": 0}
    assert said(editor.submit(LINKS, action="ignore")) == "No link was selected."
    assert api.get("/api/v1/audit-log").json() == log


def test_a_replacement_must_be_another_link(dashboard, editor):
    form = f"{LINKS}/{ids(MENU)[0]}/replacement"
    assert "its own replacement" in said(editor.submit(form, replacement="https://CAFÉ.localhost/café menu/today"))
    assert dashboard.api().put(f"/api/v1{form}", json={"url": MENU}).status_code == 400
    assert said(editor.submit(form)) == "Give the address of the replacement."
    assert "one of this site's broken links" in said(editor.submit(form, replacement=LOGO), "status")


def test_ignoring_many_asks_first_and_is_undone_with_one_click(dashboard, tab):
    tab.goto(f"{dashboard.url}/sites/docs?host=manual.localhost")
    tab.get_by_label("Select every link on this page").check()
    tab.get_by_label("All 120 that match").check()
    questions = []
    tab.once("dialog", lambda dialog: questions.append(dialog.message) or dialog.dismiss())
    tab.get_by_role("button", name="Ignore").click()
    assert questions[0].startswith("Ignore 120 links?") and not ignored(dashboard)
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Ignore").click()
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("#listed")).to_have_text("Broken links 120")


def test_a_host_is_ignored_from_the_list_of_hosts(dashboard, tab):
    tab.goto(f"{dashboard.url}/sites/docs/hosts")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Ignore manual.localhost").click()
    expect(tab.get_by_role("status")).to_contain_text("It matches 120 links.")
    assert tab.url.endswith("/hosts") and ignored(dashboard) == set(GONE)


def test_enter_in_the_note_decides_nothing(dashboard, tab):
    tab.goto(f"{dashboard.url}{LINKS}/{ids(LOGO)[0]}")
    tab.evaluate("addEventListener('submit', (event) => { window.isSent = true; event.preventDefault() })")
    tab.get_by_label("Note (optional)").press("Enter")
    assert tab.evaluate("window.isSent") is None


def test_undo_unmarks_the_links_of_that_one_action(dashboard, editor):
    editor.submit(LINKS, action="fine", link=ids(GONE[0]))
    undo = undo_form(editor.submit(LINKS, action="fine", matching="on"))
    editor.submit(f"{LINKS}/{ids(LOGO)[0]}/actions", action="fine", note="I looked")
    assert said(dashboard.signed_in("admin").submit(undo)).startswith("There is nothing to undo")
    assert said(editor.submit(undo), "status") == "The checks decide again for 121 links."
    assert {link["url"] for link in dashboard.api().get(f"/api/v1{LINKS}?state=fine").json()["links"]} == {
        GONE[0],
        LOGO,
    }
    assert said(editor.submit(undo)).startswith("There is nothing to undo")


def test_another_anchor_of_a_missing_page_is_no_replacement(editor):
    answer = editor.submit(f"{LINKS}/{ids(GONE[0])[0]}/replacement", replacement=f"{GONE[0]}#part")
    assert said(answer).startswith("A link cannot be its own replacement")
