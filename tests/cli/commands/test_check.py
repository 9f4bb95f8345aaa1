import json
import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.programs import free_port
from tests.support.web import HANG, page

QUICK = ("--host-interval", "0", "--retries", "0")


def test_failures_are_gathered_explained_and_summed_up(cli, web, write):
    host, dead = web.host({"/ok": page(), "/shut": 403}), f"127.0.0.2:{free_port()}"
    write(
        {
            "a.md": f"[a]({host.url('/gone')}) [b]({host.url('/ok')})\n\n<http://{dead}/1>\n[c]({host.url('/shut')})\n",
            "b.md": f"<http://{dead}/2>\n[d]({host.url('/gone#x')})\n",
        }
    )
    done = cli("check", *QUICK)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout[done.stdout.index("Could not") : done.stdout.index("hint:")] == (
        "Could not be verified: 1 link, which may well be fine\n"
        "  1 × request turned down (403)\n"
        f"      a.md:4:1  {host.url('/shut')}  The server answers 403 Forbidden.\n\n"
        f"a.md:1:1  {host.url('/gone')}\n"
        f"b.md:2:1  {host.url('/gone#x')}\n"
        "  broken: The server answers 404 Not Found.\n\n"
        f"a.md:3:1  http://{dead}/1\n"
        f"b.md:1:1  http://{dead}/2\n"
        f"  unreachable: {dead} refuses connections.\n\n"
        "4 links fail. 6 links in 2 documents: 1 ok, 2 broken, 2 unreachable, 1 unverified.\n"
        "  2  not found (404)\n"
        "  2  connection refused\n"
    )


def test_the_json_report(cli, write):
    write({"a.md": "see [the text](gone.md) and <https://site.org/>"})
    report = json.loads(cli("check", "--offline", "--format", "json").stdout)
    (link,) = report["links"]
    assert (report["version"], report["summary"]["skipped"], link["verdict"], link["standing"]) == (
        1,
        1,
        "broken",
        "failing",
    )
    assert link["occurrences"] == [
        {"source": "a.md", "line": 1, "column": 5, "written": "gone.md", "text": "the text", "kind": "link"}
    ]
    assert len(json.loads(cli("check", "--offline", "--format", "json", "--all").stdout)["links"]) == 2


@pytest.mark.parametrize(
    ("fail_on", "status", "code"), [("broken", 503, 0), ("none", 404, 0), ("broken,unverified", 403, 1)]
)
def test_fail_on(cli, web, fail_on, status, code):
    assert (
        cli("check", "-", "--fail-on", fail_on, *QUICK, input=web.host(otherwise=status).url("/a")).returncode == code
    )


@pytest.mark.parametrize("pattern", [r"gone\.md$", "^/api/"])
def test_exclude_matches_the_url_or_the_link_as_written(cli, write, pattern):
    write({"a.md": "[a](/api/gone.md)"})
    assert [cli("check", *flags).returncode for flags in ((), ("--exclude", pattern))] == [1, 0]


def test_a_refused_localhost_is_an_example_in_prose_but_not_in_a_list(cli, write):
    url = f"http://127.0.0.1:{free_port()}/"
    write({"a.md": f"Open {url} now.", "b.txt": url})
    assert [cli("check", name, *QUICK).returncode for name in ("a.md", "b.txt")] == [0, 1]


def test_a_missing_input_is_named_and_the_rest_is_checked(cli, write):
    write({"a.md": "[a](gone.md)"})
    done = cli("check", "a.md", "typo.md")
    assert done.returncode == 2 and "gone.md" in done.stdout and "error: typo.md" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "nothing to read"),
        (("typo.md",), "typo.md"),
        (("http://[bad/",), "not a valid URL"),
        (("--offline", "https://site.org/"), "--offline"),
        (("a.md", "-o", "a.md"), "is an input"),
        (("--retries", "few"), "expected a whole number"),
        (("--timeout", "soon"), "not a duration"),
        (("--fail-on", "borken"), "choose from"),
        (("--exclude", "("), "not a regular expression"),
    ],
)
def test_what_cannot_be_done_is_one_line_and_exit_2(cli, arguments, cause):
    done = cli("check", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr


def test_strangers_text_and_secrets_stay_out_of_the_terminal(cli, web, write):
    link = web.host().url("/a").replace("//", "//me:s3cret@")
    write({"a.html": f'<a href="x\x1b[2J##[error]y">a</a><a href="{link}">{link}</a>'})
    for format in "terminal", "json":
        assert not re.search(r"\x1b|s3cret|##\[", cli("check", "--format", format, *QUICK).stdout)


def test_a_closed_pipe_is_no_error(write):
    write({"a.md": "".join(f"[a](gone{n}.md)\n" for n in range(3000))})
    with subprocess.Popen([sys.executable, "-m", "mendlink", "check"], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_prints_what_is_known(web, write):
    reached = threading.Event()
    host = web.host({"/slow": lambda request: reached.set() or HANG})
    write({"a.md": f"<{host.url('/gone')}> <{host.url('/slow')}>"})
    command = [sys.executable, "-m", "mendlink", "check", "--host-concurrency", "1"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, err) == (130, "")
    assert "404 Not Found" in out and "stopped early" in out


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--version"], {"msgspec", "asyncio"}),
        (["check", "--offline", "a.md"], {"asyncio", "pycurl", "sqlalchemy", "rich", "turbohtml", "yaml", "docutils"}),
        (["check", "--offline", "a.md"], {"ada_url", "json"}),
    ],
)
def test_start_up_imports_nothing_that_it_does_not_use(write, arguments, unused):
    write({"a.md": "# A\n[a](#a) <https://site.org/>"})
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mendlink", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0 and not unused & set(re.findall(r"\| +(\w+)", done.stderr))


def test_a_named_sitemap_that_breaks_before_its_first_link_is_no_success(cli, write):
    write({"sitemap.xml": "<urlset><url><loc>https://site.org/a"})
    assert [cli("check", "--offline", *inputs).returncode for inputs in (["sitemap.xml"], [])] == [2, 0]
