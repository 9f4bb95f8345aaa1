import pytest

from mendlink.heal.redirects.rules import set_redirect
from mendlink.model import Finding, Reason, Redirect
from mendlink.watch.sites import get_site
from tests.support.dashboard import NOT_FOUND, OK

HOME = "https://docs.localhost"


def advice(api, link, **draft):
    (found,) = api.post("/api/v1/sites/docs/advice", json={"body": f'<a href="{link}">x</a>', **draft}).json()["links"]
    return found["advice"], found["suggestion"]


@pytest.fixture
def api(dashboard):
    cited = ["/old", "/removed", "/guide/#gone", "/late", "https://dead.localhost/", "https://good.localhost/"]
    dashboard.add_site("docs", {"/guide/": "".join(f'<a href="{link}">x</a>' for link in cited)})
    findings = {
        f"{HOME}/old": Finding(Reason.OK, "", 200, (Redirect(301, f"{HOME}/guide/"),)),
        f"{HOME}/guide/#gone": Finding(Reason.MISSING_ANCHOR, "No such anchor.", 200),
        "https://good.localhost/": OK,
    }
    dashboard.find(findings | dict.fromkeys([f"{HOME}/removed", f"{HOME}/late", cited[4]], NOT_FOUND), days=2)
    client = dashboard.api()
    documents = [{"id": "1", "url": "/draft", "published": False}, {"id": "2", "url": "/late"}]
    client.post("/api/v1/sites/docs/documents", json={"documents": documents})
    return client


def test_each_kind_of_link_gets_its_advice(api):
    expected = {
        "/guide/": "ok",
        "http://www.docs.localhost/guide?from=menu#top": "ok",
        "/late": "ok",
        "#section": "ok",
        "/draft": "unpublished",
        "/old": "redirected",
        "/removed": "missing",
        "/never-written": "missing",
        "/guide/#gone": "missing",
        "/uploads/plan.pdf": "unknown",
        "https://dead.localhost/#part": "dead",
        "https://good.localhost/": "ok",
        "https://new.localhost/": "unknown",
        "https://bad host/": "invalid",
        "mailto:me@localhost": "skipped",
    }
    assert {link: advice(api, link, url="/new")[0] for link in expected} == expected
    assert advice(api, "/old") == ("redirected", f"{HOME}/guide/")


def test_a_redirect_that_an_editor_has_set_is_known(dashboard, api):
    site = get_site(dashboard.service, dashboard.organisation(), "docs")
    set_redirect(dashboard.service, site, "/removed", "/guide/", "ada")
    assert advice(api, "/removed") == ("redirected", f"{HOME}/guide/")


def test_advice_asks_nobody_and_stores_nothing(api, web):
    host, before = web.host(), api.get("/api/v1/sites/docs").json()
    assert advice(api, host.url("/a")) == ("unknown", None)
    assert host.seen == [] and api.get("/api/v1/sites/docs").json() == before


def test_what_another_organisation_knows_is_not_told(dashboard, api):
    dashboard.add_site("docs", org="another")
    assert advice(dashboard.api("viewer", "another"), "https://dead.localhost/") == ("unknown", None)


def test_a_site_with_no_address_is_known_by_its_documents(dashboard):
    api = dashboard.api()
    api.post("/api/v1/sites", json={"name": "docs"})
    api.post("/api/v1/sites/docs/documents", json={"documents": [{"id": "1", "url": f"{HOME}/a"}]})
    assert [advice(api, link)[0] for link in ("/a", "/b")] == ["ok", "missing"]


@pytest.mark.parametrize("pushed", ["/café", "/caf%c3%a9"])
def test_a_page_is_found_however_its_letters_are_escaped(api, pushed):
    api.post("/api/v1/sites/docs/documents", json={"documents": [{"id": "3", "url": pushed}]})
    assert {advice(api, link)[0] for link in ("/café", "/caf%c3%a9/", "/caf%C3%A9")} == {"ok"}


def test_a_draft_with_no_address_may_link_to_its_own_sections(api):
    assert advice(api, "#section") == ("ok", None)


def test_a_parameter_may_name_another_page(api):
    api.post("/api/v1/sites/docs/documents", json={"documents": [{"id": "home", "url": "/"}]})
    assert advice(api, "/?p=999")[0] == "unknown"
    api.post("/api/v1/sites/docs/documents", json={"documents": [{"id": "5", "url": "/?p=5"}]})
    expected = {"/?p=999": "missing", "/?p=5&utm_source=x": "ok", "/?utm_source=x": "ok", "/?s=tides": "unknown"}
    assert {link: advice(api, link, url="/?p=6")[0] for link in expected} == expected


def test_a_withdrawn_page_is_missing_although_it_worked_at_its_last_check(api, dashboard):
    dashboard.find({f"{HOME}/late": OK})
    assert api.delete("/api/v1/sites/docs/documents?id=2").is_success
    assert advice(api, "/late")[0] == "missing"
