import re

import pytest

from mendlink.accounts import changes
from mendlink.store.records import IgnoreKind
from tests.support.dashboard import serving
from tests.support.databases import database_url  # noqa: F401


def entries(api, **wanted):
    return api.get("/api/v1/audit-log", params=wanted).json()["entries"]


def test_pushes_and_withdrawals_are_logged_under_the_very_token(dashboard):
    dashboard.add_site("docs")
    one, other = dashboard.api("editor"), dashboard.api("editor")
    one.post(
        "/api/v1/sites/docs/documents", json={"documents": [{"id": 1, "url": "/a"}, {"id": 2, "published": False}]}
    )
    other.delete("/api/v1/sites/docs/documents?id=1&id=404")
    other.delete("/api/v1/sites/docs/documents?id=404")
    admin = dashboard.api()
    withdrawal, push = entries(admin, action="document")
    assert (push["detail"], withdrawal["detail"]) == (
        "Pushed 2 documents.",
        "Withdrew the document 1 (https://docs.localhost/a)",
    )
    assert admin.get(f"/api/v1/audit-log/{push['id']}").json()["items"] == ["1 (/a)", "2 (a draft)"]
    ids = [token["id"] for token in admin.get("/api/v1/tokens").json()["tokens"] if token["name"] == "editor"]
    assert {push["actor"], withdrawal["actor"]} == {f"token editor ({id})" for id in ids}


def test_a_bulk_action_is_kept_whole_and_found_by_any_of_its_links(database_url):  # noqa: F811
    links = [f"https://a.localhost/{n}/100%25_off" for n in range(241)]
    with serving(database_url) as dashboard:
        changes.ignore(dashboard.operator(), dashboard.add_site("docs"), IgnoreKind.LINK, links, "")
        admin = dashboard.signed_in()
        page = admin.get("/organisation/log", params={"q": "/240/100%25_OFF"}).text
        assert "Ignored 241 links." in page
        whole = admin.get(re.search(r"/organisation/log/\d+", page)[0]).text
        assert re.search(r"<pre>(.*)</pre>", whole, re.S)[1].split("\n") == links
        assert "No change matches" in admin.get("/organisation/log", params={"q": "100%off"}).text


@pytest.mark.parametrize(
    ("wanted", "actions"),
    [
        ({"site": "blog"}, ["site.drift"]),
        ({"action": "site"}, ["site.outbound", "site.drift"]),
        ({"action": "site.drift", "site": "docs"}, []),
        ({"action": "sit"}, []),
        ({"actor": "admin"}, ["site.outbound"]),
    ],
)
def test_the_log_can_be_filtered(dashboard, wanted, actions):
    dashboard.add_site("docs")
    changes.set_drift(dashboard.operator(), dashboard.add_site("blog"), True)
    dashboard.signed_in().submit("/sites/docs/settings/outbound", outbound="false")
    assert [entry["action"] for entry in entries(dashboard.api(), **wanted)] == actions


def test_every_change_at_the_command_line_is_logged_without_its_secrets(dashboard, cli, monkeypatch):
    monkeypatch.setenv("MENDLINK_DB", dashboard.service.settings.db)
    for command in [
        "site add docs http://u:hush@127.0.0.1:9/ --cookie a=hush --allow-network 127.0.0.0/8 --email a@localhost",
        "site edit docs --no-outbound --depth 2 --basic-auth u:hush --base-url http://u:hush@127.0.0.1:9/",
        "site edit docs https://docs.example.org/ --remove-channel a@localhost",
        "site edit docs",
        "redirects set docs /old /new",
        "redirects revoke docs /old",
        "site remove docs",
    ]:
        assert cli(*command.split()).returncode == 0
    logged = entries(dashboard.api(), site="docs", actor="(command line)")[::-1]
    assert " ".join(entry["action"] for entry in logged) == (
        "site.add channel.add site.outbound site.settings site.sources channel.remove "
        "redirect.set redirect.revoke site.remove"
    )
    assert "Set depth to 2. Set basic_auth to (hidden)." in logged[3]["detail"] and "hush" not in repr(logged)
