import pytest

from mendlink.judge.cookies import ChainCookies
from tests.support.checking import finding_of, report_of
from tests.support.web import Answer, page, redirect

GOOD = page("Good")
APPLICATIONS = [
    "vscode://a.b/c",
    "mailto:a@b.org",
    "itms-apps://x/id1",
    "tel:123",
    "com.a.app:/back",
    "ssh://a",
    "ftp://a/",
]
NO_APPLICATIONS = ["JavaScript:go()", "data:,x", "blob:x", "localhost:8080/a", "site.org:8443/a", "C:/site/a.html"]
NO_APPLICATIONS += [f"{scheme}://site.org/" for scheme in ("htp", "htps", "ttps", "hhttp", "httpss", "htpps", "httos")]


def chain(hops):
    return {f"/{n}": redirect(f"/{n + 1}", 301) for n in range(hops)} | {f"/{hops}": GOOD}


def test_the_chain_is_kept(web):
    host = web.host(chain(2))
    assert [(hop.status, hop.url) for hop in finding_of(host.url("/0")).redirects] == [
        (301, host.url("/1")),
        (301, host.url("/2")),
    ]


@pytest.mark.parametrize(("hops", "reason"), [(20, "ok"), (21, "too-many-redirects")])
def test_twenty_hops_are_followed(web, hops, reason):
    assert finding_of(web.host(chain(hops)).url("/0")).reason == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (redirect("/a"), "redirect-loop"),
        (redirect("/gone"), "not-found"),
        (redirect("about:blank"), "bad-redirect"),
        (redirect("file:///etc/passwd"), "bad-redirect"),
        (redirect("http://[bad/"), "bad-redirect"),
        *((redirect(url), "other-scheme") for url in APPLICATIONS),
        *((redirect(url), "bad-redirect") for url in NO_APPLICATIONS),
        ('<meta http-equiv=refresh content="0; url=zoommtg://zoom.us/join">', "other-scheme"),
        (Answer(302), "bad-redirect"),
        ("<meta http-equiv=Refresh content=\"0;URL='/gone'\">", "not-found"),
        (Answer(200, "Moved", {"Refresh": "0; url=/gone"}), "not-found"),
        ('<p>Opening the application for you now.<meta http-equiv=refresh content="0; url=app://x">', "ok"),
        ('<p>Soon<meta http-equiv=refresh content="30; url=/gone">', "ok"),
        ('<p>Live<meta http-equiv=refresh content="1; url=/a">', "ok"),
        ('<p>Hi<noscript><meta http-equiv=refresh content="0; url=/gone"></noscript>', "ok"),
    ],
)
def test_where_a_redirect_ends(web, answer, reason):
    assert finding_of(web.host({"/a": answer}).url("/a")).reason == reason


def test_the_same_url_with_a_new_cookie_is_no_loop_and_the_cookie_stays_in_its_chain(web):
    def wants_cookie(request):
        return GOOD if request.headers.get("cookie") == "seen=1" else redirect("/a", **{"Set-Cookie": "seen=1"})

    host = web.host({"/a": wants_cookie})
    assert finding_of(host.url("/a")).reason == "ok"
    assert [request.path for request in host.seen if "cookie" in request.headers] == ["/a"]


def test_raw_bytes_in_a_location_are_escaped_as_they_are(web):
    host = web.host({"/a": b"HTTP/1.1 302 X\r\nLocation: /caf\xe9 x\r\nContent-Length: 0\r\n\r\n", "/caf%E9%20x": GOOD})
    assert finding_of(host.url("/a")).reason == "ok"


def test_a_redirect_that_names_its_own_anchor_overrules_the_links(web):
    host = web.host({"/a": redirect("/b#new"), "/b": GOOD})
    assert finding_of(host.url("/a#old")).reason == "ok"


def test_headers_and_credentials_do_not_follow_to_another_host(web):
    other = web.host({"/b": GOOD})
    host = web.host({"/a": redirect(other.url("/b"), **{"Set-Cookie": "id=1; Path=/x"})})
    link = host.url("/a").replace("//", "//me:secret@")
    finding_of(link, hosts={host.origin[7:]: {"headers": {"X-Key": "k"}}}, soft_404=False)
    assert {"x-key", "authorization"} <= host.seen[0].headers.keys()
    assert not {"x-key", "authorization", "cookie"} & other.seen[0].headers.keys()


@pytest.mark.parametrize("line", ["a=caf\xc3\xa9", "a=1; Max-Age=0600", 'a=1; Path="/"'])
def test_cookies_as_hosts_really_write_them(line):
    jar = ChainCookies()
    jar.keep("https://site.example/", [line])
    assert jar.header_for("https://site.example/x").encode().decode("latin-1") == line.partition(";")[0]


def test_a_cookie_goes_to_its_own_domain_only():
    jar = ChainCookies()
    jar.keep("https://a.site.example/", ["own=1", "shared=2; Domain=.site.example", "stolen=3; Domain=other.example"])
    assert jar.header_for("https://b.site.example/") == "shared=2"
    assert jar.header_for("https://other.example/") == ""


def test_a_cookie_that_has_expired_is_no_longer_sent(web):
    expired = {"Set-Cookie": "step=1; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}
    routes = {"/a": redirect("/b", **{"Set-Cookie": "step=1"}), "/b": redirect("/c", **expired), "/c": page()}
    host = web.host(routes)
    finding_of(host.url("/a"), soft_404=False)
    assert [request.headers.get("cookie") for request in host.seen] == [None, "step=1", None]


@pytest.mark.parametrize("target", ["/7", "/login?next=/7"])
def test_an_excluded_target_is_not_asked_and_fails_nothing(web, write, target):
    publisher = web.host(otherwise=503)
    away = redirect(publisher.url(target))
    host = web.host({"/robots.txt": away, "/fine": GOOD}, away)  # So do its robots.txt and made-up addresses.
    write({"a.txt": "\n".join([host.url("/fine"), *(host.url(f"/{n}") for n in range(8))])})
    report = report_of("a.txt", exclude=[f"^{publisher.origin}/"], fail_on=["broken", "unreachable", "unverified"])
    assert [link.reason for link in report.links] == ["ok"] + ["ignored"] * 8
    assert (report.exit_code, publisher.seen, host.asked("/robots.txt")) == (0, [], ["GET"])
    assert publisher.url(target) in report.links[1].detail


def test_a_seed_may_redirect_within_a_site_that_is_excluded(web):
    gone = web.host().url("/gone")
    host = web.host({"/docs": redirect("/docs/"), "/docs/": page("Docs", f'<a href="{gone}">x</a>')})
    report = report_of(host.url("/docs"), exclude=[f"^{host.origin}/docs/"])
    assert [link.url for link in report.failures] == [gone]
