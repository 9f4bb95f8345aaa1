import datetime as dt
from collections import Counter
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from mendlink.model import Finding, MendlinkError, Reason
from mendlink.settings.service import SiteSettings, next_tick
from mendlink.store.queries import sweeps, views
from mendlink.store.queries.sites import update_site
from mendlink.watch.ingest.pushing import withdraw_documents
from mendlink.watch.scheduling import schedule
from mendlink.watch.scheduling.recording import record
from mendlink.watch.sites import edit_site
from mendlink.watch.sweeps import queue_sweep
from tests.support.watching import DAY, eventually
from tests.support.wayback import Wayback


def test_ticks_missed_while_stopped_run_once(watch):
    site = watch.add(sweep_cron="30 2 * * *", timezone="Asia/Tokyo")
    schedule.tick(watch.service)
    assert watch.read(sweeps.list_sweeps, site) == []
    watch.later(5 * DAY)
    for _ in range(2):
        schedule.tick(watch.service)
        assert len(watch.read(sweeps.list_sweeps, site)) == 1
    coming = watch.fresh(site).next_sweep_at
    assert 0 < coming - watch.clock.now() <= DAY
    assert dt.datetime.fromtimestamp(coming, ZoneInfo("Asia/Tokyo")).time() == dt.time(2, 30)


def test_healthy_links_are_spread_over_the_week_and_stay_weekly(watch):
    site = watch.citing(*(f"https://a.localhost/{n}" for n in range(1400)))

    def find_all_fine():
        links = watch.links(site).values()
        with watch.service.writing() as db:
            record(db, watch.service, {link.subject: Finding(Reason.OK) for link in links}, watch.clock.now())
        return {url: link.due_at for url, link in watch.links(site).items()}

    first = find_all_fine()
    days = Counter(int((due - min(first.values())) // DAY) for due in first.values())
    assert len(days) == 7 and all(150 < count < 250 for count in days.values())
    url = min(first, key=first.get)
    watch.later(first[url] - watch.clock.now() + 60)
    assert round(find_all_fine()[url] - first[url]) == 7 * DAY


def test_retention_drops_old_checks_and_keeps_the_standing(watch, web):
    host = web.host()
    site = watch.citing(host.url("/a"))
    watch.push(site, "old", links=[host.url("/b")])
    watch.kill(site)
    withdraw_documents(watch.service, site, ["old"])
    watch.later(89.5 * DAY)
    schedule.clean_up(watch.service)
    assert len(watch.read(views.history, watch.links(site)[host.url("/a")])) == 1
    assert [sweep.number for sweep in watch.read(sweeps.list_sweeps, site)] == [2]
    watch.later(DAY)
    schedule.clean_up(watch.service)
    watch.push(site, "old", links=[host.url("/b")])
    assert watch.states(site) == {host.url("/a"): "dead", host.url("/b"): "pending"}


def test_a_worker_runs_the_schedule_and_checks_between_sweeps(watch, web, write):
    host = web.host()
    write({"a.md": host.url("/a")})
    site = watch.add("a.md", sweep_cron="0 3 1 1 *")
    with watch.working():
        watch.later(366 * DAY)
        eventually(lambda: [sweep.state for sweep in watch.read(sweeps.list_sweeps, site)] == ["completed"])
        watch.later(DAY)
        eventually(lambda: watch.states(site) == {host.url("/a"): "dead"})


def test_a_dead_link_gets_a_snapshot_for_each_date_and_loses_it_on_its_return(watching, web, monkeypatch):
    monkeypatch.setattr("mendlink.watch.foreground.LOOKUP_SECONDS", 0)
    archive, host = Wayback(web), web.host(address="127.0.0.2")
    watch, url = watching(archive=True, **archive.settings), host.url("/a")
    early, late = archive.add(url, "20080710"), archive.add(url, "20190301")
    site = watch.add()
    dates = [dt.datetime(year, 1, 1, tzinfo=dt.UTC) for year in (2008, 2020)]
    for date in dates:
        watch.push(site, str(date), date=date, links=[url])
    watch.kill(site)
    assert archive.host.seen == []
    with watch.working():
        eventually(lambda: watch.links(site)[url].proposed)
    [mend] = watch.read(views.dead_links, site)
    assert [mend.proposal_for(date.timestamp()).url for date in dates] == [early, late]

    host.routes["/a"] = 200
    watch.later(20 * DAY)
    assert watch.sweep(site).checked == 0
    watch.later(10 * DAY)
    watch.sweep(site)
    link = watch.links(site)[url]
    assert (link.state, link.proposed, watch.read(views.proposals, link)) == ("healthy", None, [])


def test_with_outbound_off_the_archive_is_not_asked(watching, web):
    archive, own = Wayback(web), web.host({"/": '<a href="/gone">a link</a>'})
    watch = watching(archive=True, **archive.settings)
    site = watch.add(own.url(), outbound=False)
    watch.kill(site)
    with watch.working():
        number = queue_sweep(watch.service, site).number
        eventually(lambda: watch.read(sweeps.find_sweep, site.id, number).is_over)
    link = watch.links(site)[own.url("/gone")]
    assert (link.state, link.remedy_due_at, archive.host.seen) == ("dead", None, [])


def test_a_new_schedule_of_the_service_reaches_the_sites_without_their_own(watching):
    before, after = watching(), watching(sweep_cron="0 4 * * *")
    following, own = before.add(), before.add(name="own", sweep_cron="never")
    schedule.clean_up(after.service)
    assert (after.fresh(following).next_sweep_at % DAY, after.fresh(own).next_sweep_at) == (4 * 3600, None)


def test_what_the_service_comes_to_exclude_is_not_asked_for(watching, web):
    host = web.host()
    site = watching().citing(host.url("/a"))
    assert watching(offline=True).sweep(site).totals == {"pending": 1}
    assert watching(exclude=("/a$",)).sweep(site).totals == {"ignored": 1}
    assert host.seen == []


def test_a_field_for_seconds_is_refused_and_where_it_is_stored_passed_over(watch):
    with pytest.raises(MendlinkError, match=r"sweep_cron: .* has six fields"):
        watch.add(sweep_cron="* 0 3 * * *")
    site = watch.add()
    with watch.service.writing() as db:
        site = update_site(db, site.id, settings=SiteSettings(sweep_cron="* 0 3 * * *"))
    site = edit_site(watch.service, site, settings=replace(site.settings, timezone="UTC"))
    assert next_tick(site.settings.sweep_cron, "UTC", site.next_sweep_at) == site.next_sweep_at + DAY
