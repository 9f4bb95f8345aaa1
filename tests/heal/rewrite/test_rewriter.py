import codecs

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mendlink.heal.rewrite.mends import Mends
from mendlink.heal.rewrite.rewriter import MAX_HELD, PageRewriter
from mendlink.heal.site_address import SiteAddress
from mendlink.model import Finding, Reason
from mendlink.store.queries.views import DeadLink
from mendlink.store.records import Proposal, SiteLink, State

HOME = SiteAddress("https://docs.localhost", frozenset({"docs.localhost"}), True)
DEAD, LOST, NEW = "http://dead.localhost/a", "http://lost.localhost/", "https://new.localhost/"
DAY = 86400


def mend(url, replacement=None, reason=Reason.NOT_FOUND, proposals=()):
    link = SiteLink(1, 1, b"", url, "", 0, state=State.DEAD, reason=reason, replacement=replacement)
    return DeadLink(replace(link, finding=Finding(reason)), list(proposals))


USUAL = Mends(HOME, [mend(DEAD, NEW), mend(LOST), mend("http://dead.localhost/caf%C3%A9", NEW)])


def rewriter(mends=USUAL, date=None, charset=None, unlink=True):
    return PageRewriter(mends, "/docs/page/", date, charset, unlink)


def rewritten(page, *arguments, **options):
    return rewriter(*arguments, **options).whole(page.encode()).decode()


def links_in(page):
    return [link.attr("href") for link in turbohtml.parse(page).select("a[href]")]


@pytest.mark.parametrize(
    "tag",
    [
        f'<a href="{DEAD}">',
        f"<A HREF='{DEAD}'>",
        f"<a href={DEAD} class=x>",
        f'<a\nclass="a > b"\r\nhref = " {DEAD}\n">',
        f'<a data-href="x" title="href=y"href="{DEAD}" href="/other">',
        '<a href="HTTP://DEAD.localhost:80/b/../&#97;">',
        '<base href="http://dead.localhost/"><base href="/"><a href="a">',
        '<base href="http://dead.localhost/b/"><a href="/a">',
    ],
)
def test_a_dead_link_is_mended_however_it_is_written(tag):
    link = turbohtml.parse(rewritten(f"<p>{tag}text</a>")).select_one("a")
    assert (link.attr("href"), link.attr("data-originalurl"), link.text) == (NEW, DEAD, "text")
    assert "The original link is dead" in link.attr("title")


@pytest.mark.parametrize(
    "page",
    [
        "<!-- {} -->",
        "<script>let a = '{}'</script>",
        "<script><!-- <script></script> {} --></script>",
        "<textarea>{}</textarea>",
        "<TITLE>{}</TITLE>",
        "<style>/* {} */</style>",
        "<div title='> {}'>",
        "<a title='never closed {}",
        "<plaintext>{}",
        "<!-- never closed {}",
        f'{DEAD} <abbr href="{DEAD}"></abbr><a data-href="{DEAD}"></a><script src="{DEAD}"></script>',
    ],
)
def test_what_is_no_link_is_left_alone(page):
    page = page.format(f'<a href="{DEAD}">text</a>')
    assert rewritten(page) == page


def test_the_snapshot_is_the_one_from_the_pages_time_and_has_the_robust_links_attributes():
    snapshots = [
        Proposal(1, day, False, "archived", f"https://archive.localhost/{day}/{DEAD}", "", day * DAY)
        for day in (365, 7305)
    ]
    assert rewritten(f'<a href="{DEAD}">x</a>', Mends(HOME, [mend(DEAD, proposals=snapshots)]), date=7300 * DAY) == (
        f'<a href="https://archive.localhost/7305/{DEAD}" data-originalurl="{DEAD}"'
        f' data-versionurl="https://archive.localhost/7305/{DEAD}" data-versiondate="1989-12-27"'
        ' title="The original link is dead. This is an archived copy from 1990-01-01.">x</a>'
    )


def test_an_image_gets_only_a_raw_copy():
    page, raw = (
        Proposal(1, 0, embed, "archived", f"https://archive.localhost/{embed}", "", 1) for embed in (False, True)
    )
    image = f'<img src="{DEAD}" alt="x"/>'
    assert rewritten(image, Mends(HOME, [mend(DEAD, proposals=[page])])) == image
    assert 'src="https://archive.localhost/True"' in rewritten(image, Mends(HOME, [mend(DEAD, proposals=[page, raw])]))


@pytest.mark.parametrize("title", ['title="Mine &amp; yours"', "title='Mine &amp; yours'"])
def test_the_authors_tooltip_stays(title):
    link = turbohtml.parse(rewritten(f'<a {title} href="{DEAD}">x</a>')).select_one("a")
    assert link.attr("title") == "Mine & yours (The original link is dead, and was replaced.)"


def test_a_replacement_stays_inside_its_attribute():
    odd = "https://new.localhost/?a='><script>&copy=\"1"
    for quote in "'", '"', "":
        assert links_in(rewritten(f"<a href={quote}{DEAD}{quote}>x</a>", Mends(HOME, [mend(DEAD, odd)]))) == [odd]


@pytest.mark.parametrize(
    ("page", "plain"),
    [
        (f'a <a href="{LOST}"><b>b</b><!-- </a> --></A > c', "a <b>b</b><!-- </a> --> c"),
        (f'<a id="here" href="{LOST}">b</a>', '<a id="here">b</a>'),
        (f'<a href="{LOST}">b<a href="/">c</a>', '<a>b<a href="/">c</a>'),
    ],
)
def test_a_link_with_no_remedy_becomes_text_unless_that_is_turned_off(page, plain):
    assert rewritten(page) == plain
    assert rewritten(page, unlink=False) == page


def test_a_live_page_that_lacks_an_anchor_and_an_own_page_that_was_out_of_reach_keep_their_links():
    dead = [mend(DEAD + "#b", reason=Reason.MISSING_ANCHOR), mend(HOME.origin + "/a", reason=Reason.TIMEOUT)]
    page = f'<a href="{DEAD}#b">x</a><a href="/a">y</a>'
    assert rewritten(page, Mends(HOME, dead, {"/a": None})) == page


def test_a_dead_link_of_the_sites_own_goes_where_the_page_went_and_waits_until_that_is_known():
    dead, page = (
        [mend(HOME.origin + "/docs/old#b")],
        '<a href="../old#b">x</a><a href="//www.docs.localhost/docs/old#b">y</a>',
    )
    assert rewritten(page, Mends(HOME, dead)) == page
    assert links_in(rewritten(page, Mends(HOME, dead, {"/docs/old": "/new/"}))) == ["/new/#b"] * 2
    assert rewritten(page, Mends(HOME, dead, {"/docs/old": None})) == "xy"


@pytest.mark.parametrize(
    ("encoding", "label", "bom", "words"),
    [
        ("utf-8", None, codecs.BOM_UTF8, "café à"),
        ("cp1252", "iso-8859-1", b"", "café €"),
        ("shift_jis", "shift_jis", b"", "表示 ソ"),
        ("iso2022_jp", "iso-2022-jp", b"", "実際の文字"),
        ("utf-16-le", None, codecs.BOM_UTF16_LE, "café 日本"),
    ],
)
def test_every_other_byte_stays_in_any_charset(encoding, label, bom, words):
    page = f'<p>{words}\r\n<a title="{words}" href="{DEAD}">{words}</a><a href="{LOST}">{words}</a>'
    assert rewriter(charset=label).whole(bom + page.encode(encoding)) == bom + rewritten(page).encode(encoding)
    assert NEW in rewritten(page)


def test_a_link_is_read_in_the_pages_own_charset_and_invalid_bytes_survive():
    page = b'<meta charset="windows-1252"><a href="http://dead.localhost/caf\xe9">\x81\xff\x00</a>'
    mended = rewriter().whole(page)
    assert NEW.encode() in mended and mended.endswith(b">\x81\xff\x00</a>")


_PIECES = [
    *(f'<a href="{url}">' for url in (DEAD, LOST, "/fine")),
    *(
        f"<a href={DEAD}>",
        f"<a title='>' href='{DEAD}'>",
        f'<img src="{DEAD}">',
        "</a>",
        "<a>",
        "<a ",
        "<i title=",
        "<",
    ),
    *(
        "<!--",
        "-->",
        "<script>",
        "</script>",
        "<textarea>",
        "</textarea>",
        "<br>",
        "<p>",
        '<span class="',
        '<a class="x" ',
        '"',
        "'",
        ">",
        "=",
        " ",
        "é",
        "x",
    ),
]
pages = st.lists(st.sampled_from(_PIECES), max_size=25).map("".join)


@given(pages)
def test_it_mends_exactly_the_links_that_a_parser_sees(page):
    assert links_in(rewritten(page, unlink=False)) == [NEW if link == DEAD else link for link in links_in(page)]


scripts = st.lists(
    st.sampled_from(
        ["<script>", "</script>", "</SCRIPT ", "<style>", "</style>", "<!--", "-->", "-", "<", ">", " " * 11]
    )
    | st.just(f"<a href={DEAD}>"),
    max_size=25,
).map("".join)


@given(pages | scripts, st.integers(1, 40))
def test_a_stream_gives_the_same_bytes_wherever_it_is_cut(page, size):
    data, stream = page.encode(), rewriter()
    chunks = [stream.feed(data[start : start + size], False) for start in range(0, len(data), size)]
    assert b"".join(chunks) + stream.feed(b"", True) == rewriter().whole(data)


def streamed(page, size=1 << 14):
    data, stream = page.encode(), rewriter()
    chunks = [stream.feed(data[start : start + size], False) for start in range(0, len(data), size)]
    return b"".join(chunks), stream.feed(b"", True)


@pytest.mark.parametrize("name", ["script", "STYLE", "textarea"])
def test_a_script_of_any_length_streams_on_and_links_after_it_are_mended(name):
    text = f'if (a <b) c = "<a href={DEAD}><!-- d -->";' + " " * 1000
    page = f"<{name} type=a>{text * (MAX_HELD // 1000)}</{name}><a href={DEAD}>old</a>"
    sent, rest = streamed(page)
    assert (sent == rewritten(page).encode(), sent.count(NEW.encode()), rest) == (True, 1, b"")


@pytest.mark.parametrize("large", ["<!-- {} -->", '<img src="data:,{}">', "<script><!-- {} </script>"])
def test_other_large_markup_is_waited_for_up_to_a_limit_that_is_logged(large, caplog):
    for size, is_mended in (MAX_HELD // 2, True), (2 * MAX_HELD, False):
        page = large.format("a" * size) + f"<a href={DEAD}>old</a>"
        is_right = b"".join(streamed(page)).decode() == (rewritten(page) if is_mended else page)
        assert (is_right, "too long" in caplog.text) == (True, not is_mended)
