import json
import os
import stat
import subprocess
import sys
import time

import pytest

from mendlink.model import MendlinkError
from mendlink.settings.service import ServiceSettings
from mendlink.watch.service import Service
from tests.support.mail import MailServer
from tests.support.watching import eventually
from tests.support.web import HANG

SETTINGS = "archive = false\nallow_networks = ['127.0.0.0/8']\nhost_interval = 0\nconfirm_after = 0\n"


def test_a_site_is_watched_with_no_set_up(cli, web, write):
    host = web.host()
    with MailServer() as mail:
        write({"docs/a.md": f"[a]({host.url('/a')})", "mendlink.toml": f"{SETTINGS}smtp_url = '{mail.url}'"})
        assert "Outbound checking is on" in cli("site", "add", "docs", "docs", "--email", "ann@example.org").stdout
        assert "Queued sweep 1" in cli("sweep", "docs", "--background").stdout
        assert host.seen == []
        assert "1 link: 1 failing" in cli("sweep", "docs").stdout
        assert "No web link was due" in cli("sweep", "docs").stdout
        assert cli("sweep", "docs", "--all").returncode == 1
    subjects = [message["Subject"] for message in mail.messages]
    assert subjects == ["docs: 1 broken link", "docs: 1 broken link (1 newly dead)"]
    [link] = json.loads(cli("report", "docs", "--format", "json").stdout)["links"]
    assert (link["standing"], link["occurrences"][0]["source"]) == ("dead", "docs/a.md")
    assert cli("report", "docs", "--org", "other").returncode == 2
    assert stat.S_IMODE(os.stat(f"{os.environ['XDG_DATA_HOME']}/mendlink/mendlink.sqlite3").st_mode) == 0o600


def test_a_site_is_edited_shown_without_its_secrets_and_removed(cli, write):
    write({"mendlink.toml": SETTINGS + "basic_auth = 'ann:sesame'"})
    cli("site", "add", "shop", "http://bob:sesame@127.0.0.1:9/", "--slack", "http://127.0.0.1:9/sesame")
    shown = cli("site", "edit", "shop", "--no-outbound", "--set", "healthy_every=2d", "--sweep-cron", "never").stdout
    assert all(text in shown for text in ("outbound    off", "healthy_every = 172800", "next sweep  never"))
    assert "basic_auth = (hidden)" in shown and "sesame" not in shown
    assert "healthy_every" not in cli("site", "edit", "shop", "--set", "healthy_every=").stdout
    cli("site", "remove", "shop")
    assert "No site is watched" in cli("site", "list").stdout


def test_a_sweep_that_is_told_to_end_keeps_what_it_found(cli, web, write):
    host = web.host({"/slow": HANG})
    write(
        {"links.txt": f"{host.url('/gone')}\n{host.url('/slow')}", "mendlink.toml": SETTINGS + "host_concurrency = 1"}
    )
    cli("site", "add", "docs", "links.txt")
    with subprocess.Popen([sys.executable, "-m", "mendlink", "sweep", "docs"]) as sweep:
        eventually(lambda: host.asked("/slow"))
        sweep.terminate()
    shown = cli("site", "list").stdout
    assert sweep.returncode == 143 and "1 failing, 1 pending" in shown and "it was stopped" in shown


def test_a_closed_pipe_leaves_no_site_half_added(cli):
    reading, writing = os.pipe()
    os.close(reading)
    add = [sys.executable, "-m", "mendlink", "site", "add", "docs", "--email", "ann@example.org"]
    done = subprocess.run(add, stdout=writing, stderr=subprocess.PIPE, timeout=60, check=False)
    os.close(writing)
    assert b"Traceback" not in done.stderr and "ann@example.org" in cli("site", "list").stdout


def test_a_site_with_its_own_way_of_checking_is_swept_with_256_file_descriptors(cli, web, write):
    resource = pytest.importorskip("resource")
    under_way, crowds = [], []

    def slowly(request):
        under_way.append(request)
        crowds.append(len(under_way))
        time.sleep(0.1)
        under_way.pop()
        return 200

    links = [web.host(otherwise=slowly, address=f"127.0.0.{n + 2}").url("/a") for n in range(100)]
    write({"links.txt": "\n".join(links), "mendlink.toml": SETTINGS + "soft_404 = false"})
    cli("site", "add", "docs", "links.txt", "--set", "anchors=false")
    done = subprocess.run(
        [sys.executable, "-m", "mendlink", "sweep", "docs"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert "100 links: 100 healthy" in done.stdout and done.stderr == ""
    assert max(crowds) <= 16  # However many slices there are.


@pytest.mark.parametrize("command", ["site add blog --email ann@example.org", "report docs", "sweep docs --background"])
def test_what_asks_nobody_loads_no_parser_checker_or_mailer(cli, command):
    cli("site", "add", "docs")
    traced = [sys.executable, "-X", "importtime", "-m", "mendlink", *command.split()]
    loaded = subprocess.run(traced, capture_output=True, text=True, timeout=60, check=True).stderr
    unused = ("mendlink.extract", "sources.scan", "engine.checker", "watch.notify.formats", "smtplib")
    assert [name for name in unused if name in loaded] == []


def test_a_refused_site_leaves_nothing_behind(cli):
    refused = cli("site", "add", "inner", "http://127.0.0.1:9/")
    assert refused.returncode == 2 and "allow_networks" in refused.stderr
    assert "not an e-mail address" in cli("site", "add", "inner", "--email", "ann").stderr
    assert "No site is watched" in cli("site", "list").stdout


@pytest.mark.parametrize(
    "db", ["mysql://ann:sesame@localhost/a", "postgresql://ann:sesame@127.0.0.1:9/a", "sqlite:///x"]
)
def test_a_database_that_cannot_be_used_is_named_without_its_password(cli, write, db):
    write({"x": "This is no database, but it is long enough to be taken for one."})
    done = cli("site", "list", "--db", db)
    assert done.returncode == 2 and "db" in done.stderr and "sesame" not in done.stderr


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pgqueuer", None)
    with pytest.raises(MendlinkError, match="needs the postgres extra"):
        Service(ServiceSettings(db="postgresql://127.0.0.1:9/a"))


def test_a_missing_address_and_a_period_without_its_unit_are_warned_of(cli, monkeypatch):
    warnings = cli("site", "add", "blog", "--set", "healthy_every=7").stderr
    assert "the site has no address" in warnings and "healthy_every is 7 seconds; for days, write 7d" in warnings
    assert cli("site", "add", "cms", "--base-url", "https://cms.localhost/", "--set", "failing_every=5m").stderr == ""
    monkeypatch.setenv("MENDLINK_RETENTION", "180")
    assert "retention is 180 seconds" in cli("site", "list").stderr
