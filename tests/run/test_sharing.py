import os
import subprocess
import sys
import tempfile

import pytest
from click.testing import CliRunner

from mendlink.cli.main import cli
from mendlink.run import helpers, sharing
from mendlink.settings.check import CheckSettings
from tests.support.checking import report_of
from tests.support.tls import Certificate, serving
from tests.support.web import page

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows always uses one process")


@pytest.fixture(autouse=True)
def two_cores_and_short_lists(monkeypatch):
    monkeypatch.setattr(helpers, "MIN_LINKS_A_PROCESS", 2)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


@pytest.fixture
def hosts(web, write):
    hosts = [web.host({"/a": page()}, address=f"127.0.0.{n}") for n in (2, 3)]
    write({"links.txt": "\n".join(host.url(path) for host in hosts for path in ("/a", "/gone"))})
    return hosts


def test_a_host_belongs_to_one_process_and_pacing_keeps_all_in_one():
    links = {f"http://{host}:{port}/": True for host in "ab" for port in (1, 2)}
    shares = sharing.split_by_host(links, helpers.processes_for(len(links), CheckSettings(host_interval=0)))
    assert [list(share) for share in shares] == [["http://a:1/", "http://a:2/"], ["http://b:1/", "http://b:2/"]]
    assert sharing.split_by_host(links, helpers.processes_for(len(links), CheckSettings())) == [links]


def test_what_another_process_finds_and_learns_is_kept(hosts):
    assert [link.reason for link in report_of("links.txt", host_interval=0).links] == ["ok", "not-found"] * 2
    assert [host.asked("/a") for host in hosts] == [["HEAD"]] * 2
    hosts[1].seen.clear()
    report_of("links.txt", host_interval=0, cache_max_age=0)
    assert {request.path for request in hosts[1].seen} == {"/a", "/gone"}


def test_nothing_is_lost_if_the_other_process_cannot_run(hosts, monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert [link.reason for link in report_of("links.txt", host_interval=0).links] == ["ok", "not-found"] * 2


def test_a_frozen_program_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with helpers.Helpers() as others:
        assert others.start(1) == []


def test_the_other_process_trusts_the_same_and_leaves_no_file(web, write, root, tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    tempfile.gettempdir()  # This process keeps the folder that it has.
    monkeypatch.setenv("TMPDIR", str(temporary))
    pages = []
    for address in "127.0.0.2", "127.0.0.3":
        for issuer in root, Certificate("Stranger"):
            tls = serving(Certificate("host", issuer, hosts=[address]))
            pages.append(web.host({"/a": page()}, address=address, tls=tls).url("/a"))
    write({"links.txt": "\n".join(pages)})
    report = report_of("links.txt", host_interval=0, retries=0)
    assert [link.reason for link in report.links] == ["ok", "tls-untrusted"] * 2
    assert not list(temporary.iterdir())


def test_nothing_is_lost_if_the_other_process_ends_early(hosts, monkeypatch):
    monkeypatch.setattr(helpers, "_PROGRAM", "pass")
    assert [link.reason for link in report_of("links.txt", host_interval=0).links] == ["ok", "not-found"] * 2


def test_the_command_starts_a_helper_once_and_ends_it(hosts, monkeypatch):
    started = []
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    done = CliRunner().invoke(cli, ["check", "--host-interval", "0", "links.txt"])
    assert "2 ok, 2 broken" in done.output
    assert [each.returncode is not None for each in started if helpers._PROGRAM in " ".join(each.args)] == [True]
