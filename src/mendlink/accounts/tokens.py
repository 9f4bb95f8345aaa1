"""API tokens. One belongs to its organisation, and may outlive the user who made it."""

import contextlib

import sqlalchemy as sa

from mendlink.accounts.callers import MAX_NAME, Caller, digest, new_secret
from mendlink.model import MendlinkError
from mendlink.store.accounts import tokens as store
from mendlink.store.accounts.invitations import delete_those_by
from mendlink.store.accounts.records import Token, User
from mendlink.store.accounts.users import organisation_by_id
from mendlink.store.records import Role
from mendlink.watch.service import NotFound, Service, StoreError

MAX_TOKENS = 1_000
PREFIX = "mlk_"  # So that a secret scanner can tell one.

_RECORD_USE_EVERY = 3600


def create_token(caller: Caller, name: str, role: Role) -> tuple[Token, str]:
    """With its secret, which can never be shown again."""
    name, secret = name.strip(), new_secret(PREFIX)
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise MendlinkError(f"a token's name must have 1 to {MAX_NAME} printable characters")
    now = caller.service.clock.now()
    token = Token(digest(secret), caller.organisation.id, name, role, caller.name, now, None, caller.owner)
    with caller.service.writing() as db:
        if len(store.list_tokens(db, caller.organisation)) >= MAX_TOKENS:
            raise MendlinkError(f"an organisation may have at most {MAX_TOKENS:,} tokens")
        store.insert_token(db, token)
        caller.audit_in(db, "token.create", f"Created the {role} token {name} ({token.id}).")
    return token, secret


def revoke_token(caller: Caller, id_or_name: str) -> Token:
    with caller.service.writing() as db:
        found = [token for token in store.list_tokens(db, caller.organisation) if id_or_name in (token.id, token.name)]
        if not found:
            raise NotFound("there is no such token")
        if len(found) > 1:
            raise MendlinkError(f"several tokens have that name; give an id: {', '.join(each.id for each in found)}")
        revoke_in(db, caller, found[0])
    return found[0]


def revoke_in(db: sa.Connection, caller: Caller, token: Token) -> None:
    """The open password links that it made end with it."""
    store.delete_token(db, token)
    delete_those_by(db, token)
    caller.audit_in(db, "token.revoke", f"Revoked the {token.actor}.")


def tokens_of(db: sa.Connection, caller: Caller, user: User) -> list[Token]:
    """Those that the user made, and those made with them."""
    return [token for token in store.list_tokens(db, caller.organisation) if token.owner == user.name]


def caller_of_token(service: Service, secret: str) -> Caller | None:
    with service.reading() as db:
        token = store.find_token(db, digest(secret))
        if token is None:
            return None
        organisation = organisation_by_id(db, token.organisation_id)
    now = service.clock.now()
    if token.used_at is None or now - token.used_at > _RECORD_USE_EVERY:
        with contextlib.suppress(StoreError), service.writing() as db:  # A full disk need not stop readers.
            store.record_use(db, token, now)
    return Caller(service, organisation, token.actor, token.role, token=token)
