import itertools
import uuid

import pytest

from tests.support.checking import finding_of, findings_of
from tests.support.web import Answer, page, redirect, words

HOME, REAL = page("Home"), page("Real")
SORRY = page("Page not found", "<p>We could not find that.</p>")
WORDLESS = page("Oh", "<p>This shelf is empty.</p>")
_serial = itertools.count()


def echoing(request):
    return page(f"About {request.path}", f"<p>Nothing lives at {request.path} any more.</p>")


def changing(request):
    teasers = "".join(f"<li>{words(next(_serial), 6)}</li>" for _ in range(4))
    return page("Hm", f"<p>Try these.</p><ul>{teasers}</ul><p>{uuid.uuid4()}</p>")


def japanese(request):
    body = page("ページがありません", "<p>お探しのページは移動しました。</p>").encode("shift_jis")
    return Answer(200, body, {"Content-Type": "text/html; charset=Shift_JIS"})


def only_get_admits(request):
    return REAL if request.method == "HEAD" else 404


LIES = [SORRY, WORDLESS, echoing, changing, japanese, redirect("/"), redirect("/oops"), only_get_admits]


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize("dead", ["/docs/old", "/blog/2014/old-post/", "/img/chart.png", "/item/977"])
def test_a_missing_page_is_told_from_a_real_one_however_the_host_lies(web, lie, dead):
    short = page("Hours", "<p>Open nine to five.</p>")
    routes = {"/": HOME, "/oops": WORDLESS, "/docs/real": REAL, "/docs/hours": short, "/index.html": redirect("/")}
    routes["/docs/real?utm_source=x"] = REAL
    host = web.host(routes | {"/docs/errors": page("Fixing 404 Page Not Found errors")}, lie)
    fine = ["/", "/index.html", "/docs/real", "/docs/hours", "/docs/errors", "/docs/real?utm_source=x"]
    findings = findings_of([host.url(path) for path in [*fine, dead]])
    assert {path: findings[host.url(path)].verdict for path in fine} == dict.fromkeys(fine, "ok")
    assert findings[host.url(dead)].verdict == "broken"


def test_the_evidence_gives_the_likeness_and_the_threshold_tunes_it(web):
    nearly = WORDLESS.replace("</h1>", "</h1><p>Three more words</p>")
    host = web.host({"/": HOME, "/a": nearly}, WORDLESS)
    assert finding_of(host.url("/a")).reason == "ok"
    assert "% like" in finding_of(host.url("/a"), soft_404_threshold=0.5).detail


def test_can_be_turned_off(web):
    host = web.host({"/": HOME}, SORRY)
    assert finding_of(host.url("/a"), soft_404=False).reason == "ok"
    assert len(host.seen) == 1


def test_an_honest_host_gets_three_probes_at_most(web):
    routes = {f"/{n}/a": REAL for n in range(20)}
    host = web.host(routes)
    findings_of([host.url(path) for path in routes])
    assert len([request for request in host.seen if request.path not in {*routes, "/robots.txt"}]) == 3


def test_a_redirect_gives_cause_for_one_more_probe(web):
    routes = {f"/{n}/a": REAL for n in range(4)}
    routes["/docs/real?utm_source=x"] = REAL
    host = web.host(routes | {"/": HOME}, lambda request: redirect("/") if request.path.startswith("/old/") else 404)
    assert findings_of([host.url(path) for path in [*routes, "/old/a"]])[host.url("/old/a")].reason == "soft-404"


def test_where_home_redirects_is_never_a_soft_404(web):
    host = web.host({"/": redirect("/en/")}, HOME)
    assert finding_of(host.url("/en/")).reason == "ok"


def test_a_slug_that_the_host_ignores_is_no_proof(web):
    def by_id(request):
        return page("Tide tables") if request.path.startswith("/q/4711/") else 404

    host = web.host({"/": HOME}, by_id)
    assert finding_of(host.url("/q/4711/tide-tables")).reason == "ok"
    assert finding_of(host.url("/q/4711/old-title")).reason == "possible-soft-404"


def test_an_old_slug_that_redirects_to_the_new_one_is_fine(web):
    def by_id(request):
        return redirect("/q/4711/new", 301) if request.path.startswith("/q/4711/") else 404

    assert finding_of(web.host({"/": HOME, "/q/4711/new": REAL}, by_id).url("/q/4711/old")).reason == "ok"


def test_a_folder_that_opens_its_first_page_is_fine(web):
    host = web.host({"/": HOME, "/docs/intro": REAL}, redirect("/docs/intro"))
    assert finding_of(host.url("/docs/")).reason == "ok"


@pytest.mark.parametrize(
    ("answer", "query", "reason"),
    [
        (SORRY, "id=7", "soft-404"),
        (redirect("/"), "id=7", "soft-404"),
        (REAL, "id=7", "possible-soft-404"),
        (REAL, "tab=readme", "ok"),
    ],
)
def test_a_query_that_makes_no_difference_needs_a_tie_breaker(web, answer, query, reason):
    host = web.host({"/": HOME}, lambda request: answer if request.path.startswith("/view.php") else 404)
    assert finding_of(host.url(f"/view.php?{query}")).reason == reason


def test_an_application_that_answers_every_path_is_not_condemned(web):
    app = page("App", f'<div id="app"><p>{words(1)}</p></div><script src="/a.js"></script>')
    assert finding_of(web.host(otherwise=app).url("/settings")).verdict == "unverified"


def test_a_consent_gate_is_not_condemned(web):
    def gate(request):
        return page("Cookies?") if request.path.startswith("/consent") else redirect(f"/consent?to={request.path}")

    assert finding_of(web.host(otherwise=gate).url("/news/a")).verdict != "broken"


def test_a_redirect_to_an_error_page_counts_even_on_an_honest_host(web):
    host = web.host({"/a": redirect("/404.html"), "/404.html": SORRY.replace(words("footer", 130), "")})
    assert finding_of(host.url("/a")).reason == "soft-404"


@pytest.mark.parametrize(
    "everywhere",
    [
        page("Before you continue", "<form method=post><button>Accept</button></form>"),
        page("Down for maintenance", "<p>Back soon.</p>"),
        page("Sign in", "<a href=/sso>Continue</a>"),
        page("App", '<div id="main">Wird geladen…</div><script src="/main.js"></script>'),
        '<title>Ann</title><frameset><frame src="/real/"></frameset>',
        lambda request: page("Colour", f"<p>The swatch of {request.path[6:]}</p>"),
    ],
    ids=range(6),
)
def test_what_stands_before_every_page_proves_nothing(web, everywhere):
    assert finding_of(web.host(otherwise=everywhere).url("/docs/tides")).verdict == "unverified"


def test_a_real_page_that_tells_of_an_error_is_not_condemned(web):
    question = page("Module not found error in Python", "<p>It says: file does not exist.</p>")
    host = web.host({"/": HOME}, lambda request: question if request.path.startswith("/q/4711/") else 404)
    assert finding_of(host.url("/q/4711/help")).verdict == "unverified"


def test_a_probe_that_hiccups_is_sent_again(web):
    answers = iter([SORRY, 503, 429])
    assert finding_of(web.host({"/": HOME}, lambda request: next(answers, SORRY)).url("/a")).reason == "soft-404"


def test_a_wall_that_only_a_probe_has_seen_is_looked_for_on_the_link_too(web):
    wall = "<title>Just a moment...</title>" + " " * 2000
    assert finding_of(web.host(otherwise=wall).url("/a")).reason == "bot-wall"
