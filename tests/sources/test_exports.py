import datetime as dt
import gzip
import tracemalloc
from xml.sax.saxutils import quoteattr

import pytest

from mendlink.settings.check import CheckSettings
from mendlink.sources.scan import scan
from tests.support.documents import Scan

H = "https://h.example"


def item(number, body, status="publish", kind="post", more=""):
    return f"""<item><title>Post {number}</title><link>https://blog.example/{number}/</link>
<content:encoded><![CDATA[{body}]]></content:encoded><excerpt:encoded>{H}/no</excerpt:encoded>
<wp:post_date_gmt>0000-00-00 00:00:00</wp:post_date_gmt><pubDate>Sun, 01 Jun 2008 12:00:00 +0000</pubDate>
<wp:status>{status}</wp:status><wp:post_type>{kind}</wp:post_type>{more}</item>"""


def wordpress(*items):
    return f"""\n<?xml version="1.0" encoding="UTF-8" ?>
<!-- An export. --><rss xmlns:content="http://purl.org/rss/1.0/modules/content/"
xmlns:excerpt="http://wordpress.org/export/1.1/excerpt/" xmlns:wp="http://wordpress.org/export/1.1/">
<channel><link>https://blog.example</link><language>en-GB</language>{"".join(items)}</channel></rss>"""


def posts(*rows):
    rows = ["<row " + " ".join(f"{name}={quoteattr(value)}" for name, value in row.items()) + "/>" for row in rows]
    return '\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<posts>\r\n' + "\r\n".join(rows) + "</posts>"


def test_each_published_wordpress_post_is_a_document(write):
    body = f"""<a href="../2/">{H}/no</a>\x0b<!-- wp:embed {{"url":"{H}/block"}} /-->
{H}/a?b=1&amp;c=2&nbsp;[embed]{H}/d[/embed] [video src="{H}/e"]
<pre>{H}/no</pre>[code lang=html]<a href="{H}/no">[/code]"""
    comment = f"<wp:comment><wp:comment_content>{H}/no</wp:comment_content></wp:comment>"
    hidden = [
        item(2, H, "draft"),
        item(3, H, kind="nav_menu_item"),
        item(4, H, more="<wp:post_password>x</wp:post_password>"),
    ]
    write({"blog.xml": wordpress(item(1, body, more=comment), *hidden)})
    found = Scan()
    assert found.web == ["https://blog.example/2/", f"{H}/block", f"{H}/a?b=1&c=2", f"{H}/d", f"{H}/e"]
    (document,) = found.documents.values()
    assert (document.source, document.title, document.language) == ("https://blog.example/1/", "Post 1", "en-GB")
    assert (document.date, document.own) == (dt.datetime(2008, 6, 1, 12, tzinfo=dt.UTC), False)
    assert "WordPress export: 1 published post; 3 other entries" in found.notes


ROWS = [
    {"Id": "4", "PostTypeId": "1", "CreationDate": "2010-07-09T19:07:45.460", "Body": f'<a href="{H}/?a&amp;b">x</a>'},
    {"Id": "7", "PostTypeId": "2", "Body": f'<code>{H}/no</code><a href="/q/4">x</a>'},
    {"Id": "8", "PostTypeId": "2", "DeletionDate": "2011-01-01", "Body": f'<a href="{H}/no">x</a>'},
]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("boats.stackexchange.com/Posts.xml", {}), ("Posts.xml.gz", {"base_url": "https://boats.stackexchange.com"})],
)
def test_stack_exchange_posts_get_their_sites_addresses(write, name, settings):
    data = posts(*ROWS).encode()
    write({name: gzip.compress(data) if name.endswith(".gz") else data})
    found = Scan(name, **settings)
    assert list(found.documents) == ["https://boats.stackexchange.com/q/4", "https://boats.stackexchange.com/a/7"]
    assert found.web == [f"{H}/?a&b", "https://boats.stackexchange.com/q/4"]
    assert found.scanned[0].document.date.year == 2010


def test_without_an_address_relative_links_are_unverified(write):
    write({"Posts.xml": posts(*ROWS)})
    found = Scan()
    assert (list(found.documents), found.unverified) == (["Posts.xml#4", "Posts.xml#7"], ["/q/4"])


def test_the_posts_before_a_fault_are_kept(write):
    write({"blog.xml": wordpress(item(1, H), item(2, H))[:-60]})
    found = Scan()
    assert found.web == [f"{H}/"]
    assert "not well-formed" in found.problems[0].message


def test_memory_does_not_follow_the_size_of_an_export(write):
    write({"blog.xml": wordpress(*(item(n, f"{H}/{n} " + "words " * 4000) for n in range(600)))})
    found = scan(["blog.xml"], CheckSettings())
    next(found)
    tracemalloc.start()
    count = sum(1 for _ in found)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 600
    assert peak < 4_000_000  # The file has 14 MB.


def test_an_export_is_read_past_a_stray_ampersand(write):
    first = item(1, f'<a href="{H}/?a&b&amp;c">').replace("Post 1", "Q & A")
    write({"blog.xml": wordpress(first, item(2, f"{H}/2"))})
    found = Scan("blog.xml")
    assert (found.web, found.problems) == ([f"{H}/?a&b&c", f"{H}/2"], [])
    assert found.documents["https://blog.example/1/"].title == "Q & A"


def test_a_named_export_that_is_cut_short_is_fatal(write):
    write({"blog.xml": wordpress(item(1, H), item(2, H))[:-60]})
    assert [problem.fatal for problem in Scan("blog.xml").problems] == [True]
