"""Crawls with credentials, of an application that no list of words knows."""

import pytest

from mendlink import MendlinkError
from tests.support.checking import report_of
from tests.support.watching import DAY, Watch
from tests.support.web import Answer, page, redirect

CREDENTIALS = {"cookies": ["id=1"]}, {"headers": ["X-Key: 1"]}, {"basic_auth": "me:secret"}
BUTTONS = (
    '<a href="/kwa/{n}">Zap</a> <a href="/notes/{n}/fort">Weg {n}</a> <a href="/x.php?tee={n}">Do {n} now or so</a>'
    '<a href="/ya/{n}" onclick="return confirm(\'Sure?\')">Ya {n}</a> <a href="/hu/{n}" rel="nofollow">Hu</a>'
    '<a href="/notes/{n}" data-method="delete">x</a> <a href="/hop/{n}">Hop to note {n}</a><a href="/io/{n}"></a>'
)
SIGN_IN_FORM = page("Kirjaudu", '<form method="post"><input type="password"></form>')


class Notes:
    """Any request of a member for an address that is no page is taken to have changed something."""

    def __init__(self, web, wall, *, is_public):
        self.changes, self._wall, self._is_public = [], wall, is_public
        self.host = web.host(otherwise=self._answer)

    def _answer(self, request):
        path, is_member = request.path, bool({"cookie", "x-key", "authorization"} & request.headers.keys())
        if path == "/login":
            return SIGN_IN_FORM
        if not is_member and not (self._is_public and path in ("/", "/notes/1")):
            return self._wall
        if path == "/":
            rows = (f'<a href="/notes/{n}">The note of day {n}</a>' + BUTTONS.format(n=n) * is_member for n in (1, 2))
            return page("Notes", "".join(rows))
        if path in ("/notes/1", "/notes/2"):
            button = f'<a href="/zu/{path[-1]}">Futsch</a>' * is_member
            return page(path, f'<a href="{path}#gone">A part of it</a>{button}')
        if path in ("/hop/1", "/hop/2"):
            return redirect(f"/notes/{path[-1]}/fort")
        if any(part in ("1", "2") for part in path.replace("=", "/").split("/")):
            self.changes.append(path)
        return 404


@pytest.mark.parametrize(
    ("markup", "is_requested"),
    [
        ('<a href="/p.php?id=5">Delete this blog post</a>', False),
        ('<a href="/p.php?id=5"><i class="fa fa-trash"></i></a>', False),
        ('<a href="/weg/tides">Remove</a>', False),
        ('<a href="/weg/report.pdf">Delete</a>', False),
        ('<a href="/n/1/x-y-z">Mark as read</a>', False),
        ('<a href="/bye">Log me out</a>', False),
        ('<a href="/docs/delete-a-project">Delete a project</a>', True),
        ('<a href="/start-here">Start here</a>', True),
        ('<a href="/invoices/1">Invoice</a><a href="/invoices/2">Invoice</a>', True),
        ('<a href="/photos/1.jpg?v=2"><img src="/t.png"></a>', True),
    ],
)
def test_a_links_text_tells_an_action_from_a_page(web, markup, is_requested):
    path = markup.split('"')[1]
    host = web.host({"/": lambda request: page("Home", markup) if "cookie" in request.headers else 401})
    report_of(host.url("/"), cookies=["id=1"])
    assert bool(host.asked(path)) is is_requested


def test_a_dead_nofollow_link_on_a_public_page_is_still_found(web):
    host = web.host({"/": page("Home", '<a href="/wiki/Gone" rel="nofollow">Gone</a>')})
    assert [link.url for link in report_of(host.url("/"), cookies=["id=1"]).failures] == [host.url("/wiki/Gone")]


@pytest.mark.parametrize("is_public", [False, True])
@pytest.mark.parametrize("credentials", CREDENTIALS, ids=lambda given: min(given))
@pytest.mark.parametrize("wall", [401, 404, redirect("/login"), SIGN_IN_FORM], ids=["401", "404", "redirect", "form"])
def test_private_pages_are_read_and_nothing_is_changed(web, wall, credentials, is_public):
    app = Notes(web, wall, is_public=is_public)
    report = report_of(app.host.url("/"), **credentials)
    assert app.changes == []
    assert {link.url for link in report.failures} == {app.host.url(f"/notes/{n}#gone") for n in (1, 2)}
    assert all(link.detail for link in report.links if link.reason == "possible-action")


def test_sweeps_and_later_checks_change_nothing(web, tmp_path):
    app, watch = Notes(web, 401, is_public=False), Watch(f"sqlite:///{tmp_path}/db")
    site = watch.add(app.host.url("/"), cookies=("id=1",))
    watch.push(site, "post", links=[app.host.url("/notes/2/delete"), app.host.url("/x.php?tee=2")])
    for _ in range(2):
        watch.sweep(site, everything=True)
        watch.later(8 * DAY)
    states = watch.states(site)
    watch.service.close()
    assert app.changes == []
    assert (states[app.host.url("/notes/2#gone")], states[app.host.url("/kwa/2")]) == ("dead", "skipped")


def test_a_public_site_is_read_as_a_visitor_and_the_report_says_so(web, cli):
    host = web.host({"/": page("Home", '<a href="/a">A</a><a href="/admin/">Admin</a>'), "/a": page("A")})
    lines = cli("check", host.url("/"), "--cookie", "id=1", "--header", "Accept-Language: de").stdout.splitlines()
    assert "--always-sign-in" in lines[0] and lines[0] == lines[-1]
    assert any(line.startswith("Skipped 1 link that may be actions") for line in lines)
    assert {request.path for request in host.seen if "cookie" in request.headers} <= {"/robots.txt", "/sitemap.xml"}
    assert all(request.headers["accept-language"] == "de" for request in host.seen)


def test_a_page_that_looks_like_an_action_can_be_let_in_but_a_token_cannot(web):
    links = '<a href="/admin/help">Help</a><a href="/admin/help?token=1">More help</a>'
    host = web.host({"/": page("Home", links), "/admin/help": lambda r: page("Help") if "cookie" in r.headers else 403})
    report = report_of(host.url("/"), cookies=["id=1"], content_urls=["/admin/help"])
    assert [link.reason for link in report.links] == ["ok", "possible-action"]


def test_a_seed_that_leads_into_an_admin_area_says_what_to_do(web):
    host = web.host({"/": lambda request: redirect("/admin/") if "cookie" in request.headers else 401})
    with pytest.raises(MendlinkError, match=r"admin area.*--content-url"):
        report_of(host.url("/"), cookies=["id=1"])
    assert host.asked("/admin/") == []


def test_what_robots_forbid_gets_no_request_and_no_advice_to_disobey(web):
    robots = Answer(200, "User-agent: *\nDisallow: /tools/", {"Content-Type": "text/plain"})
    host = web.host({"/": page("Home", '<a href="/tools/a">A</a>'), "/robots.txt": robots})
    (problem,) = report_of(host.url("/"), cookies=["id=1"]).problems
    assert "robots.txt" in problem.message and "--no-obey-robots" not in problem.message
    assert host.asked("/tools/a") == []


def test_a_crawl_without_credentials_leaves_plain_actions_out_and_reads_manuals(web):
    links = ["/posts/3/delete", "/a?token=1", "/docs/admin/delete", "/admin/"]
    body = "".join(f'<a href="{link}">x</a>' for link in links) + '<a href="/auth" data-method="post">Sign in</a>'
    host = web.host({"/": page("Home", body)})
    report = report_of(host.url("/"))
    assert {link.url for link in report.failures} == {host.url(link) for link in links[2:]}
    assert not any(map(host.asked, ["/posts/3/delete", "/a?token=1", "/auth"]))


def test_the_headers_of_a_host_do_not_go_to_its_actions(web, write):
    host = web.host(otherwise=lambda request: page(request.path) if "x-key" in request.headers else 401)
    write({"links.txt": "\n".join(map(host.url, ["/notes/1", "/notes/1/delete", "/notes/1/fort"]))})
    report = report_of("links.txt", hosts={"127.0.0.1": {"headers": {"X-Key": "1"}}}, soft_404=False)
    assert [link.verdict for link in report.links] == ["ok", "skipped", "skipped"]
    assert [request.path for request in host.seen if "x-key" in request.headers] == ["/notes/1"]
