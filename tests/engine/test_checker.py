import asyncio
import itertools

import pytest

from mendlink.engine.checker import Checker
from tests.support.checking import findings_of, gateway_for
from tests.support.clock import LeapingClock
from tests.support.web import HANG, RESET, Answer, page, redirect

GOOD = page("Good")


def timed_host(web, clock, answer, routes=None, **options):
    """A host that notes the clock's time of each request."""
    times = []

    def note(request):
        times.append(clock.monotonic())
        return (routes or {}).get(request.path, answer)

    host = web.host(otherwise=note, **options)
    host.routes.clear()
    return host, times


def gaps(times):
    return [round(b - a, 6) for a, b in itertools.pairwise(times)]


def many(host, count):
    return [host.url(f"/{n}") for n in range(count)]


def test_hops_fallbacks_probes_and_robots_are_all_paced(web):
    clock = LeapingClock()
    host, times = timed_host(web, clock, 404, {"/0": redirect("/1"), "/1": GOOD})
    findings_of(many(host, 8), clock=clock, host_interval=2)
    assert len(times) > 16 and min(gaps(times)) >= 2


@pytest.mark.parametrize(("override", "gap"), [({}, 3), ({"interval": "1s"}, 1)])
def test_crawl_delay_is_obeyed_unless_the_user_sets_an_interval(web, override, gap):
    clock = LeapingClock()
    robots = Answer(200, "User-agent: *\nCrawl-delay: 3\nDisallow: /", {"Content-Type": "text/plain"})
    host, times = timed_host(web, clock, GOOD, {"/robots.txt": robots})
    findings = findings_of(many(host, 6), clock=clock, soft_404=False, hosts={"127.0.0.1": override})
    assert set(gaps(times)) == {gap}
    assert {finding.reason for finding in findings.values()} == {"ok"}


def test_a_host_with_few_links_is_not_asked_for_robots(web):
    host = web.host(otherwise=GOOD)
    findings_of(many(host, 5), soft_404=False)
    assert host.asked("/robots.txt") == []


def test_retry_after_holds_the_whole_host_and_no_other(web):
    clock = LeapingClock()
    answers = iter([Answer(429, headers={"Retry-After": "20"})])
    busy, busy_times = timed_host(web, clock, lambda request: next(answers, GOOD))
    other, other_times = timed_host(web, clock, GOOD, address="127.0.0.2")
    findings = findings_of(many(busy, 3) + many(other, 3), clock=clock, soft_404=False)
    assert {finding.reason for finding in findings.values()} == {"ok"}
    assert busy_times[1] >= 20 > other_times[-1]


@pytest.mark.parametrize("status", [429, 503])
def test_a_wait_too_long_for_a_run_leaves_the_links_unverified(web, status):
    clock = LeapingClock()
    host = web.host(otherwise=Answer(status, headers={"Retry-After": "3600"}))
    findings = findings_of(many(host, 5), clock=clock)
    assert {finding.reason for finding in findings.values()} == {"rate-limited"}
    assert len(host.seen) == 1 and clock.elapsed < 60


@pytest.mark.parametrize(("answer", "reason"), [(RESET, "reset"), (429, "rate-limited")])
def test_a_host_that_never_yields_is_given_up(web, answer, reason):
    host = web.host({"/robots.txt": answer}, answer)
    findings = findings_of(many(host, 200))
    assert len(findings) == 200 and {finding.reason for finding in findings.values()} == {reason}
    assert len({request.path for request in host.seen}) < 10


def test_pages_that_hang_do_not_condemn_their_neighbours(web):
    host = web.host({f"/{n}": HANG for n in range(6)}, GOOD)
    findings = findings_of(many(host, 12), timeout=0.2, retries=0, soft_404=False)
    assert [findings[link].reason for link in many(host, 12)] == ["timeout"] * 6 + ["ok"] * 6


def test_links_can_be_fed_while_it_runs_and_cost_no_second_request(web):
    host = web.host(otherwise=page("A", "<p id=x>"))
    told = {}

    async def work():
        def on_finding(link, finding):
            told[link] = finding.reason
            if link.endswith("/a#x"):
                checker.submit(host.url("/a#y"), trusted=True)
                checker.submit(host.url("/b"), trusted=True)

        async with gateway_for(soft_404=False) as gateway:
            with Checker(gateway, on_finding, remember=True) as checker:
                checker.submit(host.url("/a#x"), trusted=True)
                await checker.drain()

    asyncio.run(work())
    assert told == {host.url("/a#x"): "ok", host.url("/a#y"): "missing-anchor", host.url("/b"): "ok"}
    assert len(host.seen) == 2


def test_a_fault_in_a_callback_reaches_the_caller(web):
    async def work():
        async with gateway_for() as gateway:
            with Checker(gateway, lambda *_: 1 / 0) as checker:
                checker.submit(web.host().url("/a"), trusted=True)
                await checker.drain()

    with pytest.raises(ZeroDivisionError):
        asyncio.run(work())


def test_a_shared_reservation_is_asked_for_every_request(web):
    host = web.host({"/0": redirect("/1")}, GOOD)
    waits, clock = iter([5, 0, 0]), LeapingClock()

    async def reserve(name, gap):
        return next(waits)

    findings_of(many(host, 1), reserve=reserve, clock=clock, soft_404=False)
    assert clock.elapsed >= 5 and next(waits, None) is None


def test_a_host_that_many_redirects_lead_to_has_its_robots_read(web):
    target = web.host(otherwise=GOOD, address="127.0.0.2")
    host = web.host(otherwise=lambda request: redirect(target.url(request.path)))
    findings_of(many(host, 9), soft_404=False)
    assert target.asked("/robots.txt") == ["GET"]
