import pytest

from tests.support.documents import Scan, links, verdicts
from tests.support.fixing import fix, text_of


def config(nextra="theme: 'nextra-theme-docs'", more=""):
    return {"next.config.mjs": f"import nextra from 'nextra'\nexport default nextra({{{nextra}}})({{{more}}})"}


def test_pages_assets_and_headings(write):
    write(config(more="basePath: '/sea'") | {"pages/deck/ropes.mdx": "# Ropes\n## Spare [#Extra]\n## Low tide"})
    write({"pages/about.tsx": "", "pages/fish/[id].tsx": "", "public/logo.png": "", "pages/deck/boat.png": ""})
    ok = ["/deck/ropes#extra", "deck/ropes.mdx#low-tide", "/deck/ropes/", "/about", "!/logo.png", "!./deck/boat.png"]
    # A relative link on an index page starts above its folder.
    broken = ["./ropes", "/deck/ropes#ropes", "/deck/ropes#spare", "/sea/about", "!/boat.png"]
    verdicts(write, "pages/deck/index.md", [*ok[:-1], "!./boat.png"], broken, ["/fish/cod"])


def test_version_4_has_a_content_folder_and_pages_in_the_app(write):
    write(config("contentDirBasePath: '/docs'") | {"content/ropes.md": "", "app/(sea)/tides/page.mdx": "## Ebb"})
    write({"app/docs/[[...mdxPath]]/page.jsx": "import { importPage } from 'nextra/pages'"})
    verdicts(write, "content/a.mdx", ["/docs/ropes", "/tides#ebb"], ["/ropes", "/docs/gone", "/tides#flood"])


@pytest.mark.parametrize("name", ["pages/{1}/{0}.mdx", "pages/{0}.{1}.mdx"])
def test_a_link_without_a_locale_is_read_in_the_language_of_its_page(write, name):
    write(config(more="i18n: {locales: ['fr', 'en'], defaultLocale: 'en'}"))
    write({name.format("b", "en"): "## Ebb", name.format("b", "fr"): "## Jusant"})
    verdicts(write, name.format("a", "fr"), ["/b#jusant", "/en/b#ebb"], ["/b#flot", "/c"], ["/b#ebb"])


def test_redirects_are_followed_and_computed_ones_leave_doubt(write):
    rules = "{source: '/old/:p*', destination: '/:p*'}, ...moved.map((m) => ({source: m[0], destination: m[1]}))"
    write(config(more=f"async redirects() {{ return [{rules}] }}") | {"pages/b.md": ""})
    write({"redirects.js": "export const moved = [['/was', '/b'], ['/then/:slug', '/b']]"})
    verdicts(write, "pages/a.md", ["/old/b"], ["/old/gone", "/gone"], ["/was", "/then/x"])


def test_the_keys_of_a_meta_file_name_pages_and_are_mended_only_where_they_stay_keys(write):
    meta = """export default {
      index: 'Home', 'Ropes': {title: 'Ropes'}, lowtide: 'Low tide', '*': {theme: {}}, rule: {type: 'separator'},
      more: {title: 'More', href: '/gone'}, icon: <b>x</b>,
    }"""
    write(config() | {"pages/_meta.jsx": meta, "pages/index.md": "", "pages/ropes.md": "", "pages/low-tide.md": ""})
    assert (Scan().ok, Scan().broken) == (["index"], ["Ropes", "lowtide", "/gone"])
    fix("--write")
    assert text_of("pages/_meta.jsx") == meta.replace("'Ropes':", "'ropes':")


def test_links_in_components_are_mended(write):
    write(
        config()
        | {
            "pages/deck/ropes.md": "",
            "pages/a.mdx": '<Cards.Card\n  title="A"\n  href="/ropes"\n/>\n' + links("./ropes.md"),
        }
    )
    fix("--write")
    assert text_of("pages/a.mdx") == '<Cards.Card\n  title="A"\n  href="/deck/ropes"\n/>\n' + links("./deck/ropes.md")


def test_a_link_within_a_translation_needs_the_translated_heading(write):
    write(config(more="i18n: {locales: ['fr', 'en'], defaultLocale: 'en'}") | {"pages/a.en.mdx": "## Ebb"})
    write({"pages/a.fr.mdx": "## Jusant\n[a](#ebb)"})
    assert Scan().broken == ["#ebb"]


def test_a_video_or_an_icon_adds_no_anchors(write):
    write(config())
    verdicts(write, "pages/a.mdx", broken=["#ebb"], start="import YouTube from 'x'\n\n<YouTube/> <StarIcon/>\n\n")
