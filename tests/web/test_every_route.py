"""Every route of the application, as every kind of visitor. A new route is walked without being named here."""

import re

import pytest
from fastapi import APIRouter
from msgspec.structs import replace

from mendlink.accounts import tokens, users
from mendlink.accounts.callers import digest
from mendlink.store.post_records import EditState, PostChange, PostEdit
from mendlink.store.queries.post_edits import insert_edit
from mendlink.store.records import ChannelKind, IgnoreKind, Role
from mendlink.store.tables.cache import key_of, metadata
from mendlink.watch import decisions, sweeps
from mendlink.watch.notify import channels
from mendlink.web.app import ROUTERS
from mendlink.web.routing import AuthorisedRoute, JsonRoute, PageRoute
from tests.support.dashboard import NOT_FOUND, serving

# A route is public if it takes `visit: Anyone`. It must be named here too, so that none is public by accident.
PUBLIC = {
    "/api",
    "/api/v1/public/mends",
    "/healthz",
    "/metrics",
    "/openapi.json",
    "/sign-in",
    "/static/{file}",
    "/welcome/{secret}",
}
# All that a viewer may send, other than GET.
VIEWERS_SEND = {"/sign-out", "/account/password", "/api/v1/sites/{name}/advice"}
ADMINS_ALONE = re.compile(r"/organisation/|/api/v1/(users|invitations|tokens|audit-log)|.*/(outbound|preserve)$")

SECRET_LINK = "https://confidential.localhost/plans"
ROUTES = [(method, route) for router in ROUTERS for route in router.routes for method in sorted(route.methods)]
FORMS = [route for method, route in ROUTES if method == "POST" and isinstance(route, PageRoute)]
# What takes most forms past their checks.
FILLED_IN = {
    **dict.fromkeys(("drift", "outbound", "preserve"), "false"),
    **dict.fromkeys(("role", "new_role"), "editor"),
    **dict.fromkeys(("address", "replacement", "sources", "value"), "http://127.0.0.1:9/"),
    "name": "new",
    "password": "correct horse battery",
    "confirm": "docs",
    "action": "ignore",
    "kind": "webhook",
    "rule_kind": "link",
    "host": "a.localhost",
    "interval": "1s",
    "path": "/old",
    "target": "/",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(f"sqlite:///{tmp_path_factory.mktemp('walk')}/walk.sqlite3") as served:
        yield served


@pytest.fixture
def dashboard(server):
    """One server does for all routes, emptied after each."""
    yield server
    while server.clients:
        server.clients.pop().close()
    with server.service.writing() as db:
        for table in reversed(metadata.sorted_tables):
            db.execute(table.delete())


def furnish(dashboard):
    """One of everything in the default organisation. Gives the value of each path parameter; any other is `1`."""
    service, operator = dashboard.service, dashboard.operator()
    site = dashboard.add_site("docs", {"/": f'<a href="{SECRET_LINK}">confidential</a>'})
    dashboard.find({SECRET_LINK: replace(NOT_FOUND, rendered=True, screenshot=b"image")}, days=2)
    with service.writing() as db:
        edit = PostEdit(site.id, 1, "wordpress:https://docs.localhost/", EditState.READY, "confidential", 0)
        insert_edit(db, edit, [PostChange(site.id, 1, "post:1", "confidential", "https://docs.localhost/edit", {})])
    user, link = users.add_user(operator, "confidential", Role.VIEWER)
    return {
        "name": "docs",
        "link": key_of(SECRET_LINK).hex(),
        "number": sweeps.queue_sweep(service, site).number,
        "rule": decisions.ignore(service, site, IgnoreKind.HOST, ["a.confidential.localhost"]).rules[0].key.hex(),
        "channel": channels.add_channel(service, site, ChannelKind.EMAIL, "confidential@localhost").name,
        "user": user.name,
        "invitation": digest(link.rpartition("/")[2])[:6].hex(),
        "entry": 1,
        "edit": 1,
        "token": tokens.create_token(operator, "confidential", Role.VIEWER)[0].id,
    }


def path_of(route, values):
    return re.sub(r"\{(\w+)[^}]*\}", lambda found: str(values.get(found[1], 1)), route.path)


def contents(dashboard):
    with dashboard.service.reading() as db:
        return {table.name: db.execute(table.select()).all() for table in metadata.sorted_tables}


def ask(client, method, route, path):
    if isinstance(route, PageRoute) and method == "POST":
        return client.submit(path)
    return client.request(method, path, json=None if method == "GET" else {})


@pytest.mark.parametrize(("method", "route"), ROUTES, ids=[f"{method} {route.path}" for method, route in ROUTES])
def test_a_route_admits_its_role_and_nobody_else(dashboard, method, route):
    values = furnish(dashboard)
    path = path_of(route, values)
    is_api = isinstance(route, JsonRoute)
    member, wrong_door = (dashboard.api, dashboard.signed_in) if is_api else (dashboard.signed_in, dashboard.api)
    assert (route.role is None) == (route.path in PUBLIC)
    if route.role is None:
        assert ask(dashboard.anonymous(), method, route, path).status_code < 500
        return
    assert route.role is not Role.VIEWER or method == "GET" or route.path in VIEWERS_SEND
    assert route.role is Role.ADMIN or not ADMINS_ALONE.match(route.path)

    clients = {role: member(role.value) for role in Role}
    stranger, nobodies = member("admin", "another"), [dashboard.anonymous(), wrong_door("admin")]
    for client in *clients.values(), stranger:
        client.get("/metrics")  # A token's first use is noted.
    before = contents(dashboard)
    for client in nobodies:
        answer = client.request(method, path)
        assert answer.status_code == 401 if is_api else answer.headers["location"].startswith("/sign-in")
    for role in Role:
        if not role.covers(route.role):
            assert ask(clients[role], method, route, path).status_code == 403
    if method != "GET" and not is_api:
        assert "came from another site" in clients[Role.ADMIN].submit(path, csrf="0" * 64).text
    assert contents(dashboard) == before

    answer = ask(stranger, method, route, path)
    assert "confidential" not in answer.text.replace(path, "")
    if "{" in route.path:
        assert answer.status_code == 404 or (answer.status_code == 422 and "{name}" not in route.path)
        assert contents(dashboard) == before

    for role in Role:
        if role.covers(route.role):
            answer = ask(clients[role], method, route, path)
            assert answer.status_code not in (401, 403) and answer.status_code < 500, answer.text
            assert "default-src 'none'" in answer.headers["content-security-policy"]
            if method == "GET" and not is_api and set(re.findall(r"\{(\w+)", route.path)) <= set(values):
                assert answer.status_code == 200


@pytest.mark.parametrize("route", FORMS, ids=[route.path for route in FORMS])
def test_every_form_is_answered_with_a_redirect_to_a_page_that_can_be_reloaded(dashboard, route):
    values = furnish(dashboard)
    path = path_of(route, values | {"secret": users.password_link(dashboard.operator(), values["user"]).split("/")[2]})
    visitors = dashboard.anonymous(), dashboard.signed_in("viewer"), dashboard.signed_in("admin")
    for fields in {}, FILLED_IN | {"link": values["link"]}:
        for client in visitors:
            answer = client.send_form(path, **fields)
            assert answer.status_code == 303
            before = contents(dashboard)
            assert client.get(answer.headers["location"], follow_redirects=True).status_code not in (405, 500)
            assert contents(dashboard) == before


def test_no_route_is_left_out_of_the_walk(dashboard):
    assert {id(route) for route in dashboard.app.routes} == {id(route) for _, route in ROUTES}
    assert all(isinstance(route, AuthorisedRoute) for _, route in ROUTES)


def test_a_route_that_names_no_role_cannot_be_made():
    with pytest.raises(TypeError, match="Anyone, Viewer, Editor or Admin"):
        APIRouter(route_class=PageRoute).get("/forgotten")(lambda: "")
