import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.extract.page import read_page
from mendlink.extract.readers.css import extract_css
from mendlink.extract.readers.html import extract_html
from mendlink.model import Kind
from tests.support.documents import pointed_at, written


@pytest.mark.parametrize(
    ("html", "links"),
    [
        ("<A HREF=' a '>x</A><area href=b><a href=''><a name=c>", ["a", "b"]),
        ("<a href='?a=1&copy=2&amp;b'>", ["?a=1&copy=2&b"]),
        (
            "<img src=a srcset='b,1 1x,c 2x'><video poster=d><track src=e></video><object data=f>",
            ["a", "b,1", "c", "d", "e", "f"],
        ),
        ("<link rel='Shortcut Icon' href=a><link rel=canonical href=b>", ["a", "b"]),
        ("<link rel=preconnect href=no><link rel=pingback href=no><link rev=made href=me@h.example>", []),
        ("<form action=no><button formaction=no><a ping=no><q cite=no><div href=no src=no>", []),
        ("<script>'<a href=no>'</script><!-- <a href=no> --><template><a href=no></template>", []),
        ("<noscript><img src=a></noscript><template shadowrootmode=open><a href=b></template>", ["a", "b"]),
        ("<meta http-equiv=refresh content=\"0;URL='a'\"><meta name=x content='0;url=no'>", ["a"]),
        ("<p style='background:url(a);fill:url(#no)'><style>@namespace url(no); @import 'b'</style>", ["a", "b"]),
        ("<svg xmlns='http://no.example'><a xlink:href=a /><use href=b#c /><use href=#no /></svg>", ["a", "b#c"]),
        ("<b><a href=once>x<p>y</b>z</a>", ["once"]),
        ("<?xml version='1.0'?><title/><script src='a'/><a href='b'/>", ["a", "b"]),
        ("x<body background=a>", ["a"]),
        ("<!-- mendlink: ignore-next-line -->\n<a href=no>\n<a href=a>", ["a"]),
    ],
)
def test_links_are_what_a_reader_clicks_or_a_browser_loads(html, links):
    assert written(extract_html(html, "page")) == links


def test_an_occurrence_has_its_position_words_and_kind():
    html = "\ufeff<p>🌊\r\n é<a href=a> Low\r\n tide </a><a href=b><img src=c alt=Buoy></a>\r<style>\n a{b:url(d)}"
    found = extract_html(html.encode(), "page").occurrences
    assert [(one.line, one.column, one.text, one.kind) for one in found] == [
        (2, 3, "Low tide", Kind.LINK),
        (3, 11, "Buoy", Kind.LINK),
        (3, 21, "Buoy", Kind.EMBED),
        (5, 6, "", Kind.EMBED),
    ]


@pytest.mark.parametrize(
    ("data", "charset"),
    [
        ("<a href=é>".encode(), None),
        ("<a href=é>".encode(), "no such thing"),
        ("<a href=é>".encode("utf-16"), "latin1"),
        ("<meta charset=utf-8><a href=é>".encode("cp1252"), "ISO-8859-1"),
        ("<meta http-equiv=content-type content='text/html; charset=latin1'><a href=é>".encode("cp1252"), None),
        ("<!-- <meta charset=latin1> --><meta charset=utf-16><a href=é>".encode(), None),
    ],
)
def test_a_mark_then_the_header_then_the_page_says_how_it_is_encoded(data, charset):
    assert written(read_page(data, charset, "text/html", source="page").content) == ["é"]


def test_a_link_in_an_undeclared_encoding_is_a_problem_and_not_a_link():
    content = extract_html("é<a href=é></a><a href=b>".encode("cp1252"), "page")
    assert written(content) == ["b"]
    assert "not valid UTF-8" in content.problems[0]


@pytest.mark.parametrize(
    "date",
    [
        "<meta property=article:published_time content=2008-06-01>",
        '<script type=application/ld+json>{"datePublished": "2008-06-01T00:00:00Z"}</script>',
        "<time datetime=2020-01-01></time><time class=published datetime=2008-06-01></time>",
    ],
)
def test_a_page_says_what_it_is(date):
    content = extract_html(f"<html lang=DE><title> Ebbe\n</title><base href=/a/><p id=b><a name=c>{date}", "page")
    assert (content.title, content.language, content.base, content.ids) == ("Ebbe", "de", "/a/", ["b", "c"])
    assert content.date == dt.datetime(2008, 6, 1, tzinfo=dt.UTC)


def test_the_opening_text_leaves_out_the_menus():
    html = "<title>T</title><nav>Home</nav><main><h1>Tides</h1><p>Low <b>and</b> high<script>x</script></main>"
    assert extract_html(html, "page", with_text=True).text == "Tides Low and high"


@given(st.lists(st.sampled_from(["<a href=a>", "</a>", "<p>", "<table>", "<b>", "é🌊", "\r\n", "\r", "<img src=b>"])))
def test_every_position_is_a_tag_and_comes_once(pieces):
    html = "".join(pieces)
    content = extract_html(html, "page")
    assert set(pointed_at(html, content, 2)) <= {"<a", "<i"}
    assert len({(found.line, found.column) for found in content.occurrences}) == len(content.occurrences)


@pytest.mark.parametrize(
    ("css", "links"),
    [
        ("@import 'a'; @IMPORT URL( \"b\" ) print; c { d: url(e) }", ["a", "b", "e"]),
        (r"a { b: url(c\ d\29 .png); e: url('f(1)\'.png') }", ["c d).png", "f(1)'.png"]),
        ("/* url(no) */ a::after { content: 'url(no)' } @namespace svg url(no);", []),
        ("@supports (mask: url(no)) { a { fill: url(#no); b: url() } }", []),
        ("a { b: image-set('c' 1x, 'd' type('image/avif')); content: 'no' }", ["c", "d"]),
        ("a { b: url(\"data:image/svg+xml,<g fill='url(no)'/>\") }", ["data:image/svg+xml,<g fill='url(no)'/>"]),
    ],
)
def test_a_stylesheets_links_are_what_it_loads(css, links):
    assert written(extract_css(css, "a.css")) == links


@pytest.mark.parametrize("tag", ["script", "title", "style", "textarea", "iframe"])
@pytest.mark.parametrize("later", ["", "<{0}></{0}>"])
def test_an_element_that_xhtml_closes_hides_no_link(tag, later):
    page = f'<?xml version="1.0"?>\n<html><body><{tag} id="a"/><a href="b">b</a>{later.format(tag)}</body></html>'
    assert [(at.line, at.written) for at in extract_html(page, "a.xhtml").occurrences] == [(2, "b")]
