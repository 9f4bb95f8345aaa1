import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repository import commit
from tests.support.save_page_now import KEYS, SECRET, SavePageNow, error
from tests.support.watching import eventually
from tests.support.web import page


@pytest.fixture
def archive(web, monkeypatch):
    monkeypatch.setenv("MENDLINK_ARCHIVE_KEYS", KEYS)
    monkeypatch.setenv("MENDLINK_SOFT_404", "false")
    return SavePageNow(web)


@pytest.fixture
def host(web):
    return web.host({"/dead": 404}, otherwise=page())


def post(date, *links):
    return f"---\ndate: {date}\n---\n" + "".join(f"[a]({link})\n" for link in links)


def test_it_captures_live_outside_pages_newest_link_first(cli, write, web, host, archive, monkeypatch):
    old, kept, dated, new, refused = (host.url(f"/{name}") for name in ("old", "kept", "dated", "new", "refused"))
    own, with_password = web.host(otherwise=page()), host.url("/members").replace("//", "//ann:hunter2@")
    archive.add(kept, "20150102")
    archive.refusals[refused] = [error("blocked-url")]
    write({"a.md": post("2015-01-01", old, kept, refused, host.url("/dead"), own.url("/us"), with_password)})
    write({"b.md": f"[a]({dated}#part) ![b]({host.url('/logo')})"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2019-01-01T00:00:00Z")
    commit()
    write({"c.md": f"<{new}>"})
    flags = *archive.flags, "--base-url", own.url()

    dry = cli("preserve", "--dry-run", *flags, env=os.environ | {"MENDLINK_ARCHIVE_KEYS": ""})
    assert (
        "7 outside pages: 4 to capture, 1 already in the archive, 1 not sent to the archive, 1 not known" in dry.stderr
    )
    assert dry.returncode == 0 and not any(request.path.startswith("/save") for request in archive.host.seen)

    first = cli("preserve", "--limit", 1, *flags)
    assert (first.returncode, archive.submitted) == (1, [new])
    assert f"captured       {new}  {archive.url}/" in first.stdout
    assert "--limit 1 is reached" in first.stderr

    second = cli("preserve", "-f", "json", *flags)
    results = {each["url"]: each["result"] for each in json.loads(second.stdout)["pages"]}
    assert (second.returncode, archive.submitted) == (0, [new, dated, old, refused])
    assert [results[url] for url in (new, old, refused)] == ["has-copy", "captured", "refused"]
    assert not any("members" in request.path for request in archive.host.seen)
    stored = b"".join(file.read_bytes() for file in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if file.is_file())
    assert stored and SECRET.encode() not in stored


def test_a_crawled_sites_own_pages_are_left_alone(cli, web, host, archive):
    site = web.host({"/": page(body=f'<a href="/b">b</a> <a href="{host.url("/a")}">a</a>'), "/b": page("B")})
    assert cli("preserve", site.url(), *archive.flags).returncode == 0
    assert archive.submitted == [host.url("/a")]


def test_an_interrupted_run_is_resumed(cli, write, host, archive):
    write({"a.md": post("2020-01-01", host.url("/a"))})
    archive.polls = 10**6
    command = [sys.executable, "-m", "mendlink", "preserve", *archive.flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            eventually(lambda: any(archive.running.values()), 90)
        finally:
            process.send_signal(signal.SIGINT)
        assert "1 still being captured" in process.communicate()[1]
    archive.polls = 0
    assert "1 captured" in cli("preserve", *archive.flags).stderr
    assert (process.returncode, archive.submitted) == (130, [host.url("/a")])


def test_wrong_keys_are_an_error_that_does_not_show_them(cli, write, host, archive):
    write({"a.md": post("2020-01-01", host.url("/a"), host.url("/b"))})
    done = cli("preserve", *archive.flags, env=os.environ | {"MENDLINK_ARCHIVE_KEYS": "someone:mistyped"})
    assert done.returncode == 2 and "refuses the keys" in done.stderr and "mistyped" not in done.stdout + done.stderr


def test_a_settings_file_that_nobody_named_cannot_say_where_the_keys_go(cli, write, archive):
    write({"mendlink.toml": f'archive-save-url = "{archive.host.url("/save")}"', "a.md": "text"})
    done = cli("preserve", "--archive-url", archive.url)
    assert done.returncode == 2 and "says where the keys are sent" in done.stderr


def test_a_site_has_a_switch(cli):
    assert "captures need keys" in cli("site", "add", "docs", "--preserve").stderr
    assert "preserve    on" in cli("site", "list").stdout
    assert "Preserving is on: captures need keys" in cli("sweep", "docs").stdout
    assert "preserve" not in cli("site", "edit", "docs", "--no-preserve").stdout
