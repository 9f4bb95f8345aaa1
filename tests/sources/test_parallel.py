import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from mendlink.sources import child_processes, parallel
from mendlink.sources.resolving.resolver import Resolver
from tests.run.test_short_report import outputs, random_site, report_of
from tests.support.documents import Scan

PATHS = [f"{n}.md" for n in range(1, 9)]
SITE = {
    "mkdocs.yml": "site_name: Tides\n",
    "a.ipynb": "{",
    **{f"docs/{n}.md": f"---\ndate: 2008-01-0{n}\n---\n# A\n!!! note\n\n    [x]({n + 1}.md#a)" for n in range(1, 9)},
    **{f"site/{n}.html": f"<p id=a><a href={n + 1}.html#a> é\n{n}</a><img src=x.png alt=y>" for n in range(1, 9)},
    "site/ignored.html": "<!-- mendlink: ignore-next-line -->\n<a href=x></a>\n<a href=y data-method=post></a>",
}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(params=["fork", "spawn"])
def three_processes(request, monkeypatch):
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("only Linux forks")
    monkeypatch.setattr(child_processes, "can_fork", lambda: request.param == "fork")
    monkeypatch.setattr(child_processes, "cores", lambda: 3)
    monkeypatch.setattr(parallel, "MIN_BYTES_A_PROCESS", 1)
    monkeypatch.setattr(parallel, "HEAD_START_BYTES", 0)
    monkeypatch.syspath_prepend(request.config.rootpath)
    return request.param


class ProcessId:
    """A `load` that tells which process called it, and with `dies` ends any but the one that made it."""

    def __init__(self, dies=False):
        self.parent, self.dies = os.getpid(), dies

    def __call__(self, path):
        if self.dies and os.getpid() != self.parent:
            os._exit(1)
        return str(os.getpid())


def processes_used(**options):
    loaded = parallel.load_all(PATHS, ProcessId(**options))
    assert list(loaded) == PATHS
    return len(set(loaded.values()))


def test_several_processes_give_what_one_gives(write, three_processes, monkeypatch):
    write(SITE)
    parsed_here, parse = [], Resolver.parse
    monkeypatch.setattr(Resolver, "parse", lambda *given: parsed_here.append(given[1]) or parse(*given))
    shared = Scan(with_text=True)
    assert len(parsed_here) < len(SITE) - 6
    monkeypatch.setattr(child_processes, "cores", lambda: 1)
    alone = Scan(with_text=True)
    assert (shared.scanned, shared.problems, shared.notes) == (alone.scanned, alone.problems, alone.notes)
    assert "9.md#a" in shared.broken


def test_several_processes_count_what_one_counts(write, three_processes, monkeypatch):
    write(random_site(0))
    shared = outputs(report_of(short=True))
    monkeypatch.setattr(child_processes, "cores", lambda: 1)
    assert shared == outputs(report_of(short=False))


def test_the_share_of_a_process_that_dies_is_done_again(write, three_processes):
    write(dict.fromkeys(PATHS, "a"))
    assert (processes_used(), processes_used(dies=True)) == (3, 1)


@pytest.mark.parametrize("three_processes", ["spawn"], indirect=True)
@pytest.mark.parametrize(
    ("name", "value"),
    [("frozen", True), ("executable", "/usr/bin/uwsgi"), ("executable", None), ("executable", "/no/python")],
)
def test_without_an_interpreter_one_process_does_it_all(write, three_processes, monkeypatch, name, value):
    write(dict.fromkeys(PATHS, "a"))
    monkeypatch.setattr(sys, name, value, raising=False)
    assert processes_used() == 1


@pytest.mark.parametrize("three_processes", ["spawn"], indirect=True)
def test_a_new_interpreter_imports_nothing_from_the_files_that_are_checked(write, three_processes, monkeypatch):
    write(dict.fromkeys(PATHS, "a") | {"pickle.py": "open('imported', 'w')"})
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert processes_used() == 3
    assert not Path("imported").exists()


@pytest.mark.parametrize("three_processes", ["spawn"], indirect=True)
def test_a_small_job_is_done_before_a_new_interpreter_would_be_ready(write, three_processes, monkeypatch):
    write(dict.fromkeys(PATHS, "a"))
    monkeypatch.setattr(parallel, "HEAD_START_BYTES", 10_000)
    assert processes_used() == 1


def test_a_program_with_threads_is_not_forked():
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    can_fork = child_processes.can_fork()
    done.set()
    thread.join()
    assert not can_fork


@pytest.mark.parametrize(
    "call", ["check()", "threading.Thread(target=lambda: (threading.main_thread().join(), check())).start()"]
)
def test_a_program_without_a_main_guard_runs_once_even_after_its_main_thread_has_ended(write, call):
    program = """
import threading
import mendlink
from mendlink.sources import child_processes, parallel
from mendlink.sources.resolving.resolver import Resolver

child_processes.can_fork, child_processes.cores = lambda: False, lambda: 2
parallel.MIN_BYTES_A_PROCESS, parallel.HEAD_START_BYTES = 1, 0
parsed_here, parse = [], Resolver.parse
Resolver.parse = lambda *given: parsed_here.append(given[1]) or parse(*given)
print("ran", file=open("runs.log", "a"), flush=True)
check = lambda: print(len(mendlink.check("site", offline=True).failures), len(parsed_here) < 9)
"""
    write(SITE | {"program.py": program + call})
    done = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True, timeout=120)
    assert (done.stdout[:2], done.stderr, Path("runs.log").read_text()) == ("2 ", "", "ran\n")
    assert "True" in done.stdout or call != "check()"  # Python 3.12 starts no thread that late.
