import re

import pytest

from mendlink.accounts import sessions, users
from mendlink.settings.web import WebSettings
from mendlink.store.tables.cache import metadata
from tests.support.dashboard import DAY, serving

PASSWORD = "correct horse battery"


@pytest.fixture
def ada(dashboard):
    """The first admin, signed in."""
    client = dashboard.anonymous()
    link = users.first_admin_link(dashboard.service, dashboard.organisation())
    assert client.submit(link, name="Ada", password=PASSWORD).status_code == 303
    return client


def sign_in(dashboard, password=PASSWORD, name="ada", address="127.0.0.1", **fields):
    return dashboard.anonymous(headers={"X-Forwarded-For": address}).submit(
        "/sign-in", name=name, password=password, **fields
    )


def test_the_first_admins_link_works_once_and_ends_the_others(dashboard):
    first, second = (users.first_admin_link(dashboard.service, dashboard.organisation()) for _ in range(2))
    client = dashboard.anonymous()
    refused = client.submit(first, name="ada", password="short")
    assert refused.status_code == 400 and "10 to 1,000 characters" in refused.text and 'value="ada"' in refused.text
    assert client.submit(first, name="ada", password=PASSWORD).status_code == 303
    assert client.get("/organisation/users").status_code == 200
    for link in first, second:
        assert dashboard.anonymous().submit(link, name="eve", password="a password of her own").status_code == 404
    assert users.first_admin_link(dashboard.service, dashboard.organisation()) is None


def test_a_link_expires(dashboard):
    link = users.first_admin_link(dashboard.service, dashboard.organisation())
    dashboard.clock.advance(8 * DAY)
    assert dashboard.anonymous().get(link).status_code == 404


def test_no_secret_is_stored(dashboard, ada):
    secrets = [PASSWORD, dashboard.token(), ada.cookies["mendlink_session"]]
    secrets.append(users.password_link(dashboard.operator(), "ada").rpartition("/")[2])
    with dashboard.service.reading() as db:
        stored = repr([db.execute(table.select()).all() for table in metadata.sorted_tables])
    assert "$argon2id$" in stored and not any(secret in stored for secret in secrets)


def test_signing_in_leads_back_to_the_page_but_never_to_another_site(dashboard, ada):
    assert dashboard.anonymous().get("/sites/a?q=b").headers["location"] == "/sign-in?next=%2Fsites%2Fa%3Fq%3Db"
    answer = sign_in(dashboard, name=" ADA ", next="/sites/a?q=b")
    assert answer.headers["location"] == "/sites/a?q=b"
    assert "HttpOnly" in answer.headers["set-cookie"] and "SameSite=lax" in answer.headers["set-cookie"]
    for elsewhere in "//other.localhost", "/\\other.localhost", "https://other.localhost", "/\t/other.localhost":
        assert ada.get("/sign-in", params={"next": elsewhere}).headers["location"] == "/"


def test_wrong_passwords_are_limited_without_locking_the_user_out_elsewhere(dashboard, ada):
    for _ in range(sessions.MAX_FOR_USER_AT_ADDRESS):
        assert sign_in(dashboard, "wrong").status_code == 400
    refused = sign_in(dashboard)
    assert refused.status_code == 429 and refused.headers["retry-after"] == "900" and "15 minutes" in refused.text
    assert sign_in(dashboard, address="127.0.0.2").status_code == 303
    dashboard.clock.advance(sessions.WINDOW_SECONDS)
    assert sign_in(dashboard).status_code == 303


@pytest.mark.parametrize(("limit", "varied"), [("MAX_FOR_ADDRESS", "name"), ("MAX_FOR_USER", "address")])
def test_guessing_across_names_or_addresses_is_limited_too(dashboard, monkeypatch, limit, varied):
    monkeypatch.setattr(sessions, limit, 2)
    assert [sign_in(dashboard, **{varied: f"127.0.0.{n}"}).status_code for n in (1, 2, 3)] == [400, 400, 429]


def test_a_name_belongs_to_its_organisation(dashboard, ada):
    link = users.first_admin_link(dashboard.service, dashboard.organisation("other"))
    dashboard.anonymous().submit(link, name="ada", password="another password")
    assert sign_in(dashboard, org="other").status_code == 400
    assert sign_in(dashboard, "another password", org="other").status_code == 303


def test_a_form_needs_its_own_browsers_token(dashboard, ada):
    theirs = re.search(r'name="csrf" value="(\w+)"', dashboard.signed_in("viewer").get("/account").text)[1]
    assert ada.submit("/sign-out", csrf=theirs).status_code == 403
    assert sign_in(dashboard, csrf="").status_code == 403
    ada.headers["Sec-Fetch-Site"] = "cross-site"
    assert ada.submit("/sign-out").status_code == 403


def test_a_session_ends_on_signing_out_on_a_new_password_and_with_time(dashboard, ada):
    def is_alive(secret):
        return dashboard.anonymous(cookies={"mendlink_session": secret}).get("/").status_code == 200

    elsewhere = sign_in(dashboard).cookies["mendlink_session"]
    assert ada.submit("/account/password", current="wrong", password="a new password").status_code == 400
    assert is_alive(elsewhere)
    assert ada.submit("/account/password", current=PASSWORD, password="a new password").status_code == 303
    here, later = ada.cookies["mendlink_session"], sign_in(dashboard, "a new password").cookies["mendlink_session"]
    assert is_alive(here) and not is_alive(elsewhere)
    ada.submit("/sign-out")
    assert is_alive(later) and not is_alive(here)
    dashboard.clock.advance(sessions.SESSION_SECONDS)
    assert not is_alive(later)


def test_an_invited_user_gets_their_role_until_it_is_changed_or_they_are_removed(dashboard, ada):
    assert "/welcome/" not in ada.get("/organisation/users").text
    link = re.search(r"/welcome/[\w-]+", ada.submit("/organisation/users", name="bo@localhost", role="editor").text)[0]
    assert sign_in(dashboard, "", "bo@localhost").status_code == 400
    bo = dashboard.anonymous()
    bo.submit(link, name="ada", password=PASSWORD)
    assert "<h1>bo@localhost</h1>" in bo.get("/account").text and bo.get("/add-site").status_code == 200
    ada.submit("/organisation/users/bo@localhost/role", new_role="viewer")
    assert bo.get("/add-site").status_code == 403
    ada.submit("/organisation/users/bo@localhost/remove")
    assert bo.get("/").status_code == 303


def test_the_last_admin_stays(ada):
    assert "only admin" in ada.submit("/organisation/users/ada/remove").text
    assert "only admin" in ada.submit("/organisation/users/ada/role", new_role="editor").text


def test_behind_https_cookies_are_secure_and_links_have_the_public_address(tmp_path):
    with serving(f"sqlite:///{tmp_path}/db", WebSettings(public_url="https://links.localhost")) as dashboard:
        cookie = dashboard.anonymous().get("/sign-in").headers["set-cookie"]
        assert cookie.startswith("__Host-") and "Secure" in cookie
        link = dashboard.api().post("/api/v1/users", json={"name": "bo"}).json()["link"]
        assert link.startswith("https://links.localhost/welcome/")
