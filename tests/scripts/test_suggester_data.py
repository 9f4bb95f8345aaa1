import json
import lzma
import subprocess
import sys
from pathlib import Path

from tests.support.repository import commit, git

SCRIPT = Path(__file__).parents[2] / "scripts/build_suggester_data.py"


def build(pinned):
    Path("sites.toml").write_text(
        f'[[fit]]\nname = "a/b"\ncommit = "{pinned}"\nroutes = {{ "docs/" = "/{{path}}/" }}\nrules = ["_redirects"]\n'
    )
    command = [sys.executable, SCRIPT, "./{}/..", "data", "--sites", "sites.toml"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_data_are_the_pages_and_redirects_of_the_pinned_commit(write):
    pages = {f"docs/{name}.md": f"# {name}" for name in ("tides", "knots")}
    team = "---\ntitle: Our crew\naliases: [/our-crew/]\n---\nWe sail."
    rules = "/people /our-crew\n/tides /team\n/blog/* /team\n/lost /nowhere\n"
    write({**pages, "docs/team.md": team, "_redirects": rules, "a+b/.keep": ""})
    commit()
    git("tag", "pinned")
    write({"docs/team.md": "# Rewritten"})
    commit()
    assert build("pinned").returncode == 0
    first = Path("data/fit.json.xz").read_bytes()
    (site,) = json.loads(lzma.decompress(first))
    assert {pair["from"]: pair["to"] for pair in site["moved"]} == {"/our-crew/": "/team/", "/people": "/team/"}
    assert {"path": "/team/", "title": "Our crew", "text": "We sail."} in site["pages"]
    assert len(site["gone"]) == 1
    assert sorted([*site["gone"], *(page["path"] for page in site["pages"])]) == ["/knots/", "/team/", "/tides/"]
    assert build("pinned").returncode == 0
    assert Path("data/fit.json.xz").read_bytes() == first
    assert "a/b: cannot read commit" in build("0" * 40).stderr
