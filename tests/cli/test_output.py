import os
import subprocess
import sys
from pathlib import Path

import pytest

from mendlink.cli.output import Output, plan_outputs, write_reports
from mendlink.model import MendlinkError
from tests.support.reports import varied


@pytest.mark.parametrize(
    ("formats", "outputs", "plan"),
    [
        ("", "", "terminal>-"),
        ("JSON", "", "json>-"),
        ("json json", "", "json>-"),
        ("json", "-", "json>-"),
        ("json", "r.json", "json>r.json terminal>-"),
        ("", "r.HTML r.sarif.json r.txt", "html>r.HTML sarif>r.sarif.json terminal>r.txt terminal>-"),
        ("github", "r.xml", "junit>r.xml github>-"),
        ("json", "r.html", "html>r.html json>-"),
        ("sarif", "r.json", "sarif>r.json terminal>-"),
        ("sarif", "a.json b.sarif", "json>a.json sarif>b.sarif terminal>-"),
        ("csv md", "a b.txt", "csv>a markdown>b.txt terminal>-"),
        ("github json", "r.out", "json>r.out github>-"),
        ("html,csv", "r.csv r.html", "csv>r.csv html>r.html terminal>-"),
    ],
)
def test_formats_are_paired_with_destinations(formats, outputs, plan):
    planned = plan_outputs(formats.split(), outputs.split())
    assert [f"{output.format}>{output.path}" for output in planned] == plan.split()


@pytest.mark.parametrize(
    ("formats", "outputs", "message"),
    [
        (["yaml"], [], "unknown format 'yaml'; choose from terminal, json"),
        (["json", "csv"], [], "json and csv cannot share stdout"),
        ([], ["r.pdf"], "cannot tell the format"),
        ([], ["missing/r.json"], "there is no folder missing"),
        (["json"], ["."], "not a file's name"),
        (["json"], [""], "not a file's name"),
    ],
)
def test_mistakes_are_told_before_the_run(formats, outputs, message):
    with pytest.raises(MendlinkError, match=message):
        plan_outputs(formats, outputs)


def test_planning_leaves_an_earlier_report_alone(write):
    write({"r.json": "earlier"})
    plan_outputs([], ["r.json", "new.html"])
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"r.json": "earlier"}


def test_one_failed_write_does_not_cost_the_other_reports():
    with pytest.raises(MendlinkError, match=r"gone/r\.xml: cannot write"):
        write_reports(varied(), [Output("junit", "gone/r.xml"), Output("csv", "r.csv")], everything=False)
    assert Path("r.csv").read_bytes().count(b'"\r\n') == 7


@pytest.mark.parametrize(("name", "said"), [("csv", "mendlink: warning: bad.md: It is not UTF-8.\n"), ("terminal", "")])
def test_problems_go_to_stderr_when_stdout_is_for_a_program(name, said, capsys):
    write_reports(varied(), [Output(name)], everything=False)
    assert capsys.readouterr().err == said


def test_the_github_format_adds_to_the_step_summary(write, monkeypatch, capsys):
    write({"summary": "Earlier.\n"})
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", os.path.abspath("summary"))
    write_reports(varied(), [Output("github")], everything=False)
    assert "::error file=docs/a.md" in capsys.readouterr().out
    assert Path("summary").read_text(encoding="utf-8").startswith("Earlier.\n\n# 3 links fail, and 1 source")


@pytest.mark.parametrize(
    ("is_terminal", "variable", "colored"),
    [(False, None, False), (True, None, True), (True, "NO_COLOR", False), (False, "FORCE_COLOR", True)],
)
def test_colour_is_for_terminals_and_never_for_files(is_terminal, variable, colored, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    if variable:
        monkeypatch.setenv(variable, "1")
    write_reports(varied(), plan_outputs([], ["r.txt"]), everything=False)
    assert ("\x1b[" in capsys.readouterr().out) is colored
    assert b"\x1b" not in Path("r.txt").read_bytes()


def test_a_failed_write_leaves_the_old_report_whole(write):
    resource = pytest.importorskip("resource")
    write({"a.md": "[a](gone.md)", "r.json": "old"})
    done = subprocess.run(
        [sys.executable, "-m", "mendlink", "check", "--offline", "--no-cache", "a.md", "-o", "r.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "r.json: cannot write the report" in done.stderr) == (2, True)
    assert (Path("r.json").read_text(), list(Path().glob(".mendlink-*"))) == ("old", [])
