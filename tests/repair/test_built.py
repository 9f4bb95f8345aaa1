"""`fix --built` writes links as their source does, and only where the outcome of the next build is sure."""

import os
from pathlib import Path

import pytest

from tests.support.built_sites import html, page, prose
from tests.support.fixing import fix, text_of
from tests.support.repository import commit, git

TARGET = page("src/guide/installation.md", "out/guide/installation/index.html", ids=["requirements"])
OTHER = page("src/other.md", "out/other/index.html")


def mended(name="src/guide/use.md"):
    """The destination of the last link, after `fix`."""
    fix("--built=out", "--write")
    return text_of(name).rpartition("](")[2].partition(")")[0]


@pytest.mark.parametrize(
    ("written", "built", "expected"),
    [
        ("/guide/instalation/", "/guide/instalation/", "/guide/installation/"),
        ("../instalation/#requirements", "../instalation/#requirements", "../installation/#requirements"),
        ("/installation", "/installation", "/guide/installation"),
        ("./instalation", "/guide/instalation", "./installation"),
        ("instalation.md", "/guide/instalation/", "installation.md"),
        ("installation.md#requirments", "../installation/#requirments", "installation.md#requirements"),
        ("/guide/instalation/#requirments", "/guide/instalation/#requirments", "/guide/installation/#requirements"),
        ("installation.md", "installation.md", "../installation/"),
        ("/guide/gone/", "/guide/gone/", "/guide/gone/"),
    ],
)
def test_a_link_keeps_its_spelling(write, written, built, expected):
    write(TARGET | page("src/guide/use.md", "out/guide/use/index.html", ("this", written, built)))
    assert mended() == expected


@pytest.mark.parametrize(
    ("working", "written", "expected"),
    [
        ("../other.md", "instalation.md", "installation.md"),
        ("{filename}/other.md", "{filename}/guide/instalation.md", "{filename}/guide/installation.md"),
        ("@/other.md", "@/installation.md", "@/guide/installation.md"),
        ("/other.md", "/guide/instalation.md", "/guide/installation.md"),
    ],
)
def test_a_link_that_the_build_left_as_it_was_is_written_like_those_that_it_rewrote(write, working, written, expected):
    links = [("that", working, "/other/"), ("this", written, written)]
    write(TARGET | OTHER | page("src/guide/use.md", "out/guide/use/index.html", *links))
    assert mended() == expected


@pytest.mark.parametrize("own", ["", "/base"])
def test_the_base_path_is_written_only_where_the_source_writes_it(write, own):
    layout = '<link rel=stylesheet href="/base/site.css">'
    link = ("this", f"{own}/guide/instalation/", "/base/guide/instalation/")
    write(page("src/guide/installation.md", "out/guide/installation/index.html", layout=layout) | {"out/site.css": ""})
    write(page("src/guide/use.md", "out/guide/use/index.html", link, layout=layout))
    assert mended() == f"{own}/guide/installation/"


def test_a_route_follows_the_source_that_git_saw_renamed(write):
    write(page("src/guide/use.md", "out/guide/use/index.html", ("this", "/guide/setup/", "/guide/setup/")))
    write({"src/guide/setup.md": TARGET["src/guide/installation.md"], ".gitignore": "out"})
    commit()
    git("mv", "src/guide/setup.md", "src/guide/installation.md")
    commit()
    write(TARGET)
    assert mended() == "/guide/installation/"


def test_a_link_to_a_draft_is_not_sent_to_another_page_of_its_name(write):
    link = ("this", "/new/installation/", "/new/installation/")
    write(TARGET | OTHER | page("src/guide/use.md", "out/guide/use/index.html", link))
    write({"src/new/installation.md": prose("draft")})
    assert mended() == "/new/installation/"


def test_a_link_that_works_on_another_page_is_left(write):
    link = ("this", "guide/installation/", "guide/installation/")
    write(TARGET | page("src/guide/use.md", "out/guide/use/index.html", link, text=prose(1, 200)))
    write({"out/index.html": html("News", '<p>See <a href="guide/installation/">this</a> for more.')})
    assert "it works on some of the pages that have it" in fix("--built=out").stderr
    assert mended() == "guide/installation/"


def test_a_partial_is_mended_only_if_one_link_is_right_on_all_its_pages(write):
    note = prose("note") + ' See <a href="{}">this</a> and <a href="/guide/instalation/">that</a>.'
    write(TARGET | {"parts/note.md": prose("note") + " See [this](installation/) and [that](/guide/instalation/)."})
    for name in "a", "b/c":
        write({f"src/{name}.md": prose(name), f"out/{name}/index.html": prose(name) + note.format("installation/")})
    assert mended("parts/note.md") == "/guide/installation/"
    assert "[this](installation/)" in text_of("parts/note.md")


def test_a_readme_that_the_site_includes_keeps_the_links_that_work_in_the_repository(write):
    written = "src/guide/installation.md"
    write(TARGET | page("README.md", "out/index.html", ("this", written, written)))
    assert mended("README.md") == written


def test_nothing_is_mended_by_a_build_that_is_out_of_date(write):
    write(TARGET | page("src/guide/use.md", "out/guide/use/index.html", ("this", *["/guide/instalation/"] * 2)))
    os.utime("src/guide/installation.md", (os.stat("out").st_mtime + 60,) * 2)
    assert "the build is older than the sources" in fix("--built=out").stderr
    assert mended() == "/guide/instalation/"


def test_built_pages_and_unread_syntax_are_never_edited(write):
    layout = '<a href="/guide/instalation/">Install</a> <a href="/installation/">Set up</a>'
    write(TARGET | page("src/a.md", "out/a.html", layout=layout) | {"menu.yml": "- Set up: /installation/"})
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = fix("--built=out", "--write", "--unlink", "--include-unconfirmed")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    assert "its source is not known for sure" in result.stderr
    assert result.exit_code == 1


def test_a_link_without_the_base_path_fails_but_is_mended_only_on_request(write):
    layout, link = '<link rel=stylesheet href="/base/site.css">', ("this", *["/guide/installation/"] * 2)
    write(page("src/guide/installation.md", "out/guide/installation/index.html", layout=layout) | {"out/site.css": ""})
    write(page("src/guide/use.md", "out/guide/use/index.html", link, layout=layout))
    assert fix("--built=out").exit_code == 1
    assert mended() == "/guide/installation/"
    fix("--built=out", "--write", "--include-unconfirmed")
    assert "(/base/guide/installation/)" in text_of("src/guide/use.md")


def test_a_candidate_that_is_not_evident_is_offered_in_the_sources_spelling(write):
    links = [("that", "{filename}other.md", "/other/"), ("this", "{filename}secnd.md", "{filename}secnd.md")]
    write(OTHER | page("src/second.md", "out/second-voyage.html") | page("src/use.md", "out/use.html", *links))
    assert "Did you mean {filename}second.md?" in fix("--built=out").output
