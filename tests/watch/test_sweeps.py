import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from mendlink.model import Reason
from mendlink.store.queries import sweeps, views
from mendlink.watch import sites
from mendlink.watch.reports import site_report
from mendlink.watch.sweeps import claim_scan, queue_sweep
from tests.support import built_sites
from tests.support.watching import DAY, HOUR, eventually
from tests.support.web import page, redirect


def linking(*urls):
    return page("Home", "".join(f'<a href="{url}">link</a>' for url in urls))


def test_a_sweep_is_a_recorded_job(watch, web, write):
    host = web.host({"/ok": 200, "/moved": redirect("/ok", 301)})
    write({"docs/a.md": f"[a]({host.url('/moved')}) [b]({host.url('/gone')}) [c](missing.md) [d](mailto:a@b.c)"})
    site = watch.add("docs")
    assert queue_sweep(watch.service, site).state == "queued"
    assert host.seen == []

    sweep = watch.sweep(site)
    assert (sweep.number, sweep.state, sweep.documents, sweep.occurrences) == (1, "completed", 1, 4)
    assert (sweep.checked, sweep.to_check, sweep.totals) == (2, 2, {"healthy": 1, "failing": 2, "skipped": 1})
    assert sweep.queued_at <= sweep.started_at <= sweep.scanned_at <= sweep.finished_at
    [check] = watch.read(views.history, watch.links(site)[host.url("/moved")])
    assert (check.finding.verdict, check.finding.status, check.finding.redirects[0].status) == ("ok", 200, 301)
    assert check.finding.latency_ms is not None
    assert watch.read(views.trend, site, 0)[0].totals == sweep.totals


def test_a_link_is_dead_only_once_it_is_confirmed_and_heals_at_once(watch, web):
    host = web.host()
    site, url = watch.citing(host.url("/a")), host.url("/a")
    watch.sweep(site)
    watch.later(HOUR)
    watch.sweep(site, everything=True)
    assert watch.states(site) == {url: "failing"}
    watch.later(DAY)
    watch.sweep(site)
    assert watch.states(site) == {url: "dead"}
    host.routes["/a"] = 403
    watch.sweep(site, everything=True)
    assert watch.states(site) == {url: "dead"}
    host.routes["/a"] = 200
    watch.sweep(site, everything=True)
    assert watch.states(site) == {url: "healthy"}
    assert len(watch.read(views.history, watch.links(site)[url])) == 5


def test_only_what_is_due_is_asked_for(watch, web):
    host = web.host({"/ok": 200})
    site = watch.citing(host.url("/ok"), host.url("/gone"))
    watch.sweep(site)
    assert watch.sweep(site).checked == 0
    watch.later(DAY - HOUR)  # Last night's sweep may have reached the link an hour after it began.
    assert (watch.sweep(site).checked, host.asked("/ok")) == (1, ["HEAD"])
    watch.later(8 * DAY)
    assert watch.sweep(site).checked == 2


def test_what_is_no_longer_written_goes_after_a_whole_scan(watch, write, tmp_path):
    write({"docs/a.md": "[x](x.md) [y](y.md) [y](y.md)", "docs/b.md": "[z](z.md)"})
    site = watch.add("docs")
    watch.sweep(site)
    write({"docs/a.md": "\n\n[y](y.md)"})
    (tmp_path / "docs/b.md").unlink()
    assert watch.sweep(site).removed == 3
    [link] = site_report(watch.service, site).links
    assert [(at.source, at.line) for at in link.occurrences] == [("docs/a.md", 3)]
    assert [(page.name, page.broken) for page in watch.read(views.by_page, site).items] == [("docs/a.md", 1)]


def test_files_keep_their_names_wherever_the_sweep_runs(watch, write):
    write({"docs/a.md": "[x](x.md)"})
    site = watch.add("docs")
    watch.sweep(site)
    os.chdir("docs")
    assert watch.sweep(site).removed == 0
    assert site_report(watch.service, site).links[0].occurrences[0].source == "docs/a.md"


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("")])
def test_a_source_that_is_suddenly_empty_deletes_nothing(watch, write, tmp_path, damage):
    write({"one/a.md": "[x](x.md)", "two/b.md": "[y](y.md)"})
    site = watch.add("one", "two")
    watch.sweep(site)
    damage(tmp_path / "two/b.md")
    sweep = watch.sweep(site)
    assert (sweep.state, sweep.removed, len(watch.links(site))) == ("failed", 0, 2)
    assert sweep.error.startswith("two: ")
    assert site_report(watch.service, site).exit_code == 2


@pytest.mark.parametrize("routes", [{"/": 503}, {"/": page("Back soon", "")}, {"/deep": 503}], ids=str)
def test_a_crawl_that_meets_an_outage_deletes_nothing(watch, web, routes):
    own = web.host({"/": linking("/deep"), "/deep": linking("/gone")})
    site = watch.add(own.url())
    watch.sweep(site)
    own.routes |= routes
    sweep = watch.sweep(site)
    assert (sweep.whole, sweep.removed) == (False, 0)
    assert own.url("/gone") in watch.links(site)


def test_a_crawl_that_meets_a_limit_deletes_nothing(watch, web):
    own = web.host({"/": linking("/deep"), "/deep": linking("/gone")})
    site = watch.add(own.url())
    watch.sweep(site)
    site = sites.edit_site(watch.service, site, settings=type(site.settings)(max_pages=1))
    assert watch.sweep(site).state == "completed"
    assert own.url("/gone") in watch.links(site)


def test_a_crawl_that_leaves_machinery_out_is_whole_and_a_site_can_ask_for_it(watch, web):
    own = web.host({"/": linking("/a") + '<a rel=nofollow href="/tool">x</a>', "/a": page(), "/tool": linking("/gone")})
    site = watch.add(own.url())
    sweep = watch.sweep(site)
    assert sweep.whole and "behind nofollow" in " ".join(sweep.notes) and own.url("/gone") not in watch.links(site)
    site = sites.edit_site(watch.service, site, settings=type(site.settings)(crawl_all=True))
    assert watch.sweep(site).whole and own.url("/gone") in watch.links(site)


def test_a_link_keeps_its_history_under_a_new_session_id(watch, web):
    own = web.host({"/": linking("/gone?PHPSESSID=a1")})
    site = watch.add(own.url())
    watch.sweep(site)
    own.routes["/"] = linking("/gone?PHPSESSID=b2")
    watch.later(86400)
    watch.sweep(site)
    assert watch.states(site) == {own.url("/gone?PHPSESSID=a1"): "dead"}


def test_a_crawl_reads_each_page_once_and_keeps_it_for_the_suggester(watch, web):
    own = web.host({"/": linking("/a", "/a#nowhere"), "/a": page("Tides")})
    site = watch.add(own.url())
    watch.sweep(site)
    assert own.asked("/a") == ["GET"]
    assert watch.links(site)[own.url("/a#nowhere")].reason is Reason.MISSING_ANCHOR
    pages = {page.url: page for page in watch.read(lambda db: list(views.pages(db, site)))}
    assert pages[own.url("/a")].title == "Tides" and pages[own.url("/a")].text


@pytest.mark.parametrize("narrow", ["/docs/", "/docs/index.html"])
def test_seeds_that_overlap_lose_no_page_and_none_counts_as_empty(watch, web, narrow):
    own = web.host({"/": linking("/docs/"), "/docs/": linking("/blog"), "/blog": linking("/gone")})
    own.routes["/docs/index.html"] = redirect("/docs/")
    site = watch.add(own.url(narrow), own.url())
    sweep = watch.sweep(site)
    assert (sweep.error, sweep.documents) == (None, 3)
    assert watch.states(site)[own.url("/gone")] == "failing"


def test_a_feed_that_loses_all_its_entries_deletes_nothing(watch, web, write):
    feed, url = "<rss version='2.0'><channel><title>News</title>{}</channel></rss>", web.host().url("/a")
    write({"feed.xml": feed.format(f"<item><link>{url}</link></item>")})
    site = watch.add("feed.xml")
    watch.sweep(site)
    write({"feed.xml": feed.format("")})
    assert "has nothing to read" in watch.sweep(site).error
    assert list(watch.links(site)) == [url]


def test_a_seed_that_goes_blank_beside_another_deletes_nothing(watch, web):
    own = web.host({"/docs/": linking("/docs/"), "/blog/": linking("/gone")})
    site = watch.add(own.url("/docs/"), own.url("/blog/"))
    watch.sweep(site)
    own.routes["/blog/"] = linking()
    assert "has nothing to read" in watch.sweep(site).error
    assert own.url("/gone") in watch.links(site)


def test_with_outbound_off_not_even_a_redirect_leaves_the_site(watch, web):
    other = web.host(otherwise=200)
    own = web.host({"/": linking(other.url("/a"), "/out"), "/out": redirect(other.url("/b"))})
    own.routes["/robots.txt"] = f"Sitemap: {other.url('/sitemap.xml')}"
    site = watch.add(own.url(), outbound=False)
    watch.sweep(site)
    watch.sweep(site, everything=True)
    assert other.seen == []
    assert watch.states(site) == {other.url("/a"): "skipped", own.url("/out"): "skipped"}

    watch.sweep(sites.edit_site(watch.service, site, outbound=True))
    assert set(watch.states(site).values()) == {"healthy"}


def test_the_guard_refuses_what_allow_networks_does_not_name(watching, web):
    watch, outside = watching(allow_networks=("127.0.0.1/32",)), web.host(otherwise=200, address="127.0.0.2")
    inside = web.host({"/hop": redirect(outside.url())})
    site = watch.citing(outside.url("/a"), inside.url("/hop"))
    watch.sweep(site)
    assert {link.reason for link in watch.links(site).values()} == {Reason.BLOCKED_ADDRESS}
    assert outside.seen == []


def test_a_scan_that_is_held_is_not_taken_by_another(watch, write):
    write({"a.md": "[x](x.md)"})
    site = watch.add("a.md")
    queue_sweep(watch.service, site)
    held = claim_scan(watch.service, site.id, "one")
    assert claim_scan(watch.service, site.id, "two") is None
    with watch.service.writing() as db:
        sweeps.update_sweep(db, held, leased_until=0)
    resumed = claim_scan(watch.service, site.id, "two")
    assert (resumed.number, resumed.started_at, resumed.holder) == (1, held.started_at, "two")


def test_a_foreground_sweep_sees_its_checks_made_although_a_later_one_begins(watching, web):
    watch, host = watching(host_interval=0.05), web.host()
    site = watch.citing(*(host.url(f"/{n}") for n in range(20)))
    with ThreadPoolExecutor() as threads:
        sweeping = threads.submit(watch.sweep, site)
        eventually(lambda: host.seen)
        queue_sweep(watch.service, site)
        claim_scan(watch.service, site.id, "another")
        assert sweeping.result().totals == {"failing": 20}


def test_a_report_counts_what_it_does_not_list(watch, web):
    host = web.host({"/gone": 404}, otherwise=200)
    site = watch.citing(*(host.url(f"/{n}") for n in range(5)), host.url("/gone"), "mailto:a@b.c")
    watch.sweep(site)
    brief, full = site_report(watch.service, site), site_report(watch.service, site, everything=True)
    assert brief.counts == full.counts and brief.failures == full.failures
    assert (len({link.url for link in full.links}), full.exit_code) == (7, 1)


def test_a_site_may_be_judged_by_its_build(watch, write):
    write(built_sites.page("docs/a.md", "out/a.html", ("tags", "/tags/", "/tags/"), ("itself", "a.md", "a.md")))
    write({"out/tags/index.html": ""})
    site = watch.add("docs", built="out")
    watch.sweep(site)
    states = {url.partition("/out/")[2]: state for url, state in watch.states(site).items()}
    assert states == {"tags/index.html": "healthy", "a.md": "failing"}
