import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.formats import ASCIIDOC
from mendlink.extract.readers.asciidoc.regions import included_part
from mendlink.extract.readers.asciidoc.section_ids import plain_title, section_id
from mendlink.repair.edit.editor import Edit, Editor
from tests.support.documents import pointed_at

URL = "https://h.example/a"


def links(text):
    content = ASCIIDOC.extract(text, "a.adoc")
    found = [*content.occurrences, *(reference.occurrence for reference in content.references)]
    return [each.written for each in sorted(found, key=lambda each: (each.line, each.column))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{URL}[a] link:{URL}[b^] ({URL}). <{URL}> _{URL}_", [URL] * 5),
        (f"{URL}[{URL}/text]", [URL]),
        (
            f"link:++{URL}/__b__ c++[a] {URL}/\\__b__[a] {URL}/+++->+++[a]",
            [f"{URL}/__b__ c", f"{URL}/__b__", f"{URL}/->"],
        ),
        (f"{URL}/+*b*+[a] {URL}?q=b+c+d[a]", [f"{URL}/*b*", f"{URL}?q=b+c+d"]),
        ("link:a.pdf[a] mailto:ann@h.example[Ann] link:none", ["a.pdf", "mailto:ann@h.example"]),
        ("xref:a.adoc#b[c\nd] <<e>> <<f.adoc#,g>> <<Low tide>> 1 << 2 >> 3", ["a.adoc#b", "e", "f.adoc#", "Low tide"]),
        ("image::a b.png[A,link=c.html]\n\nimage:d.png[xref=e] image: f[]", ["a b.png", "c.html", "d.png", "e"]),
        ("'''\n.Title\nimage::a.png[]", ["a.png"]),
        ("video::a.mp4[]\n\nvideo::rPQoq7ThGAU[youtube]", ["a.mp4"]),
        ("include::a.adoc[]\n\n----\ninclude::b.py[]\n----\ninclude::c.adoc[opts=optional]", ["a.adoc", "b.py"]),
        ("{home}/a[b] link:{docs}/c[d] {nbsp}xref:e[]", ["{home}/a", "{docs}/c", "e"]),
        (f"a::\n  {URL}\n\n* b\n  {URL}\n\n  * {URL}", [URL] * 3),
        (f"|===\n|{URL}|--\n|--\n  {URL}\n|===", [URL] * 2),
        (f"Ebb\n----\n{URL}", [URL]),
        (f"====\n----\n====\n{URL}", [URL]),
        (f"---\ntitle: {URL}/not\n---\n{URL}", [URL]),
    ],
)
def test_links(text, expected):
    assert links(text) == links(text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    "form",
    [
        *(f"{mark}\n@\n{mark}" for mark in ("----", "....", "++++", "////", "```")),
        *(f"[{style}]\n--\n\n@\n--" for style in ("source,sh", "comment", "pass", ",java")),
        *("-----\n----\n@\n-----", "[literal]\na\n@", " @", "// @", "+++@+++", "`+@+`", "$$@$$", "\\@"),
    ],
)
@pytest.mark.parametrize("link", [URL, "xref:a.adoc[b]", "<<a>>", "image:a.png[]"])
def test_code_comments_and_passthroughs_hold_no_links(form, link):
    assert links(form.replace("@", link) + "\n\n<<after>>") == ["after"]


def test_positions_and_texts():
    text = f'é {URL}[Tides^]\n\n* link:{URL}["a, b",role=x]\n\nimage::{URL}[Boat,20]'
    content = ASCIIDOC.extract(text, "a.adoc")
    assert pointed_at(text, content, 4) == ["http", "link", "imag"]
    assert [found.text for found in content.occurrences] == ["Tides", "a, b", "Boat"]


def test_title_date_language_and_ignore_comments():
    text = f"= *Low* tide\n:revdate: 2020-03-01\n:lang: pt\n\n// mendlink: ignore-next-line\n{URL}\n{URL}/b"
    content = ASCIIDOC.extract(text, "a.adoc")
    assert (content.title, content.date.year, content.language) == ("Low tide", 2020, "pt")
    assert ([each.written for each in content.ignored], len(content.occurrences)) == ([URL], 1)


def test_anchors():
    text = '[[lost]]\n[[a]]\nx [[b,B]] anchor:c[] [#d]#e#\n\n[source#f.g]\nx\n\n[id="h"]\n* [[[i]]] +++<a id="j">+++'
    listings = "\n\n[subs=+macros]\n----\n[[k]]\n----\n----\n[[code]]\n----"
    assert ASCIIDOC.extract(text + listings, "a.adoc").ids == [*"abcdfhijk"]


# As Asciidoctor 2.0 makes them.
@pytest.mark.parametrize(
    ("title", "default", "hyphenated"),
    [
        ("Low tide", "_low_tide", "low-tide"),
        ("Café & 2.0 knots?", "_café_2_0_knots", "café-2-0-knots"),
        ("The `load_data` _call_", "_the_load_data_call", "the-load_data-call"),
        ("Ebb -- flood (C)...", "_ebbflood", "ebbflood"),
        ("See https://h.example[the map] icon:star[]", "_see_the_map", "see-the-map"),
        ("`+__init__+` [.small]#hook#", "_init_hook", "__init__-hook"),
    ],
)
def test_section_ids(title, default, hyphenated):
    assert (section_id(plain_title(title)), section_id(plain_title(title), "", "-")) == (default, hyphenated)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("tag=a", "12"),
        ("tags=a;!b", "1"),
        ("tags=!b", "013"),
        ("tags=**;!*", "03"),
        ("tags=*", "12"),
        ("lines=1;8..-1", "03"),
    ],
)
def test_the_part_that_an_include_takes(options, expected):
    text = "0\n// tag::a[]\n1\n# tag::b[]\n2\n# end::b[]\n// end::a[]\n3\n"
    assert included_part(text, options).replace("\n", "") == expected


PIECES = [
    *"[]{}<>|+`_*#=:.,\\ \n\r",
    "----\n",
    "|===\n",
    "a|",
    "link:",
    "xref:",
    "image::",
    "include::",
    "ifdef::",
    URL,
]


@given(st.lists(st.sampled_from([*PIECES, "[[", "]]", "<<", ">>", "a", "pass:", "\n\n", "== ", "link=", "$$"])))
def test_any_text_is_read_and_each_link_can_be_located(pieces):
    text = "".join(pieces)
    content, editor = ASCIIDOC.extract(text, "a.adoc"), Editor(text, ASCIIDOC)
    for found in [*content.occurrences, *(reference.occurrence for reference in content.references)]:
        if found.written.strip():
            assert editor.splices(Edit(found, "x" + found.written.strip()))[0].new == "x"
