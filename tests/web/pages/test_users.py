"""Who can get in: names, organisations, one-time links, and what a removed admin leaves behind."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from mendlink.accounts import sessions, users
from mendlink.store.accounts.tokens import list_tokens
from mendlink.store.accounts.users import insert_user
from mendlink.store.records import Role
from mendlink.store.tables.accounts import invitation
from tests.support.dashboard import serving
from tests.support.databases import database_url  # noqa: F401
from tests.support.schemas import downgrade
from tests.support.watching import Watch

PASSWORD = "correct horse battery"


def join(dashboard, name, role="admin", org="default"):
    """A new user's browser, signed in."""
    client, (_, link) = dashboard.anonymous(), users.add_user(dashboard.operator(org), name, Role(role))
    assert client.submit(link, password=PASSWORD).status_code == 303
    return client


def sign_in(dashboard, name, password=PASSWORD, **fields):
    return dashboard.anonymous().submit("/sign-in", name=name, password=password, **fields)


def link_in(answer):
    return re.search(r"/welcome/[\w-]+", answer.text)[0]


def is_open(dashboard, link):
    return dashboard.anonymous().get(link).status_code == 200


def token_client(dashboard, answer):
    secret = re.search(r"mlk_[\w-]+", answer.text)[0]
    return dashboard.anonymous(headers={"Authorization": f"Bearer {secret}"})


@pytest.mark.parametrize(("action", "fields"), [("remove", {}), ("role", {"new_role": "editor"})])
def test_the_open_links_of_one_who_is_no_longer_an_admin_end(dashboard, action, fields):
    ada, eve = join(dashboard, "ada"), join(dashboard, "eve")
    script = token_client(dashboard, eve.submit("/organisation/tokens", name="script", role="admin"))
    by_eve = [
        link_in(eve.submit("/organisation/users", name="spare", role="admin")),
        link_in(eve.submit("/organisation/users/ada/link")),
        link_in(script.post("/api/v1/users", json={"name": "other", "role": "admin"})),
    ]
    by_ada = link_in(ada.submit("/organisation/users", name="bo", role="viewer"))
    assert all(is_open(dashboard, link) for link in by_eve)
    answer = ada.submit(f"/organisation/users/eve/{action}", **fields)
    assert "Not revoked: 1 API token" in ada.send(answer.next_request).text
    assert not any(is_open(dashboard, link) for link in by_eve) and is_open(dashboard, by_ada)
    assert "eve</bdi> is not an admin any more" in ada.get("/organisation/tokens").text


def test_a_link_whose_maker_is_unknown_ends_with_any_admin(dashboard):
    ada, _, _ = join(dashboard, "ada"), join(dashboard, "eve"), join(dashboard, "bo", "viewer")
    link = users.add_user(dashboard.operator(), "spare", Role.ADMIN)[1]
    with dashboard.service.writing() as db:
        db.execute(invitation.update().values(author=None, owner=None))
    ada.submit("/organisation/users/bo/remove")
    assert is_open(dashboard, link)
    ada.submit("/organisation/users/eve/remove")
    assert not is_open(dashboard, link)


def test_removing_a_user_offers_to_revoke_their_tokens_and_those_made_with_them(dashboard):
    ada, eve = join(dashboard, "ada"), join(dashboard, "eve")
    first = token_client(dashboard, eve.submit("/organisation/tokens", name="first", role="admin"))
    second = token_client(dashboard, first.post("/api/v1/tokens", json={"name": "second", "role": "admin"}))
    cms = token_client(dashboard, eve.submit("/organisation/tokens", name="cms", role="editor"))
    adas = token_client(dashboard, ada.submit("/organisation/tokens", name="ada's", role="admin"))
    page = ada.get("/organisation/users/eve/remove").text
    offered = {
        name: id for id, name in re.findall(r'name="revoke" value="(\w+)" checked>\s*<span>Revoke <b>(.*?)<', page)
    }
    assert set(offered) == {"first", "second", "cms"}
    ada.headers["Sec-Fetch-Site"] = "same-origin"
    refused = ada.submit("/organisation/users/eve/remove", revoke=[offered["first"], offered["second"]], csrf="stale")
    assert refused.text.count(" checked>") == 2
    ada.submit("/organisation/users/eve/remove", revoke=[offered["first"], offered["second"]])
    assert [each.get("/api/v1/sites").status_code for each in (first, second, cms, adas)] == [401, 401, 200, 200]


def test_tokens_from_before_are_traced_to_the_user_behind_them(dashboard):
    first = token_client(dashboard, join(dashboard, "eve").submit("/organisation/tokens", name="first", role="admin"))
    dashboard.clock.advance(1)
    first.post("/api/v1/tokens", json={"name": "second"})
    organisation = dashboard.organisation()
    with dashboard.service.writing() as db:
        db.exec_driver_sql("UPDATE api_token SET author = 'token first' WHERE name = 'second'")
        downgrade(db, "0004")
    watch = Watch(dashboard.service.settings.db)
    with watch.service:
        assert [token.owner for token in watch.read(list_tokens, organisation)] == ["eve", "eve"]


def test_the_api_revokes_a_users_tokens_when_asked_and_a_tokens_links_always(dashboard):
    api, _, eve = dashboard.api(), join(dashboard, "ada"), join(dashboard, "eve")
    script = token_client(dashboard, eve.submit("/organisation/tokens", name="script", role="admin"))
    assert api.delete("/api/v1/users/eve?revoke_tokens=true").status_code == 204
    assert script.get("/api/v1/sites").status_code == 401
    link = link_in(api.post("/api/v1/users/ada/link"))
    assert api.delete("/api/v1/tokens/admin").status_code == 204 and not is_open(dashboard, link)


def test_open_links_are_listed_and_can_be_cancelled(dashboard):
    ada, api = join(dashboard, "ada"), dashboard.api()
    first, second = (link_in(ada.submit("/organisation/users", name=name, role="viewer")) for name in ("bo", "cy"))
    listed = {each["user"]: each for each in api.get("/api/v1/invitations").json()["invitations"]}
    assert {name: each["author"] for name, each in listed.items()} == {"bo": "ada", "cy": "ada"}
    cancel = f"/organisation/invitations/{listed['bo']['id']}/cancel"
    assert cancel in ada.get("/organisation/users").text
    ada.submit(cancel)
    assert not is_open(dashboard, first) and is_open(dashboard, second)
    assert api.delete(f"/api/v1/invitations/{listed['cy']['id']}").status_code == 204
    assert not is_open(dashboard, second) and "Open password links" not in ada.get("/organisation/users").text


@pytest.mark.parametrize("is_first_admin", [True, False])
def test_a_double_click_on_an_invitation_signs_the_user_in(database_url, is_first_admin):  # noqa: F811
    with serving(database_url) as dashboard, ThreadPoolExecutor() as threads:
        link = users.first_admin_link(dashboard.service, dashboard.organisation())
        link = link if is_first_admin else users.add_user(dashboard.operator(), "ada", Role.VIEWER)[1]
        clicks = [dashboard.anonymous() for _ in range(3)]
        list(threads.map(lambda client: client.submit(link, name="ada", password=PASSWORD), clicks[:2]))
        clicks[2].submit(link, name="ada", password=PASSWORD)
        assert [client.get("/account").status_code for client in clicks] == [200] * 3
        assert dashboard.anonymous().submit(link, name="ada", password="another password").status_code == 404
        assert sign_in(dashboard, "ada").status_code == 303 and not is_open(dashboard, link)


def test_a_new_password_lifts_the_lock_out(dashboard):
    join(dashboard, "ada")
    for _ in range(sessions.MAX_FOR_USER_AT_ADDRESS):
        sign_in(dashboard, "ada", "forgotten")
    assert sign_in(dashboard, "ada").status_code == 429
    dashboard.anonymous().submit(users.password_link(dashboard.operator(), "ada"), password=PASSWORD)
    assert sign_in(dashboard, "ada").status_code == 303


@pytest.mark.parametrize(
    ("added", "typed"),
    [
        ("İpek", "ipek"),
        ("ipek", "İPEK"),
        ("राहुल", "राहुल"),
        ("สมศักดิ์", "สมศักดิ์"),
        ("علی\u200cرضا", "علی\u200cرضا"),
        ("Jose\u0301", "JOS\u00c9"),
        ("O\u2019Brien", "o'brien"),
        ("ジョン・スミス", "ジョン・スミス"),
        ("\uff21da", "ada"),
    ],
)
def test_a_name_may_be_in_any_script_and_typed_in_any_way(dashboard, added, typed):
    admin = dashboard.signed_in()
    dashboard.anonymous().submit(
        link_in(admin.submit("/organisation/users", name=added, role="viewer")), password=PASSWORD
    )
    assert sign_in(dashboard, typed).status_code == 303
    assert "already a user" in admin.submit("/organisation/users", name=typed, role="viewer").text
    assert admin.submit(f"/organisation/users/{typed}/role", new_role="editor").status_code == 303


@pytest.mark.parametrize("name", ["", "a b", "a/b", "..", "a\u202eb", "\u0301a", "(command", "a" * 201])
def test_a_name_is_one_word(dashboard, name):
    assert "is one word" in dashboard.signed_in().submit("/organisation/users", name=name, role="viewer").text


def test_a_name_that_was_stored_in_another_spelling_still_signs_in(dashboard):
    organisation = dashboard.organisation()
    with dashboard.service.writing() as db:
        insert_user(db, organisation, "\uff41da", Role.VIEWER, 0)
    dashboard.anonymous().submit(users.password_link(dashboard.operator(), "\uff41da"), password=PASSWORD)
    assert sign_in(dashboard, "\uff21da").status_code == 303


def test_the_organisation_is_needed_only_for_a_name_that_several_have(dashboard):
    for name, org in ("ada", "acme"), ("bo", "acme"), ("bo", "other"):
        join(dashboard, name, org=org)
    assert [sign_in(dashboard, "ada", org=org).status_code for org in ("", "Acme", " ACME ")] == [303] * 3
    assert "in several organisations, give yours" in sign_in(dashboard, "bo").text
    assert "the password or the organisation is wrong" in sign_in(dashboard, "bo", org="acne").text
    assert sign_in(dashboard, "bo", org="Other").status_code == 303
