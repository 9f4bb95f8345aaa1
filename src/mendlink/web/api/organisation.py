"""Users, tokens and the audit log."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from mendlink.accounts import invitations, tokens, users
from mendlink.store.accounts import audit
from mendlink.store.accounts import tokens as stored_tokens
from mendlink.store.accounts import users as stored_users
from mendlink.store.records import Role
from mendlink.web.api.bodies import RequestBody, ResponseBody, Time
from mendlink.web.audit_log import AuditFilterQuery, EntryNumber, get_entry
from mendlink.web.paging import PAGE_SIZE, Limit, Offset
from mendlink.web.routing import Admin, api_router

router = api_router("organisation")


class Newcomer(RequestBody):
    name: str
    role: Role = Field(Role.VIEWER, examples=["editor"])


class NewRole(RequestBody):
    role: Role


class Member(ResponseBody):
    name: str
    role: Role
    created_at: Time


class Users(ResponseBody):
    users: list[Member]


class PasswordLink(ResponseBody):
    link: str = Field(description="Where the user chooses a password. It works once, for seven days.")


class InvitedMember(Member, PasswordLink):
    pass


class Invitation(ResponseBody):
    id: str
    user: str | None = Field(description="Null if the link creates the first admin.")
    author: str | None
    expires_at: Time


class Invitations(ResponseBody):
    invitations: list[Invitation]


class ApiToken(ResponseBody):
    id: str
    name: str
    role: Role
    author: str
    owner: str = Field(description="The user who made it, or who made the token that did.")
    created_at: Time
    used_at: Time | None = Field(description="To within an hour.")


class CreatedToken(ApiToken):
    token: str = Field(description="The secret. It is not shown again.")


class Tokens(ResponseBody):
    tokens: list[ApiToken]


class LogEntry(ResponseBody):
    id: int
    at: Time
    actor: str
    site: str | None
    action: str
    detail: str
    item_count: int = Field(description="How many things a bulk action was done to; otherwise 0.")


class WholeLogEntry(LogEntry):
    items: list[str]


class AuditLog(ResponseBody):
    entries: list[LogEntry]
    total: int


@router.get("/users")
def list_users(context: Admin) -> Users:
    with context.service.reading() as db:
        return Users.model_validate({"users": stored_users.list_users(db, context.caller.organisation)})


@router.post("/users", status_code=201)
def add_user(context: Admin, new: Newcomer) -> InvitedMember:
    user, path = users.add_user(context.caller, new.name, new.role)
    return InvitedMember(**dict(Member.model_validate(user)), link=context.origin + path)


@router.patch("/users/{user}")
def set_role(context: Admin, user: str, new: NewRole) -> Member:
    return Member.model_validate(users.set_role(context.caller, user, new.role))


@router.post("/users/{user}/link")
def make_password_link(context: Admin, user: str) -> PasswordLink:
    return PasswordLink(link=context.origin + users.password_link(context.caller, user))


@router.delete("/users/{user}", status_code=204)
def remove_user(
    context: Admin,
    user: str,
    revoke_tokens: Annotated[bool, Query(description="Also revoke the tokens whose `owner` they are.")] = False,
) -> None:
    """The open password links that they made end too."""
    with context.service.reading() as db:
        theirs = tokens.tokens_of(db, context.caller, users.get_user(db, context.caller.organisation, user))
    users.remove_user(context.caller, user, [token.id for token in theirs if revoke_tokens])


@router.get("/invitations")
def list_invitations(context: Admin) -> Invitations:
    """The password links that are open."""
    with context.service.reading() as db:
        found = invitations.open_invitations(db, context.caller)
    described = [
        {"id": each.id, "user": user and user.name, "author": each.author, "expires_at": each.expires_at}
        for each, user in found
    ]
    return Invitations.model_validate({"invitations": described})


@router.delete("/invitations/{invitation}", status_code=204)
def cancel_invitation(context: Admin, invitation: str) -> None:
    invitations.cancel_invitation(context.caller, invitation)


@router.get("/tokens")
def list_tokens(context: Admin) -> Tokens:
    with context.service.reading() as db:
        return Tokens.model_validate({"tokens": stored_tokens.list_tokens(db, context.caller.organisation)})


@router.post("/tokens", status_code=201)
def create_token(context: Admin, new: Newcomer) -> CreatedToken:
    token, secret = tokens.create_token(context.caller, new.name, new.role)
    return CreatedToken(**dict(ApiToken.model_validate(token)), token=secret)


@router.delete("/tokens/{token}", status_code=204)
def revoke_token(context: Admin, token: str) -> None:
    tokens.revoke_token(context.caller, token)


@router.get("/audit-log")
def read_audit_log(context: Admin, wanted: AuditFilterQuery, offset: Offset = 0, limit: Limit = PAGE_SIZE) -> AuditLog:
    """The newest first."""
    with context.service.reading() as db:
        found = audit.list_entries(db, context.caller.organisation, offset, limit, wanted)
    return AuditLog.model_validate({"entries": found.items, "total": found.total})


@router.get("/audit-log/{entry}")
def get_audit_entry(context: Admin, entry: EntryNumber) -> WholeLogEntry:
    found, items = get_entry(context.caller, entry)
    return WholeLogEntry(**dict(LogEntry.model_validate(found)), items=items)
