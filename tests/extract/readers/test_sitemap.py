import gzip

import pytest

from mendlink.extract.readers import sitemap
from mendlink.extract.readers.sitemap import extract_sitemap, read_sitemap
from tests.support.documents import written

H = "https://h.example"
URLSET = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="{H}/no">
<url><loc> {H}/é?a&amp;b </loc><i:image><i:loc>{H}/a.png</i:loc></i:image></url>
<url><loc><![CDATA[{H}/b]]></loc></url></urlset>"""
RSS = f"""<rss xmlns:s="{H}/no"><channel><link>{H}/</link><language>en-gb</language>
<item><link>{H}/a</link><guid isPermaLink="false">{H}/?p=1</guid><s:comments>3</s:comments>
<enclosure url="{H}/a.mp3"/><description>&lt;a href="{H}/cited"&gt;</description></item>
<item><guid>{H}/b</guid></item></channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><id>{H}/no</id><link rel="hub" href="{H}/no"/>
<entry><id>{H}/no</id><link rel="replies" href="{H}/r"/><link href="{H}/a"/></entry></feed>"""
LAUGHS = '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><urlset>&b;</urlset>'


@pytest.mark.parametrize(
    ("data", "paths"),
    [
        (URLSET.encode("latin1"), ["/é?a&b", "/b"]),
        (b"\n " + URLSET.encode("latin1"), ["/é?a&b", "/b"]),
        (URLSET.encode("utf-16"), ["/é?a&b", "/b"]),
        (gzip.compress(URLSET.encode("latin1"), mtime=0), ["/é?a&b", "/b"]),
        (f"\ufeff{H}/a\r\n\r\n{H}/b".encode(), ["/a", "/b"]),
        (RSS.encode(), ["/a", "/b"]),
        (ATOM.encode(), ["/a"]),
    ],
    ids=["xml", "space first", "utf-16", "gzip", "list", "rss", "atom"],
)
def test_pages_are_read_from_every_kind_of_sitemap(data, paths):
    assert [page.written for page in read_sitemap(data, "map").pages] == [H + path for path in paths]


def test_an_index_names_sitemaps():
    found = read_sitemap(f"<sitemapindex><sitemap><loc>{H}/a.xml</loc></sitemap></sitemapindex>".encode(), "map")
    assert (found.pages, found.sitemaps) == ([], [f"{H}/a.xml"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<urlset><url></urlset>", "not well-formed XML: mismatched tag: line 1"),
        (b"<!DOCTYPE html><p>Not found", "HTML page"),
        (b"Not found", "neither XML nor a list"),
        (b"<project/>", "root element"),
        (LAUGHS.encode(), "entit"),
        (b'<!DOCTYPE a [<!ENTITY a SYSTEM "secret.txt">]><urlset>&a;</urlset>', "entit"),
        (b"<urlset>" + b"<a>" * 300, "nested deeper"),
        (gzip.compress(b" " * 2**21, mtime=0), "unpacks to more than the limit of 1 MB"),
        (gzip.compress(URLSET.encode(), mtime=0)[:-20], "cut short"),
        (b"<urlset>" + b"<url><loc>a</loc></url>" * 11, "10 entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_sitemap_is_refused_with_the_cause(data, cause, monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_SITEMAP_BYTES", 2**20)
    monkeypatch.setattr(sitemap, "MAX_SITEMAP_ENTRIES", 10)
    with pytest.raises(ValueError, match=cause):
        read_sitemap(data, "map")


@pytest.mark.parametrize(
    ("text", "paths"),
    [(URLSET, ["/é?a&b", "/a.png", "/b"]), (RSS, ["/", "/a", "/a.mp3", "/cited", "/b"]), (ATOM, ["/r", "/a"])],
    ids=["sitemap", "rss", "atom"],
)
def test_as_a_document_it_has_all_its_links_and_no_identifiers(text, paths):
    assert written(extract_sitemap(text, "a.xml")) == [H + path for path in paths]


def test_the_entries_before_a_fault_are_kept():
    content = extract_sitemap(f"<urlset><url><loc>{H}/a</loc></url>\n<url><loc>{H}/?a&b", "a.xml")
    assert written(content) == [f"{H}/a"]
    assert "line 2" in content.problems[0]


def test_a_stray_ampersand_or_control_character_does_not_end_the_reading():
    entries = ["https://h.example/?a&b&amp;c&copy;", "<![CDATA[https://h.example/?d&e]]>", "https://h.example/f\x0b"]
    text = "<urlset>" + "".join(f"<url><loc>{entry}</loc></url>" for entry in entries) + "</urlset>"
    pages = read_sitemap(text.encode(), "sitemap.xml").pages
    assert [page.written.removeprefix("https://h.example/") for page in pages] == ["?a&b&c&copy;", "?d&e", "f"]
    assert all(text.startswith("<loc>", page.column - 1) for page in pages)


def test_all_the_members_of_a_gzip_file_are_read():
    data = gzip.compress(b"https://h.example/a\n") + gzip.compress(b"https://h.example/b\n")
    assert len(read_sitemap(data, "sitemap.txt.gz").pages) == 2
