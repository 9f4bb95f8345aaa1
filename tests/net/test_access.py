import pytest

from tests.support.checking import report_of
from tests.support.web import page

OURS = "mendlink (link checker)"


@pytest.mark.parametrize(
    ("headers", "of_the_host"),
    [
        (["User-Agent: Harbour/1"], {}),
        ([], {"user-agent": "Harbour/1"}),
        (["user-agent: Harbour/1"], {"User-Agent": "B"}),
    ],
)
@pytest.mark.parametrize("cookies", [[], ["staff=1"]])
def test_ones_own_user_agent_replaces_ours_on_ones_own_site(web, headers, of_the_host, cookies):
    other = web.host({"/b": page()})
    host = web.host({"/": page("Home", f'<a href="/a">a</a> <a href="{other.url("/b")}">b</a>'), "/a": page()})
    report_of(host.url("/"), headers=headers, cookies=cookies, hosts={host.origin[7:]: {"headers": of_the_host}})
    assert {(seen.headers["user-agent"], seen.headers["x-mendlink"]) for seen in host.seen} == {("Harbour/1", "check")}
    assert {(seen.headers["user-agent"], seen.headers.get("x-mendlink")) for seen in other.seen} == {(OURS, None)}
