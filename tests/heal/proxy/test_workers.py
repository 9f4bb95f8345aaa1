import contextlib
import signal
import subprocess
import sys

import psutil
import pytest

from mendlink.heal.not_found.overview import missing_paths
from tests.support.healing import MENDED, PAGE
from tests.support.programs import free_port
from tests.support.watching import eventually


@pytest.fixture
def proxy(site, web):
    site.publish()
    site.kill_the_usual()
    upstream, port = web.host({"/": PAGE}), free_port()
    command = ["proxy", "docs", "--upstream", upstream.origin, "--port", str(port), "--workers", "2", "--db", site.db]
    with psutil.Popen([sys.executable, "-m", "mendlink", *command], stderr=subprocess.PIPE, text=True) as process:
        process.port = port
        process.client = site.client(f"http://127.0.0.1:{port}", headers={"Connection": "close"})
        try:
            assert process.stderr.readline().startswith("Healing docs")
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def workers_of(proxy):
    return [child for child in proxy.children() if is_running(child) and "spawn_main" in " ".join(child.cmdline())]


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_dead_workers_are_replaced_and_all_write_what_they_saw_before_they_stop(site, proxy):
    eventually(lambda: len(workers_of(proxy)) == 2)
    for worker in (first := workers_of(proxy)):
        worker.kill()
    eventually(lambda: len(set(workers_of(proxy)) - set(first)) == 2)
    eventually(lambda: proxy.client.get("/").text == MENDED, 90)
    shown = sum("mendlink=go" in proxy.client.get("/logging").text for _ in range(10))
    workers = workers_of(proxy)
    proxy.send_signal(signal.SIGTERM)
    assert (proxy.wait(60), any(map(is_running, workers))) == (0, False)
    assert [each.missing.hits for each in site.watch.read(missing_paths, site.site, 0, 9).items] == [shown]
    log = proxy.stderr.read()
    assert (log.count("and is replaced"), "Traceback" in log) == (2, False)


def test_workers_end_when_their_parent_is_killed(proxy):
    assert proxy.client.get("/").status_code == 200
    workers = workers_of(proxy)
    proxy.kill()
    eventually(lambda: not any(map(is_running, workers)), 90)
