import pytest

from tests.support.documents import Scan, make_checkout
from tests.support.fixing import fix, text_of


def site(config="", script="docsify@4/lib/docsify.min.js"):
    html = f'<script>window.$docsify = {{name: "x", {config}}}</script><script src="//cdn.test/{script}"></script>'
    return {"docs/index.html": html, "docs/README.md": "# Home"}


def test_links_start_at_the_root_and_images_beside_the_page(write):
    links = "[a](/) [b](guide/) [c](guide/use) [d](guide) ![e](boat.svg) ![f](/guide/boat.svg) [g](guide/boat.svg)"
    write(site() | {"docs/guide/README.md": links, "docs/guide/use.md": "", "docs/guide/boat.svg": "<svg/>"})
    assert Scan().broken == ["guide", "/guide/boat.svg", "guide/boat.svg"]


def test_raw_html_and_ignored_links_are_left_to_the_browser(write):
    links = """<img src="a.png"> <img src="b.png"> <a href="#/guide/use?id=x">a</a> [b](a.png ':ignore')"""
    write(site() | {"docs/guide/use.md": links, "docs/a.png": ""})
    assert Scan().broken == ["b.png", "#/guide/use?id=x"]


def test_relative_path_starts_links_at_the_page(write):
    write(site("relativePath: true") | {"docs/a/b.md": "[a](c.md) [b](../README.md) [c](a/c.md)", "docs/a/c.md": ""})
    assert Scan().broken == ["a/c.md"]


def test_a_link_that_works_only_on_github_is_broken_if_a_menu_lists_its_page(write):
    write(site() | {"docs/_sidebar.md": "[a](guide/a)", "docs/guide/a.md": "[a](b.md)", "docs/guide/b.md": "[b](a.md)"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["b.md"], ["a.md"])


def test_a_link_above_the_root_depends_on_the_address(write):
    write(site() | {"docs/guide/a.md": "[a](../README.md) [b](../outer)", "outer.md": ""})
    assert Scan().unverified == ["../README.md", "../outer"]
    at_root = Scan(base_url="https://site.example/")
    assert (at_root.ok, at_root.broken) == (["../README.md"], ["../outer"])


@pytest.mark.parametrize(
    ("script", "broken"), [("docsify@4/lib/docsify.js", "#ebb--flow"), ("docsify@5/dist/docsify.js", "#ebb-amp-flow")]
)
def test_anchors_follow_the_version(write, script, broken):
    text = "## Ebb & Flow\n## 2 Ü\n## Rigging :id=ropes\n[a](#ebb-amp-flow) [b](#ebb--flow) [c](?id=_2-Ü) [d](#Ropes)"
    write(site(script=script) | {"docs/a.md": text})
    assert Scan().broken == [broken]


def test_an_included_file_brings_its_headings(write):
    write(site() | {"docs/a/b.md": "[a](c.md ':include') [b](#ropes) [c](d.md ':include')", "docs/a/c.md": "## Ropes"})
    assert Scan().broken == ["d.md"]


def test_the_config_names_the_homepage_and_aliases(write):
    files = site("homepage: 'start.md', alias: {'.*?/news': 'https://a.test/a.md', '/de/(.*)': 'https://a.test/$1'}")
    write({"docs/index.html": files["docs/index.html"], "docs/start.md": "[a](/) [b](news) [c](/de/a) [d](gone)"})
    write({"docs/_coverpage.md": "![color](#f0f0f0)"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["gone"], ["news", "/de/a"])


def test_a_hash_route_at_the_site_s_own_address_is_checked(write):
    write(site() | {"docs/CNAME": "d.example", "docs/a.md": "[a](https://d.example/#/a) [b](https://d.example/#/b)"})
    assert Scan().broken == ["https://d.example/#/b"]


def test_a_page_that_only_mentions_docsify_is_no_site(write):
    write({"index.html": "<p>window.$docsify = {}</p>", "README.md": ""})
    assert "Docsify" not in Scan().notes


def test_fix_keeps_each_spelling(write):
    make_checkout()
    write(site() | {"docs/guide/a.md": "[a](low-tide?id=atnoon) [b](/low-tide.md#at-noon) ![c](low-boat.png)"})
    write({"docs/sea/low-tide.md": "## At noon", "docs/img/low-boat.png": ""})
    fix("--write")
    mended = "[a](sea/low-tide?id=at-noon) [b](/sea/low-tide.md#at-noon) ![c](../img/low-boat.png)"
    assert text_of("docs/guide/a.md") == mended


def test_a_config_that_github_pages_left_does_not_make_it_jekyll_s(write):
    write(site() | {"docs/_config.yml": "theme: minima", "docs/guide/a.md": "[a](guide/a)"})
    assert Scan().ok == ["guide/a"]
