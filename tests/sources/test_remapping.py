"""Web links that are looked up locally, and what else a repository's remote and index tell."""

import json
from pathlib import Path

import pytest

import mendlink
from tests.support.repository import commit, git

GITHUB = "https://github.com/someone/harbour"
BLOB = f"{GITHUB}/blob/main"


def reasons(*inputs, **options):
    report = mendlink.check(*inputs, offline=True, **options)
    return {at.written: link.reason.value for link in report.links for at in link.occurrences}


def links(destinations):
    return "".join(f"[x]({destination})\n\n" for destination in destinations)


def clone(remote=GITHUB + ".git"):
    commit()
    git("remote", "add", "origin", remote)


def test_a_prefix_is_looked_up_in_its_folder(write):
    expected = {
        "https://h.org/api": "ok",
        "http://h.org/api/a?x=1#there": "ok",
        "https://h.org/api/a.html#gone": "missing-anchor",
        "https://h.org/api/gone": "missing-file",
        "https://h.org/api/v2/b.md#title": "ok",
        "https://h.org/apiary": "offline",
        "https://h.org/api/..%2Fa.md": "offline",
    }
    write({"a.md": links(expected), "urls.txt": "\n".join(expected), "out/a.html": '<p id="there">'})
    write({"two/b.md": "# Title"})
    remap = {"https://h.org/api": "out", "https://h.org/api/v2/": "two"}
    assert reasons("a.md", remap=remap) == reasons("urls.txt", remap=remap) == expected


def test_remap_as_a_flag_and_in_a_settings_file(cli, write):
    write({"a.md": "<https://h.org/gone>", "sub/out/a.html": "", "sub/m.toml": 'remap = {"https://h.org/" = "out"}'})
    assert "There is no sub/out/gone" in cli("check", "a.md", "--offline", "--config=sub/m.toml").stdout
    assert cli("check", "a.md", "--offline", "--remap", "https://h.org/", "sub/out").returncode == 1
    assert cli("check", "a.md", "--offline", "--remap", "https://h.org/", "typo").returncode == 2


@pytest.mark.parametrize(
    ("remote", "start"),
    [
        ("git@github.com:Someone/harbour.git", BLOB),
        ("https://me:secret@github.com/someone/harbour", "https://github.com/SomeOne/harbour/tree/main"),
        (GITHUB, "https://raw.githubusercontent.com/someone/harbour/refs/heads/main"),
        ("ssh://git@gitlab.com:2222/a/b/c.git", "https://gitlab.com/a/b/c/-/blob/main"),
        ("http://gitea.org:3000/a/b.git", "http://gitea.org:3000/a/b/src/branch/main"),
    ],
)
def test_links_to_the_repositorys_own_branch_are_looked_up_in_the_work_tree(write, remote, start):
    expected = {f"{start}/docs/new%20page.md": "ok", f"{start}/docs": "ok", f"{start}/gone.md": "missing-file"}
    write({"README.md": links(expected), "docs/new page.md": ""})
    clone(remote)
    assert reasons() == expected
    (note,) = [note for note in mendlink.check(offline=True).notes if "--no-remap-repository" in note]
    assert "secret" not in note
    assert set(reasons(remap_repository=False).values()) == {"offline"}


def test_only_the_default_and_the_current_branch_are_local(write):
    commit()
    others = [f"{GITHUB}/blob/{ref}/gone.md" for ref in ("v1", "other", "main2", git("rev-parse", "HEAD"))]
    expected = dict.fromkeys([*others, f"{GITHUB}-fork/blob/main/gone.md"], "offline") | {
        f"{GITHUB}/blob/topic/a/a.md#title": "ok",
        f"{BLOB}/a.md#gone": "missing-anchor",
        f"{BLOB}/a.md#L3-L4": "ok",
        f"{BLOB}/a.md?plain=1#other": "ok",
    }
    write({"a.md": "# Title\n" + links(expected)})
    clone()
    git("tag", "v1")
    git("branch", "other")
    git("switch", "--create", "topic/a")
    assert reasons() == expected
    git("config", "core.sparseCheckout", "true")
    assert set(reasons().values()) == {"offline"}


def test_github_actions_tells_the_default_branch_of_a_detached_checkout(write, monkeypatch):
    link = f"{GITHUB}/blob/trunk/a.md"
    write({"a.md": links([link]), "event": json.dumps({"repository": {"default_branch": "trunk"}})})
    clone()
    git("switch", "--detach")
    assert reasons("a.md") == {link: "offline"}
    monkeypatch.setenv("GITHUB_REPOSITORY", "someone/harbour")
    monkeypatch.setenv("GITHUB_EVENT_PATH", "event")
    assert reasons("a.md") == {link: "ok"}


def test_a_rename_fails_since_the_last_commit_and_is_mended_as_an_absolute_link(cli, write):
    write({"README.md": links([f"{BLOB}/docs/old.md", f"{BLOB}/long-gone.md"]), "docs/old.md": "# A guide"})
    clone()
    git("mv", "docs/old.md", "docs/new.md")
    assert [link.url.rpartition("/")[2] for link in mendlink.check(offline=True, since="HEAD").failures] == ["old.md"]
    cli("fix", "--offline", "--write")
    assert f"({BLOB}/docs/new.md)" in Path("README.md").read_text()


@pytest.mark.parametrize(("remote", "reason"), [(GITHUB, "ok"), ("https://gitlab.com/a/b", "missing-anchor")])
def test_only_github_takes_an_anchor_in_any_letter_case(write, remote, reason):
    write({"README.md": "[a](#Moorings) [b](#Mooring)\n\n## Moorings\n"})
    clone(remote)
    assert reasons() == {"#Moorings": reason, "#Mooring": "missing-anchor"}


def test_a_built_sites_own_address_is_taken_from_its_canonical_links(write):
    def page(canonical):
        return f'<link rel="canonical" href="{canonical}">'

    own, sitemap = "https://h.org/docs/", '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    write(
        {
            "out/index.html": page(own) + f'<a href="{own}app/">x</a>',
            "out/new/index.html": page(f"{own}new/"),
            "out/copy.html": page("https://elsewhere.org/copy.html"),
            "out/sitemap.xml": f"{sitemap}<url><loc>{own}new/index.html</loc></url></urlset>",
        }
    )
    on_the_web = dict.fromkeys([f"{own}app/", "https://elsewhere.org/copy.html"], "offline")
    assert reasons("out") == dict.fromkeys([own, f"{own}new/", f"{own}new/index.html"], "ok") | on_the_web


def test_tracked_only_fails_what_a_clone_would_lack(write):
    expected = {"old.md": "ok", "staged/": "ok", "new.md#a": "untracked-file", "ignored.png": "untracked-file"}
    write({"a.md": links(expected), "old.md": "", ".gitignore": "*.png"})
    commit()
    write({"staged/a.md": "", "new.md": "# A\n[x](draft.md)", "draft.md": "", "ignored.png": ""})
    git("add", "staged")
    assert reasons(tracked_only=True) == expected | {"draft.md": "ok"}
    assert set(reasons().values()) == {"ok"}


def test_tracked_only_needs_a_repository(write):
    write({"a.md": ""})
    assert mendlink.check(tracked_only=True).exit_code == 2


def test_settings_files_are_not_counted_as_unread(write):
    write({"mendlink.toml": 'baseline = "known.json"', "known.json": '{"version": 1, "links": {}}', "a.bin": ""})
    write({"book.toml": "[book]", "src/SUMMARY.md": ""})
    assert "Not read: 1 file in another format (.bin)." in mendlink.check(offline=True).notes


@pytest.mark.parametrize(("given", "first", "code"), [("map.xml", "a.md", 2), ("map.xml", "gone", 1), (".", "a.md", 0)])
def test_a_sitemap_that_breaks_off_never_gives_an_all_clear(cli, write, given, first, code):
    entries = f"<url><loc>https://h.org/{first}</loc></url><url><loc>https://h.org/?a<b</loc></url>"
    write({"a.md": "", "map.xml": f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'})
    done = cli("check", given, "--offline", "--base-url=https://h.org/")
    assert done.returncode == code
    assert done.stdout.endswith("may have been missed: map.xml.\n")


SOURCES = {"docs/index.md": "# Home", "docs/setup.md": "# Setup\n## Moorings", "docs/api/README.md": "# API"}
DOCS = "https://docs.h.org"


@pytest.mark.parametrize("config", [{}, {"mkdocs.yml": "site_name: a"}])
def test_a_folder_of_sources_has_its_pages_routes_and_no_link_to_it_is_mended(cli, write, config):
    fine = [f"{DOCS}/{route}" for route in ("", "setup/", "setup", "setup/index.html", "setup/#moorings", "api/")]
    dead = {f"{DOCS}/stup/": "missing-file", f"{DOCS}/setup/#mooring": "missing-anchor"}
    write({"README.md": links([*fine, *dead]), **SOURCES, **config})
    assert reasons("README.md", remap={DOCS: "docs"}) == dict.fromkeys(fine, "ok") | dead
    assert {link.basis for link in mendlink.check(offline=True, remap={DOCS: "docs"}).failures} == {"inference"}
    cli("fix", "--offline", "--write", "--remap", DOCS, "docs")
    assert Path("README.md").read_text() == links([*fine, *dead])


def test_a_generators_rules_apply_to_a_remapped_folder_unless_a_forge_shows_its_files(write):
    expected = {f"{DOCS}/setup.md": "missing-file", "https://h.org/v1/": "ok", f"{BLOB}/docs/setup.md": "ok"}
    write({"README.md": links(expected), "mkdocs.yml": "site_name: a", **SOURCES})
    remap = {DOCS: "docs", "https://h.org/v1": "docs/api", f"{BLOB}/docs": "docs"}
    assert reasons("README.md", remap=remap) == expected


def fall_behind(write):
    write({"install.md": "# Install", "old.md": "# Old\n## Knots", "doomed.md": ""})
    clone()
    git("branch", "release")
    write({"install.md": "# Installation", "installs.md": ""})
    commit()
    git("switch", "release")


def test_a_checkout_that_is_behind_the_branch_fails_only_what_it_broke_itself(cli, write):
    fall_behind(write)
    behind = [f"{BLOB}/installs.md", f"{BLOB}/install.md#installation"]
    dead = {f"{BLOB}/doomed.md": "missing-file", f"{BLOB}/old.md#knots": "missing-anchor"}
    dead |= {f"{BLOB}/never.md": "missing-file", f"{BLOB}/installs.md#never": "missing-file"}
    write({"README.md": links([*behind, *dead]), "old.md": "# Old"})
    git("rm", "doomed.md")
    assert reasons() == dict.fromkeys(behind, "ok") | dead
    cli("fix", "--offline", "--write")
    assert Path("README.md").read_text().startswith(links(behind))


def test_a_branch_that_cannot_be_read_is_left_to_its_host(web, write, monkeypatch):
    host = web.host({"/a/b/src/branch/trunk/new.md": "<title>New</title>"})
    write({"README.md": links([host.url("/a/b/src/branch/trunk/new.md")])})
    clone(host.url("/a/b.git"))
    monkeypatch.setenv("CI_PROJECT_PATH", "a/b")
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "trunk")
    assert [link.verdict for link in mendlink.check(offline=True).links] == ["unverified"]
    assert [link.status for link in mendlink.check(host_interval=0).links] == [200]


@pytest.mark.parametrize("data", [b"\0[a](gone.md)", "[a](gone.md)".encode("utf-16-le")])
def test_a_document_that_looks_binary_never_gives_an_all_clear(cli, write, data):
    write({"a.md": ""})
    Path("b.md").write_bytes(data)
    Path("._a.md").write_bytes(data)
    assert cli("check", "--offline").stdout.endswith("may have been missed: b.md.\n")
