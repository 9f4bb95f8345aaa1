import csv
import html
import io
import re

import pytest

from mendlink.model import Finding, Reason, Redirect
from mendlink.store.queries.sweeps import open_sweeps, update_sweep
from mendlink.store.records import SweepState
from mendlink.store.tables.cache import key_of
from mendlink.watch import sites
from mendlink.watch.ingest.pushing import PushedDocument, push_documents
from mendlink.watch.sweeps import queue_sweep
from tests.support.dashboard import NOT_FOUND, OK

GONE = [f"https://manual.localhost/{n}" for n in range(60)]
MOVED, WALLED, FINE = (f"https://{name}.localhost/" for name in ("moved", "walled", "fine"))
REDIRECTED = Finding(Reason.SOFT_404, "It ends at the home page.", 200, (Redirect(301, "https://home.localhost/"),))


@pytest.fixture
def editor(dashboard):
    pages = {
        "/manual": "<title>Manual</title>" + "".join(f'<a href="{url}">chapter</a>' for url in GONE),
        "/about": f'<title>About</title><a href="{MOVED}">=old home</a><a href="{WALLED}">w</a><a href="{FINE}">f</a>',
    }
    dashboard.add_site("docs", pages)
    dashboard.find({MOVED: OK, FINE: OK, WALLED: Finding(Reason.BOT_WALL, "A wall.", 403)})
    dashboard.find({MOVED: REDIRECTED})
    dashboard.find({MOVED: REDIRECTED, **dict.fromkeys(GONE, NOT_FOUND)})
    return dashboard.signed_in("editor")


def listed(client, query=""):
    return re.findall(r'class="plain url"[^>]*>([^<]*)', client.get(f"/sites/docs{query}").text)


def follow(page, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>(?:<\w+>)?{text}', page.text)[1]).removeprefix("/sites/docs")


def page_of(url):
    return f"/sites/docs/links/{key_of(url).hex()}"


def test_the_list_has_what_is_broken_and_keeps_the_unverified_apart(editor):
    assert listed(editor)[0] == MOVED and set(listed(editor) + listed(editor, "?page=2")) == {MOVED, *GONE}
    page = editor.get("/sites/docs")
    assert re.search(r"not found \(404\).*soft 404.*Could not be verified.*bot wall", page.text, re.S)
    assert listed(editor, follow(page, "bot wall")) == [WALLED]


def test_filters_live_in_the_url_and_survive_paging(editor):
    by_host = follow(editor.get("/sites/docs/hosts"), "manual.localhost")
    assert len(listed(editor, follow(editor.get(f"/sites/docs{by_host}"), "Next"))) == 10
    assert listed(editor, follow(editor.get("/sites/docs/pages"), "About")) == [MOVED]
    assert listed(editor, "?q=LOCALHOST/59") == [GONE[59]]
    assert listed(editor, "?q=%25") == [] and listed(editor, "?state=all&q=fine") == [FINE]
    assert listed(editor, f"?state=all&q={FINE}") == [FINE]


def test_a_links_page_has_the_evidence_the_chain_the_history_and_the_places(editor):
    text = editor.get(page_of(MOVED)).text
    for expected in "It ends at the home page.", "a 301 redirect", "2 checks,", ">working<", "=old home", "About":
        assert expected in text


def test_bulk_actions_take_the_ticked_links_or_all_that_match(editor):
    editor.submit("/sites/docs/links", action="fine", link=[key_of(url).hex() for url in GONE[:2]])
    assert set(listed(editor, "?state=fine")) == set(GONE[:2])
    answer = editor.submit("/sites/docs/links?host=manual.localhost", action="ignore", matching="on")
    assert "Added 58 links to the ignore list." in editor.get(answer.headers["location"]).text
    assert listed(editor) == [MOVED]


def test_what_is_decided_of_a_link_can_be_taken_back(editor):
    here = page_of(MOVED)
    editor.submit(f"{here}/actions", action="fine", note="Works for me")
    assert "Works for me" in editor.get(here).text
    editor.submit(f"{here}/actions", action="not-fine")
    editor.submit(f"{here}/actions", action="ignore")
    assert MOVED not in listed(editor)
    editor.submit(re.search(r'action="([^"]*/ignores/\w+/remove)"', editor.get(here).text)[1])
    assert MOVED in listed(editor)


def test_a_replacement_must_be_a_web_address(editor):
    refused = editor.submit(f"{page_of(MOVED)}/replacement", replacement="javascript:alert(1)")
    assert refused.status_code == 400 and 'value="javascript:alert(1)"' in refused.text
    editor.submit(f"{page_of(MOVED)}/replacement", replacement=FINE)
    assert f'href="{FINE}"' in editor.get(page_of(MOVED)).text


def test_the_export_follows_the_filters_and_holds_no_formula(editor):
    rows = exported(editor, "?state=dead")
    assert [(row["url"], row["text"], row["standing"]) for row in rows] == [(MOVED, "'=old home", "dead")]


def exported(client, query=""):
    return list(csv.DictReader(io.StringIO(client.get(f"/sites/docs/links.csv{query}").content.decode("utf-8-sig"))))


@pytest.mark.parametrize("times", [2, 30])
def test_a_pages_list_and_export_name_that_page_alone(dashboard, times):
    cited = f'<a href="{MOVED}">x</a>'
    dashboard.add_site("docs", {f"/{name}": f"<title>{name}</title>{cited * times}" for name in ("First", "Second")})
    dashboard.find({MOVED: NOT_FOUND})
    viewer = dashboard.signed_in("viewer")
    query = follow(viewer.get("/sites/docs/pages"), "Second")
    page = viewer.get(f"/sites/docs{query}").text
    assert "First" not in page and re.search(rf"Second</bdi>, and {times - 1} more places? on that page", page)
    assert [row["source"] for row in exported(viewer, query)] == ["https://docs.localhost/Second"] * times
    [link] = dashboard.api("viewer").get(f"/api/v1/sites/docs/links{query}").json()["links"]
    assert ({place["title"] for place in link["occurrences"]}, link["occurrence_count"]) == ({"Second"}, times)


def test_a_failing_links_replacement_is_listed_and_exported(editor):
    editor.submit(f"{page_of(GONE[59])}/replacement", replacement=FINE)
    assert [(row["standing"], row["suggestions"]) for row in exported(editor, "?q=/59")] == [("failing", FINE)]
    assert "Has a replacement" in editor.get("/sites/docs?q=/59").text


def test_working_means_the_same_on_the_overview_as_in_the_list(editor):
    editor.submit(f"{page_of(MOVED)}/actions", action="fine")
    assert re.findall(r">(\d+ (?:working|marked fine))<", editor.get("/").text) == ["1 working", "1 marked fine"]
    assert "<b>1</b> <span>Working</span>" in editor.get("/sites/docs").text


def test_the_overview_shows_health_and_trend(editor):
    text = editor.get("/").text
    assert "61 broken links" in text and "1 dead, 60 failing" in text and "Next sweep" in text


def test_a_viewer_is_offered_nothing_that_they_may_not_do(dashboard, editor):
    viewer = dashboard.signed_in("viewer")
    for path in "/", "/sites/docs", page_of(MOVED), "/sites/docs/settings":
        assert re.findall(r"<button[^>]*>([^<]*)", viewer.get(path).text) in ([], ["Search"])


def test_a_refused_setting_shows_its_page_again_with_what_was_typed(editor):
    refused = editor.submit("/sites/docs/settings/schedule", sweep_cron="daily", timezone="Europe/Berlin")
    assert refused.status_code == 400 and "is not a cron expression" in refused.text
    assert 'value="daily"' in refused.text and 'value="Europe/Berlin"' in refused.text


def test_settings_are_shown_once_saved_and_logged_with_who_made_them(dashboard, editor, web):
    hook, here = web.host({"/hook-secret": 204}), "/sites/docs/settings"
    editor.submit(f"{here}/sources", sources=f"{hook.url('/a')}\r\n\r\n{hook.url('/b')}")
    editor.submit(f"{here}/schedule", sweep_cron="0 5 * * *", healthy_every="36h")
    editor.submit(f"{here}/ignores", rule_kind="pattern", value="*/private/*")
    editor.submit(f"{here}/pacing", host="Slow.localhost", interval="9")
    assert "whsec_" in editor.submit(f"{here}/channels", kind="webhook", address=hook.url("/hook-secret")).text
    assert "whsec_" not in editor.submit(f"{here}/channels", kind="webhook", address=hook.url("/hook-secret")).text
    text = editor.get(here).text
    assert all(part in text for part in (hook.url("/b"), "0 5 * * *", "36h", "*/private/*", "slow.localhost", "9s"))
    test = re.search(r'action="([^"]*/test)"', text)[1]
    assert editor.submit(test).status_code == 303 and hook.asked("/hook-secret") == ["POST"]
    hook.routes["/hook-secret"] = 500
    assert re.search(r'role="alert"[^>]*>[^<]*500', editor.submit(test).text)
    log = dashboard.signed_in().get("/organisation/log").text
    assert log.count("editor</bdi> ·") == 5 and "hook-secret" not in log + text


def test_removing_a_site_takes_its_name(dashboard, editor):
    admin = dashboard.signed_in()
    assert admin.submit("/sites/docs/settings/remove", confirm="").status_code == 400
    assert admin.submit("/sites/docs/settings/remove", confirm="docs").status_code == 303
    assert admin.get("/sites/docs").status_code == 404


def test_only_an_admin_adds_a_site_with_outbound_checking(dashboard, web):
    address, editor = web.host().url(), dashboard.signed_in("editor")
    assert editor.submit("/add-site", address=address, outbound="on").status_code == 403
    assert editor.submit("/add-site", address=address).headers["location"] == "/sites/127.0.0.1"
    assert "Links to other sites are not checked" in editor.get("/sites/127.0.0.1").text


def test_escaped_letters_are_shown_and_found_as_letters(dashboard):
    dashboard.add_site("docs", {"/": '<a href="/статья">a</a><a href="/a%E2%80%AEb/%C2%A0/%E9/%3Cb%3E">b</a>'})
    viewer, readable = dashboard.signed_in("viewer"), "https://docs.localhost/статья"
    assert set(listed(viewer, "?state=all")) == {readable, "https://docs.localhost/a%E2%80%AEb/%C2%A0/%E9/%3Cb%3E"}
    assert listed(viewer, "?state=all&q=тать") == listed(viewer, f"?state=all&q={readable}") == [readable]
    assert 'name="q" value="тать"' in viewer.get("/sites/docs?q=тать").text


def test_a_file_is_shown_by_its_path_from_where_the_site_was_added(dashboard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = sites.add_site(dashboard.service, dashboard.organisation(), "docs", ["."], local=True)
    push_documents(dashboard.service, site, [PushedDocument(id="a", links=((tmp_path / "guide/a.md").as_uri(),))])
    assert listed(dashboard.signed_in("viewer"), "?state=all") == ["guide/a.md"]


def test_a_mistyped_filter_is_refused_in_plain_words(dashboard):
    dashboard.add_site("docs")
    answer = dashboard.signed_in("viewer").get("/sites/docs?state=broken")
    assert answer.status_code == 422 and "<h1>That was not understood</h1>" in answer.text
    assert "'broken' in this page's address is not valid" in html.unescape(answer.text)


def test_an_admin_turns_preserving_on_and_is_told_what_it_lacks(dashboard):
    dashboard.add_site()
    admin, api = dashboard.signed_in("admin"), dashboard.api("admin")
    assert "It is off: no page is captured" in admin.get("/sites/docs/settings").text
    admin.submit("/sites/docs/settings/preserve", preserve="true")
    assert "But captures need keys" in admin.get("/sites/docs/settings").text
    assert api.get("/api/v1/sites/docs").json()["preserve"] is True
    assert api.put("/api/v1/sites/docs/preserve", json={"preserve": False}).json()["preserve"] is False


def test_an_outage_is_shown_on_the_overview_and_can_be_accepted(dashboard):
    site = dashboard.add_site("docs", {"/": '<a href="https://good.localhost/">x</a>'})
    dashboard.find({"https://good.localhost/": OK})
    sweep, error = queue_sweep(dashboard.service, site), "9 of the site's 10 pages could not be read"
    with dashboard.service.writing() as db:
        update_sweep(db, sweep, state=SweepState.FAILED, error=error, unread=9, started_at=1, finished_at=2)
    editor = dashboard.signed_in("editor")
    overview = editor.get("/").text
    assert "10 pages could not be read" in overview and "Nothing broken" not in overview
    assert "Accept the site as it is" in editor.get("/sites/docs").text
    editor.submit("/sites/docs/sweeps", accept="1")
    with dashboard.service.reading() as db:
        assert [sweep.accepts for sweep in open_sweeps(db)] == [True]
