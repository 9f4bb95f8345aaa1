"""The manual is held to the code. `manual/test_examples.py` runs its examples."""

import re
from pathlib import Path
from typing import get_args

import msgspec
import pytest
import yaml

from mendlink import Reason
from mendlink.settings.check import ProjectKind
from mendlink.settings.load import groups, known_keys, load
from mendlink.sources.generator_table import GENERATORS
from scripts import write_reference

ROOT = Path(__file__).parent.parent
TEXT = write_reference.REFERENCE.read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GROUPS = groups()


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


def rows(heading):
    section = TEXT.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return dict(re.findall(r"^\| `([\w-]+)` \| ?`?(.*?)`? ?\|", section, re.MULTILINE))


def test_every_setting_is_listed():
    assert rows("Settings").keys() == known_keys()


def test_every_default_is_the_one_listed(monkeypatch):
    defaults = [load(group) for group in GROUPS]
    for key, default in rows("Settings").items():
        monkeypatch.setenv(f"MENDLINK_{key.upper()}", default)
    assert [load(group) for group in GROUPS] == defaults
    with_default = {key for group in defaults for key, value in msgspec.structs.asdict(group).items() if value}
    assert {key for key in with_default if not rows("Settings")[key]} <= {"trusted_proxies"}  # It differs by command.


def test_every_reason_is_listed_with_its_verdict():
    assert rows("Reasons") == {reason.value: reason.verdict.value for reason in Reason}


def test_every_generator_with_rules_is_a_kind_of_project_and_is_listed():
    kinds = {"auto", "repository", "site"} | {generator.kind for generator in GENERATORS if generator.module}
    assert set(get_args(ProjectKind)) == kinds
    assert set(re.findall(r"`([\w-]+)`", TEXT.partition("\n| `project` |")[2].partition("\n")[0])) == kinds


def test_the_flags_are_listed_as_help_gives_them():
    assert TEXT.endswith(write_reference.flags_section()), "run scripts/write_reference.py"


def known_flags():
    options = [param for _, command in write_reference.commands() for param in command.params]
    return {flag for param in options for flag in [*param.opts, *param.secondary_opts]} | {"--help", "--version"}


def test_no_page_names_a_flag_that_does_not_exist():
    for page in [*PAGES, *ROOT.glob("examples/*")]:
        commands = re.findall(
            r"(?:(?:^|[`$/ ])mendlink [a-z]+|args:) ([^`|#\n]*)", page.read_text("utf-8"), re.MULTILINE
        )
        assert set(re.findall(r"(?<![^\s\[])--[a-z][\w-]*", " ".join(commands))) <= known_flags(), page.name


def test_the_guides_name_only_flags_that_exist_in_their_prose_too():
    for page in [ROOT / "docs/getting-started.md", *ROOT.glob("docs/how-to/*.md")]:
        assert set(re.findall(r"`(--[a-z][\w-]*)", page.read_text("utf-8"))) <= known_flags(), page.name


@pytest.mark.parametrize("block", blocks("toml"), ids=lambda block: block.partition("\n")[0])
def test_a_toml_example_is_a_valid_settings_file(block, write):
    defaults = [load(group) for group in GROUPS]
    write({"mendlink.toml": block})
    assert [load(group) for group in GROUPS] != defaults


def test_the_yaml_examples_parse():
    assert all(yaml.safe_load(block) for block in blocks("yaml"))


def test_the_index_leads_to_every_page():
    listed = set(re.findall(r"\]\(([^)#]+)", (ROOT / "docs/README.md").read_text("utf-8")))
    assert {page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:]} - listed == {"README.md"}


def test_nothing_says_to_install_mendlink_from_a_package_index():
    by_name = re.compile(r"""install (--\S+ )*['"]?mendlink(?![\w\[\],]* @)(\[|['"`]|$)""", re.MULTILINE)
    assert [file.name for file in [*PAGES, *ROOT.glob("src/**/*.py")] if by_name.search(file.read_text("utf-8"))] == []
