"""What admins look after: users, their open links, and API tokens."""

from typing import Annotated

from fastapi import Form, Response

from mendlink.accounts import invitations, tokens, users
from mendlink.accounts.callers import OPERATOR
from mendlink.report.text import counted
from mendlink.store.accounts.tokens import list_tokens
from mendlink.store.accounts.users import list_users
from mendlink.store.records import Role
from mendlink.web.routing import Admin, Field, page_router

router = page_router("/organisation")

RoleField = Annotated[Role, Form()]


@router.get("/users")
def users_page(context: Admin) -> Response:
    with context.service.reading() as db:
        everyone, links = list_users(db, context.caller.organisation), invitations.open_invitations(db, context.caller)
    return context.page("users.html", users=everyone, links=links, lasts=invitations.INVITATION_SECONDS)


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
    with context.service.reading() as db:
        theirs = [] if new_role is Role.ADMIN else tokens.tokens_of(db, context.caller, changed)
    warning = f" Not revoked: {counted(len(theirs), 'API token')} that they made." if theirs else ""
    is_locked_out = changed.name == context.caller.name and new_role is not Role.ADMIN
    page = "/" if is_locked_out else "/organisation/tokens" if theirs else "/organisation/users"
    return context.redirect(page, f"{changed.name} is now {new_role}.{warning}")


@router.get("/users/{user}/remove")
def remove_user_page(context: Admin, user: str) -> Response:
    with context.service.reading() as db:
        found = users.get_user(db, context.caller.organisation, user)
        return context.page("remove_user.html", user=found, tokens=tokens.tokens_of(db, context.caller, found))


@router.post("/users/{user}/remove")
def remove_user(context: Admin, user: str, revoke: Annotated[list[str], Form()] = []) -> Response:  # noqa: B006
    kept = users.remove_user(context.caller, user, revoke)
    warning = f" Not revoked: {counted(len(kept), 'API token')} that they made." if kept else ""
    return context.redirect("/organisation/users", f"{user} is removed.{warning}")


@router.post("/invitations/{invitation}/cancel")
def cancel_invitation(context: Admin, invitation: str) -> Response:
    invitations.cancel_invitation(context.caller, invitation)
    return context.redirect("/organisation/users", "The link is cancelled.")


@router.get("/tokens")
def tokens_page(context: Admin) -> Response:
    organisation = context.caller.organisation
    with context.service.reading() as db:
        admins = {user.name for user in list_users(db, organisation) if user.role is Role.ADMIN}
        return context.page("tokens.html", tokens=list_tokens(db, organisation), admins={OPERATOR, *admins})


@router.post("/tokens")
def create_token(context: Admin, role: RoleField, name: Field = "") -> Response:
    return context.show_once("/organisation/tokens", tokens.create_token(context.caller, name, role)[1])


@router.post("/tokens/{token}/revoke")
def revoke_token(context: Admin, token: str) -> Response:
    revoked = tokens.revoke_token(context.caller, token)
    return context.redirect("/organisation/tokens", f"The token {revoked.name} is revoked.")
