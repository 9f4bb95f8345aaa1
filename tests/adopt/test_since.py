"""`--since`, through the command line and on real repositories."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from mendlink.cli.main import cli
from tests.support.repository import commit, git
from tests.support.web import words

GUIDE = f"# Guide\n\n## Install\n\n{words('guide')}\n\n[old](lost.md) [old](#nowhere) [up](../README.md)\n"
README = "[a](docs/guide.md#install)\n[b](/docs/logo.png)\n[old](docs/guide.md#never)\n"


@pytest.fixture(autouse=True)
def branch(write):
    write({"README.md": README, "docs/guide.md": GUIDE, "docs/logo.png": b"\x89PNG"})
    commit()
    git("switch", "--create", "topic")


def check(*arguments):
    return CliRunner().invoke(cli, ["check", "--no-cache", "--format=json", "--since=main", *arguments])


def failing(*arguments):
    """How each failing link is written, at its first place."""
    done = check(*arguments or ["."])
    assert done.exit_code in (0, 1), done.output
    links = json.loads(done.stdout)["links"]
    found = sorted(link["occurrences"][0]["written"] for link in links if link["fails"])
    assert done.exit_code == bool(found)
    return found


def test_old_breakage_is_listed_but_does_not_fail_wherever_its_lines_go(write):
    write({"docs/guide.md": "New words.\n\n" + GUIDE})
    assert failing() == []
    assert [link["excuse"] for link in json.loads(check(".").stdout)["links"]] == ["No change since main broke it."] * 3


@pytest.mark.parametrize("committed", [True, False])
def test_removing_a_heading_or_a_file_fails_in_an_untouched_file(write, committed):
    write({"docs/guide.md": GUIDE.replace("Install", "Setup")})
    Path("docs/logo.png").unlink()
    if committed:
        commit()
    assert failing() == failing("README.md") == ["/docs/logo.png", "docs/guide.md#install"]


def test_a_new_file_may_not_repeat_an_old_dead_link(write):
    write({"new.md": "[x](docs/lost.md) [y](other.md)"})
    assert failing() == failing("new.md") == ["docs/lost.md", "other.md"]


def test_a_dead_link_may_move_to_another_file(write):
    write({"docs/guide.md": GUIDE.replace("[old](lost.md)", ""), "new.md": "[old](docs/lost.md)"})
    assert failing() == []


def test_a_moved_file_keeps_its_old_breakage_and_fails_on_what_the_move_broke(write):
    Path("docs/guide.md").unlink()
    write({"docs/deep/manual.md": GUIDE, "README.md": README.replace("docs/guide", "docs/deep/manual")})
    assert failing() == failing("docs/deep") == ["../README.md"]


def test_what_the_base_branch_mended_later_is_not_held_against_the_branch(write):
    git("switch", "main")
    write({"docs/lost.md": "Found."})
    commit()
    git("switch", "topic")
    assert failing() == []


def test_only_new_web_links_fail(write, web):
    host = web.host()
    write({"web.md": f"[old]({host.url('/old')})"})
    commit()
    git("branch", "--force", "main")
    write({"web.md": f"[new]({host.url('/new')}) [old]({host.url('/old')})"})
    assert failing() == [host.url("/new")]


def test_it_works_from_any_folder(write, tmp_path, monkeypatch):
    write({"docs/guide.md": GUIDE + "[new](new.md)"})
    for folder, given in (tmp_path / "docs", "."), (tmp_path / "docs", ".."), (tmp_path.parent, str(tmp_path)):
        monkeypatch.chdir(folder)
        assert failing(given) == ["new.md"]


def test_the_old_site_is_read_from_its_own_root(write, tmp_path):
    write({"site/a/index.html": '<a href="/b.html">b</a><a href="/lost">x</a>', "site/b.html": ""})
    commit()
    git("branch", "--force", "main")
    Path("site/b.html").unlink()
    assert failing("site/a", "--root-dir", str(tmp_path / "site")) == ["/b.html"]


def test_a_generators_rules_hold_in_the_old_tree(write):
    write({"mkdocs.yml": "site_name: A\n", "docs/a.md": "[x](b.md#uber) [old](b.md#no)", "docs/b.md": "# Über"})
    commit()
    git("branch", "--force", "main")
    write({"docs/b.md": "# Unter"})
    assert failing("docs") == ["b.md#uber"]


def test_what_has_no_history_is_refused(write, web, tmp_path_factory):
    write({".gitignore": "public/\n", "public/index.html": '<a href="x">x</a>'})
    outside = tmp_path_factory.mktemp("outside") / "a.md"
    outside.write_text("[x](y.md)")
    seed = web.host({"/": "<a href=/>Home</a>"}).url()
    for given, message in ("public", "git ignores"), (str(outside), "not in a git repository"), (seed, "has none"):
        done = check(given)
        assert done.exit_code == 2
        assert message in done.stderr


def test_a_change_that_git_was_told_to_overlook_still_fails(write):
    git("update-index", "--assume-unchanged", "docs/guide.md")
    write({"docs/guide.md": GUIDE + "[new](gone.md)"})
    assert failing() == failing("--changed-only") == ["gone.md"]
