import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from msgspec.structs import replace

from mendlink.model import Reason
from mendlink.store.queries import sweeps, views
from mendlink.store.records import ChannelKind
from mendlink.watch import sites
from mendlink.watch.notify.channels import add_channel
from tests.support.outages import NOTICE, OUTAGES, EditableSite, report_of
from tests.support.watching import DAY, Watch, eventually
from tests.support.web import page, redirect

PAGES = [f"/p{n}" for n in range(6)]


@pytest.fixture
def far(web):
    return web.host({"/ok": 200}, address="127.0.0.2")


@pytest.fixture
def own(web, far):
    """Each page has a dead link of its own, and the last can be reached only through the one before it."""
    pages = {path: [far.url(path)] for path in PAGES} | {"/": [*PAGES[:-1], "/p99"]}
    pages["/p4"].append("/p5")
    return EditableSite(web, pages)


@pytest.fixture
def watch(tmp_path):
    watch = Watch(f"sqlite:///{tmp_path}/service.db", soft_404=True)
    yield watch
    watch.service.close()


@pytest.fixture
def site(watch, own):
    site = watch.add(own.url())
    assert watch.sweep(site).whole
    return site


def test_a_mended_link_leaves_beside_a_page_that_always_fails(watching, own, far):
    watch = watching()
    own.broken.add("/p0")
    site = watch.add(own.url())
    watch.sweep(site)
    own.pages["/p1"] = []
    del own.pages["/p2"]
    sweep = watch.sweep(site)
    assert (sweep.state, sweep.whole, sweep.unread) == ("completed", False, 0)
    assert {url for url in watch.links(site) if url.startswith(far.origin)} == set(map(far.url, PAGES[3:]))


def test_a_mended_link_leaves_beside_an_endless_calendar(watching, web, far):
    watch = watching()

    def month(request):
        year = int(request.path.split("/")[2])
        return page(f"Events of {year}", f"<a href='/calendar/{year + 1}'>Next</a>")

    own = web.host({"/": page("Home", f"<a href='/calendar/2000'>a</a><a href='{far.url('/x')}'>b</a>")})
    own.otherwise = lambda request: month(request) if request.path[10:].isdigit() else 404
    site = watch.add(own.url(), max_pages=5)
    watch.sweep(site)
    own.routes["/"] = page("Home", "<a href='/calendar/2000'>a</a>")
    assert not watch.sweep(site).whole and far.url("/x") not in watch.links(site)


def test_a_page_that_cannot_be_read_keeps_its_links_and_the_pages_behind_it_are_still_read(watching, own, far):
    watch = watching()
    own.pages |= {f"/p{n}": [] for n in range(10, 16)}
    own.pages["/"] += [f"/p{n}" for n in range(10, 16)]
    site = watch.add(own.url())
    watch.sweep(site)
    own.broken.add("/p4")
    sweep = watch.sweep(site)
    assert (sweep.state, sweep.unread) == ("completed", 1) and far.url("/p5") in watch.links(site)
    del own.pages["/p5"]
    watch.sweep(site)
    assert far.url("/p5") not in watch.links(site) and far.url("/p4") in watch.links(site)
    assert watch.links(site)[own.url("/p4")].reason is Reason.SERVER_ERROR
    own.pages["/"].remove("/p4")
    assert watch.sweep(site).whole and not {far.url("/p4"), far.url("/p5")} & watch.links(site).keys()


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_changes_nothing_and_fails_the_sweep(watch, site, own, outage):
    before, titles = report_of(watch, site), [each.title for each in watch.read(lambda db: [*views.pages(db, site)])]
    own.outage = outage
    for _ in range(2):
        watch.later(DAY)
        sweep = watch.sweep(site, everything=True)
        assert (sweep.state, sweep.removed) == ("failed", 0) and sweep.unread
        assert report_of(watch, site) == before
    assert [each.title for each in watch.read(lambda db: [*views.pages(db, site)])] == titles
    own.outage = None
    assert watch.sweep(site).whole and watch.fresh(site).outage_since is None
    assert report_of(watch, site) == before


def test_a_notice_on_one_page_keeps_that_page(watch, site, own, far):
    own.host.routes["/p1"] = "<h1>Fehler beim Aufbau einer Datenbankverbindung</h1>"
    sweep = watch.sweep(site)
    assert (sweep.state, sweep.whole, sweep.unread) == ("completed", False, 1) and far.url("/p1") in watch.links(site)
    watch.later(8 * DAY)
    assert watch.sweep(site).whole and far.url("/p1") not in watch.links(site)


def test_a_notice_under_the_sites_own_title_is_known_by_the_pages_behind_it(watch, web, far):
    own = web.host({"/": page("Harbour", "<p>Tides</p><a href='/a'>a</a>")})
    own.routes["/a"] = page("Harbour", f"<p>Boats</p><a href='{far.url('/x')}'>x</a>")
    site = watch.add(own.url())
    watch.sweep(site)
    own.routes["/"] = own.routes["/a"] = page("Harbour", f"<p>Huoltokatko</p><a href='{far.url('/ok')}'>Tila</a>")
    assert watch.sweep(site).state == "failed" and far.url("/x") in watch.links(site)


@pytest.mark.parametrize("answer", [NOTICE, page("Huoltokatko")], ids=["worded", "alike"])
def test_a_notice_at_dead_addresses_does_not_make_them_work(watching, own, answer):
    watch, dead = watching(), ["/p97", "/p98", "/p99"]
    own.pages["/"] += dead
    site = watch.add(own.url())
    watch.sweep(site)
    before = report_of(watch, site)
    own.host.routes |= dict.fromkeys(dead, answer)
    assert not watch.sweep(site, everything=True).whole and report_of(watch, site) == before


def test_a_change_of_settings_does_not_end_an_outage(watch, site, own, far):
    own.pages = {"/": own.pages["/"]}
    site = sites.edit_site(watch.service, site, settings=replace(site.settings, exclude=("zzz",)), local=True)
    assert watch.sweep(site).state == "failed" and far.url("/p1") in watch.links(site)


def test_a_small_source_can_have_an_outage_beside_a_large_one(watch, own, far, write):
    write({f"docs/{n}.md": "Text." for n in range(30)})
    site = watch.add("docs", own.url())
    watch.sweep(site)
    own.pages = {"/": own.pages["/"]}
    assert watch.sweep(site).state == "failed" and far.url("/p1") in watch.links(site)


def test_files_that_are_moved_are_no_outage_and_emptied_ones_are(watch, write, tmp_path):
    write({f"docs/old/{n}.md": f"[x](/to-{n}.md)" for n in range(6)} | {"docs/index.md": "Text."})
    site = watch.add("docs")
    watch.sweep(site)
    (tmp_path / "docs/old").rename(tmp_path / "docs/new")
    assert watch.sweep(site).whole
    write({f"docs/new/{n}.md": "" for n in range(6)})
    assert watch.sweep(site).state == "failed" and len(watch.links(site)) == 6


def test_the_last_link_of_a_sites_only_page_can_be_taken_out(watch, web, far):
    own = web.host({"/": page("Home", f"<a href='{far.url('/x')}'>x</a>")})
    site = watch.add(own.url())
    watch.sweep(site)
    own.routes["/"] = page("Home", "x")
    assert watch.sweep(site).state == "completed" and not watch.links(site)


def test_a_start_page_that_loses_its_text_and_links_is_a_notice_by_itself(watch, site, own):
    before = report_of(watch, site)
    own.host.routes["/"] = own.render("Page /", "Huoltokatko.", [])
    assert watch.sweep(site).state == "failed" and report_of(watch, site) == before


def test_a_banner_about_maintenance_is_no_outage(watch, site, own, far):
    render = own.render
    own.render = lambda title, text, links: render(title, f"We are down for maintenance on Friday. {text}", links)
    own.pages["/p1"] = []
    assert watch.sweep(site).whole and far.url("/p1") not in watch.links(site)


@pytest.mark.parametrize("answer", [404, redirect("/"), redirect("/p0", 301)], ids=["404", "home", "merged"])
def test_a_few_pages_that_go_are_no_outage(watch, site, own, far, answer):
    own.host.routes |= {"/p1": answer, "/p2": answer}
    assert watch.sweep(site).whole and not {far.url("/p1"), far.url("/p2")} & watch.links(site).keys()


def test_unlinked_pages_that_lead_to_an_edited_home_page_do_not_make_it_a_notice(watch, site, own, far):
    own.host.routes |= {"/p1": redirect("/"), "/p2": redirect("/")}
    own.pages["/"] = ["/p0", "/p3", "/p4", "/p99"]
    assert watch.sweep(site).whole and not {far.url("/p1"), far.url("/p2")} & watch.links(site).keys()


@pytest.mark.parametrize("ending", ["it lasts", "it is accepted"])
def test_a_collapse_is_taken_for_real_in_the_end(watch, site, own, far, ending):
    own.pages = {"/": own.pages["/"]}
    assert "have gone at once" in watch.sweep(site).error and far.url("/p1") in watch.links(site)
    assert watch.states(site)[own.url("/p1")] == "healthy"
    watch.later(8 * DAY if ending == "it lasts" else 0)
    assert watch.sweep(site, accepts=ending == "it is accepted").whole
    assert far.url("/p1") not in watch.links(site) and watch.states(site)[own.url("/p1")] == "failing"


def test_only_a_person_gives_up_pages_that_cannot_be_read_and_never_a_site_that_is_down(watch, site, own, far):
    own.outage = "403 but for the home page"
    watch.sweep(site)
    for _ in range(2):
        watch.later(8 * DAY)
        assert watch.sweep(site).state == "completed" and far.url("/p1") in watch.links(site)
    own.outage = "503"
    assert watch.sweep(site, accepts=True).removed == 0
    own.outage = "403 but for the home page"
    assert watch.sweep(site, accepts=True).unread == 0 and far.url("/p1") not in watch.links(site)


def test_reading_less_on_purpose_is_no_outage(watch, site, own, far):
    site = sites.edit_site(watch.service, site, settings=replace(site.settings, exclude=(r"/p\d$",)), local=True)
    assert watch.sweep(site).whole and far.url("/p1") not in watch.links(site)


def test_pages_that_only_a_sitemap_names_outlast_its_failure(watch, own, far):
    own.pages["/p7"] = [far.url("/p7")]
    own.host.routes["/sitemap.xml"] = f"<urlset><url><loc>{own.url('/p7')}</loc></url></urlset>"
    site = watch.add(own.url())
    watch.sweep(site)
    for answer, is_kept in (403, True), (500, True), (404, False):
        own.host.routes["/sitemap.xml"] = answer
        watch.sweep(site)
        assert (far.url("/p7") in watch.links(site)) is is_kept


def test_a_file_that_cannot_be_read_keeps_only_its_own_links(watch, write, tmp_path):
    write({f"docs/{name}.md": f"[x](to-{name}.md)" for name in "abcd"})
    site = watch.add("docs")
    watch.sweep(site)
    write({"docs/a.md": b"\0\0\1\0" * 9, "docs/b.md": "Mended."})
    (tmp_path / "docs/c.md").unlink()
    assert watch.sweep(site).unread == 1
    assert {url.rpartition("/")[2] for url in watch.links(site)} == {"to-a.md", "to-d.md"}


def test_a_folder_that_is_being_rebuilt_is_an_outage(watch, write, tmp_path):
    write({f"docs/{name}.md": f"[x](to-{name}.md)" for name in "abcdef"})
    site = watch.add("docs")
    watch.sweep(site)
    for name in "bcdef":
        (tmp_path / f"docs/{name}.md").unlink()
    assert watch.sweep(site).state == "failed" and len(watch.links(site)) == 6


def test_trouble_between_sweeps_does_not_replace_the_reason_of_an_own_link(watch, web):
    own = web.host()
    site = watch.citing(own.url("/gone"), base_url=own.url())
    watch.sweep(site)
    own.otherwise = 503
    for days, reason in (1, Reason.NOT_FOUND), (7, Reason.SERVER_ERROR):
        watch.later(days * DAY)
        watch.sweep(site)
        assert watch.links(site)[own.url("/gone")].reason is reason


def test_repeated_failures_are_told_once_and_so_is_their_end(watch, site, own, web):
    hook = web.host(otherwise=200)
    add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    told = []
    for own.outage in "503", None, "503", "notice", "notice", None, None:
        watch.sweep(site)
        told.append([json.loads(request.body) for request in hook.seen])
        hook.seen.clear()
    assert [[event["type"] for event in events] for events in told] == [
        *([], [], [], ["sweep.failing"], [], ["sweep.recovered"], [])
    ]
    assert "outage" in told[3][0]["data"]["sweep_error"]


def test_progress_counts_pages_while_a_round_is_still_being_read(watch, web):
    proceed = threading.Event()
    own = web.host({f"/?p={n}": page(f"Post {n}") for n in range(3)})
    own.routes["/"] = page("Home", "".join(f"<a href='/?p={n}'>a</a>" for n in range(4)))
    own.routes["/?p=3"] = lambda _: proceed.wait() and page("Last")
    site = watch.add(own.url())
    with ThreadPoolExecutor() as threads:
        sweeping = threads.submit(watch.sweep, site)
        try:
            eventually(lambda: any(sweep.documents > 1 for sweep in watch.read(sweeps.open_sweeps)))
        finally:
            proceed.set()
        assert sweeping.result().documents == 5


def test_any_history_ends_in_the_report_of_a_fresh_site(watch, web, far):
    names, paths = itertools.count(), st.sampled_from(["/", *PAGES])
    links = st.lists(st.sampled_from([*PAGES, "/p99", far.url("/ok"), far.url("/a"), far.url("/b")]), unique=True)

    class Sweeps(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.own = EditableSite(web, {"/": [*PAGES[:3], "/p99"]} | {path: [far.url(path)] for path in PAGES})
            self.own.pages["/p2"] += PAGES[3:]
            self.site = watch.add(self.own.url(), name=f"site{next(names)}")
            self.sweep_cleanly()

        @rule(path=paths, links=links)
        def edit(self, path, links):
            self.own.pages[path], self.is_edited = links, True

        @rule(path=st.sampled_from(PAGES))
        def delete(self, path):
            self.is_edited |= self.own.pages.pop(path, None) is not None

        @rule(outage=st.sampled_from(list(OUTAGES)), everything=st.booleans())
        def sweep_in_an_outage(self, outage, everything):
            before, self.own.outage = report_of(watch, self.site, only_broken=True), outage
            watch.sweep(self.site, everything)
            after, self.own.outage = report_of(watch, self.site, only_broken=True), None
            assert self.is_edited or before.items() <= after.items()
            assert before.keys() & self.written() <= after.keys()

        def written(self):
            """The links of the pages that no edit has touched or cut off since the last clean sweep."""
            pages, reached = self.own.pages, ["/"]
            for path in reached:
                if pages.get(path) == self.swept.get(path):
                    reached += [link for link in pages.get(path, ()) if link in pages and link not in reached]
            same = [path for path in reached if pages.get(path) == self.swept.get(path)]
            links = {link for path in same for link in pages.get(path, ()) if link not in pages}
            return {self.own.url(link) if link[0] == "/" else link for link in links}

        @precondition(lambda self: self.is_edited)
        @rule()
        def sweep_cleanly(self):
            sweep = watch.sweep(self.site, everything=True)
            if sweep.error:
                assert "have gone at once" in sweep.error
                watch.sweep(self.site, everything=True, accepts=True)
            fresh = watch.add(self.own.url(), name=f"site{next(names)}")
            watch.sweep(fresh, everything=True)
            assert report_of(watch, self.site) == report_of(watch, fresh)
            self.is_edited, self.swept = False, dict(self.own.pages)

        def teardown(self):
            self.sweep_cleanly()

    quick = settings(max_examples=8, stateful_step_count=8, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Sweeps, settings=quick)
