import re

import pytest
from msgspec import structs
from pydantic import ValidationError

from mendlink.settings.service import SiteSettings
from mendlink.store.queries.sites import update_site
from mendlink.watch import sites
from mendlink.web.api.documents import Documents
from mendlink.web.routing import MAX_BODY
from tests.support.dashboard import NOT_FOUND, OK, serving
from tests.support.databases import database_url, postgres, postgres_url  # noqa: F401

SITE = "/api/v1/sites/docs"
DEAD, FAILING, GOOD = (f"https://{name}.localhost/" for name in ("dead", "failing", "good"))


@pytest.fixture
def api(dashboard):
    dashboard.add_site("docs", {"/a": "".join(f'<a href="{url}">text</a>' for url in (DEAD, FAILING, GOOD))})
    dashboard.find({DEAD: NOT_FOUND, GOOD: OK})
    dashboard.find({DEAD: NOT_FOUND, FAILING: NOT_FOUND})
    return dashboard.api()


def urls(api, **filters):
    return [link["url"] for link in api.get(f"{SITE}/links", params=filters).json()["links"]]


def test_the_lists_give_sites_and_their_broken_links(api):
    (site,) = api.get("/api/v1/sites").json()["sites"]
    assert site["name"] == "docs" and (site["totals"]["dead"], site["totals"]["healthy"]) == (1, 1)
    assert urls(api) == [DEAD, FAILING] and urls(api, state="healthy") == [GOOD] and urls(api, offset=1) == [FAILING]
    link = api.get(f"{SITE}/links").json()["links"][0]
    assert (link["verdict"], link["reason"], link["status"], link["standing"]) == ("broken", "not-found", 404, "dead")
    assert link["occurrences"][0]["source"] == "https://docs.localhost/a"
    assert [check["status"] for check in api.get(f"{SITE}/links/{link['id']}").json()["history"]] == [404, 404]
    assert api.get(f"{SITE}/causes").json()["broken"] == [{"reason": "not-found", "status": 404, "links": 2}]
    assert urls(api, document=api.get(f"{SITE}/pages").json()["pages"][0]["id"]) == [DEAD, FAILING]
    assert api.get(f"{SITE}/trend").json()["days"][-1]["totals"]["failing"] == 1


def test_a_search_keeps_the_lists_order_and_count(dashboard, api):
    dashboard.add_site("other", {"/": '<a href="https://other.localhost/">x</a>'})
    assert urls(api, state="all", q="LOCAL") == [DEAD, FAILING, GOOD] and urls(api, q="local", offset=1) == [FAILING]
    assert api.get(f"{SITE}/links", params={"q": "local", "offset": 9}).json() == {"links": [], "total": 2}


def test_decisions_change_the_lists(api):
    dead, failing = (link["id"] for link in api.get(f"{SITE}/links").json()["links"])
    assert api.put(f"{SITE}/links/{dead}/replacement", json={"url": GOOD}).json()["replacement"] == GOOD
    assert api.post(f"{SITE}/decisions", json={"action": "fine", "links": [failing, "00"]}).json() == {"done": 1}
    rule = api.post(f"{SITE}/ignores", json={"kind": "host", "value": "dead.localhost"}).json()
    assert urls(api) == [] and rule["author"].startswith("token admin (")
    assert api.delete(f"{SITE}/ignores/{rule['id']}").status_code == 204 and urls(api) == [DEAD]


def test_a_cms_pushes_and_withdraws_documents(database_url):  # noqa: F811
    with serving(database_url) as dashboard:
        api = dashboard.api("editor")
        assert api.post("/api/v1/sites", json={"name": "docs"}).json()["outbound"] is False
        post = {"id": "posts/1\0", "url": "https://docs.localhost/1", "body": f"[a]({GOOD})", "format": "markdown"}
        assert api.post(f"{SITE}/documents", json={"documents": [post, {"id": ""}]}).status_code == 400
        assert urls(api, state="all") == []
        assert api.post(f"{SITE}/documents", json={"documents": [post]}).json() == {"pushed": 1}
        assert urls(api, state="all", q="GOOD") == [GOOD]
        assert api.delete(f"{SITE}/documents", params={"id": [post["id"], "other"]}).json() == {"withdrawn": 1}
        assert urls(api, state="all") == []


def test_a_change_leaves_the_other_settings_alone(api):
    api.patch(f"{SITE}/schedule", json={"timezone": "Asia/Tokyo", "sweep_cron": "never"})
    site = api.patch(f"{SITE}/schedule", json={"sweep_cron": None}).json()
    assert site["schedule"]["timezone"] == "Asia/Tokyo" and site["next_sweep_at"].endswith("T18:00:00Z")
    assert api.patch(SITE, json={"sources": []}).json()["base_url"] == "https://docs.localhost/"
    assert api.patch(SITE, json={"outbound": True}).status_code == 422


def test_no_folder_becomes_a_source_through_the_web(dashboard, api, tmp_path):
    for source in str(tmp_path), ".", tmp_path.as_uri(), "-":
        assert api.post("/api/v1/sites", json={"name": "files", "sources": [source]}).status_code == 400
        assert "command line alone" in api.patch(SITE, json={"sources": [source]}).text
        assert api.patch(SITE, json={"base_url": source}).status_code == 400
        assert dashboard.signed_in().submit("/add-site", address=source).status_code == 400
    assert api.get("/static/..%2Fapp.py").status_code == 404


def test_an_editor_cannot_lead_a_sites_credentials_to_another_host(dashboard, api, web):
    site = sites.get_site(dashboard.service, dashboard.organisation(), "docs")
    with dashboard.service.writing() as db:
        update_site(db, site.id, settings=structs.replace(site.settings, basic_auth="me:hunter2"))
    editor, elsewhere = dashboard.api("editor"), web.host().url()
    assert editor.patch(SITE, json={"sources": [elsewhere]}).status_code == 403
    assert editor.patch(SITE, json={"base_url": elsewhere}).status_code == 403
    assert "hunter2" not in api.get(SITE).text + dashboard.signed_in().get("/sites/docs/settings").text
    assert api.patch(SITE, json={"sources": [elsewhere]}).status_code == 200


def test_a_body_over_the_limit_is_refused_whether_or_not_it_states_its_length(dashboard, api):
    big, as_json = b" " * (MAX_BODY + 1), {"Content-Type": "application/json"}
    for body in big, iter([big]):
        answer = api.post("/api/v1/sites", content=body, headers=as_json)
        assert answer.status_code == 413 and "1,024 KB" in answer.json()["detail"]
    assert api.post(f"{SITE}/documents", content=big + b'{"documents": []}', headers=as_json).status_code == 200
    assert dashboard.anonymous().submit("/sign-in", name="x" * 70_000).status_code == 413


def test_a_token_works_until_it_is_revoked(dashboard, api):
    made = api.post("/api/v1/tokens", json={"name": "cms", "role": "editor"}).json()
    client = dashboard.anonymous(headers={"Authorization": f"bearer {made['token']}"})
    assert client.get(SITE).status_code == 200 and made["token"] not in api.get("/api/v1/tokens").text
    api.delete(f"/api/v1/tokens/{made['id']}")
    assert client.get(SITE).status_code == 401
    latest = api.get("/api/v1/audit-log").json()["entries"][0]
    assert latest["action"] == "token.revoke" and latest["actor"].startswith("token admin (")


def test_metrics_name_sites_only_to_their_organisation(dashboard, api):
    text = api.get("/metrics").text
    assert 'mendlink_links{site="docs",state="dead"} 1\n' in text
    assert all(re.fullmatch(r"# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.]+", line) for line in text.splitlines())
    for client in dashboard.anonymous(), dashboard.api("admin", "another"):
        assert "mendlink_build_info" in client.get("/metrics").text and "docs" not in client.get("/metrics").text


def test_health_follows_the_database(postgres_url):  # noqa: F811
    with serving(postgres_url) as dashboard:
        client, name = dashboard.anonymous(), postgres_url.rpartition("/")[2]
        assert client.get("/healthz").json() == {"status": "ok"} and client.head("/healthz").status_code == 200
        postgres().execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        dashboard.service.engine.dispose()
        answer = client.get("/healthz")
        assert answer.status_code == 503 and name not in answer.text


@pytest.mark.parametrize("before", ["", " ", "\t", "\0", "\x01", "\x1f", "\x85", "\xa0", "\u2003", "\xa0\x01"])
def test_no_spelling_lets_an_editor_add_a_host_that_would_get_the_credentials(dashboard, before):
    settings = SiteSettings(base_url="http://127.0.0.1:1/", basic_auth="me:secret")
    sites.add_site(dashboard.service, dashboard.organisation(), "docs", settings=settings)
    editor, other = dashboard.api("editor"), f"{before}http://127.0.0.1:2/"
    for change in {"sources": [other]}, {"base_url": other}:
        assert editor.patch(SITE, json=change).status_code in (400, 403)


def test_a_password_in_the_sites_address_is_neither_shown_nor_lost(dashboard):
    home, shown = "http://me:hunter2@127.0.0.1:1/", "http://127.0.0.1:1/"
    sites.add_site(dashboard.service, dashboard.organisation(), "docs", settings=SiteSettings(base_url=home))
    editor = dashboard.signed_in("editor")
    page = editor.get("/sites/docs/settings").text
    assert f'value="{shown}"' in page and "hunter2" not in page
    assert editor.submit("/sites/docs/settings/sources", base_url=shown).status_code == 303
    assert dashboard.api().patch(SITE, json={"base_url": shown}).json()["base_url"] == shown
    assert sites.get_site(dashboard.service, dashboard.organisation(), "docs").settings.base_url == home


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ('{"name": "a"}', "application/x-www-form-urlencoded", "Content-Type: application/json"),
        ('{"name" "a"}', "application/json", "not valid JSON at character 9"),
        ('{"name": "a", "url": ""}', "application/json", "body: there is no field 'url'; it takes name, sources"),
    ],
)
def test_a_body_that_is_not_understood_is_told_why(dashboard, body, kind, words):
    answer = dashboard.api().post("/api/v1/sites", content=body, headers={"Content-Type": kind})
    assert answer.status_code == 422 and words in answer.json()["detail"]


@pytest.mark.parametrize("wrong", [{"links": [0] * 100}, {f"field{n}": 0 for n in range(100)}])
def test_a_body_full_of_faults_is_refused_at_the_first(wrong):
    with pytest.raises(ValidationError) as refused:
        Documents.model_validate({"documents": [{"id": "1", **wrong}] * 100})
    assert refused.value.error_count() == 1


def test_a_documents_id_may_be_a_number(api):
    assert api.post(f"{SITE}/documents", json={"documents": [{"id": 17}]}).json() == {"pushed": 1}
    assert api.delete(f"{SITE}/documents?id=17").json() == {"withdrawn": 1}


def test_a_host_is_named_in_any_letter_case(api):
    assert urls(api, host="Dead.LOCALHOST") == [DEAD]
