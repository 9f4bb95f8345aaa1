import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mendlink.model import Kind
from mendlink.repair.cms.rewriting import replace_links, rewrite_entry
from mendlink.repair.edit.editor import Edit
from mendlink.sources.cms.documents import scan_entry
from mendlink.sources.cms.interface import Entry
from mendlink.sources.cms.wordpress.markup import POST

OLD, NEW = "https://h.example/old", "https://h.example/new"
BLOG = "https://blog.example/"
BUTTON = '<!-- wp:button {"url":"URL"} --><a class="b" href="URL">Go</a><!-- /wp:button -->'
GALLERY = (
    '<!-- wp:gallery --><a href="URL"><img src="URL" srcset="URL 2x" data-full-url="URL"/></a><!-- /wp:gallery -->'
)
IMAGE = '<!-- wp:x/image {"url":"URL"} --><a href="URL"><img src="URL" data-src="URL"/></a><!-- /wp:x/image -->'
LINKS = [
    GALLERY,
    IMAGE,
    '<!-- wp:gallery --><a href="URL"><img data-link="URL"/></a><!-- /wp:gallery -->',
    "<a href='URL'>text</a>",
    "<IMG SRC=URL>",
    "See URL.",
    "\nURL\n",
    "[embed]URL[/embed]",
    '[audio src="URL" loop=on]',
    "[video mp4=URL]",
    '[caption id="a"]<img src="URL"> Boats[/caption]',
    BUTTON,
    '<!-- wp:social-link {"url":"URL","service":"x"} /-->',
    '<!-- wp:embed {"url":"URL"} -->\n<figure><div>\nURL\n</div></figure>\n<!-- /wp:embed -->',
    '<!-- wp:file {"href":"URL"} --><object data="URL"></object><a href="URL">a</a><a href=URL>b</a><!-- /wp:file -->',
    '<!-- wp:cover {"url":"URL"} --><div style="background-image:url(URL)"><!-- wp:spacer /--></div><!-- /wp:cover -->',
    '<!-- wp:acf/box {"data":{"text":"\\u003ca href=\\u0022URL\\u0022\\u003eHi\\u003c/a\\u003e"}} /-->',
]
NO_LINKS = [
    f"<pre>{OLD}</pre>",
    f'[code]<a href="{OLD}">[/code]',
    f"<!-- {OLD} -->",
    f'<a href="#">{OLD}</a>',
    f'<!-- wp:media-text {{"mediaLink":"{OLD}","ratio":"/2"}} /-->',
    "Привет 潮汐 🌊 \\ &amp; <b>",
    "\r\n",
]


def entry_of(content):
    addresses = {"name": f"{BLOG}?p=1", "url": f"{BLOG}tides/", "edit_url": BLOG}
    return Entry(id="post:1", stamp="", title="", date=None, content=content, format=POST, **addresses)


def links_in(content):
    return [target.url for target in scan_entry(entry_of(content)).targets]


@pytest.mark.parametrize("link", LINKS)
def test_each_way_to_write_a_link_is_one_link_and_is_replaced_in_all_its_places(link):
    content = link.replace("URL", OLD)
    assert links_in(content) == [OLD]
    assert replace_links(entry_of(content), {OLD: NEW})[:3] == (link.replace("URL", NEW), {OLD}, {})


@given(st.lists(st.sampled_from(LINKS + NO_LINKS), max_size=8), st.sampled_from(["", "\ufeff"]))
def test_only_destinations_change(pieces, start):
    template = start + " ".join(pieces)
    assert replace_links(entry_of(template.replace("URL", OLD)), {OLD: NEW}).content == template.replace("URL", NEW)


@given(st.sampled_from(LINKS), st.text("ab-&\"'<>[]\\ é潮=;", max_size=8))
def test_no_new_address_breaks_out_of_its_place(link, odd):
    new = replace_links(entry_of(link.replace("URL", OLD)), {OLD: f"{NEW}?q={odd}z"})
    assert len(links_in(new.content)) == 1
    assert new.content.count("-->") == link.count("-->")
    for attributes in re.findall(r"(\{.*?\}) /?-->", new.content):
        assert json.loads(attributes)


def test_an_attribute_and_its_markup_are_each_escaped_in_their_own_way():
    content = BUTTON.replace("URL", "https:\\/\\/h.example\\/old?a=1\\u0026b", 1).replace("URL", f"{OLD}?a=1&amp;b")
    new = replace_links(entry_of(content), {f"{OLD}?a=1&b": f"{NEW}--2?c&d"}).content
    assert '{"url":"https:\\/\\/h.example\\/new\\u002d\\u002d2?c\\u0026d"}' in new
    assert f'href="{NEW}--2?c&amp;d"' in new


def test_relative_links_in_attributes_and_shortcodes_are_resolved_and_told_from_embeds():
    scanned = scan_entry(entry_of('[audio src="/a.mp3"] <!-- wp:navigation-link {"url":"/crew/"} /--> [x sep="/"]'))
    assert [target.url for target in scanned.targets] == [f"{BLOG}a.mp3", f"{BLOG}crew/"]
    assert [found.kind for found in scanned.occurrences] == [Kind.EMBED, Kind.LINK]


@pytest.mark.parametrize("block", [GALLERY, IMAGE])
def test_what_a_block_both_shows_and_links_to_needs_a_replacement_that_can_be_shown(block):
    assert [found.kind for found in scan_entry(entry_of(block.replace("URL", OLD))).occurrences] == [Kind.EMBED]


def test_links_in_free_text_and_in_separate_blocks_stay_apart():
    text = '<!-- wp:paragraph --><a href="URL">a</a> <a href="URL">b</a><!-- /wp:paragraph -->'
    assert links_in(f"<!-- wp:group -->{text}{GALLERY}{GALLERY}<!-- /wp:group -->".replace("URL", OLD)) == [OLD] * 4


def test_a_link_that_a_blocks_attribute_repeats_is_not_turned_into_text():
    entry = entry_of(BUTTON.replace("URL", OLD))
    new = rewrite_entry(entry, [Edit(scan_entry(entry).occurrences[0], None)])
    assert (new.data.decode(), len(new.refused)) == (entry.content, 1)


@pytest.mark.parametrize(("block", "is_free"), [("paragraph", True), ("button", False)])
def test_tags_are_changed_only_in_blocks_that_hold_free_text(block, is_free):
    entry = entry_of(
        f'<!-- wp:group --><!-- wp:{block} --><a href="{OLD}">Go</a><!-- /wp:{block} --><!-- /wp:group -->'
    )
    (link,) = scan_entry(entry).occurrences
    assert (b"<a" not in rewrite_entry(entry, [Edit(link, None)]).data) == is_free
    marked = rewrite_entry(entry, [Edit(link, NEW, {"data-originalurl": OLD})]).data
    assert (NEW.encode() in marked, b"data-originalurl" in marked) == (True, is_free)


def test_what_is_not_stored_content_is_refused():
    assert replace_links(replace(entry_of(OLD), read_only="why"), {OLD: NEW})[:3] == (OLD, set(), {OLD: "why"})
    new = replace_links(replace(entry_of(OLD), author_url=OLD), {OLD: NEW})
    assert (new.content, list(new.refused)) == (NEW, [OLD])
