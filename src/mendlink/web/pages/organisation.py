"""What admins look after: users, API tokens and the audit log."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import tokens, users
from mendlink.store.accounts.audit import list_entries
from mendlink.store.accounts.tokens import list_tokens
from mendlink.store.accounts.users import list_users
from mendlink.store.records import Role
from mendlink.web.context import MemberContext
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Admin, Field, page_router

router = page_router("/organisation")

RoleField = Annotated[Role, Form()]


@router.get("/users")
def users_page(visit: Admin) -> Response:
    return _users(visit)


@router.post("/users")
def add_user(visit: Admin, role: RoleField, name: Field = "") -> Response:
    visit.form_page = lambda: _users(visit)
    user, path = users.add_user(visit.caller, name, role)
    return _users(visit, user.name, path)


@router.post("/users/{user}/link")
def password_link(visit: Admin, user: str) -> Response:
    return _users(visit, user, users.password_link(visit.caller, user))


@router.post("/users/{user}/role")
def set_role(visit: Admin, user: str, new_role: RoleField) -> Response:
    changed = users.set_role(visit.caller, user, new_role)
    is_locked_out = changed.name == visit.caller.name and new_role is not Role.ADMIN
    return visit.redirect("/" if is_locked_out else "/organisation/users", f"{changed.name} is now {new_role}.")


@router.post("/users/{user}/remove")
def remove_user(visit: Admin, user: str) -> Response:
    users.remove_user(visit.caller, user)
    return visit.redirect("/organisation/users", f"{user} is removed.")


@router.get("/tokens")
def tokens_page(visit: Admin) -> Response:
    return _tokens(visit)


@router.post("/tokens")
def create_token(visit: Admin, role: RoleField, name: Field = "") -> Response:
    visit.form_page = lambda: _tokens(visit)
    return _tokens(visit, tokens.create_token(visit.caller, name, role)[1])


@router.post("/tokens/{token}/revoke")
def revoke_token(visit: Admin, token: str) -> Response:
    return visit.redirect(
        "/organisation/tokens", f"The token {tokens.revoke_token(visit.caller, token).name} is revoked."
    )


@router.get("/log")
def log_page(visit: Admin, page: PageNumber = 1) -> Response:
    with visit.service.reading() as db:
        return visit.page("log.html", found=list_entries(db, visit.caller.organisation, *window(page)), page=page)


def _users(visit: MemberContext, invited: str = "", path: str = "") -> Response:
    with visit.service.reading() as db:
        everyone = list_users(db, visit.caller.organisation)
    return visit.page("users.html", users=everyone, invited=invited, path=path, lasts=users.INVITATION_SECONDS)


def _tokens(visit: MemberContext, secret: str = "") -> Response:
    with visit.service.reading() as db:
        return visit.page("tokens.html", tokens=list_tokens(db, visit.caller.organisation), secret=secret)
