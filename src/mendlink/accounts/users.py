"""Adding and removing users. Nobody chooses another's password: they get a one-time link instead."""

from collections.abc import Collection

import sqlalchemy as sa

from mendlink.accounts.callers import Caller, operator
from mendlink.accounts.invitations import invite
from mendlink.accounts.names import checked_name, normalised_name, spellings_of
from mendlink.accounts.tokens import revoke_in, tokens_of
from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.accounts import invitations
from mendlink.store.accounts import users as store
from mendlink.store.accounts.records import Token, User
from mendlink.store.records import Organisation, Role
from mendlink.watch.service import NotFound, Service

MAX_USERS = 1_000


def first_admin_link(service: Service, organisation: Organisation) -> str | None:
    """The path at which to create the organisation's first admin; None if it has one who can sign in."""
    with service.writing() as db:
        return None if _admins(db, organisation) else invite(db, operator(service, organisation), None)


def add_user(caller: Caller, name: str, role: Role) -> tuple[User, str]:
    """With the path at which they choose their password."""
    with caller.service.writing() as db:
        user = insert_user(db, caller.service, caller.organisation, name, role)
        caller.audit_in(db, "user.add", f"Added {user.name} as {role}.")
        return user, invite(db, caller, user)


def password_link(caller: Caller, name: str) -> str:
    """The path at which the user chooses a new password. Earlier links stop working; the old password does not yet."""
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        invitations.delete_those_for(db, user)
        caller.audit_in(db, "user.link", f"Made a password link for {user.name}.")
        return invite(db, caller, user)


def set_role(caller: Caller, name: str, role: Role) -> User:
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        if role is not user.role:
            _keep_an_admin(db, caller.organisation, user)
            ended = _end_links_by(db, user)
            caller.audit_in(db, "user.role", f"Changed {user.name} from {user.role} to {role}.{ended}")
        return store.update_user(db, user, role=role)


def remove_user(caller: Caller, name: str, revoke: Collection[str] = ()) -> list[Token]:
    """`revoke` has the ids of those of their tokens that are to go too. Gives those that stay."""
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        _keep_an_admin(db, caller.organisation, user)
        store.delete_user(db, user)
        caller.audit_in(db, "user.remove", f"Removed {user.name}.{_end_links_by(db, user)}")
        theirs = tokens_of(db, caller, user)
        for token in theirs:
            if token.id in revoke:
                revoke_in(db, caller, token)
    return [token for token in theirs if token.id not in revoke]


def insert_user(db: sa.Connection, service: Service, organisation: Organisation, name: str, role: Role) -> User:
    name = checked_name(name)
    store.organisation_by_id(db, organisation.id, lock=True)
    users = store.list_users(db, organisation)
    if any(normalised_name(user.name) == name for user in users):
        raise MendlinkError(f"there is already a user named {name}")
    if len(users) >= MAX_USERS:
        raise MendlinkError(f"an organisation may have at most {MAX_USERS:,} users")
    return store.insert_user(db, organisation, name, role, service.clock.now())


def get_user(db: sa.Connection, organisation: Organisation, name: str) -> User:
    for spelling in spellings_of(name):
        if user := store.find_user(db, organisation, spelling):
            return user
    raise NotFound("there is no such user")


def _locked_user(db: sa.Connection, caller: Caller, name: str) -> User:
    store.organisation_by_id(db, caller.organisation.id, lock=True)
    return get_user(db, caller.organisation, name)


def _end_links_by(db: sa.Connection, user: User) -> str:
    """They would lead back in, as another user. Gives the words for the audit log."""
    ended = invitations.delete_those_by(db, user)
    return f" That ended {counted(ended, 'open password link')}." if ended else ""


def _admins(db: sa.Connection, organisation: Organisation) -> list[User]:
    return [user for user in store.list_users(db, organisation) if user.role is Role.ADMIN and user.password_hash]


def _keep_an_admin(db: sa.Connection, organisation: Organisation, leaving: User) -> None:
    if _admins(db, organisation) == [leaving]:
        raise MendlinkError(f"{leaving.name} is the only admin; make somebody else one first")
