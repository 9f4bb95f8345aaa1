import pytest

from tests.support.documents import Scan, links, verdicts
from tests.support.fixing import fix, text_of

PAGES = {"docs/guide/index.md": "", "docs/guide/ropes.md": "## Spare ropes", "docs/public/logo.png": ""}


def config(more=""):
    package = '{"devDependencies": {"vitepress": "^1.6"}}'
    return {
        "docs/.vitepress/config.ts": f"export default defineConfig({{title: 'T', {more}}})",
        "package.json": package,
    }


def test_a_link_may_have_any_ending_and_gets_the_base(write):
    write(config("base: '/sea/'") | PAGES | {"docs/boat.png": "", "docs/chart.pdf": ""})
    ok = [
        "/guide/ropes",
        "guide/ropes.md",
        "./guide/ropes.html",
        "/guide/",
        "guide/index.md",
        "!/logo.png",
        "!boat.png",
    ]
    verdicts(
        write,
        "docs/a.md",
        ok,
        ["/sea/guide/ropes", "/guide/ropes/", "/guide", "./chart.pdf", "!logo.png", "!/gone.png"],
    )


def test_raw_html_and_links_with_a_target_get_no_base(write):
    page = '<a href="/sea/guide/">a</a> <a href="guide/ropes.md">b</a> [c](/sea/logo.png){target="_self"}'
    write(config("base: '/sea/'") | PAGES | {"docs/a.md": page})
    assert Scan().broken == ["guide/ropes.md"]


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("2. Café_crème", "_2-cafe-creme"),
        ("What's `a.b()`?", "what-s-a-b"),
        ('Tides <Badge text="new" />', "tides"),
        ("Tides :tada:", "tides"),
        ("Tides {#ebb}", "ebb"),
        ("Tides\n## Tides", "tides-1"),
    ],
)
def test_the_id_of_a_heading(write, heading, anchor):
    write(config())
    verdicts(write, "docs/a.md", [f"#{anchor}"], ["#other"], start=f"## {heading}\n\n")


def test_only_version_2_makes_a_slug_of_a_fragment(write):
    write(config() | PAGES)
    verdicts(write, "docs/a.md", broken=["/guide/ropes#Spare-Ropes"])
    write({"package.json": '{"devDependencies": {"vitepress": "2.0.0"}}'})
    verdicts(write, "docs/a.md", unverified=["/guide/ropes#Spare-Ropes"])


def test_rewrites_exclusions_and_dynamic_routes(write):
    write(config("srcDir: 'src', srcExclude: ['**/draft.md'], rewrites: {'en/:rest*': ':rest*'}"))
    write({"docs/src/en/b.md": "", "docs/src/draft.md": "", "docs/src/fish/[name].md": ""})
    verdicts(write, "docs/src/en/a.md", ["/b", "./b"], ["/draft"], ["/en/b", "/fish/cod"])


def test_rules_of_its_own_leave_links_unverified(write):
    write(config("rewrites: (id) => id.slice(3), markdown: {anchor: {slugify: own}}"))
    verdicts(write, "docs/a.md", unverified=["/b", "#Maree_Basse", "#maree-basse"], start="## Marée basse\n\n")
    assert "VitePress with its own slugify" in Scan().notes


def test_an_included_file_brings_headings_and_its_links_start_at_the_page(write):
    write(config() | PAGES | {"docs/parts/b.md": "## Ebb\n[a](./guide/ropes) [b](#flood)"})
    verdicts(write, "docs/a.md", ["#ebb"], ["#neap"], start="## Flood\n<!--@include: ./parts/b.md{1,}-->\n\n")
    assert Scan().unverified == ["./guide/ropes", "#flood"]


def test_a_readme_at_the_top_is_read_as_on_the_forge(write):
    write(
        {".vitepress/config.js": "export default {}", "README.md": "[a](LICENSE) [b](#1-use)\n## 1. Use", "LICENSE": ""}
    )
    assert Scan().ok == ["LICENSE", "#1-use"]


SIDEBAR = """import type { DefaultTheme } from 'vitepress'
export function guide(): DefaultTheme.SidebarItem[] {
  return [{ text: 'Ropes', link: 'Ropes' }, { base: '/', items: [{ link: 'guide/' }, { link: `x${y}` }] },
    // mendlink: ignore-next-line
    { link: 'later' }, ...['a'].map((name) => ({ link: name }))]
}
"""


def test_the_sidebar_is_checked_and_mended_in_the_file_that_has_it(write):
    theme = "nav: [{link: 'https://a.example/'}, {link: '/gone'}], sidebar: {'/g/': {base: '/guide/', items: guide()}}"
    write(PAGES | {"docs/.vitepress/bar.ts": SIDEBAR})
    write({"docs/.vitepress/config.mts": f"import {{guide}} from './bar'\nexport default {{themeConfig: {{{theme}}}}}"})
    found = Scan()
    assert (found.ok, sorted(found.broken), found.web) == (["guide/"], ["/gone", "Ropes"], ["https://a.example/"])
    fix("--write")
    assert text_of("docs/.vitepress/bar.ts") == SIDEBAR.replace("link: 'Ropes'", "link: 'ropes'")


def test_a_mended_link_keeps_its_style(write):
    old = ["/ropes", "./ropes.md#spare-ropes", "/ropes.html", "!/Logo.png", "/guide/ropes#Spare-ropes"]
    new = [
        "/guide/ropes",
        "./guide/ropes.md#spare-ropes",
        "/guide/ropes.html",
        "!/logo.png",
        "/guide/ropes#spare-ropes",
    ]
    write(config("base: '/sea/'") | PAGES | {"docs/a.md": links(*old)})
    fix("--write")
    assert text_of("docs/a.md") == links(*new)


def test_a_stylesheet_of_the_theme_finds_public_files_and_those_beside_it(write):
    styles = "a {b: url(/logo.png) url(./font.woff) url(/gone.png) url(./gone.png)}"
    write(
        config("base: '/sea/'") | PAGES | {"docs/.vitepress/theme/a.css": styles, "docs/.vitepress/theme/font.woff": ""}
    )
    assert (Scan().ok, Scan().broken) == (["/logo.png", "./font.woff"], ["/gone.png", "./gone.png"])


def test_a_link_in_a_heading_declares_no_id(write):
    write(config() | {"docs/a.md": "## See [tides](#gone)"})
    assert Scan().broken == ["#gone"]
