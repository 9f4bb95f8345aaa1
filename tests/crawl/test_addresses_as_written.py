import itertools

import pytest

from mendlink import urls
from tests.crawl.test_crawler import failures, linking
from tests.support.checking import report_of
from tests.support.web import Answer, page

HIDDEN_EMAIL = "/cdn-cgi/l/email-protection#4b242d2d22282e0b232a39"


@pytest.mark.parametrize("link", ["/a?PHPSESSID=1f", "/a;jsessionid=1F", f"/a?session_id={'3f' * 16}", "/a?CFTOKEN=7"])
def test_a_session_id_is_sent_and_reported(web, link):
    host = web.host({"/": linking(link), link: page("Tides")})
    assert [(each.url, each.reason) for each in report_of(host.url("/")).links] == [(host.url(link), "ok")]
    assert host.asked("/a") == []


def test_ids_that_name_pages_are_not_taken_for_a_session(web):
    talks = [f"/talk?session_id={n:032x}" for n in range(5)]
    host = web.host(
        {"/": linking(*talks)} | {talk: linking(f"/gone{n}", title=talk) for n, talk in enumerate(talks[1:])}
    )
    assert set(failures(report_of(host.url("/")))) == {talks[0][1:], "gone0", "gone1", "gone2", "gone3"}


def test_a_new_session_on_every_page_costs_no_requests(web):
    ids = itertools.count()

    def forum(request):
        sid = f"{next(ids):032x}"
        return linking(*(f"/topic?t={n}&sid={sid}" for n in range(5)), title=request.path.partition("&")[0])

    host = web.host({"/robots.txt": 404, "/sitemap.xml": 404}, forum)
    assert report_of(host.url("/"), soft_404=False).documents == 6
    assert sum("/topic" in request.path for request in host.seen) == 5


@pytest.mark.parametrize("action", ["/posts/3/delete;jsessionid=1F", "/posts/3/zap?PHPSESSID=1f"])
def test_a_session_id_does_not_hide_an_action_or_sign_it_in(web, action):
    host = web.host({"/": linking("/a", action), "/a": page()})
    report_of(host.url("/"), cookies=["id=1"])
    assert not [request for request in host.seen if "/posts/3" in request.path]


@pytest.mark.parametrize(
    ("charset", "written", "asked"),
    [
        ("windows-1252", "/é?q=é", "/%C3%A9?q=%E9"),
        ("windows-1252", "/?q=&#26085;", "/?q=%26%2326085%3B"),
        ("shift_jis", "/?q=日本表", "/?q=%93%FA%96{%95\\"),
        ("utf-16", "/?q=é", "/?q=%C3%A9"),
    ],
)
def test_a_query_is_sent_in_its_pages_encoding(web, charset, written, asked):
    body = f'<title>Home</title><a href="{written}">x</a>'.encode(charset)
    host = web.host({"/": Answer(200, body, {"Content-Type": f"text/html; charset={charset}"}), asked: page("Found")})
    assert [(link.url, link.reason) for link in report_of(host.url("/")).links] == [(host.url(asked), "ok")]


def test_a_fragment_stays_utf_8():
    assert urls.resolve("?é#?é", "http://a.org/", "cp1252").url == "http://a.org/?%E9#?%C3%A9"


def test_an_address_that_a_cdn_hides_is_skipped_on_sites_and_in_files(web, write):
    host = web.host({"/": linking(HIDDEN_EMAIL)})
    write({"a.md": f"[a]({host.url(HIDDEN_EMAIL)})", "index.html": linking(HIDDEN_EMAIL, HIDDEN_EMAIL + "00")})
    for source in host.url("/"), "a.md", "index.html":
        assert {link.reason for link in report_of(source).links} == {"other-scheme"}
    assert not [request for request in host.seen if "cdn-cgi" in request.path]
