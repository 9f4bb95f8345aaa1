"""Two `Watch`es share nothing but their database, as two workers do."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from mendlink.model import Reason
from mendlink.settings.check import HostSettings
from mendlink.store.queries import due, turns
from mendlink.watch.reports import site_report
from mendlink.watch.scheduling.claims import ClaimScope, claim
from tests.support.web import Answer, redirect

JITTER = 0.75  # A server's threads note a request's arrival a little unevenly.


def gaps(host):
    return [later - earlier for earlier, later in pairwise(sorted(request.at for request in host.seen))]


def test_the_interval_holds_across_processes_and_redirect_hops(watching, web):
    target = web.host(otherwise=200)
    workers = [watching(hosts={"127.0.0.1": HostSettings(interval=0.25)}) for _ in range(2)]
    sites = []
    for n, watch in enumerate(workers):
        hop = web.host(otherwise=lambda request: redirect(target.url(request.path)), address=f"127.0.0.{n + 2}")
        sites.append(watch.citing(*(hop.url(f"/{n}-{k}") for k in range(3)), name=f"site{n}"))
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda watch, site: watch.sweep(site), workers, sites))
    assert len(target.seen) == 6 and min(gaps(target)) > 0.25 * JITTER


def test_a_missed_turn_is_given_again_at_once_unless_another_has_been_reserved_since(watch):
    def reserve(holder, missed=None):
        with watch.service.writing() as db:
            return turns.reserve(db, [turns.TurnRequest("a.localhost", 3600, holder, missed)])[0][0]

    again = reserve("one", missed=reserve("one").ends_at)
    assert again.wait == 0
    assert round(reserve("two").wait / 3600) == 1
    assert round(reserve("one", missed=again.ends_at).wait / 3600) == 2


def test_retry_after_holds_for_every_process(watching, web):
    host = web.host(otherwise=Answer(429, headers={"Retry-After": "3600"}))
    one, other = watching(), watching()
    one.sweep(one.citing(host.url("/a")))
    site = other.citing(host.url("/b"), name="other")
    other.sweep(site)
    assert [request.path for request in host.seen] == ["/a"]
    assert other.links(site)[host.url("/b")].reason is Reason.RATE_LIMITED


def test_crawl_delay_holds_for_a_process_that_only_passes_through(watching, web):
    slow = web.host({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2"}, otherwise=200)
    hop = web.host(otherwise=lambda request: redirect(slow.url(request.path)), address="127.0.0.2")
    one, other = watching(), watching()
    one.sweep(one.citing(*(slow.url(f"/{n}") for n in range(6))))
    slow.seen.clear()
    other.sweep(other.citing(*(hop.url(f"/{n}") for n in range(3)), name="other"))
    assert len(slow.seen) == 3 and min(gaps(slow)) > 0.2 * JITTER


def test_a_site_cannot_hurry_a_strangers_host(watching, web):
    watch, host = watching(host_interval=0.2), web.host(otherwise=200)
    watch.sweep(watch.citing(*(host.url(f"/{n}") for n in range(3)), hosts={"127.0.0.1": HostSettings(interval=0)}))
    assert min(gaps(host)) > 0.2 * JITTER


def test_a_long_backlog_starves_nobody_and_is_shown(watching):
    watch = watching(host_interval=2)
    big = watch.citing(*(f"https://big.localhost/{n}" for n in range(3000)))
    small = watch.citing("https://big.localhost/mine", "https://small.localhost/", org="other")
    claimed = {queue: len(links) for queue, links in claim(watch.service, ClaimScope(), "one").links.items()}
    assert claimed == {(big.id, "big.localhost"): 7, (small.id, "big.localhost"): 1, (small.id, "small.localhost"): 1}
    assert claim(watch.service, ClaimScope(), "two") is None
    assert watch.read(due.backlog, big, watch.clock.now()) == [("big.localhost", 3000)]
    assert any("3,000 links on big.localhost" in note for note in site_report(watch.service, big).notes)
