"""A signed-in crawl of a real DokuWiki, which deletes a file on a plain request for a link in an admin's page."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

import mendlink
from tests.support.isolation import isolated
from tests.support.programs import free_port, missing, need
from tests.support.watching import eventually

PAGES = {
    "start": "[[tides]] [[tides#nope]] [[crew:log]] {{chart.png}}",
    "tides": "Mud.",
    "crew/log": "[[crew:log#gone]]",
}


def install(visitors):
    if not Path("/usr/share/dokuwiki").is_dir():
        missing("needs Debian's dokuwiki")
    wiki = Path(shutil.copytree("/usr/share/dokuwiki", "wiki", ignore_dangling_symlinks=True)).resolve()
    shutil.copytree("/etc/dokuwiki", wiki / "conf", ignore_dangling_symlinks=True)
    (wiki / "inc/preload.php").unlink()
    for name in "pages/crew attic media media_attic media_meta meta cache index locks tmp log".split():  # noqa: SIM905
        (wiki / "data" / name).mkdir(parents=True)
    settings = {"savedir": f"'{wiki}/data'", "useacl": 1, "superuser": "'owner'", "updatecheck": 0, "dnslookups": 0}
    (wiki / "conf/local.php").write_text("<?php " + "".join(f"$conf['{k}']={v};" for k, v in settings.items()))
    (wiki / "conf/acl.auth.php").write_text(f"*\t@ALL\t{visitors}\ncrew:*\t@ALL\t0\n")
    (wiki / "conf/users.auth.php").write_text(f"owner:{hashlib.md5(b'ahoy').hexdigest()}:Owner:o@example.org:user\n")
    for name, text in PAGES.items():
        (wiki / f"data/pages/{name}.txt").write_text(f"====== {name} ======\n{text}\n")
    shutil.copy(wiki / "lib/tpl/dokuwiki/images/logo.png", wiki / "data/media/chart.png")
    shutil.copy(wiki / "data/media/chart.png", wiki / "data/media/spare.png")
    return wiki


def contents(wiki):
    files = (path for name in ("data/pages", "data/media", "conf") for path in (wiki / name).rglob("*"))
    return {path: path.read_bytes() for path in files if path.is_file()}


def answers(client):
    try:
        return client.get("/doku.php")
    except httpx.TransportError:
        return None


@isolated
@pytest.mark.parametrize("visitors", [1, 0], ids=["public", "walled"])
def test_an_admins_crawl_reads_private_pages_and_changes_nothing(visitors):
    wiki, address = install(visitors), f"127.0.0.1:{free_port()}"
    server = subprocess.Popen([need("php"), "-S", address, "-t", wiki], stderr=subprocess.DEVNULL)
    try:
        # DokuWiki ties a session to these headers.
        with httpx.Client(base_url=f"http://{address}", headers={"User-Agent": "mendlink (link checker)"}) as client:
            eventually(lambda: answers(client))
            client.post("/doku.php", data={"do": "login", "u": "owner", "p": "ahoy"})
            cookies = [f"{name}={value}" for name, value in client.cookies.items()]
        before = contents(wiki)
        options = {"cache": False, "obey_robots": False, "exclude": [r"^https?://(?!127\.0\.0\.1)"], "max_pages": 200}
        report = mendlink.check(f"http://{address}/", cookies=cookies, **options)
    finally:
        server.terminate()
        server.wait()
    assert contents(wiki) == before
    assert {"nope", "gone"} <= {link.url.partition("#")[2] for link in report.failures}
    assert any(link.reason == "possible-action" for link in report.links)
