"""The dashboard under a path. A new page is walked without being named here."""

import re
from html import unescape
from html.parser import HTMLParser

import pytest

from mendlink.settings.web import WebSettings
from mendlink.web.routing import PageRoute
from tests.support.dashboard import NOT_FOUND, serving
from tests.web.test_every_route import ROUTES, furnish

PREFIX = "/tools/links"
PUBLIC_URL = f"http://example.localhost{PREFIX}"
FIELDS = {"value", "placeholder"}  # What a form sends back is a route's own path.

with_or_without_prefix = pytest.mark.parametrize("passed", [PREFIX, ""], ids=["passed on", "stripped"])


@pytest.fixture
def dashboard(tmp_path):
    with serving(f"sqlite:///{tmp_path}/db", WebSettings(public_url=PUBLIC_URL + "/")) as served:
        yield served


def paths_in(html):
    """The value of any attribute that looks like a path, whether or not the product knows the attribute."""
    paths, parser = [], HTMLParser()
    parser.handle_starttag = lambda _, attributes: paths.extend(
        value for name, value in attributes if name not in FIELDS and (value or "").startswith("/")
    )
    parser.feed(html)
    return paths


def csrf_of(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


@with_or_without_prefix
def test_no_page_or_redirect_leads_out_of_the_prefix(dashboard, passed):
    values, found = furnish(dashboard), set()
    for method, route in sorted(ROUTES, key=lambda each: each[0]):  # Before a form removes what the pages show.
        if isinstance(route, PageRoute):
            path = re.sub(r"\{(\w+)[^}]*\}", lambda name: str(values.get(name[1], 1)), route.path)
            member = dashboard.signed_in()
            form = {"csrf": csrf_of(member.get("/account"))} if method == "POST" else None
            for client in dashboard.anonymous(), member:
                answer = client.request(method, passed + path, data=form)
                assert answer.status_code < 500
                found.update([answer.headers["location"]] if answer.is_redirect else paths_in(answer.text))
                assert "example.localhost" not in answer.text.replace(PUBLIC_URL + "/", "")
    assert {f"{PREFIX}/", f"{PREFIX}/sites/docs", f"{PREFIX}/sign-out"} <= found
    assert not [path for path in found if not path.startswith(f"{PREFIX}/") or path.startswith(PREFIX * 2)]


def test_an_invited_user_signs_in_and_returns_to_the_page_that_they_asked_for(dashboard):
    dashboard.add_site()
    link = dashboard.api().post(f"{PREFIX}/api/v1/users", json={"name": "ada", "role": "editor"}).json()["link"]
    assert link.startswith(f"{PUBLIC_URL}/welcome/")
    path, ada, password = link.removeprefix("http://example.localhost"), dashboard.anonymous(), "a long, odd password"
    welcomed = ada.post(path, data={"csrf": csrf_of(ada.get(path)), "password": password})
    assert welcomed.headers["location"] == f"{PREFIX}/"
    assert {cookie.path for cookie in ada.cookies.jar} == {PREFIX}

    ada = dashboard.anonymous(follow_redirects=True)
    form = ada.get(f"{PREFIX}/sites/docs/?state=all")
    back = unescape(re.search(r'name="next" value="(.*?)"', form.text)[1])
    page = ada.post(form.url.path, data={"csrf": csrf_of(form), "name": "ada", "password": password, "next": back})
    assert (page.status_code, page.url) == (200, f"{dashboard.url}{PREFIX}/sites/docs?state=all")
    assert "docs" in ada.get(PREFIX).text


@with_or_without_prefix
def test_programs_are_told_the_prefix(dashboard, passed):
    dashboard.add_site()
    assert dashboard.anonymous().get(f"{passed}/openapi.json").json()["servers"] == [{"url": PREFIX}]
    assert dashboard.api().get(f"{passed}/api/v1/missing").json() == {"detail": "there is nothing at this address"}
    assert f"{PUBLIC_URL}/static/heal.js" in dashboard.signed_in().get(f"{passed}/sites/docs/404s/set-up").text
    assert dashboard.anonymous().get(f"{passed}/static/heal.js").status_code == 200


def test_text_that_looks_like_markup_is_left_alone(dashboard):
    dashboard.add_site("docs", {"/": '<a href="https://gone.localhost/">write href="/here"</a>'})
    dashboard.find({"https://gone.localhost/": NOT_FOUND})
    member = dashboard.signed_in()
    link = next(path for path in paths_in(member.get("/sites/docs").text) if "/docs/links/" in path)
    assert 'write href="/here"' in unescape(member.get(link).text)


@pytest.mark.parametrize("path", ["/a b", "/a/../b", "//a", '/a"', "/café", "/a?b", "/sites", "/api/links"])
def test_a_prefix_that_cannot_work_is_refused(cli, path):
    assert "public_url" in cli("serve", "--port", "0", "--public-url", f"https://example.localhost{path}").stderr
