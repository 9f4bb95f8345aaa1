import json

import pytest

from mendlink.judge.check import CheckContext, CheckRequest
from mendlink.judge.exchange import Reply
from mendlink.judge.host import HostState
from mendlink.judge.quirks import steps_for
from mendlink.net import proxies
from mendlink.settings.check import CheckSettings
from tests.support.checking import finding_of
from tests.support.tls import BehindProxy, Certificate
from tests.support.web import Answer, page, redirect


def visit(url, answers, token=None):
    """Plays the hosts' part: `answers` maps a URL's start to a status and a body."""
    address, _, anchor = url.partition("#")
    rules = CheckContext(CheckSettings(soft_404=False), lambda _: (), github_token=token)
    steps, asked, reply = steps_for(CheckRequest(address, False, bool(anchor)), HostState(), rules), [], None
    try:
        while True:
            asked.append(request := steps.send(reply))
            status, body = next(answer for start, answer in answers.items() if request.url.startswith(start))
            reply = Reply(status, "\ncontent-type: text/html", body.encode())
    except StopIteration as stop:
        return stop.value.finding_for(anchor or None).reason, asked


@pytest.mark.parametrize(
    "url",
    [
        "https://www.youtube.com/watch?t=3&v=abc_DEF-123",
        "https://youtu.be/abc_DEF-123?si=x",
        "https://www.youtube-nocookie.com/embed/abc_DEF-123",
        "https://youtube.com/shorts/abc_DEF-123#t",
    ],
)
@pytest.mark.parametrize(("status", "reason"), [(200, "ok"), (401, "ok"), (403, "login-wall"), (404, "video-removed")])
def test_youtube_is_asked_through_oembed(url, status, reason):
    endpoint = "https://www.youtube.com/oembed?format=json&url=https%3A%2F%2Fwww.youtube.com%2Fwatch%3Fv%3Dabc_DEF-123"
    assert visit(url, {endpoint: (status, "{}")})[0] == reason


def test_a_playlist_is_no_video():
    url = "https://www.youtube.com/embed/videoseries?list=x"
    assert visit(url, {url: (200, page())})[0] == "ok"


@pytest.fixture
def sites(web, root, monkeypatch):
    """The routes of one host that plays all of these sites."""

    async def nowhere(_):
        return []

    names = ["vimeo.com", "github.com", "raw.githubusercontent.com", "www.amazon.co.uk", "amzn.to", "amazon.shop.org"]
    host = web.host(tls=BehindProxy(Certificate("sites", root, hosts=names)))
    monkeypatch.setattr(proxies, "addresses_of", nowhere)
    monkeypatch.setenv("https_proxy", host.origin.replace("https", "http"))
    return host.routes


@pytest.mark.parametrize(
    ("video", "oembed", "reason"),
    [
        (page(), 200, "ok"),
        (page(), 403, "ok"),
        (page(), 404, "possible-soft-404"),
        (404, 404, "video-removed"),
        (404, 200, "not-found"),
        (404, 403, "not-found"),
        (403, 404, "unclear-status"),
        (403, 403, "unclear-status"),
    ],
    ids=range(8),
)
def test_vimeos_oembed_counts_only_beside_the_page(sites, video, oembed, reason):
    sites |= {"/42/abcdef": video, "/api/oembed.json?url=https%3A%2F%2Fvimeo.com%2F42%2Fabcdef": oembed}
    assert finding_of("https://vimeo.com/42/abcdef").reason == reason


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://www.amazon.co.uk/dp/1", "bot-wall"),
        ("https://amzn.to/short", "bot-wall"),
        ("https://www.amazon.co.uk/gone", "not-found"),
        ("https://amazon.shop.org/dp/1", "server-error"),
    ],
)
def test_a_cloudfront_500_is_a_wall_at_amazon_only(sites, url, reason):
    error = {"X-Cache": "Error from cloudfront"}
    sites |= {"/dp/1": Answer(500, "", error), "/gone": Answer(404, "", error)}
    sites["/short"] = redirect("https://www.amazon.co.uk/dp/1")
    assert finding_of(url).reason == reason


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/o/r/stargazers", "login-wall"),
        ("/o/r/watchers/?page=2", "login-wall"),
        ("/o/r/watchers-guide", "not-found"),
        ("/o/gone/stargazers", "not-found"),
    ],
)
def test_githubs_pages_for_collaborators_are_as_alive_as_their_repository(sites, path, reason):
    sites["/o/r"] = page()
    assert finding_of("https://github.com" + path).reason == reason


@pytest.mark.parametrize("path", ["/o", "/o/r", "/o/r/blob/main/a.md"])
@pytest.mark.parametrize(("anchor", "reason"), [("faq", "ok"), ("Faq", "ok"), ("faqs", "missing-anchor")])
def test_github_anchors_match_in_any_letter_case(sites, path, anchor, reason):
    rendered = page("Repo", '<a id="user-content-FAQ"></a>')
    sites |= {"/o": rendered, "/o/r": rendered, "/o/r/main/a.md": '<a name="FAQ"></a>'}
    assert finding_of(f"https://github.com{path}#{anchor}").reason == reason


@pytest.mark.parametrize(("anchor", "reason"), [("low-tide", "ok"), ("Low-Tide", "ok"), ("high", "missing-anchor")])
def test_github_markdown_anchors_come_from_the_raw_file(anchor, reason):
    answers = {"https://raw.githubusercontent.com/o/r/main/a.md": (200, "# Low tide")}
    assert visit(f"https://github.com/o/r/blob/main/a.md#{anchor}", answers)[0] == reason


@pytest.mark.parametrize(
    ("path", "reason"),
    [("#usage", "ok"), ("#readme", "ok"), ("#gone", "missing-anchor"), ("/issues/1#issuecomment-7", "unseen-anchor")],
)
def test_github_anchors_that_arrive_by_script(path, reason):
    body = page("Repo", "<script type=application/json>" + json.dumps('<a id="user-content-usage">') + "</script>")
    assert visit(f"https://github.com/o/r{path}", {"https://github.com/": (200, body)})[0] == reason


@pytest.mark.parametrize(("status", "reason"), [(200, "ok"), (404, "not-found"), (401, "gone")])
def test_the_token_goes_to_the_api_alone_and_a_bad_one_leaves_it_to_the_page(status, reason):
    answers = {"https://api.github.com/repos/o/r": (status, "{}"), "https://github.com/": (410, "")}
    found, asked = visit("https://github.com/o/r.git", answers, token="t0ken")
    assert found == reason
    assert [request.url for request in asked if request.headers] == ["https://api.github.com/repos/o/r"]


def test_a_page_of_a_private_repository_is_not_called_broken():
    answers = {"https://api.github.com/": (200, '{"private": true}'), "https://github.com/": (404, "")}
    assert visit("https://github.com/o/r/issues/1", answers, token="t0ken")[0] == "login-wall"


def test_a_refusal_that_youtube_sends_with_status_200_proves_nothing():
    answers = {"https://www.youtube.com/oembed": (200, "Forbidden\n")}
    assert visit("https://youtu.be/abc_DEF-123", answers)[0] == "login-wall"
