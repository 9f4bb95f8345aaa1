import sqlite3
import subprocess
import sys

import pytest

from tests.support.checking import report_of
from tests.support.clock import LeapingClock
from tests.support.web import page

GOOD, DAY = page("Good"), 86400


@pytest.fixture
def host(web, write):
    host = web.host({"/a": GOOD})
    write({"links.txt": host.url("/a")})
    return host


def on_day(day, **options):
    return report_of("links.txt", clock=LeapingClock(1_800_000_000 + day * DAY), cache_dir="cache", **options)


def test_an_ok_is_reused_for_a_day(host):
    asked = [(on_day(day), len(host.asked("/a")))[1] for day in (0, 0.9, 1.1)]
    assert asked == [1, 1, 2]


def test_an_ok_from_a_laxer_check_is_not_reused(host):
    on_day(0, soft_404=False)
    on_day(0)
    assert len(host.asked("/a")) == 2
    assert on_day(0, private=False).links[0].reason == "blocked-address"


def test_what_took_credentials_is_not_reused(host):
    on_day(0, hosts={"127.0.0.1": {"headers": {"X-Key": "k"}}})
    on_day(0)
    assert len(host.asked("/a")) == 2


def test_a_failure_is_asked_again(host):
    host.routes["/a"] = 404
    assert on_day(0).failures
    host.routes["/a"] = GOOD
    assert not on_day(0).failures


def test_an_honest_host_is_not_probed_again(host):
    on_day(0)
    host.seen.clear()
    on_day(2)
    assert [request.path for request in host.seen] == ["/a"]


def test_a_link_that_worked_lately_only_warns_until_it_is_dead(host):
    on_day(0)
    host.routes["/a"] = 503
    links = [on_day(day).links[0] for day in (2, 3, 4)]
    assert [(link.standing, link.fails, bool(link.excuse)) for link in links] == [
        ("failing", False, True),
        ("failing", False, True),
        ("dead", True, False),
    ]


def test_there_is_no_grace_after_a_week_or_for_what_is_broken(host):
    on_day(0)
    host.routes["/a"] = 404
    assert on_day(2).failures
    host.routes["/a"] = 503
    assert on_day(8).failures


def test_our_own_outage_is_not_recorded(web, write):
    hosts = [web.host({"/a": GOOD}, address=f"127.0.0.{n}") for n in (2, 3, 4)]
    write({"links.txt": "\n".join(host.url("/a") for host in hosts)})
    on_day(0)
    web.close()
    reports = [on_day(day) for day in (2, 3, 4, 5)]
    assert all("were not recorded" in report.problems[0].message for report in reports)
    assert {link.standing for link in reports[-1].links} == {"healthy"}


@pytest.mark.parametrize("files", [{"cache/cache.sqlite3": "not a database" * 99}, {"cache": "a file in the way"}])
def test_a_cache_that_cannot_be_used_costs_one_warning(host, write, files):
    write(files)
    report = on_day(0)
    assert (report.exit_code, report.links[0].verdict) == (0, "ok")
    assert ["cannot be used" in problem.message for problem in report.problems] == [True]


def test_a_cache_from_a_later_release_is_left_alone(host):
    on_day(0)
    with sqlite3.connect("cache/cache.sqlite3") as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer mendlink" in on_day(0).problems[0].message


def test_runs_that_start_at_once_share_a_new_cache(host):
    host.routes["/a"] = 404
    command = [sys.executable, "-m", "mendlink", "check", "--cache-dir", "cache", "links.txt"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert not any("warning" in run.communicate()[0] for run in runs)
    assert sqlite3.connect("cache/cache.sqlite3").execute("SELECT failures FROM cached_link").fetchall() == [(1,)]
