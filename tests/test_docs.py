"""The reference is held to the code."""

import importlib
import re
from pathlib import Path

import msgspec

from mendlink import Reason
from mendlink.settings.load import _GROUPS, known_keys, load
from scripts import write_reference

ROOT = Path(__file__).parent.parent
TEXT = write_reference.REFERENCE.read_text("utf-8")


def rows(heading):
    section = TEXT.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \| ?`?(.*?)`? ?\|", section, re.MULTILINE))


def test_every_setting_is_listed():
    assert rows("Settings").keys() == known_keys()


def test_every_default_is_the_one_listed(monkeypatch):
    groups = [getattr(importlib.import_module(f"mendlink.settings.{file}"), name) for file, name in _GROUPS.items()]
    defaults = [load(group) for group in groups]
    for key, default in rows("Settings").items():
        monkeypatch.setenv(f"MENDLINK_{key.upper()}", default)
    assert [load(group) for group in groups] == defaults
    with_default = {key for group in defaults for key, value in msgspec.structs.asdict(group).items() if value}
    assert {key for key in with_default if not rows("Settings")[key]} <= {"trusted_proxies"}  # It differs by command.


def test_every_reason_is_listed_with_its_verdict():
    assert rows("Reasons") == {reason.value: reason.verdict.value for reason in Reason}


def test_the_flags_are_listed_as_help_gives_them():
    assert TEXT.endswith(write_reference.flags_section()), "run scripts/write_reference.py"


def test_no_page_names_a_flag_that_does_not_exist():
    options = [param for _, command in write_reference.commands() for param in command.params]
    known = {flag for param in options for flag in [*param.opts, *param.secondary_opts]} | {"--help", "--version"}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        commands = re.findall(r"(?:^|[`$/] ?)mendlink [a-z]+ ([^`|#\n]*)", page.read_text("utf-8"), re.MULTILINE)
        assert set(re.findall(r"(?<!\S)--[a-z][\w-]*", " ".join(commands))) <= known, page.name
