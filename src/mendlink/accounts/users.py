"""Adding and removing users. Nobody chooses another's password: they get a one-time link instead."""

import re

import sqlalchemy as sa

from mendlink.accounts.callers import MAX_NAME, Caller, digest, new_secret
from mendlink.model import MendlinkError
from mendlink.store.accounts import users as store
from mendlink.store.accounts.records import Invitation, User
from mendlink.store.records import Organisation, Role
from mendlink.watch.service import NotFound, Service

MAX_USERS = 1_000
INVITATION_SECONDS = 7 * 86400
WELCOME_PATH = "/welcome/"

_NAME = re.compile(rf"\w[\w.@+'-]{{0,{MAX_NAME - 1}}}")


def normalised_name(name: str) -> str:
    return name.strip().lower()


def first_admin_link(service: Service, organisation: Organisation) -> str | None:
    """The path at which to create the organisation's first admin; None if it has one who can sign in."""
    with service.writing() as db:
        return None if _admins(db, organisation) else _invite(db, service, organisation, None)


def add_user(caller: Caller, name: str, role: Role) -> tuple[User, str]:
    """With the path at which they choose their password."""
    with caller.service.writing() as db:
        user = insert_user(db, caller.service, caller.organisation, name, role)
        caller.audit_in(db, "user.add", f"Added {user.name} as {role}.")
        return user, _invite(db, caller.service, caller.organisation, user)


def password_link(caller: Caller, name: str) -> str:
    """The path at which the user chooses a new password. Earlier links stop working; the old password does not yet."""
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        store.delete_invitations(db, user)
        caller.audit_in(db, "user.link", f"Made a password link for {user.name}.")
        return _invite(db, caller.service, caller.organisation, user)


def set_role(caller: Caller, name: str, role: Role) -> User:
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        if role is not user.role:
            _keep_an_admin(db, caller.organisation, user)
            caller.audit_in(db, "user.role", f"Changed {user.name} from {user.role} to {role}.")
        return store.update_user(db, user, role=role)


def remove_user(caller: Caller, name: str) -> None:
    with caller.service.writing() as db:
        user = _locked_user(db, caller, name)
        _keep_an_admin(db, caller.organisation, user)
        store.delete_user(db, user)
        caller.audit_in(db, "user.remove", f"Removed {user.name}.")


def insert_user(db: sa.Connection, service: Service, organisation: Organisation, name: str, role: Role) -> User:
    name = normalised_name(name)
    if not _NAME.fullmatch(name):
        raise MendlinkError(f"a user's name is one word or an e-mail address, of up to {MAX_NAME} characters")
    store.organisation_by_id(db, organisation.id, lock=True)
    users = store.list_users(db, organisation)
    if any(user.name == name for user in users):
        raise MendlinkError(f"there is already a user named {name}")
    if len(users) >= MAX_USERS:
        raise MendlinkError(f"an organisation may have at most {MAX_USERS:,} users")
    return store.insert_user(db, organisation, name, role, service.clock.now())


def _invite(db: sa.Connection, service: Service, organisation: Organisation, user: User | None) -> str:
    secret, now = new_secret(), service.clock.now()
    invitation = Invitation(digest(secret), organisation.id, user.id if user else None, now + INVITATION_SECONDS)
    store.insert_invitation(db, invitation, now)
    return WELCOME_PATH + secret


def _locked_user(db: sa.Connection, caller: Caller, name: str) -> User:
    store.organisation_by_id(db, caller.organisation.id, lock=True)
    user = store.find_user(db, caller.organisation, normalised_name(name))
    if user is None:
        raise NotFound("there is no such user")
    return user


def _admins(db: sa.Connection, organisation: Organisation) -> list[User]:
    return [user for user in store.list_users(db, organisation) if user.role is Role.ADMIN and user.password_hash]


def _keep_an_admin(db: sa.Connection, organisation: Organisation, leaving: User) -> None:
    if _admins(db, organisation) == [leaving]:
        raise MendlinkError(f"{leaving.name} is the only admin; make somebody else one first")
