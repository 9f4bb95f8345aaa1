"""Real `mendlink worker` processes."""

import json
import signal
import subprocess
import sys
import threading
from itertools import pairwise

import pytest

from mendlink.store.queries import sweeps, views
from mendlink.store.records import ChannelKind
from mendlink.watch.notify.channels import add_channel
from mendlink.watch.sweeps import queue_sweep
from tests.support.watching import Watch, eventually

INTERVAL = 0.3


@pytest.fixture
def start_worker(tmp_path, write):
    started = []
    write({"mendlink.toml": "archive = false\nsoft_404 = false\nconfirm_after = 0\nallow_networks = ['127.0.0.0/8']"})

    def start(url):
        log = tmp_path / f"worker{len(started)}.log"
        with log.open("w") as file:
            command = [sys.executable, "-m", "mendlink", "worker", "--db", url, f"--host-interval={INTERVAL}"]
            started.append(worker := subprocess.Popen(command, stderr=file))
        worker.events = lambda: [json.loads(line) for line in log.read_text().split("\n")[:-1]]
        return worker

    yield start
    for worker in started:
        worker.kill()
        worker.wait()


def test_a_worker_killed_mid_sweep_costs_nothing_but_time(postgres_url, start_worker, web):
    hosts, hook = [web.host(address=f"127.0.0.{n}") for n in range(2, 14)], web.host(otherwise=204)
    urls = [host.url(f"/{n}") for host in hosts for n in range(5)]
    watch = Watch(postgres_url, confirm_after=0)
    site = watch.citing(*urls)
    add_channel(watch.service, site, ChannelKind.WEBHOOK, hook.url("/hook"))
    watch.sweep(site)
    for host in hosts:
        host.seen.clear()
    workers = [start_worker(postgres_url) for _ in range(2)]
    names = [eventually(worker.events)[0]["worker"] for worker in workers]

    queue_sweep(watch.service, site, everything=True)
    eventually(lambda: watch.read(views.totals, site)["dead"] > 0)
    busy = watch.read(lambda db: db.exec_driver_sql("SELECT min(holder) FROM host_lease").scalar())
    workers[names.index(busy)].send_signal(signal.SIGKILL)
    assert not watch.read(sweeps.find_sweep, site.id, 2).is_over

    eventually(lambda: watch.read(sweeps.find_sweep, site.id, 2).state == "completed" and hook.seen, 60)
    for link in watch.links(site).values():
        assert (link.state, link.history.failures, len(watch.read(views.history, link))) == ("dead", 2, 2)
    for host in hosts:
        assert min(later.at - earlier.at for earlier, later in pairwise(host.seen)) > 0.75 * INTERVAL
    watch.sweep(site, everything=True)
    told = [link["url"] for request in hook.seen for link in json.loads(request.body)["data"]["dead"]["links"]]
    assert sorted(told) == sorted(urls)
    watch.service.close()


def test_sigterm_lets_the_checks_under_way_end(watch, database_url, start_worker, web):
    answer = threading.Event()
    host = web.host(otherwise=lambda request: answer.wait(20) and 200)
    site = watch.citing(*(host.url(f"/{n}") for n in range(40)))
    worker = start_worker(database_url)
    eventually(lambda: len(host.seen) > 1)
    worker.terminate()
    eventually(lambda: any(line["event"] == "worker.draining" for line in worker.events()))
    answer.set()
    assert worker.wait(15) == 0
    assert 0 < watch.read(views.totals, site)["healthy"] == len(host.seen) - 1 < 10
    assert [line["level"] for line in worker.events()] == ["info"] * 3
    assert watch.read(lambda db: db.exec_driver_sql("SELECT count(*) FROM host_lease").scalar()) == 0


def test_workers_that_start_at_once_on_an_empty_database_all_run(database_url, start_worker, web):
    workers = [start_worker(database_url) for _ in range(3)]
    for worker in workers:
        eventually(worker.events, 60)
    watch, url = Watch(database_url), web.host(otherwise=200).url("/a")
    site = watch.citing(url)
    eventually(lambda: watch.states(site) == {url: "healthy"})
    watch.service.close()
    for worker in workers:
        worker.terminate()
    assert [worker.wait(15) for worker in workers] == [0, 0, 0]
    assert {line["level"] for worker in workers for line in worker.events()} == {"info"}
