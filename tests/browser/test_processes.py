import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.rendering import application, links_of, quick, router
from tests.support.watching import eventually
from tests.support.web import page


@pytest.mark.parametrize(
    "harm",
    [
        "for (;;) {}",
        "for (const all = [];;) all.push(new Array(1e6).fill({}))",
        "for (const all = [];;) all.push(new Uint8Array(1e8).fill(1))",
    ],
)
def test_a_page_that_spins_or_eats_memory_costs_one_unverified(web, harm):
    bad, good = application(web, harm), application(web)
    links = links_of(bad.url("/a"), good.url("/tides"), soft_404=False, timeout=15 if "push" in harm else 8)
    assert [link.verdict for link in links] == ["unverified", "ok"]
    assert "A browser could not settle it" in links[0].detail


def test_the_browser_is_restarted_after_a_crash(web):
    killed = []

    def kill_the_browser_once(_):
        for process in [] if killed else psutil.Process().children(recursive=True):
            if "--remote-debugging-pipe" in process.cmdline() and not any(
                "--type=" in each for each in process.cmdline()
            ):
                killed.append(process.kill())
        return page()

    host = application(web, f"fetch('/data').then(() => {{ {router()} }})", {"/data": kill_the_browser_once})
    assert links_of(host.url("/tides"), soft_404=False)[0].verdict == "ok" and killed


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_is_left(web, write, how):
    host = application(web, "fetch('/running').then(() => { for (;;) {} })")
    write({"links.txt": host.url("/a")})
    quick()
    command = [sys.executable, "-m", "mendlink", "check", "links.txt", "--render=doubts"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as running:
        eventually(lambda: host.asked("/running"), 60)
        started = psutil.Process(running.pid).children(recursive=True)
        running.send_signal(how)
        assert "Traceback" not in running.communicate(timeout=60)[1]
    assert len(started) > 2
    eventually(lambda: not any(map(is_running, started)), 60)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_missing_browser_is_one_line(cli, write, monkeypatch):
    write({"a.md": ""})
    done = cli("check", "--render=doubts", "--browser=/nowhere/chrome")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "/nowhere/chrome is not a program" in done.stderr
    monkeypatch.setenv("PATH", "")
    assert "install one" in cli("check", "--render=all").stderr


def test_a_browser_that_does_not_start_fails_the_run(web, cli, write):
    write({"links.txt": application(web).url("/tides")})
    done = cli("check", "links.txt", "--render=doubts", "--browser=false")
    assert done.returncode == 2 and "does not start" in done.stdout


def test_a_projects_settings_file_cannot_name_a_program(cli, write):
    write({"mendlink.toml": 'render = "doubts"\nbrowser = "./run.sh"', "a.md": ""})
    done = cli("check")
    assert done.returncode == 2 and "set it by --browser or MENDLINK_BROWSER" in done.stderr


def test_nothing_is_imported_without_the_setting(web, write):
    write({"links.txt": application(web).url("/tides")})
    code = "import sys, mendlink; mendlink.check('links.txt'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "pycurl" in loaded and not [name for name in loaded if name.startswith(("playwright", "mendlink.browser"))]
