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
