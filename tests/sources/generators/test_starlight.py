import pytest

from tests.support.documents import Scan, links, verdicts
from tests.support.fixing import fix, text_of

DOCS = "src/content/docs/"
PAGES = {DOCS + "Deck/Spare Ropes.md": "## Low tide", DOCS + "deck/index.mdx": "", "public/logo.png": ""}


def config(astro="", starlight="", imports=""):
    start = f"import starlight from '@astrojs/starlight'\n{imports}\n"
    return {"astro.config.mjs": f"{start}export default {{{astro} integrations: [starlight({{{starlight}}})]}}"}


def test_links_are_addresses_and_images_are_files(write):
    write(config() | PAGES | {"src/assets/boat.png": "", "src/pages/about.astro": "", "src/pages/feed.xml.js": ""})
    write({DOCS + "b.md": "---\nslug: sea/b\n---\n", DOCS + "c.md": "---\ndraft: true\n---\n", DOCS + "_d.md": ""})
    ok = ["/deck/spare-ropes#low-tide", "../deck/", "/sea/b/", "/about/", "/feed.xml", "#_top"]
    images = ["!../../assets/boat.png", "!~/assets/boat.png", "!/logo.png"]
    verdicts(write, DOCS + "a.md", ok + images, ["./deck/", "./b.md", "/b/", "/c/", "/_d/", "!./boat.png"])


def test_a_link_without_the_base_is_broken_and_is_mended(write):
    write(config("site: 'https://s.example', base: '/sea',") | PAGES)
    verdicts(write, DOCS + "a.md", ["/sea/deck/"], ["/deck/spare-ropes/"])
    fix("--write")
    assert text_of(DOCS + "a.md") == links("/sea/deck/", "/sea/deck/spare-ropes/")


def test_a_link_to_a_source_is_mended_as_an_address(write):
    write(config() | {DOCS + "deck/ropes.md": "", DOCS + "deck/knots.md": links("./ropes.md")})
    fix("--write")
    assert text_of(DOCS + "deck/knots.md") == links("../ropes/")


@pytest.mark.parametrize(
    ("locales", "folder"),
    [("locales: {root: {}, fr: {}}", ""), ("defaultLocale: 'en', locales: {fr: {}, en: {}}", "en/")],
)
def test_what_is_not_translated_falls_back(write, locales, folder):
    write(config(starlight=locales) | {f"{DOCS}{folder}b.md": "## Ebb", f"{DOCS}{folder}c.md": "## Ebb"})
    write({DOCS + "fr/c.md": "## Jusant"})
    verdicts(write, DOCS + "fr/a.md", ["/fr/b/#ebb", "/fr/c/#jusant"], ["/fr/c/#ebb", "/fr/d/"])


def test_redirects_plugins_and_dynamic_pages(write):
    redirects = "redirects: {'/old': '/deck/', '/was/[...slug]': {destination: '/deck/[...slug]'}},"
    write(config(redirects, imports="import blog from 'starlight-blog'") | PAGES | {"src/pages/fish/[id].astro": ""})
    verdicts(write, DOCS + "a.md", ["/old/", "/was/spare-ropes/"], ["/deck/gone/"], ["/blog/tags/a/", "/fish/cod/"])


def test_a_plugin_of_the_project_may_rewrite_links(write):
    write(config("markdown: {remarkPlugins: [mine]},", imports="import mine from './mine.js'") | PAGES)
    write({"mine.js": "export default () => (tree) => visit(tree, (node) => { node.url = strip(node.url) })"})
    verdicts(write, DOCS + "a.md", broken=["./gone.md"], unverified=["./deck/index.mdx"])
    assert "Starlight with a Markdown plugin of its own" in Scan().notes


def test_only_a_component_that_can_make_ids_leaves_anchors_in_doubt(write):
    write(config() | {"src/components/Box.astro": "<div><slot/></div>", "src/components/Faq.astro": "<h2 id={x}/>"})
    start = "import {0} from '~/components/{0}.astro'\n\n<{0}/>\n\n"
    verdicts(write, DOCS + "a.mdx", broken=["#ebb"], start=start.format("Box"))
    verdicts(write, DOCS + "a.mdx", unverified=["#ebb"], start=start.format("Faq"))


def test_the_sidebar(write):
    items = "'deck', 'gone', {label: 'A', items: [{slug: 'spare-ropes'}, {link: '/lost/'}]}, {autogenerate: {}}"
    write(config("base: '/sea',", f"sidebar: [{items}]") | PAGES)
    assert (Scan().ok, Scan().broken) == (["deck"], ["gone", "spare-ropes", "/lost/"])
    fix("--write")
    assert "{slug: 'deck/spare-ropes'}" in text_of("astro.config.mjs")


def test_astro_without_starlight_stays_an_unknown_build(write):
    write({"astro.config.mjs": "export default {}", DOCS + "a.md": links("b.md")})
    assert "(Astro: astro.config.mjs)" in Scan().notes


def test_a_base_that_the_environment_chooses_leaves_doubt(write):
    write(config("site: 'https://s.example', base: process.env.CI ? '/sea' : '/',") | PAGES)
    verdicts(write, DOCS + "a.md", ["/deck/"], ["/sea/gone/"], ["/sea/deck/"])


@pytest.mark.parametrize(
    ("plugin", "options", "broken", "unverified"),
    [
        ("starlight-blog", "", ["/gone/"], ["/blog/a/"]),
        ("starlight-blog", "{prefix: 'news'}", ["/gone/"], ["/news/"]),
        ("starlight-blog", "{prefix: folder()}", ["/deck/gone/"], ["/news/"]),
        ("starlight-blog", "{prefix: `v${n}`}", ["/deck/gone/"], ["/v2/"]),
        ("starlight-blog", "{prefix}", ["/deck/gone/"], ["/news/"]),
        ("starlight-versions", "", ["/deck/gone/"], ["/v1/"]),
    ],
)
def test_a_plugin_whose_folder_is_known_puts_only_that_in_doubt(write, plugin, options, broken, unverified):
    write(config(starlight=f"plugins: [plugin({options})]", imports=f"import plugin from '{plugin}'") | PAGES)
    verdicts(write, DOCS + "a.md", broken=broken, unverified=unverified)


def test_the_notes_do_not_contradict_each_other(write):
    site = config("markdown: {remarkPlugins: [mine]},", imports="import mine from './mine.js'")
    site |= {"mine.js": "export default () => (node) => { node.url = strip(node.url) }", DOCS + "a.md": links("./b.md")}
    write({f"site/{name}": text for name, text in site.items()} | {"README.md": links("site")})
    notes = Scan().notes
    assert "usual rules may not all hold in site (Starlight with" in notes
    assert "does not know" not in notes
    assert notes.index("Found Starlight") < notes.index("Other local links are read as in a repository")
