import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.readers.markdown import extract_markdown
from mendlink.extract.slugs import github_anchors
from mendlink.model import Kind
from mendlink.model.documents import EMPTY_LINK, UNDEFINED_LABEL
from tests.support.documents import pointed_at, written

H = "https://h.example"


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (
            "[a](b 'title') ![c](<d e>) <https://f.example> <g@h.example>",
            ["b", "d e", "https://f.example", "mailto:g@h.example"],
        ),
        (r"[a](b\_c\(1\)&amp;d) \[e](no)", ["b_c(1)&d"]),
        ("[![badge](b.svg)](page)", ["page", "b.svg"]),
        ("![a [b](no) c](image)", ["image"]),
        ("[a]() [b][undefined] [unused]\n\n[spare]: no", []),
        ("[a][R] [r] [r][]\n\n[r]: once\n[r]: no", ["once"]),
        ("`[a](no)` <code>https://no.example</code>\n\n    [b](no)\n\n~~~\n[c](no)\n~~~", []),
        ("- a\n\n    [b](yes)\n\n  ```\n  [c](no)\n  ```", ["yes"]),
        ("<!-- [a](no)\n\nhttps://no.example <a href=no> -->", []),
        ("$f[x](no)$ and\n\n$$\n- g[x](no)\n\n= 1\n$$\n\n[a](yes)", ["yes"]),
        ("\\begin{align}\nf[x](no)\n\\end{align}", []),
        ("From $5 [a](yes) to US$9", ["yes"]),
        (f"{H}/src/__init__.py and {H}/a_(b)_-_c_(d).png", [f"{H}/src/__init__.py", f"{H}/a_(b)_-_c_(d).png"]),
        (f"{H}/odata?$top=1&$skip=2", [f"{H}/odata?$top=1&$skip=2"]),
        (f"**{H}/a**: _{H}/b_ ~~{H}/c~~", [f"{H}/a", f"{H}/b", f"{H}/c"]),
        (f"{H}/?a=1&amp;b=2&copy=3 {H}/a\\_b", [f"{H}/?a=1&b=2&copy=3", f"{H}/a_b"]),
        (f'<a href="yes">{H}/no</a> [{H}/no](too)', ["yes", "too"]),
        ("| a |\n|---|\n| [b](c\\|d) |", ["c|d"]),
        ("<picture>\n<source srcset='a 1x, b 2x'>\n<img\nsrc=c>\n</picture>", ["a", "b", "c"]),
        (f"&lt;{H}/a*b*c&gt; {H}/${{v}}/$ [d](<%= url %>)", [f"{H}/a*b*c", f"{H}/${{v}}/$", "<%= url %>"]),
        ("<details>\n\n[a](yes)\n\n</details>", ["yes"]),
        ("<div>\n[a](no)\n</div>", []),
        ("The <title> tag.\n\n<iframe src=a />\n\n<img src=b>", ["a", "b"]),
        ("---\n\n[a](yes)\n\n---\n", ["yes"]),
        ("+++\nurl = 'https://no.example'\n+++\n[a](yes)", ["yes"]),
    ],
)
def test_links_are_what_a_reader_could_click(text, links):
    assert written(extract_markdown(text, "a.md")) == links


def test_an_occurrence_has_its_words_and_kind():
    content = extract_markdown("[the *low*\n`tide`](a) ![a buoy](b) <a href=c>the **chart**</a>", "a.md")
    assert [(found.text, found.kind) for found in content.occurrences] == [
        ("the low tide", Kind.LINK),
        ("a buoy", Kind.EMBED),
        ("the chart", Kind.LINK),
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_positions_count_characters_whatever_ends_the_lines(end):
    text = f"---\ntitle: 潮\n---\n🌊 [a](b) {H}\n> <p>é\n> <b>é</b><img src=c>\n\n[d]\n\n [d]: e".replace("\n", end)
    found = extract_markdown(text, "a.md").occurrences
    assert [(one.line, one.column) for one in found] == [(4, 3), (4, 10), (6, 11), (10, 2)]


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("# 1. Über C++ & Go_lang!", {"1-über-c--go_lang"}),
        ("# a\n# a\n# a-1", {"a", "a-1", "a-1-1"}),
        ("# ![logo](a) *Big* `x<y>`", {"-big-xy", "big-xy"}),
        ("# Title {#short .wide}", {"short", "title-short"}),
        ("{#above}\n# Title", {"above", "title"}),
        ("<h2 name=old>In HTML</h2>\n\n<table><tr id=row>", {"old", "in-html", "row"}),
        ("# हिन्दी ²", {"हिन्दी-"}),
    ],
)
def test_anchors_are_githubs_and_the_authors(text, anchors):
    assert set(github_anchors(extract_markdown(text, "a.md"))) == anchors


def test_ignore_comments_move_links_out_of_the_check():
    text = """<!-- mendlink: ignore-next-line -->

[a](one) [b][two]
[c](three) `<!-- mendlink: ignore-next-line -->`
[d](four)

<!-- mendlink: ignore-start -->
[e](five)
<!-- mendlink: ignore-end -->
[f](six)

[two]: two
"""
    content = extract_markdown(text, "a.md")
    assert written(content) == ["three", "four", "six"]
    assert [found.written for found in content.ignored] == ["one", "five", "two"]


@pytest.mark.parametrize(
    "front",
    [
        "---\nTitle: Tides\ndate: 2015-02-01\nlang: pt_BR\n---",
        "---\r\ntitle: Tides\r\ndate: 'February 1, 2015'\r\nlanguage: PT-BR\r\n...",
        "+++\ntitle = 'Tides'\ndate = 2015-02-01T00:00:00Z\nlang = 'pt-BR'\n+++",
        '{\n"title": "Tides", "date": "2015-02-01 01:00:00 +0100", "lang": "pt-BR"\n}',
    ],
)
def test_front_matter_gives_title_date_and_language(front):
    content = extract_markdown(front + "\n# Other", "a.md")
    assert (content.title, content.date, content.language) == ("Tides", dt.datetime(2015, 2, 1, tzinfo=dt.UTC), "pt-BR")


ALIAS_BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("title: a\nb: c: d\n", "(line 3)"),
        ("a: !!bool x\n", "its tag"),
        ("a: !!timestamp x\n", "its tag"),
        ("a: !!python/object:os.system x\n", "python/object"),
        ("a: " + "[" * 100_000 + "\n", "nest"),
        (ALIAS_BOMB, "more than 100,000 values"),
    ],
    ids=["syntax", "bool", "timestamp", "tag", "depth", "aliases"],
)
def test_broken_front_matter_is_named_and_the_body_is_read(block, cause):
    content = extract_markdown(f"---\n{block}---\n[a](b)", "a.md")
    assert written(content) == ["b"]
    assert cause in content.problems[0]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("<Tabs>\n  <Tab>\n        [a](yes)\n  </Tab>\n</Tabs>", ["yes"]),
        ("<div>\n[a](yes)\n</div>", ["yes"]),
        (f"import A from '{H}/no'\nexport const b = {{\n\n  c: '{H}/no'\n}}\n\n[a](yes)", ["yes"]),
        ("{/* [a](no)\n\n[b](no) */} `{/*` [c](yes) `*/}`", ["yes"]),
        (f"<Chart\n  rows={{[{{a: '{H}/no'}}]}}\n  api='{H}/no'\n/>", []),
        ("<img style={{a: 1}} src='a' /> <a href={'b'}>x</a> <a href={c}>y</a>", ["a", "b"]),
        ("<Link to='a'>x</Link>\n<Card href='./b'>\n  [y](c)\n</Card>", ["a", "./b", "c"]),
        (f"<Example to='a/b.py' /> <GithubLink to='/a'>x</GithubLink> <GithubLink to='{H}' />", [H]),
        ("- ```js\n  [a](no)\n  ```\n- [b](yes)", ["yes"]),
    ],
)
def test_mdx_has_markdown_inside_tags_and_no_links_inside_javascript(text, links):
    content = extract_markdown(text, "a.mdx", mdx=True)
    assert written(content) == links
    assert set(pointed_at(text, content)) <= {"[", "<"}


def test_mdx_comments_name_headings_and_ignore_links():
    content = extract_markdown("## A {/* #b */}\n\n{/* mendlink: ignore-next-line */}\n[c](d)", "a.mdx", mdx=True)
    assert (content.headings[0].id, written(content), len(content.ignored)) == ("b", [], 1)


PIECES = ["[a](b)", "![é](c)", "<a href=d>", "</a>", H, "[r]", "\n[r]: e\n", "\n", "\r\n", "> ", "- ", "    ", "`"]
PIECES += ["🌊", "\t", "# ", "$$", "$1", "_a_", "|", "<div>", "---\n", "{/*", "*/}", "<B c={", "}", "/>", "\r", "\\"]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.booleans())
def test_every_position_is_the_start_of_a_link(pieces, mdx):
    text = "".join(pieces)
    assert set(pointed_at(text, extract_markdown(text, "a.md", mdx=mdx))) <= set("[!<h")


def test_brackets_on_lines_of_their_own_hold_math():
    text = "\\[\nT[h](t)\n\\]\n\n\\\\[\nT[h](t)\n\\\\]\n\n\\[ [a](b) \\]\n"
    assert written(extract_markdown(text, "a.md")) == ["b"]


def test_an_impossible_date_does_not_cost_the_rest_of_the_front_matter():
    content = extract_markdown("---\ndate: 2017-02-29 11:00:00\nslug: a\n---\n", "a.md")
    assert (content.front_matter["slug"], content.date, content.problems) == ("a", None, [])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Read [the *fees*][fee-table], ![a map][map].", ["[the *fees*][fee-table]", "![a map][map]"]),
        ("Of [Tides][] and [Knots][rope].\n\n[A][b]\n\n[b]: c", ["[Tides][]", "[Knots][rope]"]),
        ("Of [Fees][Tariff].\n\n[Tarif]: c", ["[Fees][Tariff]"]),
        ("- [Fix][Android] crash\n- [feat][api] paging\n\n[A][b]\n\n[b]: c", []),
        ("Run tool [options][file], press [Enter][Esc], play [Am][G], at [2024-01-01][info].", []),
        ("See [Smith 2020][Jones 2021]. Call handlers[name](), items[0]() and func [T any]().", []),
        (
            "参阅其[文档][htm]。 See [the guide][2] and [1.2.0][notes].",
            ["[文档][htm]", "[the guide][2]", "[1.2.0][notes]"],
        ),
        ("See [the-guide].\n\n[the-giude]: a.md", ["[the-guide]"]),
        ("[sic] and [1.2.10]\n\n[1.2.11]: a.md", []),
        ("x[i][j], rows[row][column], f()[one][two], `[a b][c]`, <code>a [b c][d]</code>, \\[a b][c]", []),
        ("- [ ][todo]\n- [x][done]\n\nKnown [1][2], [3, 4][5-7], [@ann][@bob], [^a][^b], [i][j]", []),
        ("[a-z][0-9] [A-Za-z_][A-Za-z0-9_] [BUG][UI] [string][] ['a']['b'] [one][two][three]", []),
        ("# Tides\n\nSee [above][Tides].", []),
        ("<!-- mendlink: ignore-next-line -->\n[the fees][fee-table]", []),
    ],
)
def test_a_label_with_no_definition_is_noticed_only_where_a_link_was_meant(text, labels):
    references = extract_markdown(text, "a.md").references
    assert [(each.role, each.occurrence.written) for each in references] == [(UNDEFINED_LABEL, one) for one in labels]


def test_an_empty_destination_is_noticed_unless_it_is_a_badge_or_an_anchor():
    text = "é [Tides]() ![Map](<>) [![badge](b.svg)]() []() [a](){#b} `[c]()`"
    found = [(one.role, one.occurrence.column, one.occurrence.written) for one in extract_markdown(text, "").references]
    assert found == [(EMPTY_LINK, 3, ""), (EMPTY_LINK, 13, "")]
