"""What admins look after: users, API tokens and the audit log."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import tokens, users
from mendlink.store.accounts.audit import list_entries
from mendlink.store.accounts.tokens import list_tokens
from mendlink.store.accounts.users import list_users
from mendlink.store.records import Role
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Admin, Field, page_router

router = page_router("/organisation")

RoleField = Annotated[Role, Form()]


@router.get("/users")
def users_page(context: Admin) -> Response:
    with context.service.reading() as db:
        everyone = list_users(db, context.caller.organisation)
    return context.page("users.html", users=everyone, lasts=users.INVITATION_SECONDS)


@router.post("/users")
def add_user(context: Admin, role: RoleField, name: Field = "") -> Response:
    user, path = users.add_user(context.caller, name, role)
    return context.show_once("/organisation/users", path, user.name)


@router.post("/users/{user}/link")
def password_link(context: Admin, user: str) -> Response:
    return context.show_once("/organisation/users", users.password_link(context.caller, user), user)


@router.post("/users/{user}/role")
def set_role(context: Admin, user: str, new_role: RoleField) -> Response:
    changed = users.set_role(context.caller, user, new_role)
    is_locked_out = changed.name == context.caller.name and new_role is not Role.ADMIN
    return context.redirect("/" if is_locked_out else "/organisation/users", f"{changed.name} is now {new_role}.")


@router.post("/users/{user}/remove")
def remove_user(context: Admin, user: str) -> Response:
    users.remove_user(context.caller, user)
    return context.redirect("/organisation/users", f"{user} is removed.")


@router.get("/tokens")
def tokens_page(context: Admin) -> Response:
    with context.service.reading() as db:
        return context.page("tokens.html", tokens=list_tokens(db, context.caller.organisation))


@router.post("/tokens")
def create_token(context: Admin, role: RoleField, name: Field = "") -> Response:
    return context.show_once("/organisation/tokens", tokens.create_token(context.caller, name, role)[1])


@router.post("/tokens/{token}/revoke")
def revoke_token(context: Admin, token: str) -> Response:
    revoked = tokens.revoke_token(context.caller, token)
    return context.redirect("/organisation/tokens", f"The token {revoked.name} is revoked.")


@router.get("/log")
def log_page(context: Admin, page: PageNumber = 1) -> Response:
    with context.service.reading() as db:
        return context.page("log.html", found=list_entries(db, context.caller.organisation, *window(page)), page=page)
