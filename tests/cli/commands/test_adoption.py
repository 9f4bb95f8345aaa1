"""--output, --baseline and .lycheeignore, through the command line."""

import json
import subprocess
import sys
from pathlib import Path


def check(*arguments):
    return subprocess.run([sys.executable, "-m", "mendlink", "check", *arguments], capture_output=True, text=True)


def test_one_run_writes_every_format_and_still_tells_the_terminal(write):
    write({"docs/a.md": "[x](gone.md)"})
    names = [f"r.{ending}" for ending in ("json", "csv", "md", "html", "xml", "sarif", "txt")]
    done = check("docs", "--offline", *(f"--output={name}" for name in names))
    assert done.returncode == 1
    assert "gone.md" in done.stdout
    assert all("gone.md" in Path(name).read_text(encoding="utf-8") for name in names)


def test_a_bad_destination_is_told_before_any_request(write, web):
    host = web.host()
    write({"a.md": f"[x]({host.url('/a')})"})
    done = check("a.md", "--output=missing/r.json")
    assert (done.returncode, host.seen) == (2, [])
    assert "no folder missing" in done.stderr


def test_a_baseline_lets_old_breakage_pass_and_stops_new(write):
    write({"a.md": "[x](gone.md)"})
    options = "a.md", "--offline", "--baseline=known.json"
    assert check(*options).returncode == 2
    assert check(*options, "--write-baseline").returncode == 0
    assert json.loads(Path("known.json").read_bytes())["links"] == {"gone.md": ["a.md"]}
    write({"a.md": "# New\n\nMoved: [x](gone.md)"})
    assert check(*options).returncode == 0
    write({"a.md": "[x](gone.md) [y](new.md)"})
    assert check(*options).returncode == 1


def test_lycheeignore_keeps_a_link_from_being_asked_for(write, web):
    host = web.host()
    write({"a.md": f"[x]({host.url('/private/7')})", ".lycheeignore": r"/private/[[:digit:]]\z"})
    assert (check("a.md").returncode, host.seen) == (0, [])
