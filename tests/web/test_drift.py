"""A drifted link in the dashboard and the API, and what healing makes of a person's decision."""

import datetime as dt

import pytest
from msgspec.structs import replace

from mendlink.extract.page import read_page
from mendlink.store.queries.links import links_by_key, save_links
from mendlink.store.tables.cache import key_of
from mendlink.watch.scheduling.recording import record
from tests.support.dashboard import DAY, NOT_FOUND, OK, serving
from tests.support.keywords import CASINO, TIDES
from tests.support.wayback import Wayback

URL = "https://harbour.localhost/notes/tides"
SITE, API = "/sites/docs", "/api/v1/sites/docs"
LINK = f"/links/{key_of(URL).hex()}"


@pytest.fixture
def archive(web):
    return Wayback(web)


@pytest.fixture
def dashboard(tmp_path, archive):
    with serving(f"sqlite:///{tmp_path}/drift.sqlite3", **archive.settings) as served:
        served.site = served.add_site(pages={"/": f'<a href="{URL}">Tide tables</a>'})
        yield served


def shows(dashboard, html):
    """Gives the day of the check."""
    dashboard.clock.advance(30 * DAY)
    main = read_page(html.encode(), None, "text/html", with_main=True).main
    with dashboard.service.writing() as db:
        subject = links_by_key(db, dashboard.site, [key_of(URL)])[0].subject
        record(db, dashboard.service, {subject: OK}, dashboard.clock.now(), (), {subject: main})
    return dt.datetime.fromtimestamp(dashboard.clock.now(), dt.UTC)


@pytest.fixture
def then(dashboard):
    assert dashboard.api().put(f"{API}/drift", json={"drift": True}).json()["drift"] is True
    day = shows(dashboard, TIDES)
    shows(dashboard, CASINO)
    return day


def mended(dashboard):
    asked = {"site": dashboard.api().get(f"{API}/script").json()["site"], "links": [URL]}
    return [each["url"] for each in dashboard.anonymous().post("/api/v1/public/mends", data=asked).json()["links"]]


def test_it_is_listed_on_its_own_with_then_and_now(dashboard, then, archive):
    viewer, api = dashboard.signed_in("viewer"), dashboard.api("viewer")
    assert "1 drifted link" in viewer.get("/").text and "?state=drifted" in viewer.get(SITE).text
    assert api.get(f"{API}/links").json()["total"] == api.get(f"{API}/links?state=unverified").json()["total"] == 0
    assert f'"{URL}","unverified","drifted"' in api.get(f"{API}/links.csv?state=drifted").text
    link, page = api.get(API + LINK).json(), viewer.get(SITE + LINK).text
    assert (link["then"]["title"], link["now"]["title"]) == ("Tide tables explained", "Lucky Star <b>Casino")
    assert f'href="{archive.url}/{then:%Y%m%d}120000/{URL}"' in page
    assert "Play slots" in page and "<b>Casino" not in page and "Still fine" not in page
    assert mended(dashboard) == [] and archive.host.seen == []


def test_still_fine_renews_the_fingerprint(dashboard, then):
    api = dashboard.api()
    decision = {"action": "still-fine", "links": [key_of(URL).hex()]}
    assert [api.post(f"{API}/decisions", json=decision).json()["done"] for _ in range(2)] == [1, 0]
    assert api.get(API + LINK).json()["state"] == "healthy"
    shows(dashboard, CASINO)
    assert api.get(API + LINK).json()["state"] == "healthy"
    assert api.get("/api/v1/audit-log").text.count("link.still-fine") == 1


def test_the_copy_from_then_is_used_until_a_person_takes_that_back(dashboard, then, archive):
    archive.add(URL, f"{then + dt.timedelta(days=10):%Y%m%d}", CASINO)
    good = archive.add(URL, f"{then - dt.timedelta(days=200):%Y%m%d}", TIDES)
    editor = dashboard.signed_in("editor")
    assert editor.submit(f"{SITE}{LINK}/earlier-copy").status_code == 303
    assert mended(dashboard) == [good] and "link.earlier-copy" in dashboard.api().get("/api/v1/audit-log").text
    dashboard.find({URL: NOT_FOUND})
    assert mended(dashboard) == [good]
    shows(dashboard, CASINO)
    editor.submit(f"{SITE}{LINK}/replacement", remove="yes")
    assert mended(dashboard) == []
    assert dashboard.api().post(f"{API}{LINK}/earlier-copy").json()["replacement"] == good


def test_a_copy_that_shows_the_takeover_is_refused(dashboard, then, archive):
    archive.add(URL, f"{then:%Y%m%d}", CASINO)
    answer = dashboard.signed_in("editor").submit(f"{SITE}{LINK}/earlier-copy")
    assert answer.status_code == 400 and "The archive has no copy of the page as it was" in answer.text
    assert mended(dashboard) == []


def test_the_archive_is_not_asked_with_outbound_checking_off(dashboard, then, archive):
    dashboard.api().put(f"{API}/outbound", json={"outbound": False})
    assert "outbound checking is off" in dashboard.api().post(f"{API}{LINK}/earlier-copy").json()["detail"]
    assert archive.host.seen == []


def test_the_settings_page_has_the_switch(dashboard):
    editor = dashboard.signed_in("editor")
    assert "Watch for drift" in editor.get(f"{SITE}/settings").text
    editor.submit(f"{SITE}/settings/drift", drift="true")
    assert "Stop watching for drift" in editor.get(f"{SITE}/settings").text


def test_a_likely_home_is_offered_on_the_links_page(dashboard):
    home = "https://harbour.localhost/north/tides"
    dashboard.find({URL: NOT_FOUND}, days=2)
    with dashboard.service.changing(dashboard.site.id) as (db, site):
        [link] = links_by_key(db, site, [key_of(URL)])
        save_links(db, site, [(link, replace(link, candidates=(home,), looked_up_at=1))], 1)
    assert f'<button name="replacement" value="{home}">' in dashboard.signed_in("editor").get(SITE + LINK).text
    assert dashboard.api().get(API + LINK).json()["candidates"] == [home] and mended(dashboard) == []
