import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.sources.config import COMPUTED
from mendlink.sources.generators.javascript import MAX_DEPTH, find_object
from tests.support.documents import Scan, make_checkout


def config(more="", docs="{}", base="/"):
    presets = f"presets: [['classic', {{docs: {docs}}}]]"
    return {
        "docusaurus.config.js": f"export default {{url: 'https://d.example', baseUrl: '{base}', {presets}, {more}}}"
    }


def test_markdown_links_resolve_beside_the_file_and_then_from_the_docs_folder(write):
    write(config() | {"docs/guide/a.md": "[a](api/b.md) [b](./api/b.md) [c](/api/b.md) [d](../api/b.md)"})
    write({"docs/api/b.md": ""})
    assert Scan().broken == ["./api/b.md"]


@pytest.mark.parametrize(
    ("name", "front", "address"),
    [
        ("docs/01-guide/02-use.md", "", "docs/guide/use"),
        ("docs/guide/use.md", "id: other", "docs/guide/other"),
        ("docs/guide/use.md", "slug: /top", "docs/top"),
        ("docs/guide/use.md", "slug: beside", "docs/guide/beside"),
        ("docs/guide/README.md", "", "docs/guide/"),
        ("docs/guide/guide.mdx", "", "docs/guide/"),
        ("docs/1.2-notes.md", "", "docs/1.2-notes"),
        ("blog/2020-03-01-tides.md", "", "blog/2020/03/01/tides"),
        ("blog/2020-03-01-tides/index.md", "slug: tides", "blog/tides"),
        ("src/pages/about.md", "", "about"),
    ],
)
def test_the_address_of_a_page(write, name, front, address):
    write(config() | {name: f"---\n{front}\n---\n"})
    assert Scan().documents[name].url == "https://d.example/" + address


def test_the_base_is_put_before_links_that_lack_it(write):
    links = "[a](/docs/a) [b](/x/docs/a) ![c](/a.png) [d](pathname:///a.png) ![e](@site/static/a.png) [f](/docs/b)"
    write(config(base="/x/") | {"docs/a.md": links, "static/a.png": ""})
    assert Scan().broken == ["/docs/b"]


def test_a_trailing_slash_changes_where_relative_links_start(write):
    write(config("trailingSlash: true") | {"docs/a.md": "[a](../b) [b](b)", "docs/b.md": ""})
    assert Scan().broken == ["b"]


def test_the_config_is_found_in_a_sibling_folder(write):
    make_checkout()
    write({"website/" + name: text for name, text in config(docs="{path: '../docs', routeBasePath: '/'}").items()})
    write({"docs/a.md": "[a](/b) [b](/docs/b)", "docs/b.md": ""})
    assert Scan("docs/a.md").broken == ["/docs/b"]


def test_the_latest_version_has_no_name_in_its_address(write):
    write(config() | {"versions.json": '["2", "1"]', "versioned_docs/version-2/a.md": ""})
    write(
        {"versioned_docs/version-1/a.md": "", "docs/n.md": "[a](/docs/a) [b](/docs/1/a) [c](/docs/next/n) [d](/docs/n)"}
    )
    assert Scan().broken == ["/docs/n"]


def test_translations_fall_back_to_the_original(write):
    name = "i18n/fr/docusaurus-plugin-content-docs/current/a.md"
    write(config() | {"docs/a.md": "", "docs/b.md": "", name: "[a](./b.md) [b](/docs/b) [c](b) [d](c)"})
    scan = Scan()
    assert (scan.broken, scan.documents[name].language) == (["c"], "fr")


def test_anchors_come_from_headings_below_the_title_and_from_partials(write):
    page = "import Part from './_part.md';\n\n# Title\n## Own {#mine}\n<Part />\n\n[a](#mine) [b](#ropes) [c](#title)"
    write(config() | {"docs/a.md": page, "docs/_part.md": "## Ropes"})
    assert Scan().broken == ["#title"]


def test_only_a_component_that_writes_ids_makes_an_anchor_unverified(write):
    write(config() | {"src/Table.js": "<tr id={name} />", "src/Plain.js": "<b />"})
    write({"docs/a.md": "import T from '@site/src/Table';\n\n<T />\n\n[a](#row)"})
    write({"docs/b.md": "import P from '@site/src/Plain';\n\n<P />\n\n[b](#cell)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["#row"], ["#cell"])


def test_client_redirects_and_category_pages(write):
    rules = "{redirects: [{from: ['/old'], to: '/docs/a'}], createRedirects(path) { return ['/v1' + path] }}"
    write(config(f"plugins: [['@docusaurus/plugin-client-redirects', {rules}]]"))
    write({"docs/g/_category_.json": '{"label": "Big Guide", "link": {"type": "generated-index"}}'})
    write({"docs/a.md": "[a](/old) [b](/v1/docs/a) [c](/v1/docs/z) [d](category/big-guide) [e](category/none)"})
    scan = Scan()
    assert (scan.unverified, scan.broken) == (["/v1/docs/a", "category/big-guide"], ["/v1/docs/z", "category/none"])


def test_a_config_is_worked_out_without_running_it():
    source = """
        import type {Config} from '@docusaurus/types'; // it's {
        const name = 'tides', quotes = /['"{]/g;
        const shared = {trailingSlash: false};
        export default async function create(): Promise<Config> {
          return {...shared, title: `The ${name}`, url: load(), baseUrl: process.env.BASE ?? '/' + name + '/',
                  path: path.join(__dirname, '..', 'docs'), tagline: isPreview ? 'a' : 'b'} satisfies Config;
        }"""
    expected = {"trailingSlash": False, "title": "The tides", "url": COMPUTED, "baseUrl": "/tides/"}
    assert find_object(source, {"title", "baseUrl"}) == expected | {"path": "../docs", "tagline": "b"}


def test_a_config_that_is_nested_too_deeply_is_refused():
    with pytest.raises(ValueError, match="limit"):
        find_object("[" * (MAX_DEPTH + 1), {"title"})


@given(st.lists(st.sampled_from([*"{}[]():,?+='\"`/.\\\n", "title", "const a", "a", "...", "${a}", "as", "&&"])))
def test_any_script_gives_a_table_or_a_cause(pieces):
    try:
        assert isinstance(find_object("x = {title: " + "".join(pieces) + "}", {"title"}), dict)
    except ValueError as error:
        assert "never closed" in str(error)


def test_netlify_forgives_a_link_in_lower_case(write):
    write({"docusaurus.config.js": "export default {title: 'x'}", "docs/useIt.md": "[a](/docs/useit)"})
    assert Scan().broken == ["/docs/useit"]
    write({"netlify.toml": ""})
    assert Scan().unverified == ["/docs/useit"]


@pytest.mark.parametrize("destination", ["/docs/:path*", "/docs/a", "https://next.example/:path*"])
def test_a_redirect_does_not_make_up_for_a_missing_markdown_file(write, destination):
    rules = f'{{"redirects": [{{"source": "/next/:path*", "destination": "{destination}"}}]}}'
    write(config(docs="{routeBasePath: 'next'}") | {"vercel.json": rules, "docs/a.md": "[a](gone.md) [b](a.md)"})
    assert Scan().broken == ["gone.md"]


@pytest.mark.parametrize("folder", ["'community'", "folderOf('community')", "'docs', include: ['people/*.md']"])
def test_each_docs_plugin_keeps_its_own_pages(write, folder):
    plugin = f"['@docusaurus/plugin-content-docs', {{id: 'c', routeBasePath: 'community', path: {folder}}}]"
    write(config(f"plugins: [{plugin}]") | {"docs/a.md": "[a](./b) [b](/docs/b) [c](./gone)", "docs/b.md": ""})
    scan = Scan()
    assert scan.broken == ["./gone"]
    assert "no page at /docs/gone" in scan.targets["./gone"].finding.detail
    assert "/community/" not in scan.targets["./gone"].url


def test_the_header_names_the_folder_of_each_docs_plugin(write):
    plugin = "['@docusaurus/plugin-content-docs', {id: 'c', routeBasePath: 'community', path: 'community'}]"
    write(config(f"plugins: [{plugin}]") | {"docs/a.md": "", "community/a.md": ""})
    assert "its rules apply to docs, community" in Scan().notes
