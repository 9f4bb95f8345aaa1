"""What holds for every generator."""

import os

import pytest

from mendlink.settings.check import CheckSettings
from mendlink.sources.files import absolute
from mendlink.sources.workspace import Workspace
from tests.support.documents import Scan, make_checkout
from tests.support.repository import commit, git

PAGE = "---\ntitle: A\n---\n![a](gone.png)\n"
# For each config: a right one, a broken one, and a page.
SITES = {
    "mkdocs.yml": ("site_name: x\n", "a: [\n", "docs/a.md"),
    "book.toml": ("[book]\n", "[book\n", "src/a.md"),
    "docusaurus.config.js": ("module.exports = {title: 'x'};\n", "module.exports = {\n", "docs/a.md"),
    "hugo.toml": ("title = 'x'\n", "title = \n", "content/a.md"),
    "_config.yml": ("title: x\n", "- a list\n", "a.md"),
    "conf.py": ("extensions = ['myst_parser']\n", "extensions = [\n", "index.md"),
}


@pytest.mark.parametrize("config", SITES)
def test_a_broken_config_is_named_and_the_rest_is_checked(write, config):
    _, broken, page = SITES[config]
    write({config: broken, page: PAGE})
    scan = Scan()
    assert [(problem.source, problem.fatal) for problem in scan.problems] == [(config, False)]
    assert "defaults of" in scan.problems[0].message
    assert scan.broken == ["gone.png"]


@pytest.mark.parametrize("config", SITES)
def test_a_config_may_be_saved_on_windows_and_is_found_from_one_page(write, config):
    text, _, page = SITES[config]
    write({config: "\ufeff" + text.replace("\n", "\r\n"), page: PAGE.replace("\n", "\r\n")})
    scan = Scan(page)
    assert (scan.problems, scan.broken) == ([], ["gone.png"])
    assert f"({config})" in scan.notes


def test_addresses_are_unverified_while_the_config_that_decides_them_is_broken(write):
    write({"hugo.toml": "[permalinks\n", "content/a.md": "[a](/2020/a/)"})
    assert Scan().unverified == ["/2020/a/"]


def test_settings_of_the_wrong_type_count_as_missing(write):
    write({"mkdocs.yml": "docs_dir: [1]\nplugins: 7\nsite_url: {a: b}\ntheme: x", "docs/a.md": "[a](../a/)"})
    assert Scan().ok == ["../a/"]


def test_a_file_that_git_ignores_may_be_made_by_a_build(write):
    make_checkout()
    write({"mkdocs.yml": "", ".gitignore": "docs/api/\n", "docs/a.md": "[a](api/x.md) [b](x.md)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["api/x.md"], ["x.md"])


def test_base_url_overrules_the_config(write):
    write({"hugo.toml": "baseURL = '/'", "content/a.md": "<https://s.example/x/a/> <https://s.example/x/b/>"})
    assert Scan(base_url="https://s.example/x/").broken == ["https://s.example/x/b/"]


def test_a_loop_of_links_to_folders_ends(write):
    write({"hugo.toml": "", "content/a/b.md": "[a](/a/b/)"})
    os.symlink("..", "content/a/up")
    assert Scan().ok == ["/a/b/"]


def test_the_pages_can_be_listed_by_address(write):
    write({"_config.yml": "baseurl: /b\npermalink: /:year/:title/", "_posts/2008-05-01-a.md": PAGE, "a.png": ""})
    post = absolute("_posts/2008-05-01-a.md")
    assert Workspace(["."], CheckSettings()).site_of(post).pages() == {"/b/2008/a/": post}


def test_what_a_build_script_names_is_unverified(write):
    write({"mkdocs.yml": "", "Makefile": "all:\n\tcp -r out/doc site/api\n\tpandoc -o site/book.pdf\n"})
    write({"docs/index.md": "[a](api/x/) [b](book.pdf) [c](other.pdf) [d](other/)"})
    assert Scan().broken == ["other.pdf", "other/"]


def test_a_redirect_of_a_whole_folder_is_followed(write):
    write(
        {
            "hugo.toml": "",
            "static/_redirects": "/old/* /new/:splat 301",
            "content/new/a.md": "[a](/old/a/) [b](/old/b/)",
        }
    )
    assert Scan().broken == ["/old/b/"]


def test_a_broken_config_is_named_even_if_its_defaults_fit_no_file(write):
    write({"mkdocs.yml": "docs_dir: [manual\n", "manual/a.md": ""})
    assert [problem.source for problem in Scan().problems] == ["mkdocs.yml"]


def test_the_host_may_add_the_default_version(write):
    write({"mkdocs.yml": "", "docs/api/latest/a.md": "[a](/api/a/) [b](/api/b/)"})
    found = Scan()
    assert (found.unverified, found.broken) == (["/api/a/"], ["/api/b/"])


def test_a_build_script_may_move_a_folder_of_pages(write):
    write({"mkdocs.yml": "site_url: https://a.example/", "docs/versioned/a.md": "[a](/manual/a/) [b](/manual/b/)"})
    assert Scan().broken == ["/manual/a/", "/manual/b/"]
    write({"build.sh": 'cp -r "$TOP/docs/versioned/." "$OUT"'})
    assert Scan().broken == ["/manual/b/"]


def test_a_users_site_under_its_own_domain_has_other_repositories_in_its_folders(write):
    page = "---\n---\n[a](https://a.example/tool/) [b](https://a.example/2020/gone/)"
    write({"_config.yml": "url: https://a.example", "a.md": page, ".git/config": ""})
    assert len(Scan().broken) == 2
    write({".git/config": '[remote "origin"]\n\turl = git@forge.example:a/a.github.io.git\n'})
    found = Scan()
    assert (found.web, found.broken) == (["https://a.example/tool/"], ["https://a.example/2020/gone/"])


def test_older_versions_and_files_from_the_top_of_the_repository_are_on_the_web(write):
    make_checkout()
    beside = [f"https://d.example/{path}" for path in ("v2.11/a/", "docs/1.x/a/", "install.sh")]
    gone = [f"https://d.example/{path}" for path in ("v3/gone/", "2020/gone/", "gone.sh")]
    links = " ".join(f"<{url}>" for url in beside + gone)
    write({"mkdocs.yml": "site_url: https://d.example/", "docs/v3/a.md": links, "install.sh": ""})
    scan = Scan()
    assert (scan.web, scan.broken) == (beside, gone)


def test_a_missing_folder_that_a_build_script_names_is_unverified(write):
    make_checkout()
    links = "[a](api/a.md) [b](/api/b/) [c](ap/c.md) [d](guide/d.md)"
    write({"mkdocs.yml": "site_name: x", "docs/a.md": links, "docs/guide/a.md": ""})
    write({"deploy.sh": "make-reference --out docs/api\nlint docs/guide\n"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["api/a.md", "/api/b/"], ["ap/c.md", "guide/d.md"])


def test_a_file_outside_the_site_may_be_written_to_become_a_page_of_it(write):
    make_checkout()
    write({"book/book.toml": "", "book/src/SUMMARY.md": "- [A](ref/a.md)", "book/src/ref/a.md": ""})
    write({"man/add.md": "[a](../ref/a.html) [b](../ref/b.html)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["../ref/a.html"], ["../ref/b.html"])


def test_a_top_level_folder_that_the_site_never_had_may_be_something_else_on_its_host(write):
    foreign = ["https://d.example/stuff/data.csv.gz", "https://d.example/wiki/Tides"]
    own = [f"https://d.example/{path}" for path in ("guide/gone/", "Guide/a/", "removed/a/", "gone/")]
    links = " ".join(f"<{url}>" for url in foreign + own)
    write({"mkdocs.yml": "site_url: https://d.example/", "docs/guide/a.md": links, "docs/removed/a.md": "# A"})
    commit()
    git("rm", "docs/removed/a.md")
    commit()
    scan = Scan()
    assert (scan.web, scan.broken) == (foreign, own)


@pytest.mark.parametrize(
    "rule",
    [
        {"vercel.json": '{"redirects": [{"source": "/old/:path*", "destination": "/:path*"}]}'},
        {"vercel.json": '{"redirects": [{"source": "/old/(.*)", "destination": "https://d.example/$1"}]}'},
        {"docs/_redirects": "/old/* /:splat 301"},
    ],
)
def test_a_redirect_for_a_folder_is_only_as_good_as_its_target(write, rule):
    page = "<https://d.example/old/a/> <https://d.example/old/nope/> [a](/old/nope/)"
    write({"mkdocs.yml": "site_url: https://d.example/", "docs/a.md": page, **rule})
    assert Scan().broken == ["https://d.example/old/nope/", "/old/nope/"]
