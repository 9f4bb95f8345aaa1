import gzip
import json

import pytest

from mendlink.heal.pages import lists
from mendlink.heal.pages.lists import read_pages
from mendlink.model import MendlinkError
from mendlink.suggest.pages import SitePage

RECORDS = [
    {"path": "/a/", "title": "Käse\u2028kuchen", "text": "Words", "language": "de", "views": 3},
    {"url": "https://site.example/b?id=1#top", "title": None},
]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)
SITEMAP = """<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://site.example</loc></url><url><loc>https://site.example/b?id=1&amp;c=2</loc></url></urlset>"""


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode(), mtime=0),
        json.dumps(RECORDS, indent=2),
    ],
)
def test_json_is_read_however_it_was_saved(write, content):
    write({"pages": content})
    assert read_pages("pages") == [SitePage("/a/", "Käse\u2028kuchen", "Words", "de"), SitePage("/b?id=1")]


@pytest.mark.parametrize(
    "content",
    [SITEMAP, gzip.compress(SITEMAP.encode(), mtime=0), "# Pages\n/\n\n  HTTPS://site.example/b?id=1&c=2  \n"],
)
def test_sitemaps_and_plain_lists_give_paths(write, content):
    write({"pages": content})
    assert read_pages("pages") == [SitePage("/"), SitePage("/b?id=1&c=2")]


def test_a_feed_gives_titles_too(write):
    write({"feed": "<rss><channel><item><title>Hi</title><link>https://a.example/p</link></item></channel></rss>"})
    assert read_pages("feed") == [SitePage("/p", "Hi")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"path": "/a"}\n\n{"path": "/b"', "line 3: "),
        ('{"title": "A"}', 'line 1: a page needs a "path"'),
        ('{"path": 7}', "line 1: .*path"),
        ("/a\n//evil.example/", "line 2: .* neither a URL nor a path"),
        ("/" + "a" * 3000, "limit of 2,048"),
        ("<sitemapindex><sitemap><loc>https://a.example/1.xml</loc></sitemap></sitemapindex>", "index.*1.xml"),
        ("<!DOCTYPE html><html>", "HTML page"),
        (gzip.compress(b"/a", mtime=0)[:-6], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(write, content, cause):
    write({"pages": content})
    with pytest.raises(MendlinkError, match=f"pages: cannot read the pages: .*{cause}"):
        read_pages("pages")


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_LIST_BYTES"])
def test_a_list_past_a_limit_is_refused(write, monkeypatch, limit):
    monkeypatch.setattr(lists, limit, 2)
    write({"pages": "/a\n/b\n/c\n"})
    with pytest.raises(MendlinkError, match="limit"):
        read_pages("pages")
