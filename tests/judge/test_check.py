import gzip
import itertools

import pytest

from mendlink.extract.page import MAX_TAGS
from mendlink.judge.exchange import PAGE_BYTES
from mendlink.net import client
from tests.support.checking import finding_of, findings_of
from tests.support.web import HANG, RESET, Answer, page, redirect

GOOD = page("Good")
SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'


def on_head(answer):
    return lambda request: answer if request.method == "HEAD" else GOOD


def in_turn(*answers):
    remaining = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda request: next(remaining)


def test_a_good_page_costs_one_head_and_one_probe(web):
    host = web.host({"/a": GOOD})
    assert finding_of(host.url("/a")).reason == "ok"
    assert [request.method for request in host.seen] == ["HEAD", "HEAD"]


def test_says_who_is_asking_and_what_it_takes(web):
    host = web.host({"/a": GOOD})
    finding_of(host.url("/a"), soft_404=False)
    finding_of(host.url("/a"), soft_404=False, contact="https://me.example/")
    first, second = (request.headers for request in host.seen)
    assert (first["user-agent"], second["user-agent"]) == ("mendlink (link checker)", "mendlink (+https://me.example/)")
    assert "text/html" in first["accept"] and "*/*" in first["accept"] and "gzip" in first["accept-encoding"]


@pytest.mark.parametrize("answer", [400, 403, 404, 405, 501, RESET, HANG, redirect("/a")])
def test_a_failed_head_is_not_believed(web, answer):
    assert finding_of(web.host({"/a": on_head(answer)}).url("/a"), timeout=0.3).reason == "ok"


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (204, "ok"),
        (300, "unclear-status"),
        (401, "login-wall"),
        (403, "unclear-status"),
        (404, "not-found"),
        (410, "gone"),
        (429, "rate-limited"),
        (451, "unclear-status"),
        (500, "server-error"),
        (999, "bot-wall"),
    ],
)
def test_statuses(web, status, reason):
    finding = finding_of(web.host({"/a": status}).url("/a"))
    assert (finding.reason, finding.status) == (reason, status)


def test_what_may_pass_is_retried_three_times_and_what_will_not_is_not(web):
    host = web.host({"/flaky": in_turn(503, 503, RESET, 503, GOOD), "/down": 500, "/gone": 404})
    findings = findings_of([host.url(path) for path in ("/flaky", "/down", "/gone")], soft_404=False)
    assert findings[host.url("/flaky")].reason == "ok"
    assert host.asked("/down") == ["HEAD"] + ["GET"] * 4
    assert host.asked("/gone") == ["HEAD", "GET"]


def test_a_status_can_be_accepted_for_one_host(web):
    host, other = web.host(otherwise=403), web.host(otherwise=403)
    findings = findings_of([host.url("/a"), other.url("/a")], hosts={host.origin[7:]: {"accept": [403]}})
    assert (findings[host.url("/a")].verdict, findings[other.url("/a")].verdict) == ("ok", "unverified")


@pytest.mark.parametrize(
    "answer",
    [
        Answer(503, "<title>Just a moment...</title>"),
        Answer(202, "", {"x-amzn-waf-action": "challenge"}),
        Answer(404, "", {"CF-Mitigated": "challenge"}),
        Answer(429, "", {"x-vercel-mitigated": "challenge"}),
        Answer(403, "<h1>Access Denied</h1>https&#58;&#47;&#47;errors&#46;edgesuite&#46;net&#47;18"),
        Answer(200, '<title>Making sure</title><script id="anubis_challenge">1</script>'),
    ],
)
def test_a_bot_wall_is_unverified_whatever_its_status_and_is_not_pressed(web, answer):
    host = web.host(otherwise=answer)
    assert finding_of(host.url("/a")).reason == "bot-wall"
    assert len(host.seen) <= 2


def test_writing_about_a_wall_is_no_wall(web):
    host = web.host({"/": page("Blocked?", "<p>Look for captcha-delivery.com in the source.</p>")})
    assert finding_of(host.url("/")).reason == "ok"


@pytest.mark.parametrize("login", ["/login?next=/a", "/users/sign_in"])
def test_a_redirect_to_sign_in_is_a_wall_but_a_link_to_it_is_fine(web, login):
    host = web.host({"/a": redirect(login), login: page("Sign in", "<input type=password>")})
    findings = findings_of([host.url("/a"), host.url(login)])
    assert [findings[host.url(path)].reason for path in ("/a", login)] == ["login-wall", "ok"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('<script>window.onload=function(){window.location.href="/lander"}</script>', "parked"),
        ('<html data-adblockkey="x"><title>tides.net</title>', "parked"),
        ("<title>tides.net is for sale</title>", "parked"),
        ("<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1>", "default-page"),
        ("<h1>It works!</h1>", "default-page"),
        (page("This domain is for sale, and other scams"), "ok"),
        (SHELL, "ok"),
    ],
)
def test_a_home_page_is_looked_at(web, body, reason):
    assert finding_of(web.host({"/": body}).url("/")).reason == reason


def test_a_shell_is_unverified_where_the_status_does_not_show_that_it_exists(web):
    assert finding_of(web.host(otherwise=SHELL).url("/")).reason == "script-only"
    assert finding_of(web.host({"/?v=1": SHELL}).url("/?v=1")).reason == "script-only"


def test_one_request_serves_every_fragment(web):
    ids = '<p id="größe"><a name="old"></a><p id="user-content-usage"><script>x = "<p id=fake>"</script>'
    host = web.host({"/a": page("A", ids)})
    fine = ["", "#gr%C3%B6%C3%9Fe", "#old", "#usage", "#TOP", "#:~:text=x", "#/route", "#!/x", "#L3-L9", "#gid=0"]
    findings = findings_of([host.url("/a" + fragment) for fragment in [*fine, "#fake", "#OLD"]], soft_404=False)
    assert [link.partition("#")[2] for link, found in findings.items() if found.reason != "ok"] == ["fake", "OLD"]
    assert findings[host.url("/a#fake")].reason == "missing-anchor"
    assert host.asked("/a") == ["GET"]


def test_anchors_are_read_in_the_pages_own_encoding(web):
    body = page("A", '<p id="café">').encode("cp1252")
    host = web.host({"/a": Answer(200, body, {"Content-Type": "text/html; charset=windows-1252"})})
    assert finding_of(host.url("/a#caf%C3%A9")).reason == "ok"


def test_anchors_can_be_turned_off(web):
    host = web.host({"/a": GOOD})
    assert finding_of(host.url("/a#nowhere"), anchors=False).reason == "ok"
    assert host.asked("/a") == ["HEAD"]


def test_a_fragment_of_another_kind_of_file_never_fails(web):
    host = web.host({"/a.pdf": Answer(200, "%PDF", {"Content-Type": "application/pdf"})})
    assert finding_of(host.url("/a.pdf#intro")).reason == "ok"


def test_an_anchor_past_the_cap_is_unverified_even_if_the_page_is_compressed(web):
    bomb = gzip.compress(b"<p id=early>" + b" " * 5 * PAGE_BYTES + b"<p id=late>", 1)
    host = web.host({"/a": Answer(200, bomb, {"Content-Encoding": "gzip"})})
    findings = findings_of([host.url("/a#early"), host.url("/a#late")])
    assert [finding.reason for finding in findings.values()] == ["ok", "unseen-anchor"]


@pytest.mark.parametrize("media_type", ["audio/mpeg", "text/html"])
def test_an_endless_body_is_left(web, media_type):
    def endless(request):
        return (
            405
            if request.method == "HEAD"
            else Answer(200, itertools.repeat(b"x " * 4096), {"Content-Type": media_type})
        )

    assert finding_of(web.host({"/a": endless}).url("/a")).reason == "ok"


@pytest.mark.parametrize(
    "body",
    [
        page("API", '<div id="app"><p>Loading…</p></div><script src="/a.js"></script>'),
        '<script>location.replace("/new" + location.hash)</script><p>This page has moved.',
        page("Moved", head='<meta http-equiv=refresh content="5; url=/new#setup">'),
    ],
    ids=range(3),
)
def test_an_anchor_that_may_come_later_is_unverified(web, body):
    assert finding_of(web.host({"/a": body}).url("/a#setup")).reason == "unseen-anchor"


def test_large_pages_that_come_at_once_take_turns_and_are_all_read(web, monkeypatch):
    monkeypatch.setattr(client, "MAX_BUFFERED_BYTES", 200_000)
    host = web.host(otherwise=" " * 2_000_000 + "<p id=end>")
    findings = findings_of(
        [host.url(f"/{n}#end") for n in range(8)], soft_404=False, host_interval=0, host_concurrency=8
    )
    assert {finding.reason for finding in findings.values()} == {"ok"}


def test_a_page_with_more_tags_than_the_limit_is_read_in_part(web):
    host = web.host({"/a": "<h1>Tides</h1>" + "<br>" * MAX_TAGS + "<p id=late>"})
    assert finding_of(host.url("/a#late")).reason == "unseen-anchor"
