import pytest

from tests.support.documents import Scan, verdicts
from tests.support.fixing import fix, text_of


def config(loader="baseUrl: docsRoute", page=""):
    return {
        "next.config.mjs": "import { createMDX } from 'fumadocs-mdx/next'\nexport default createMDX()({})",
        "source.config.ts": "import { defineDocs } from 'fumadocs-mdx/config'\nexport const docs = defineDocs({})\n"
        "export const posts = defineCollections({ type: 'doc', dir: 'content/blog' })",
        "lib/shared.ts": "export const docsRoute = '/manual'",
        "lib/source.ts": "import { loader } from 'fumadocs-core/source'\nimport { docsRoute } from '@/lib/shared'\n"
        f"export const source = loader({{ {loader}, source: docs.toFumadocsSource() }})\n"
        "export const blog = loader(toSource(posts), { baseUrl: '/blog' })",
        "app/manual/[[...slug]]/page.tsx": f"source.getPage(slug); {page}",
        "app/(home)/page.tsx": "",
    }


PAGES = {
    "content/docs/(deck)/ropes.mdx": "## Spare [#extra]\n<include>../../part.mdx</include>",
    "content/part.mdx": "## Ebb",
}


def test_each_collection_is_at_the_base_of_its_loader(write):
    write(config() | PAGES | {"content/blog/tides.mdx": ""})
    ok = ["/manual/ropes#extra", "./ropes#ebb", "/blog/tides", "/"]
    verdicts(write, "content/docs/a.mdx", ok, ["/docs/ropes", "/manual/deck/ropes", "/manual/ropes#spare"])


def test_a_link_to_a_file_needs_the_component_that_resolves_it(write):
    write(config() | PAGES)
    verdicts(write, "content/docs/a.mdx", broken=["./(deck)/ropes.mdx"])
    write(config(page="createRelativeLink(source, page)"))
    verdicts(write, "content/docs/a.mdx", ["./(deck)/ropes.mdx#extra"], ["./ropes.mdx"])


def test_computed_languages_are_told_by_the_names_of_files(write):
    write(config("baseUrl: '/manual', i18n: {defaultLanguage: 'en', languages: Object.keys(all)}"))
    write({"content/docs/b.mdx": "## Ebb", "content/docs/c.mdx": "", "content/docs/b.fr.mdx": "## Jusant"})
    verdicts(write, "content/docs/a.mdx", ["/manual/b#ebb", "/fr/manual/b#jusant", "/fr/manual/c"], ["/manual/b.fr"])


def test_the_pages_of_a_meta_file(write):
    meta = '{"pages": ["---Sea---", "...(deck)", "Tides", "[Old](/manual/gone)", "[A](https://a.example/)", "!x"]}'
    write(config() | PAGES | {"content/docs/meta.json": meta, "content/docs/tides.mdx": ""})
    found = Scan()
    assert (found.ok, found.broken, found.web) == (["(deck)"], ["Tides", "/manual/gone"], ["https://a.example/"])
    fix("--write")
    assert text_of("content/docs/meta.json") == meta.replace("Tides", "tides")


def test_a_loader_that_makes_its_own_addresses_is_an_unknown_build(write):
    write(config("baseUrl: '/manual', url: (slugs) => slugs.join('-')") | {"content/docs/a.mdx": "[a](/b)"})
    assert "mendlink has no rules for the generator" in Scan().notes


def test_serving_each_page_as_markdown_hides_no_missing_page(write):
    rule = "{source: '/manual/:path*.mdx', destination: '/llms.mdx/:path*'}"
    write(config() | PAGES | {"next.config.mjs": f"export default withMDX({{async rewrites() {{ return [{rule}] }}}})"})
    write({"app/llms.mdx/[[...slug]]/route.ts": "", "proxy.ts": "rewritePath('/manual/*path'); go('/was')"})
    verdicts(write, "content/docs/a.mdx", broken=["/manual/gone"], unverified=["/manual/ropes.mdx", "/was"])


def test_a_folder_that_git_ignores_may_be_made_by_the_build(write):
    write(config() | {".gitignore": "/content/docs/fish/\n", "content/docs/meta.json": '{"pages": ["fish"]}'})
    write({"content/docs/a.mdx": "[a](/manual/fish) [b](/manual/gone)"})
    assert (Scan().unverified, Scan().broken) == (["/manual/fish", "fish"], ["/manual/gone"])


def test_other_content_is_judged_by_the_site_but_for_what_depends_on_its_own_address(write):
    write(config() | PAGES)
    verdicts(write, "content/news/a.mdx", ["/manual/ropes#ebb"], ["/manual/gone"], ["./b", "#gone"])


def test_a_component_that_is_not_imported_is_looked_for_in_the_project(write):
    write(config() | {"components/boxes.tsx": "export function Box() { return <div/> }"})
    verdicts(write, "content/docs/a.mdx", broken=["#ebb"], start="<Box/>\n\n")
    verdicts(write, "content/docs/a.mdx", unverified=["#ebb"], start="<Other/>\n\n")


@pytest.mark.parametrize(
    ("options", "broken"),
    [
        ("{baseDir: 'rest/(made)'}", ["knots", "tides"]),
        ("{groupBy: 'tag'}", ["knots"]),
        ("{baseDir: folder()}", []),
    ],
)
def test_openapi_puts_only_the_entries_for_its_own_folder_in_doubt(write, options, broken):
    files = config()
    files["lib/source.ts"] += f"\nconst more = await openapiSource(openapi, {options})"
    entries = {"": '"tides"', "(deck)/": '"knots"', "rest/": '"(made)/getBoat", "...(made)"'}
    write(files | PAGES | {f"content/docs/{at}meta.json": f'{{"pages": [{each}]}}' for at, each in entries.items()})
    found = Scan()
    assert sorted(found.broken) == broken
    assert {"(made)/getBoat", "(made)"} <= set(found.unverified)
