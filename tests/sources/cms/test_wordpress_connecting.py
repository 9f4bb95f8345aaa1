import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mendlink.sources.cms.interface import CmsError, Outcome
from mendlink.sources.cms.systems import connect
from mendlink.sources.cms.wordpress.replies import json_in
from tests.support.checking import gateway_for
from tests.support.cms import entries_of, saved
from tests.support.web import Answer, redirect
from tests.support.wordpress import PASSWORD

FOR_MEMBERS = """add_filter('rest_authentication_errors', fn($result) =>
    is_user_logged_in() ? $result : new WP_Error('members', '<b>Members</b> only', ['status' => 401]));"""
# With this, as in some of its versions, WordPress says what is wrong with a password.
TELLS_WHY = "add_filter('rest_jsonp_enabled', fn($enabled) => is_user_logged_in());"


def failure_of(source, **settings):
    async def work():
        async with gateway_for(**settings) as gateway:
            await connect(source, gateway)

    with pytest.raises(CmsError) as caught:
        asyncio.run(work())
    (line,) = str(caught.value).splitlines()
    return line


def is_for_the_api(request):
    return "wp-json" in request.path or "rest_route" in request.path


def passwords_sent(host):
    return sum("authorization" in request.headers for request in host.seen)


@pytest.mark.parametrize("folder", ["", "/notes"])
@pytest.mark.parametrize("permalinks", ["", "/index.php/%postname%/"])
def test_any_permalinks_and_folder_will_do(wordpress, folder, permalinks):
    wordpress.folder = folder
    wordpress.set_option("permalink_structure", permalinks)
    wordpress.add("old")
    result = saved(wordpress, "post:1", str.upper)
    assert result.outcome is Outcome.SAVED
    assert result.entry.edit_url == wordpress.host.url(f"{folder}/wp-admin/post.php?post=1&action=edit")


@pytest.mark.parametrize("blocked", ["wp-json", "rest_route"])
def test_one_way_to_the_api_is_enough_even_if_it_is_not_advertised(wordpress, blocked):
    wordpress.add("Text")
    wordpress.intercept = lambda r: (
        (blocked in r.path and Answer(404)) or (not is_for_the_api(r) and "<p>A cached page")
    )
    assert len(entries_of(wordpress)) == 1


@pytest.mark.parametrize(
    ("login", "plugin", "words"),
    [
        ("owner:unused", "", "has 24 letters and digits"),
        (f"owner:{'x' * 24}", "", "the name or the password is wrong"),
        (f"<nobody>:{PASSWORD}", "", "the name or the password is wrong"),
        (f"owner:{'x' * 24}", FOR_MEMBERS, "the name or the password is wrong"),
        (f"owner:{'x' * 24}", "add_filter('xmlrpc_enabled', '__return_false');", "either wordpress_auth has a wrong"),
        ("owner:wrong", TELLS_WHY, "the password is wrong"),
        ("nobody:wrong", TELLS_WHY, "no such user"),
        ("reader", "", "may edit nothing"),
        ("owner", "add_filter('wp_is_application_passwords_available', '__return_false');", "no application passwords"),
        (None, FOR_MEMBERS, "blocked for visitors (“Members only”)"),
    ],
)
def test_a_failure_to_sign_in_names_its_cause_and_is_not_repeated(wordpress, login, plugin, words):
    wordpress.plugin = plugin
    settings = {"wordpress_auth": login if ":" in login else wordpress.auth(login)} if login else {}
    assert words in failure_of(wordpress.source, **settings)
    assert passwords_sent(wordpress.host) <= 2


def test_an_api_for_members_only_is_read_with_a_password(wordpress):
    wordpress.plugin = FOR_MEMBERS
    wordpress.add("Text")
    assert len(entries_of(wordpress)) == 1


@pytest.mark.parametrize(("folder", "plugin"), [("", ""), ("/notes", ""), ("", FOR_MEMBERS)])
def test_a_server_that_drops_the_header_is_named_as_the_cause(wordpress, folder, plugin):
    wordpress.folder, wordpress.plugin = folder, plugin
    wordpress.intercept = lambda request: request.headers.pop("authorization", None) and None
    failure = failure_of(wordpress.source, wordpress_auth=wordpress.auth())
    assert "the password is right, but the web server drops the Authorization header" in failure


def test_the_password_is_not_tried_where_the_site_says_that_its_files_are(wordpress, web):
    other = web.host()
    wordpress.plugin = f"add_filter('option_siteurl', fn() => '{other.origin}', 99);"
    assert "either" in failure_of(wordpress.source, wordpress_auth=f"owner:{'x' * 24}")
    assert other.seen == []


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer(403, "Forbidden"), "is blocked (HTTP 403)"),
        (Answer(403, headers={"cf-mitigated": "challenge"}), "Cloudflare"),
        (Answer(401, headers={"WWW-Authenticate": "Basic"}), "a password of its own"),
        (Answer(429), "rate limit"),
        (Answer(429, headers={"Retry-After": "3600"}), "rate limit"),
        (Answer(500), "error log"),
        (Answer(404), "no WordPress REST API"),
        ("<p>The front page, for any address", "no WordPress REST API"),
        (Answer(body='{"other": 1}'), "not WordPress's own"),
    ],
)
def test_an_api_that_does_not_answer_gets_one_line(web, answer, words):
    assert words in failure_of("wordpress:" + web.host({"/": "<p>Home"}, answer).url())


def test_a_rate_limit_is_waited_out(wordpress):
    wordpress.add("old")
    limits = iter([Answer(429, headers={"Retry-After": "5"}), None] * 100)
    wordpress.intercept = lambda request: is_for_the_api(request) and next(limits)
    assert saved(wordpress, "post:1", str.upper).outcome is Outcome.SAVED


def test_a_cache_that_ignores_the_page_number_is_an_error_and_no_all_clear(wordpress, monkeypatch):
    monkeypatch.setattr("mendlink.sources.cms.wordpress.rest.PAGE_SIZE", 2)
    for _ in range(3):
        wordpress.add("Text")
    wordpress.intercept = lambda request: setattr(request, "path", request.path.replace("offset=", "ignored="))
    with pytest.raises(CmsError, match="the same page again"):
        entries_of(wordpress)


@pytest.mark.parametrize("way", ["front page", "advertised", "api"])
def test_the_password_follows_no_pointer_to_another_site(web, way):
    other = web.host(otherwise="{}")
    link = {"Link": f'<{other.url("/wp-json/")}>; rel="https://api.w.org/"'}
    front = {"front page": redirect(other.url()), "advertised": Answer(headers=link), "api": "<p>Home"}[way]
    site = web.host({"/": front}, redirect(other.url("/wp-json/")))
    assert "redirects to" in failure_of(f"wordpress:{site.url()}", wordpress_auth="a:b")
    assert other.seen == []


def test_the_password_is_not_sent_in_the_clear(web):
    site = web.host({"/": "<p>Home"})
    port = site.server_address[1]
    options = {"resolve": [f"blog.test:{port}:127.0.0.1"], "wordpress_auth": "a:b"}
    assert "only over https" in failure_of(f"wordpress:http://blog.test:{port}/", **options)
    assert passwords_sent(site) == 0


def test_the_password_for_this_machine_does_not_go_through_a_proxy(web, monkeypatch):
    proxy = web.host(otherwise="<p>Home")
    monkeypatch.setenv("http_proxy", proxy.url())
    assert "only over https" in failure_of(f"wordpress:{web.host().url()}", wordpress_auth="a:b")
    assert passwords_sent(proxy) == 0


NOISE = ["", "\ufeff", "\n", "<br />\n<b>Warning</b>: Array[] in <b>a.php</b><br />\n", 'Deprecated: {"a"\n']
VALUES = st.lists(st.fixed_dictionaries({"id": st.integers(0, 99), "raw": st.text('[]{}"<>\n a'), "meta": st.just([])}))


@given(st.sampled_from(NOISE), VALUES, st.sampled_from(["", "\n<!-- cached -->"]))
def test_json_is_found_between_what_php_prints(before, value, after):
    assert json_in((before + json.dumps(value) + after).encode()) == (value, len(before) > 1)


@given(VALUES, st.integers(1, 200))
def test_no_part_of_a_reply_that_broke_off_is_taken_for_the_whole(value, missing):
    assert json_in(json.dumps(value).encode()[:-missing])[0] is None
