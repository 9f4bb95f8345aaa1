from tests.support.documents import Scan, make_checkout

BOOK = {"book.toml": "[book]\nlanguage = 'de'\n", "src/SUMMARY.md": "- [One](one.md)\n- [Two](two/README.md)\n"}


def test_chapters_are_html_files(write):
    write(BOOK | {"src/two/README.md": "[a](../one.html) [b](../one.md) [c](../index.html) [d](../three.html)"})
    write({"src/one.md": "[a](two/index.html) [b](two/) [c](print.html)"})
    scan = Scan()
    assert scan.broken == ["../three.html"]
    assert scan.documents["src/one.md"].language == "de"


def test_a_link_to_a_readme_or_to_an_unlisted_file_is_broken(write):
    write(BOOK | {"src/one.md": "[a](two/README.md) [b](draft.md)", "src/two/README.md": "", "src/draft.md": ""})
    scan = Scan()
    assert scan.broken == ["two/README.md", "draft.md"]
    assert "not in SUMMARY.md" in scan.targets["draft.md"].finding.detail


def test_a_missing_chapter_is_reported_in_the_summary(write):
    write(BOOK | {"src/one.md": ""})
    assert Scan().broken == ["two/README.md"]


def test_a_link_out_of_the_book_is_unverified_unless_it_names_a_source_file(write):
    write(BOOK | {"src/one.md": "[a](../std/index.html) [b](../book.toml)", "src/two/README.md": ""})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["../std/index.html"], ["../book.toml"])


def test_redirects_count_for_pages_and_fragments(write):
    redirects = "[output.html.redirect]\n'/old.html' = 'one.html'\n'/one.html#was' = 'two/'\n"
    write(BOOK | {"book.toml": redirects, "src/one.md": "[a](old.html#x) [b](#was) [c](#is)", "src/two/README.md": ""})
    assert Scan().broken == ["#is"]


def test_includes_bring_headings_and_their_links_start_from_the_chapter(write):
    write(BOOK | {"src/one.md": "{{#include parts/a.md}}\n\n[a](#ropes) [b](#knots)", "src/two/README.md": ""})
    write({"src/parts/a.md": "## Ropes\n{{#include a.md}}\n\n[c](two/index.html)"})
    assert Scan().broken == ["#knots"]


def test_an_include_is_not_followed_out_of_the_project(write, monkeypatch):
    write({f"book/{name}": text for name, text in BOOK.items()} | {"outside.md": "## Ropes"})
    write({"book/src/one.md": "{{#include ../../outside.md}}\n\n[a](#ropes)", "book/src/two/README.md": ""})
    make_checkout("book")
    scan = Scan("book")
    assert scan.unverified == ["#ropes"]
    assert "outside the project" in scan.targets["#ropes"].finding.detail


def test_an_unknown_preprocessor_may_make_links_of_names(write):
    write(BOOK | {"src/one.md": "[a](expr.closure) [b](three.md) [c](two/gone)", "src/two/README.md": ""})
    assert Scan().broken == ["expr.closure", "three.md", "two/gone"]
    write({"book.toml": "[preprocessor.spec]"})
    assert Scan().broken == ["three.md", "two/gone"]


def test_a_missing_chapter_that_heads_a_folder_is_made(write):
    summary = "- [A](a.md)\n  - [B](a/b.md)\n- [C](gone.md)"
    write({"book.toml": "", "src/SUMMARY.md": summary, "src/a/b.md": ""})
    assert Scan().broken == ["gone.md"]
    write({"book.toml": "[build]\ncreate-missing = false"})
    assert Scan().broken == ["a.md", "gone.md"]
