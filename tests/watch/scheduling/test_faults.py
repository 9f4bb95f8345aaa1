import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from mendlink.store.queries import sweeps, views
from mendlink.watch.scheduling.claims import ClaimScope, claim
from mendlink.watch.service import StoreError
from mendlink.watch.sweeps import queue_sweep
from tests.support.databases import Postgres
from tests.support.watching import DAY, Watch, eventually
from tests.support.web import HANG


def hosts_that_worked(watch, web, count):
    hosts = [web.host(otherwise=200, address=f"127.0.0.{n + 2}") for n in range(count)]
    sites = [watch.citing(host.url("/a"), name=f"site{n}") for n, host in enumerate(hosts)]
    for site in sites:
        watch.sweep(site)
    return hosts, sites


def unplug(*hosts):
    for host in hosts:
        host.shutdown()
        host.server_close()


@pytest.mark.parametrize("cited", [1, 4])
def test_our_own_outage_is_no_evidence(watch, web, cited):
    hosts, _ = hosts_that_worked(watch, web, 4)
    site = watch.citing(*(host.url("/a") for host in hosts[:cited]))
    unplug(*hosts)
    sweep = watch.sweep(site, everything=True)
    assert sweep.state == "failed" and "the fault is probably on this side" in sweep.error
    for link in watch.links(site).values():
        assert (link.state, len(watch.read(views.history, link))) == ("healthy", 1)


def test_hosts_that_are_down_while_others_answer_do_fail(watch, web):
    hosts, _ = hosts_that_worked(watch, web, 4)
    site = watch.citing(*(host.url("/a") for host in hosts[:3]))
    unplug(*hosts[:3])
    assert watch.sweep(site, everything=True).totals == {"failing": 3}


def test_a_host_that_never_answers_is_given_up_for_all_its_links(watching, web):
    watch, host = watching(timeout=0.1, host_interval=0.05), web.host(otherwise=HANG, address="127.0.0.2")
    host.routes["/robots.txt"] = HANG
    site = watch.citing(*(host.url(f"/{n}") for n in range(700)))
    assert watch.sweep(site).totals == {"failing": 700}
    assert len(host.seen) < 20


def test_a_full_disk_loses_nothing_and_work_resumes(tmp_path, web, write):
    host = web.host()
    write({"links.txt": host.url("/a")})
    watch = Watch(f"sqlite:///{tmp_path}/db")
    site = watch.add("links.txt")
    watch.sweep(site)

    def no_room(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails just as it does on a full disk.

    write({"links.txt": "\n".join(host.url(f"/{n}") for n in range(200))})
    sa.event.listen(watch.service.engine, "checkout", no_room)
    with pytest.raises(StoreError, match="disk is full"):
        watch.sweep(site)
    assert watch.states(site) == {host.url("/a"): "failing"}
    watch.service.close()

    watch = Watch(f"sqlite:///{tmp_path}/db")
    assert watch.sweep(site).totals == {"failing": 200}
    assert not watch.read(sweeps.open_sweeps)
    watch.service.close()


def test_no_more_sites_are_claimed_than_can_have_a_gateway(watch):
    sites = [watch.citing(f"http://127.0.0.{n + 2}:9/", name=f"site{n}", anchors=False) for n in range(3)]
    first = claim(watch.service, ClaimScope(), "me", most_sites=2)
    assert first.private_sites == {queue.site_id for queue in first.links} == {sites[0].id, sites[1].id}
    assert claim(watch.service, ClaimScope(), "me", private_sites=first.private_sites, most_sites=2) is None
    assert claim(watch.service, ClaimScope(), "me", most_sites=2).private_sites == {sites[2].id}


def test_a_foreground_sweep_outlives_a_crash_of_postgresql(web):
    server, host = Postgres(), web.host()
    watch = Watch(server.url("postgres"), host_interval=0.03)
    try:
        site = watch.citing(*(host.url(f"/{n}") for n in range(40)))
        with ThreadPoolExecutor() as threads:
            sweeping = threads.submit(watch.sweep, site)
            eventually(lambda: len(host.seen) > 20)
            server.crash()
            time.sleep(0.5)  # Longer than the sweep goes without asking the database.
            server.start()
            assert (sweeping.result().state, sweeping.result().totals) == ("completed", {"failing": 40})
        assert [link.history.failures for link in watch.links(site).values()] == [1] * 40
    finally:
        watch.service.close()
        server.remove()


def test_a_worker_outlives_a_crash_of_postgresql(web):
    server, host = Postgres(), web.host()
    watch = Watch(server.url("postgres"), host_interval=0.03)
    try:
        site = watch.citing(*(host.url(f"/{n}") for n in range(40)))
        with watch.working():
            queue_sweep(watch.service, site)
            eventually(lambda: len(host.seen) > 20)
            server.crash()
            with pytest.raises(StoreError, match="cannot be used"):
                watch.links(site)
            server.start()
            eventually(lambda: watch.read(sweeps.find_sweep, site.id, 1).state == "completed", 60)
            assert [link.history.failures for link in watch.links(site).values()] == [1] * 40
            watch.later(DAY)
            eventually(lambda: set(watch.states(site).values()) == {"dead"}, 60)
    finally:
        watch.service.close()
        server.remove()
