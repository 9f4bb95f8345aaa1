"""Every form is answered with a redirect, so that reloading repeats nothing; and no answer gets lost on the way."""

import re
import secrets

import pytest

from mendlink.store.accounts.tokens import list_tokens
from mendlink.watch.service import StoreError
from mendlink.web import routing
from mendlink.web.outcomes import unpack
from tests.support.dashboard import DAY

FROM_OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture
def admin(dashboard):
    dashboard.add_site("docs")
    return dashboard.signed_in()


@pytest.mark.parametrize(
    ("path", "fields", "secret"),
    [
        ("/organisation/tokens", {"name": "cms", "role": "editor"}, r"mlk_[\w-]+"),
        ("/organisation/users", {"name": "bo", "role": "editor"}, r"/welcome/[\w-]+"),
        ("/organisation/users/admin/link", {}, r"/welcome/[\w-]+"),
        ("/sites/docs/settings/channels", {"kind": "webhook", "address": "http://127.0.0.1/hook"}, r"whsec_\w*"),
    ],
)
def test_a_secret_is_shown_once_by_the_page_that_the_form_leads_to(admin, path, fields, secret):
    page = admin.send_form(path, **fields).headers["location"]
    assert not re.search(secret, admin.get("/").text)
    assert re.search(secret, admin.get(page).text)
    assert not re.search(secret, admin.get(page).text)
    assert "mendlink_outcome" not in admin.cookies


def test_a_refusal_leads_back_to_the_form_with_what_was_typed_but_for_passwords(admin):
    page = "/sites/docs/settings?page=2"
    answer = admin.send_form("/sites/docs/settings/schedule", form_page=page, sweep_cron="at dawn")
    assert (answer.status_code, answer.headers["location"]) == (303, page)
    shown = admin.get(page)
    assert shown.status_code == 400 and 'value="at dawn"' in shown.text and shown.text.count('role="alert"') == 1
    assert "at dawn" not in admin.get(page).text

    answer = admin.send_form("/account/password", current="old secret", password="new secret", other="kept")
    assert "secret" not in repr(kept := unpack(answer.cookies["mendlink_outcome"]))
    assert kept.typed == {"other": "kept"}


def test_a_refusal_whose_form_is_not_on_the_page_stands_at_its_top(admin):
    assert "There is no such token." in admin.submit("/organisation/tokens/0123/revoke").text


def test_a_form_never_leads_to_another_site(admin):
    answer = admin.send_form("/organisation/tokens", role="viewer", form_page="//other.localhost/")
    assert answer.headers["location"] == "/organisation/tokens"


def test_a_long_form_keeps_the_headers_within_what_a_proxy_takes(admin):
    sources = "\n".join(secrets.token_hex(20) for _ in range(500))
    answer = admin.send_form("/sites/docs/settings/sources", sources=sources)
    assert sum(len(name) + len(value) + 4 for name, value in answer.headers.raw) < 4_000
    assert "too long to be filled in again" in admin.send(answer.next_request).text


def test_a_form_sent_after_the_session_ended_says_so_and_is_filled_in_after_signing_in(dashboard, admin):
    dashboard.clock.advance(2000 * DAY)
    answer = admin.post("/organisation/tokens", data={"name": "the CMS", "role": "editor"}, headers=FROM_OUR_PAGE)
    assert answer.headers["location"] == "/sign-in?next=%2Forganisation%2Ftokens"
    assert "Your session has ended, so nothing was changed" in admin.send(answer.next_request).text
    assert admin.submit("/sign-in", name="admin", password="mistyped").status_code == 400

    admin.cookies.set("mendlink_session", dashboard.session(), "127.0.0.1")
    page = admin.get("/organisation/tokens").text
    assert "send it again" in page and 'value="the CMS"' in page and '<option value="editor" selected>' in page
    with dashboard.service.reading() as db:
        assert list_tokens(db, dashboard.organisation()) == []


@pytest.mark.parametrize("headers", [{}, {"Sec-Fetch-Site": "cross-site"}])
def test_another_site_cannot_fill_a_form_in(admin, headers):
    answer = admin.post("/organisation/users", data={"name": "eve", "role": "admin"}, headers=headers)
    page = admin.send(answer.next_request)
    assert page.status_code == 403 and 'value="eve"' not in page.text


def test_a_form_sent_while_the_database_is_away_is_filled_in_when_it_is_back(admin, monkeypatch):
    def fail(*_):
        raise StoreError("away")

    with monkeypatch.context() as patch:
        patch.setattr(routing, "caller_of_session", fail)
        answer = admin.post("/add-site", data={"name": "blog"}, headers=FROM_OUR_PAGE, follow_redirects=True)
        assert answer.status_code == 503
    assert 'value="blog"' in admin.get("/add-site").text


def test_a_damaged_cookie_is_passed_over(admin):
    for value in "x", "eJwrAQAAeQB5", "%ff":
        admin.cookies.set("mendlink_outcome", value, "127.0.0.1")
        assert admin.get("/").status_code == 200
