import re

import pytest

from tests.support.dashboard import said

SETTINGS = "/sites/docs/settings"
DOCUMENTS = {"documents": [{"id": "17", "url": "/hello", "body": '<a href="/about">About us</a>'}]}


@pytest.fixture
def editor(dashboard):
    dashboard.add_site("docs")
    client = dashboard.signed_in("editor")
    client.follow_redirects = True
    return client


@pytest.mark.parametrize(
    ("form", "fields", "message"),
    [
        ("schedule", {"sweep_cron": "* * * * * *"}, "“Sweep”: '* * * * * *' has six fields"),
        ("schedule", {"report_cron": "0 25 * * *"}, "“Send a report”: '0 25 * * *' is not a cron expression"),
        ("schedule", {"timezone": "Berlin"}, "“Time zone”: 'Berlin' is unknown"),
        ("schedule", {"healthy_every": "7"}, "“Check a working link every”: write a number with its unit"),
        ("schedule", {"failing_every": "daily"}, "“Check a broken link every”: write a number with its unit"),
        ("schedule", {"failing_every": "0d"}, "“Check a broken link every”: expected a number of at least 1."),
        ("pacing", {"host": "a.localhost", "interval": "slow"}, "“Seconds between requests”: 'slow' is not"),
        ("pacing", {"host": "a.localhost", "interval": "99"}, "The interval between requests to a host may be"),
        ("pacing", {"host": "a.localhost", "concurrency": "0"}, "“Requests at once”: expected a whole number of at"),
        ("drift", {}, "The form was incomplete or out of date"),
        ("sources", {}, "Give an address to crawl"),
    ],
)
def test_a_refusal_uses_the_words_of_the_form(editor, form, fields, message):
    shown = said(editor.submit(f"{SETTINGS}/{form}", **fields))
    assert shown.startswith(message) and "_" not in shown


def test_the_schedule_says_what_a_cron_expression_comes_to(editor):
    page = editor.submit(f"{SETTINGS}/schedule", sweep_cron="* 3 * * *").text
    assert re.search(r"next sweep is on .* after it 60 seconds later", page)
    assert re.search(r"next report is on .* after it 7 days later", page)


def test_a_channels_row_follows_its_tests(dashboard, editor, web):
    hook, api = web.host(), dashboard.api("editor")
    channel = api.post("/api/v1/sites/docs/channels", json={"kind": "slack", "address": hook.url("/hook")}).json()

    def row_after(status):
        hook.routes["/hook"] = status
        page = editor.submit(f"{SETTINGS}/channels/{channel['id']}/test").text
        [stored] = api.get("/api/v1/sites/docs/channels").json()["channels"]
        return stored["enabled"], re.findall(r">(Turned off|Not sent|Last sent)", page)

    assert row_after(500) == (True, ["Not sent"])
    assert row_after(410) == row_after(500) == (False, ["Turned off", "Not sent"])
    assert row_after(204) == (True, ["Last sent"])


def test_a_site_for_a_cms_needs_its_address_and_is_not_crawled(dashboard):
    editor, api = dashboard.signed_in("editor"), dashboard.api("editor")
    editor.follow_redirects = True
    assert said(editor.submit("/add-site", name="blog", pushed="on")).startswith("Give the site's address")
    editor.submit("/add-site", name="blog", address="blog.localhost", pushed="on")
    assert api.post("/api/v1/sites/blog/documents", json=DOCUMENTS).json() == {"pushed": 1}
    site = api.get("/api/v1/sites/blog").json()
    assert (site["sources"], site["current_sweep"], site["totals"]["pending"]) == ([], None, 1)


def test_a_site_with_no_address_says_so_until_it_has_one(dashboard):
    editor, api = dashboard.signed_in("editor"), dashboard.api("editor")
    api.post("/api/v1/sites", json={"name": "blog"})
    assert "the site has no address" in api.post("/api/v1/sites/blog/documents", json=DOCUMENTS).json()["detail"]
    whole = DOCUMENTS["documents"][0] | {"url": "https://blog.localhost/hello"}
    api.post("/api/v1/sites/blog/documents", json={"documents": [whole]})
    assert "This site has no address" in editor.get("/sites/blog").text
    editor.submit("/sites/blog/settings/sources", base_url="https://blog.localhost/")
    assert "This site has no address" not in editor.get("/sites/blog").text
    assert api.get("/api/v1/sites/blog").json()["totals"]["pending"] == 1


def test_an_override_that_cannot_apply_says_what_holds_instead(dashboard, editor):
    def saved(host, **pace):
        return said(editor.submit(f"{SETTINGS}/pacing", host=host, **pace), "status")

    assert saved("docs.localhost", concurrency="50") == saved("a.localhost", interval="9") == "The override is saved."
    assert "b.localhost is not the site's own host, so the server keeps to at most" in saved(
        "B.localhost", concurrency="50"
    )
    assert "so the server keeps to at most" in editor.get(SETTINGS).text
    pacing = dashboard.api().get("/api/v1/sites/docs/pacing").json()["pacing"]
    assert [each["host"] for each in pacing if each["warning"]] == ["b.localhost"]


def test_the_audit_log_has_plain_words_and_only_what_changed(dashboard, editor):
    editor.submit(f"{SETTINGS}/schedule", sweep_cron="0 4 * * *", healthy_every="3d")
    editor.submit(f"{SETTINGS}/pacing", host="a.localhost", interval="9", concurrency="1")
    for notice in "The channel is added.", "The site has that channel already.":
        assert said(editor.submit(f"{SETTINGS}/channels", kind="email", address="ann@localhost"), "status") == notice
    entries = dashboard.api("admin").get("/api/v1/audit-log?site=docs").json()["entries"]
    assert [entry["detail"] for entry in entries[:3]] == [
        "Added the email channel ann@localhost",
        "Set the pacing of a.localhost to 9s between requests and 1 request at once.",
        "Set the schedule of sweeps to “0 4 * * *”. Set the time between checks of a working link to 3d.",
    ]
