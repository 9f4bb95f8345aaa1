import json

import pytest
from msgspec.structs import replace

from mendlink.model import Finding, Reason
from mendlink.store.queries import views
from mendlink.store.records import ChannelKind
from mendlink.watch import decisions, sites
from mendlink.watch.notify.channels import add_channel
from mendlink.watch.reports import site_report
from mendlink.watch.scheduling.recording import record
from tests.support.keywords import CASINO, PITCH, TIDES, content, vocabulary
from tests.support.watching import DAY
from tests.support.web import Answer

URL = "https://harbour.localhost/notes/42"


def sweep(watch, site):
    watch.later(DAY)
    watch.sweep(site, everything=True)
    return watch.states(site)


def shows(watch, site, main, days=30):
    """Records a good check of the site's only link."""
    watch.later(days * DAY)
    subject = watch.links(site)[URL].subject
    with watch.service.writing() as db:
        record(db, watch.service, {subject: Finding(Reason.OK, status=200)}, watch.clock.now(), (), {subject: main})
    return watch.links(site)[URL]


def test_a_link_is_drifted_and_told_of_once_until_its_page_is_back(watching, web):
    watch, host, hook = watching(fail_on=("drifted",)), web.host({"/a": TIDES}), web.host(otherwise=204)
    url = host.url("/a#top")
    site = watch.citing(url, drift=True)
    add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    assert sweep(watch, site) == {url: "healthy"}
    for answer in CASINO, CASINO, Answer(403), "<title>Loading</title><div id=app></div><script src=a.js></script>":
        host.routes["/a"] = answer
        assert sweep(watch, site) == {url: "drifted"}
    [link] = site_report(watch.service, site).links
    assert link.reason == "drifted" and link.fails and "“Tide tables explained”, and now “Lucky Star" in link.detail
    [told] = [json.loads(request.body)["data"] for request in hook.seen]
    assert [each["url"] for each in told["drifted"]["links"]] == [url] and told["broken"] == 0
    assert watch.links(site)[url].withheld and watch.read(views.dead_links, site) == []
    host.routes["/a"] = TIDES
    assert sweep(watch, site) == {url: "healthy"}


@pytest.mark.parametrize("by_default", [False, True])
def test_sites_with_drift_on_and_off_cite_the_same_link(watching, web, by_default):
    watch, host = watching(drift=by_default), web.host({"/a": TIDES})
    url = host.url("/a")
    off = watch.citing(url, name="off", drift=False)
    watch.sweep(off)
    assert [request.method for request in host.seen] == ["HEAD"]
    first = watch.citing(url, name="first", drift=True)
    watch.sweep(first)
    second = watch.citing(url, name="second", drift=True)
    watch.sweep(second)
    host.routes["/a"] = CASINO
    assert [sweep(watch, site)[url] for site in (first, second, off)] == ["drifted", "drifted", "healthy"]
    assert watch.links(off)[url].fingerprint is None
    sites.edit_site(watch.service, first, settings=replace(first.settings, drift=False))
    assert watch.states(first) == {url: "healthy"}


@pytest.mark.parametrize("is_stated", [False, True])
def test_only_cited_outside_pages_have_fingerprints(watch, web, is_stated):
    own, other = web.host(otherwise=TIDES), web.host(otherwise=TIDES)
    site = watch.add(drift=True, base_url=own.url("/") if is_stated else None)
    links = "".join(f'<a href="{url}">a</a>' for url in (own.url("/b"), other.url("/a"), other.url("/a.pdf")))
    watch.push(site, "post", url=own.url("/post"), body=f'{links}<iframe src="{other.url("/map")}"></iframe>')
    assert list(sweep(watch, site).values()) == ["healthy"] * 4
    assert [url for url, link in watch.links(site).items() if link.fingerprint] == [other.url("/a")]


def test_years_of_slow_edits_are_no_drift_and_a_takeover_after_them_is(watch):
    site, words = watch.citing(URL, drift=True), vocabulary("edits", 400)
    for month in range(40):
        title = "Tide tables" if month < 30 else "Reading water levels"
        assert shows(watch, site, content(title, words[4 * month :][:70])).state == "healthy"
    assert shows(watch, site, content("Garden sheds", vocabulary("sheds"))).state == "drifted"


@pytest.mark.parametrize(
    "steps",
    [
        [content("Coming soon", [])],
        [content("Tide tables", [*vocabulary(1)[:40], PITCH])],
        [content("Tide tables", vocabulary(2))],
    ],
    ids=["blank", "some spam", "title kept"],
)
def test_a_takeover_in_steps_does_not_renew_the_fingerprint(watch, steps):
    site = watch.citing(URL, drift=True)
    first = shows(watch, site, content("Tide tables", vocabulary(1))).fingerprint
    assert all(shows(watch, site, step, days=200).fingerprint == first for step in steps)
    assert shows(watch, site, content("Lucky Star", [PITCH])).state == "drifted"


def test_only_a_replacement_that_was_set_for_this_drift_mends_it(watch):
    site, tides, casino = watch.citing(URL, drift=True), content("Tides", vocabulary(1)), content("Win", [PITCH])
    key = shows(watch, site, tides).key
    decisions.set_replacement(watch.service, site, key, "https://new.localhost/")
    assert shows(watch, site, casino).withheld
    decisions.set_replacement(watch.service, site, key, "https://new.localhost/")
    revision = watch.fresh(site).mends_revision
    assert [mend.link.url for mend in watch.read(views.dead_links, site)] == [URL]
    shows(watch, site, tides)
    assert watch.read(views.dead_links, site) == [] and watch.fresh(site).mends_revision > revision
    assert shows(watch, site, casino).withheld
