import datetime as dt

import pytest
from msgspec.structs import replace

from mendlink.store.tables.cache import metadata
from mendlink.watch import sites
from mendlink.watch.preserving import status_of
from tests.support.save_page_now import KEYS, SECRET, SavePageNow, error
from tests.support.watching import DAY, HOUR, eventually
from tests.support.web import page


@pytest.fixture
def archive(web):
    return SavePageNow(web)


@pytest.fixture
def host(web):
    return web.host({"/dead": 404}, otherwise=page())


@pytest.fixture
def watch(watching, archive):
    return watching(archive=True, archive_keys=KEYS, **archive.settings)


def year(number):
    return dt.datetime(number, 1, 1, tzinfo=dt.UTC)


def switch(watch, site, on):
    site = watch.fresh(site)
    sites.edit_site(watch.service, site, settings=replace(site.settings, preserve=on))


def test_a_sweep_captures_live_outside_pages_newest_link_first(watch, web, host, archive, caplog):
    caplog.set_level("INFO")
    old, new, refused, own = host.url("/old"), host.url("/new"), host.url("/refused"), web.host(otherwise=page())
    keyed = web.host(otherwise=page())
    archive.refusals[refused] = [error("no-access")]
    site = watch.add(preserve=True, hosts={keyed.origin[7:]: {"headers": {"X-Key": "1"}}})
    never = [host.url("/dead"), own.url("/b"), keyed.url("/a"), host.url("/members").replace("//", "//ann:hunter2@")]
    watch.push(site, "a", url=own.url("/a"), date=year(2015), links=[old, f"{old}#part", *never])
    watch.push(site, "b", date=year(2024), links=[new])
    watch.push(site, "c", date=year(2010), links=[refused])
    watch.sweep(site)
    watch.later(2 * DAY)
    watch.sweep(site)
    assert archive.submitted == [new, old, refused]
    assert len([each for each in archive.lookups if "dead" not in each.path]) == 3
    status = watch.read(status_of, site)
    assert status.counts == "3 captured, 1 refused by the archive, 2 not sent to the archive"
    assert status.troubles == [(refused, "its host denies the archive access (no-access)")]
    stored = watch.read(lambda db: [db.execute(table.select()).all() for table in metadata.sorted_tables])
    assert SECRET not in repr([list(map(tuple, rows)) for rows in stored]) + repr(list(map(vars, caplog.records)))


def test_nothing_is_sent_unless_both_switches_are_on(watch, host, archive):
    site = watch.citing(host.url("/a"))
    watch.sweep(site)
    sites.edit_site(watch.service, site, outbound=False)
    switch(watch, site, True)
    watch.sweep(site)
    assert archive.host.seen == []


def test_turning_it_off_takes_effect_at_the_next_page(watch, host, archive):
    site = watch.citing(host.url("/a"), host.url("/b"), preserve=True)
    archive.on_submission = lambda: switch(watch, site, False)
    watch.sweep(site)
    assert len(archive.submitted) == 1


def test_a_page_is_captured_again_when_a_much_later_document_cites_it(watch, host, archive):
    archive.add(link := host.url("/a"), "20150101")
    site = watch.add(preserve=True)
    watch.push(site, "a", date=year(2015), links=[link])
    watch.sweep(site)
    assert archive.submitted == []
    watch.later(2 * DAY)
    watch.push(site, "b", date=year(2024), links=[link])
    watch.sweep(site)
    assert archive.submitted == [link]


def test_the_daily_limit_pauses_every_site(watch, host, archive):
    archive.daily_limit = 1
    first = watch.citing(host.url("/a"), host.url("/b"), preserve=True)
    second = watch.citing(host.url("/c"), name="blog", preserve=True)
    watch.sweep(first)
    assert "1 capture a day" in watch.read(status_of, first).troubles[0][1]
    archive.daily_limit = 10
    watch.sweep(second)
    assert len(archive.submitted) == 1
    watch.later(2 * HOUR)
    with watch.working(), watch.working():
        eventually(
            lambda: [watch.read(status_of, site).counts for site in (first, second)] == ["2 captured", "1 captured"]
        )
    assert len(archive.submitted) == 3
