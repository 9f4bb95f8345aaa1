"""Against a real pywb on loopback, serving a WARC that is made here."""

import base64
import datetime as dt
import gzip
import hashlib
import os
import socket
import subprocess
import time
import uuid

import pytest

from mendlink import Reason
from mendlink.net.gateway import Gateway
from mendlink.repair.archive import captures
from mendlink.repair.remedies import Remedies
from mendlink.run import loop
from mendlink.settings.fix import FixSettings
from tests.support.fixing import fix, plan, text_of
from tests.support.programs import free_port, need
from tests.support.web import Web, page


def record(url, day, status="200 OK", body="", headers="Content-Type: text/html", repeats=None):
    body = body.encode()
    http = f"HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + (
        b"" if repeats else body
    )
    fields = {
        "WARC-Type": "revisit" if repeats else "response",
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Target-URI": url,
        "WARC-Date": f"{day}T00:00:00Z",
        "WARC-Payload-Digest": "sha1:" + base64.b32encode(hashlib.sha1(body).digest()).decode(),
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(http),
    }
    if repeats:
        fields["WARC-Profile"] = "http://netpreserve.org/warc/1.0/revisit/identical-payload-digest"
        fields |= {"WARC-Refers-To-Target-URI": url, "WARC-Refers-To-Date": f"{repeats}T00:00:00Z"}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return gzip.compress(f"WARC/1.0\r\n{head}\r\n".encode() + http + b"\r\n\r\n")


def warc(site):
    tides, missing = page("Tides"), page("Page not found", "<p>Sorry.</p>")
    return b"".join(
        [
            record(site.url("/a"), "2006-03-01", body=tides),
            record(site.url("/a"), "2008-06-02", "404 Not Found", missing),
            record(site.url("/a"), "2008-07-10", body=page("Tides again")),
            record(site.url("/a"), "2015-01-01", body=page("Tides at last")),
            record(site.url("/revisit"), "2006-03-01", body=tides),
            record(site.url("/revisit"), "2008-07-10", body=tides, repeats="2006-03-01"),
            record(site.url("/soft"), "2006-03-01", body=tides),
            record(site.url("/soft"), "2008-07-10", body=missing),
            record(site.url("/moved"), "2008-07-10", body=tides),
            record(site.url("/moved"), "2012-05-05", "301 Moved", headers=f"Location: {site.url('/kept')}"),
            record(site.url("/pCL4f"), "2008-07-10", body=tides),
            record(site.url("/pCL4f"), "2012-05-05", "301 Moved", headers=f"Location: {site.url('/kept')}"),
            record(site.url("/Both"), "2008-06-02", body=page("Ropes")),
            record(site.url("/both"), "2008-07-10", body=tides),
            record(site.url("/caf%c3%a9?b=1&a=2"), "2008-07-10", body=tides),
            record(site.url("/gone"), "2006-03-01", body=tides),
            record(site.url("/gone"), "2012-05-05", "404 Not Found", missing),
            record(site.url("/a.png"), "2012-05-05", body="PNG", headers="Content-Type: image/png"),
            record(site.url("/a.css?v=1"), "2012-05-05", body="a{}", headers="Content-Type: text/css"),
        ]
    )


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    wayback, folder, port, web = need("wayback"), tmp_path_factory.mktemp("pywb"), free_port(), Web()
    manager = need("wb-manager", os.path.dirname(os.path.realpath(wayback)))
    site = web.host({"/": page("Welcome"), "/kept": page("Tides")})
    (folder / "a.warc.gz").write_bytes(warc(site))
    for command in ["init", "web"], ["add", "web", "a.warc.gz"]:
        subprocess.run([manager, *command], cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([wayback, "-b", "127.0.0.1", "-p", str(port)], cwd=folder, stderr=subprocess.DEVNULL) as pywb:
        try:
            while pywb.poll() is None and not is_listening(port):
                time.sleep(0.05)
            yield site, f"http://127.0.0.1:{port}/web"
        finally:
            pywb.kill()
            web.close()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("rows", [captures.HISTORY_ROWS, 1], ids=["whole history", "around the date"])
def test_links_are_mended_from_pywb(served, write, monkeypatch, rows):
    monkeypatch.setattr(captures, "HISTORY_ROWS", rows)
    site, archive = served
    mended = {
        "[a](@/a)": f"[a]({archive}/20080710000000/@/a)",
        "[b](@/revisit)": f"[b]({archive}/20080710000000/@/revisit)",
        "[c](@/soft)": f"[c]({archive}/20060301000000/@/soft)",
        "[d](@/moved)": "[d](@/kept)",
        "![e](@/a.png)": f"![e]({archive}/20120505000000id_/@/a.png)",
        "[g](@/pcL4f)": "[g](@/pcL4f)",
        "[h](@/both)": f"[h]({archive}/20080710000000/@/both)",
        "[i](@/caf%C3%A9?a=2&b=1)": f"[i]({archive}/20080710000000/@/caf%C3%A9?a=2&b=1)",
        "[f](@/never) [similar](@/a.css?v=2)": "[f](@/never) [similar](@/a.css?v=2)",
    }
    write({"2008-06-01-a.md": "\n".join(mended).replace("@", site.origin)})
    flags = [f"--archive-url={archive}", "--archive-interval=0", "--host-interval=0"]
    fix("--write", *flags)
    assert text_of("2008-06-01-a.md") == "\n".join(mended.values()).replace("@", site.origin)
    again = plan(*flags)
    assert (again["changes"], [left["obstacle"] for left in again["left"]]) == ([], ["no-remedy"] * 3)


@pytest.mark.parametrize("rows", [captures.HISTORY_ROWS, 1], ids=["whole history", "latest"])
def test_pywb_gives_a_second_sign(served, monkeypatch, rows):
    monkeypatch.setattr(captures, "HISTORY_ROWS", rows)
    monkeypatch.setattr("mendlink.repair.remedies.RECENT_SECONDS", 100 * 365 * 86400)
    site, archive = served
    settings = FixSettings(archive_url=archive, archive_interval=0, host_interval=0)

    async def signs(*paths):
        async with Gateway(settings) as gateway:
            remedies, last_ok = Remedies(gateway, settings, None), dt.datetime(2010, 1, 1, tzinfo=dt.UTC).timestamp()
            return [await remedies.archive_sign(site.url(path), Reason.REFUSED, last_ok) for path in paths]

    assert loop.run(signs("/a", "/moved", "/gone", "/soft", "/revisit")) == [
        "",
        "",
        "The archive found it gone too, on 2012-05-05.",
        "The archive found it gone too, on 2008-07-10.",
        "The archive has no good copy since 2010-01-01.",
    ]
