from pathlib import Path

import pytest

from mendlink.model import MendlinkError
from mendlink.vcs.old_tree import merge_base, old_tree
from tests.support.repository import commit, git
from tests.support.web import words


@pytest.fixture
def top(write, tmp_path):
    write({"a.md": words("a"), "b.md": words("b"), "docs/c é.md": words("c"), ".gitattributes": "docs export-ignore\n"})
    commit()
    return str(tmp_path)


def everything_on_disk():
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}


def test_the_old_tree_is_whole_and_renames_are_found_however_they_were_made(top, write):
    base = git("rev-parse", "HEAD")
    git("mv", "a.md", "committed.md")
    commit()
    git("mv", "b.md", "staged.md")
    Path("docs/c é.md").rename("untracked é.md")
    write({"new.md": "Unlike the others."})
    git("init", "nested")
    before = everything_on_disk()
    with old_tree(top, base) as old:
        assert Path(old.folder, "docs/c é.md").read_text() == words("c")
        assert old.renames == {"a.md": "committed.md", "b.md": "staged.md", "docs/c é.md": "untracked é.md"}
    assert not Path(old.folder).exists()
    assert everything_on_disk() == before


def test_a_sparse_checkout_and_a_hooks_index_change_nothing(top, monkeypatch):
    git("sparse-checkout", "set", "elsewhere")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    before = everything_on_disk()
    with old_tree(top, "HEAD") as old:
        assert Path(old.folder, "docs/c é.md").exists()
    assert everything_on_disk() == before


def test_the_base_is_where_the_branch_left(top):
    fork = git("rev-parse", "HEAD")
    git("branch", "topic")
    commit()
    git("switch", "topic")
    assert merge_base(top, "main") == fork


@pytest.mark.parametrize("ref", ["nope", "--output=x", "HEAD:a.md", "HEAD~9", "HEAD@{9}", "@{upstream}"])
def test_a_bad_ref_is_named(top, ref):
    with pytest.raises(MendlinkError, match=r"^--since \S+: git knows no such branch"):
        merge_base(top, ref)


def test_a_shallow_clone_is_told_how_to_get_its_history(top, write, tmp_path):
    git("switch", "--create", "topic")
    write({"a.md": "Changed."})
    commit()
    git("clone", "--depth=1", "--no-single-branch", tmp_path.as_uri(), "clone")
    for ref, advice in ("origin/main", "fetch-depth: 0"), ("HEAD~1", "--unshallow"), ("main", "mean origin/main"):
        with pytest.raises(MendlinkError, match=advice):
            merge_base("clone", ref)


def test_a_missing_git_is_named(top, monkeypatch):
    monkeypatch.setenv("PATH", top)
    with pytest.raises(MendlinkError, match="needs git"):
        merge_base(top, "main")
