from tests.support.documents import Scan
from tests.support.fixing import fix, text_of

SITE = {"config.toml": "base_url = 'https://site.example'\n"}


def page(text="", front=""):
    return f"+++\n{front}\n+++\n{text}\n"


def test_a_page_is_at_the_slug_of_its_name_or_where_its_front_matter_says(write):
    links = "[a](/log/low-tide/) [b](/log/knots/) [c](/far/) [d](/old.html) [e](/log/ropes/) [f](/log/) [g](/log/wip/)"
    write(SITE | {"content/a.md": page(links), "content/log/2020-03-01_Low Tide.md": page()})
    write({"content/log/ropes.md": page(front="slug = 'Knots'"), "content/log/wip.md": page(front="draft = true")})
    write({"content/log/b.md": page(front="path = 'far'\naliases = ['old.html']")})
    scan = Scan()
    assert scan.broken == ["/log/ropes/", "/log/", "/log/wip/"]
    assert scan.documents["content/log/b.md"].url == "https://site.example/far/"


def test_an_internal_link_names_a_published_file_exactly(write):
    links = "[a](@/b.md#load-data) [b](@/b.md#load_data) [c](@/b) [d](b.md) [e](@/wip.md) [f](@/x/../b.md)"
    write(SITE | {"content/a.md": page(links), "content/b.md": page("## load_data")})
    write({"content/wip.md": page(front="draft = true")})
    assert Scan().broken == ["@/b.md#load_data", "@/b", "b.md", "@/wip.md", "@/x/../b.md"]


def test_assets_go_with_their_page_and_its_translations(write):
    write({"config.toml": SITE["config.toml"] + "[languages.de]\n", "content/Boats/boat.png": "", "sass/a.scss": ""})
    write({"content/Boats/index.md": page("![a](boat.png) [b](/de/boats/boat.png) [c](/a.css) ![d](oar.png)")})
    write({"content/Boats/index.de.md": page("![a](boat.png)")})
    scan = Scan()
    assert scan.broken == ["oar.png"]
    assert scan.documents["content/Boats/index.de.md"].language == "de"


def test_taxonomies_have_pages_and_what_only_the_build_knows_is_unverified(write):
    links = "[a](/tags/) [b](/tags/low-tide/) [c](/tags/none/) [d](/atom.xml) [e](/tags/low-tide/page/2/)"
    write(SITE | {"content/a.md": page(links, "[taxonomies]\ntags = ['Low Tide']")})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["/tags/none/"], ["/atom.xml", "/tags/low-tide/page/2/"])


def test_slugs_follow_the_config(write):
    write({"config.toml": SITE["config.toml"] + "[slugify]\npaths = 'safe'\nanchors = 'safe'\n"})
    write({"content/Été.md": page("## Low Tide\n[a](/Été/#Low_Tide) [b](/ete/) [c](#low-tide)")})
    assert Scan().broken == ["/ete/", "#low-tide"]


def test_another_script_may_be_transliterated_in_another_way(write):
    write(SITE | {"content/a.md": page("## 日本\n## Прилив\n[a](#ri-ben) [b](#prilif) [c](#ropes)")})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["#ropes"], ["#prilif"])


def test_a_shortcode_or_a_template_may_add_an_anchor(write):
    write(SITE | {"templates/shortcodes/note.html": '<p id="note-{{ n }}">', "templates/page.html": '<p id="menu">'})
    write({"content/a.md": page("{{ note(n=1) }}\n[a](#note-1) [b](#menu) [c](#ropes)")})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["#ropes"], ["#note-1", "#menu"])


def test_hugo_s_config_is_not_taken_for_zola_s(write):
    write({"config.toml": "baseURL = 'https://site.example/'\n", "content/a.md": ""})
    assert "Zola" not in Scan().notes


def test_fix_keeps_each_spelling(write):
    write(SITE | {"content/a.md": page("[a](@/low-tide.md#At-noon) [b](/low-tide/)")})
    write({"content/sea/low-tide.md": page("## At noon")})
    fix("--write")
    assert text_of("content/a.md") == page("[a](@/sea/low-tide.md#at-noon) [b](/sea/low-tide/)")
