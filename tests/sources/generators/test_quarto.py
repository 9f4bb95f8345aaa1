from tests.support.documents import Scan
from tests.support.fixing import fix, text_of

WEBSITE = {"_quarto.yml": "project:\n  type: website\nwebsite:\n  site-url: https://site.example/tides\n"}
BOOK = {"_quarto.yml": "book:\n  chapters:\n    - a.qmd\n    - part: Sea\n      chapters: [b.qmd]\n"}


def test_a_link_names_a_source_or_its_page_from_the_project_s_root(write):
    links = "[a](/b.qmd) [b](../b.html) [c](/far.html) [d](/old/) [e](/c.html) [f](/_d.html) [g](/b.pdf)"
    write(
        WEBSITE | {"x/a.qmd": links, "b.qmd": "", "c.qmd": "---\noutput-file: far\naliases: [old]\n---\n", "_d.qmd": ""}
    )
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["/c.html", "/_d.html"], ["/b.pdf"])


def test_render_chooses_the_pages(write):
    write({"_quarto.yml": "project:\n  render: ['*.qmd', '!old/']\n", "x/b.qmd": "", "old/c.qmd": "", "d.md": ""})
    write({"a.qmd": "[a](x/b.html) [b](old/c.html) [c](d.html)"})
    assert Scan().broken == ["old/c.html", "d.html"]


def test_anchors_are_pandoc_s(write):
    text = (
        "## 2. Ebb -- flow v1.2\n## ?\n::: {#tip .note}\n:::\n[a](#ebb-flow-v1.2) [b](#section) [c](#tip) [d](#2-ebb)"
    )
    write(WEBSITE | {"a.qmd": text})
    assert Scan().broken == ["#2-ebb"]


def test_only_in_a_book_do_anchors_and_cross_references_reach_other_pages(write):
    write({"a.qmd": "[a](#ropes) @Fig-boat, [-@sec-knots]. @sec-gone `@sec-code` me@sec-mail.org @smith04"})
    write(BOOK | {"b.qmd": "## Ropes\n## Knots {#sec-knots}\n```{r}\n#| label: fig-boat\n```\n"})
    assert Scan().broken == ["sec-gone"]
    write(WEBSITE)
    assert Scan().broken == ["#ropes", "Fig-boat", "sec-knots", "sec-gone"]


def test_an_included_file_is_part_of_its_page(write):
    write(WEBSITE | {"a.qmd": "## Ropes\n{{< include x/_b.qmd >}}\n\n[a](#knots)", "boat.png": ""})
    write({"x/_b.qmd": "## Knots\n[b](#ropes) ![c](boat.png) [d](#oars)", "_unused.qmd": "[e](#sails) [f](g.qmd)"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["#oars"], ["#sails", "g.qmd"])


def test_what_code_a_filter_or_a_script_may_make_is_unverified(write):
    write({"_quarto.yml": "project:\n  pre-render: make.py\n", "make.py": "open('api.qmd', 'w')"})
    write({"a.qmd": "```{r}\nggsave('plot.png')\n```\n![a](plot.png) ![b](gone.png) [c](api.qmd) [d](x/b.qmd#made)"})
    write({"x/b.qmd": "", "x/_metadata.yml": "filters: [f.lua]", "x/f.lua": "return pandoc.Header(2, name)"})
    scan = Scan()
    assert (scan.broken, scan.unverified) == (["gone.png"], ["plot.png", "api.qmd", "x/b.qmd#made"])


def test_menus_are_checked_and_mended(write):
    menu = (
        "website:\n  sidebar:\n    contents:\n      - a.qmd\n      - text: b.qmd\n        href: '{}'\n      - x/*.qmd\n"
    )
    write({"_quarto.yml": menu.format("low-tide.qmd"), "a.qmd": "[a](low-tide.html)", "sea/low-tide.qmd": ""})
    assert Scan().broken == ["low-tide.html", "low-tide.qmd"]
    fix("--write")
    assert (text_of("_quarto.yml"), text_of("a.qmd")) == (menu.format("sea/low-tide.qmd"), "[a](sea/low-tide.html)")


def test_fix_keeps_a_link_to_a_source_as_one(write):
    write(WEBSITE | {"a.qmd": "[a](low-tide.qmd#At-noon) [b](/low-tide.qmd)", "sea/low-tide.qmd": "## At noon"})
    fix("--write")
    assert text_of("a.qmd") == "[a](sea/low-tide.qmd#at-noon) [b](/sea/low-tide.qmd)"
