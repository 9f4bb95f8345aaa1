from tests.support.documents import Scan, make_checkout


def test_what_test_data_lacks_is_unverified_unless_it_is_named(write):
    make_checkout()
    write({"tests/saved.html": "<a href=/login></a>", "pkg/testdata/a.md": "[a](on-purpose.md)"})
    write({"tests/running.md": "[a](gone.md)", "pkg/testdata/README.md": "[a](lost.md)"})
    scan = Scan()
    assert (sorted(scan.unverified), sorted(scan.broken)) == (["/login", "on-purpose.md"], ["gone.md", "lost.md"])
    assert Scan("tests/saved.html").broken == ["/login"]
    assert "on-purpose.md" in Scan("pkg/testdata").broken


def test_a_built_site_may_have_pages_about_tests(write):
    write({"index.html": "", "tests/index.html": "<a href=/login></a>"})
    assert Scan().broken == ["/login"]


def test_an_included_file_may_have_links_for_the_page_that_includes_it(write):
    make_checkout()
    write({"mkdocs.yml": "site_name: x", "docs/news.md": '--8<-- "NEWS.md"', "docs/use.md": ""})
    write({"NEWS.md": "[a](use.md) [b](gone.md)", "OTHER.md": "[a](./use.md)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["use.md"], ["gone.md", "./use.md"])


def test_the_tooltips_of_a_table_of_contributors_are_skipped(write):
    table = '<!-- ALL-CONTRIBUTORS-LIST:START -->\n<a href="#sailing-ann" title="Sailing"><img src="a.png"></a>\n'
    rest = (
        '<!-- ALL-CONTRIBUTORS-LIST:END -->\n\n[🚧](#maintenance-bo "Maintenance") [⬆](#the-top) [Ideas](#ideas-list)'
    )
    write({"README.md": table + rest, "a.png": ""})
    scan = Scan()
    assert (scan.skipped, scan.broken) == (["#sailing-ann", "#maintenance-bo"], ["#the-top", "#ideas-list"])
