"""`--changed-only` reads few documents, and fails on the same links as `--since` alone."""

import json
import os
from pathlib import Path

import pytest

import mendlink
from tests.support.repository import commit, git

TIDES = "# Tides\n\n## Spring tide\n\n## Größe\n\n## Notes\n\n## Notes\n\nimport Part from './_part.md'\n"
SITE = {
    "site/docusaurus.config.js": "export default {title: 'Sea', i18n: {locales: ['en', 'de']}}",
    "site/docs/tides.md": TIDES,
    "site/docs/_part.md": "## Included\n",
    "site/docs/spring.md": "[a](/docs/tides#spring-tide)",
    "site/docs/size.md": "[a](tides.md#gr%C3%B6%C3%9Fe)",
    "site/docs/second.md": "[a](tides.md#notes-1)",
    "site/docs/whole.md": "[a](tides.md#included) ![b](/wave.png)",
    "site/docs/old.md": "[a](never.md)",
    "site/i18n/de/docusaurus-plugin-content-docs/current/spring.md": "[a](tides.md#spring-tide)",
    "site/static/wave.png": "",
    "README.md": "[code](src/a.py)",
    "src/a.py": "",
}


@pytest.fixture(autouse=True)
def site(write):
    write(SITE)
    commit()


def failing(report):
    return sorted({at.source.rpartition("/")[2] for link in report.failures for at in link.occurrences})


@pytest.mark.parametrize(
    ("change", "read", "broken"),
    [
        ({}, 0, []),
        ({"site/docs/tides.md": TIDES + "\n## Neap\n\n[a](spring.md)"}, 1, []),
        ({"site/docs/tides.md": TIDES + "\n[a](gone.md)"}, 1, ["tides.md"]),
        ({"site/docs/old.md": "Words.\n\n[a](never.md)"}, 1, []),
        ({"src/a.py": "print()", "site/static/wave.png": "new"}, 0, []),
        ({"site/docs/tides.md": TIDES.replace("Spring", "King")}, 3, ["spring.md"]),
        ({"site/docs/tides.md": TIDES.replace("## Größe", "")}, 2, ["size.md"]),
        ({"site/docs/tides.md": TIDES.replace("## Notes", "", 1)}, 2, ["second.md"]),
        ({"site/docs/buoys.md": "[a](tides.md#none)"}, 1, ["buoys.md"]),
        ({"site/i18n/de/docusaurus-plugin-content-docs/current/tides.md": "# Gezeiten"}, 7, ["spring.md"]),
        ({"site/docs/tides.md": "---\nslug: sea\n---\n" + TIDES}, 9, ["spring.md"]),
        ({"site/docs/tides.md": TIDES.partition("import")[0]}, 9, ["whole.md"]),
        ({"site/docs/_part.md": "Words."}, 9, ["whole.md"]),
        (
            {"site/docusaurus.config.js": "export default {presets: [['classic', {docs: {routeBasePath: 'a'}}]]}"},
            9,
            ["spring.md"],
        ),
        ({"site/static/wave.png": None}, 9, ["whole.md"]),
        ({"src/a.py": None}, 9, ["README.md"]),
    ],
)
def test_what_is_read_and_what_fails(write, change, read, broken):
    for name, text in change.items():
        os.remove(name) if text is None else write({name: text})
    report = mendlink.check(offline=True, since="HEAD", changed_only=True)
    assert (report.documents, failing(report)) == (read, broken)
    assert failing(mendlink.check(offline=True, since="HEAD")) == broken


BOOK = {"b/book.toml": "[book]", "b/src/SUMMARY.md": "- [a](a.md)\n- [c](c.md)", "b/src/c.md": "# C"}


@pytest.mark.parametrize(
    ("files", "change"),
    [
        pytest.param(BOOK | {"b/src/a.md": "[c](c.html)"}, {"b/src/SUMMARY.md": "- [a](a.md)"}, id="menu"),
        pytest.param(
            BOOK | {"b/src/a.md": "[x](#ropes)\n\n{{#include ../../r.inc}}", "r.inc": "## Ropes"},
            {"r.inc": "## Knots"},
            id="included file",
        ),
        pytest.param(
            BOOK | {"b/src/a.md": "See [the guide][g] now.\n\n{{#include c.md}}", "b/src/c.md": "[g]: https://h.org"},
            {"b/src/c.md": "Words."},
            id="definition in an included page",
        ),
        pytest.param(
            {"a.adoc": "include::p.inc[]\n\n<<sec>>", "p.inc": "[[sec]]\n== S"}, {"p.inc": "== S"}, id="AsciiDoc"
        ),
        pytest.param(
            {"m/mkdocs.yml": "INHERIT: ../base.yml\nsite_name: x", "base.yml": "use_directory_urls: false"}
            | {"m/docs/index.md": "[b](b.html)", "m/docs/b.md": "# B"},
            {"base.yml": "strict: true"},
            id="inherited config",
        ),
        pytest.param(
            {"w/docusaurus.config.js": "export default {presets: [['classic', {docs: {path: '../d'}}]]}"}
            | {"d/a.md": "[a](/docs/sea)", "d/h/b.md": "# B"}
            | {"d/h/_category_.json": '{"link": {"type": "generated-index", "slug": "/sea"}}'},
            {"d/h/_category_.json": "{}"},
            id="pages beside the config's folder",
        ),
        pytest.param(
            {"z/config.toml": "base_url = 'https://h.org'", "z/content/a.md": "+++\n+++\n[a](@/a.md)"},
            {"z/config.toml": "a = 1"},
            id="generator that is no longer recognised",
        ),
    ],
)
def test_a_change_that_breaks_links_in_files_that_do_not_name_it_fails(write, files, change):
    write(files)
    commit()
    write(change)
    broken = failing(mendlink.check(offline=True, since="HEAD"))
    assert broken and failing(mendlink.check(offline=True, since="HEAD", changed_only=True)) == broken


def test_committed_changes_count_and_the_report_says_what_was_left_out(write, cli):
    write({"site/docs/tides.md": TIDES.replace("Spring", "King")})
    commit()
    report = json.loads(cli("check", "--offline", "--since=HEAD~", "--changed-only", "--format=json").stdout)
    assert report["summary"]["failing"] == 1
    assert "Only the documents that the changes may affect were read: 3 of 9." in report["notes"]


def test_a_file_that_is_taken_out_of_git_breaks_its_links():
    git("rm", "--cached", "src/a.py")
    assert failing(mendlink.check(offline=True, since="HEAD", changed_only=True, tracked_only=True)) == ["README.md"]


def test_a_file_whose_date_alone_changed_is_not_read_and_the_index_is_left_alone():
    os.utime("site/docusaurus.config.js", (1, 1))
    index = Path(".git/index").read_bytes()
    assert mendlink.check(offline=True, since="HEAD", changed_only=True).documents == 0
    assert Path(".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("options", "cause"), [({}, "needs --since"), ({"since": "HEAD", "baseline": "b"}, "baseline")]
)
def test_it_needs_a_ref_and_no_baseline(write, options, cause):
    write({"b": '{"version": 1, "links": {}}'})
    with pytest.raises(mendlink.MendlinkError, match=cause):
        mendlink.check(offline=True, changed_only=True, **options)
