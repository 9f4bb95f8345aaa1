import json
import subprocess
import sys

import pytest

PAGES = [
    {"path": "/docs/installation/", "title": "Installation"},
    {"path": "/de/docs/installation/", "title": "Installieren"},
    {"path": "/server/logging/", "title": "Logging \x1b[2J"},
    {"path": "/client/logging/", "title": "Logging"},
]
ENTRY = '192.0.2.1 - - [01/Jun/2010:08:00:00 +0000] "GET {} HTTP/1.1" 404 169\n'
LOG = "".join(map(ENTRY.format, ["/logging", "/docs/instalation", "/docs/instalation", "/.env"]))


@pytest.fixture
def suggest(write):
    write({"pages.jsonl": "".join(json.dumps(page) + "\n" for page in PAGES), "access.log": LOG})

    def suggest(*arguments, stdin="", before="pass"):
        program = f"import sys; {before}; from mendlink.cli.main import main; main()"
        command = [sys.executable, "-c", program, "suggest", "--pages", "pages.jsonl", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")

    return suggest


def test_json_answers_every_path_in_order(suggest):
    done = suggest("--format", "json", "/qqq", "-", stdin="\ufeff/docs/installation.html\r\n\r\n/logging\r\n")
    nothing, sure, unsure = json.loads(done.stdout)["suggestions"]
    assert done.returncode == 0
    assert nothing == {"path": "/qqq", "candidates": [], "redirect": None}
    assert sure["redirect"] == "/docs/installation/"
    assert sure["candidates"][0] == {"path": "/docs/installation/", "title": "Installation", "score": 1}
    assert (unsure["path"], unsure["redirect"]) == ("/logging", None)


def test_text_says_what_is_sure_and_keeps_titles_harmless(suggest):
    shown = suggest("/docs/installation.html", "/logging", "/qqq", "/client/logging/", "--language", "en").stdout
    assert "redirect 100%  /docs/installation/  Installation" in shown
    assert "Logging \\x1b[2J" in shown
    assert "no page is like it" in shown
    assert "is itself among the pages" in shown
    assert shown.endswith("4 paths against 4 pages: 1 sure enough to redirect.\n")


def test_language_chooses_the_translation(suggest):
    assert "/de/docs/installation/" in suggest("--language", "de", "/docs/instalation").stdout


def test_logs_are_added_up_most_frequent_first(suggest):
    done = suggest("--log", "access.log", "--log", "-", "--top", "1", "--format", "json", stdin=LOG)
    assert [(row["path"], row["hits"]) for row in json.loads(done.stdout)["suggestions"]] == [("/docs/instalation", 4)]
    assert "6 requests for 2 missing pages; left out 2" in done.stderr


def test_one_unreadable_log_does_not_cost_the_others(suggest):
    done = suggest("--log", "absent.log", "--log", "access.log")
    assert done.returncode == 2
    assert "absent.log: cannot read the log" in done.stderr
    assert "/docs/instalation  (2 requests)" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ((), "", "Give a missing PATH"),
        (("-",), "", "no path on stdin"),
        (("-",), LOG, "use --log -"),
        (("/a", "--pages", "absent"), "", "absent: cannot read the pages"),
        (("/a", "--semantic"), "", "install --force '.[semantic]'"),
    ],
)
def test_what_cannot_be_done_is_explained(suggest, arguments, stdin, message):
    done = suggest(*arguments, stdin=stdin, before="sys.modules['numpy'] = None")
    assert done.returncode == 2
    assert message in done.stderr


def test_the_base_install_is_enough(suggest):
    assert "redirect" in suggest("/docs/instalation", before="sys.modules['numpy'] = None").stdout
