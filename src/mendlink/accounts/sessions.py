"""Signing in and out, and choosing a password. Whatever signs a user in gives the secret of a new session."""

import math

import sqlalchemy as sa

from mendlink.accounts import passwords
from mendlink.accounts.callers import MAX_NAME, Caller, RateLimited, digest, new_secret
from mendlink.accounts.users import insert_user, normalised_name
from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.accounts import users as store
from mendlink.store.accounts.records import User
from mendlink.store.queries.sites import find_organisation
from mendlink.store.records import Organisation, Role
from mendlink.urls.networks import subscriber_of
from mendlink.watch.logs import log
from mendlink.watch.service import NotFound, Service

SESSION_SECONDS = 14 * 86400
# Wrong passwords in one window. The tightest limit is for the pair, so that one stranger cannot lock a user out.
WINDOW_SECONDS = 15 * 60
MAX_FOR_ADDRESS = 30
MAX_FOR_USER_AT_ADDRESS = 5
MAX_FOR_USER = 50


def caller_of_session(service: Service, secret: str) -> Caller | None:
    with service.reading() as db:
        user = store.user_of_session(db, digest(secret), service.clock.now())
        return _as_caller(db, service, user) if user else None


def sign_in(service: Service, organisation: str, name: str, password: str, address: str) -> str:
    """The organisation may be left empty if only one has users, or it is `default`."""
    name = normalised_name(name)
    with service.reading() as db:
        owner = _organisation(db, organisation.strip())
        user = store.find_user(db, owner, name) if owner else None
    who = f"{owner.name if owner else organisation} {name}"
    if not _verify(service, user, who, password, address) or user is None:
        log("sign_in.failed", user=name[:MAX_NAME], address=address)
        raise MendlinkError("the name or the password is wrong")
    with service.writing() as db:
        if store.user_by_id(db, user.id) != user:
            raise MendlinkError("the account has just been changed; try again")
        return _new_session(db, service, user)


def sign_out(service: Service, secret: str) -> None:
    with service.writing() as db:
        store.delete_session(db, digest(secret))


def change_password(caller: Caller, old: str, new: str, address: str) -> str:
    service, user = caller.service, caller.user
    if not _verify(service, user, f"{caller.organisation.name} {caller.name}", old, address) or user is None:
        raise MendlinkError("the current password is wrong")
    hashed = passwords.hash_password(new)
    with service.writing() as db:
        return _set_password(db, service, user, hashed)


def invited(db: sa.Connection, service: Service, secret: str) -> tuple[Organisation, User | None]:
    """Whom a one-time link is for; no user means the first admin."""
    invitation = store.find_invitation(db, digest(secret), service.clock.now())
    if invitation is None:
        raise NotFound("this link has been used or has expired; sign in, or ask an admin for a new one")
    user = None if invitation.account_id is None else store.user_by_id(db, invitation.account_id)
    return store.organisation_by_id(db, invitation.organisation_id), user


def accept_invitation(service: Service, secret: str, name: str, password: str) -> str:
    with service.reading() as db:
        organisation, _ = invited(db, service, secret)
    hashed = passwords.hash_password(password)
    with service.writing() as db:
        store.organisation_by_id(db, organisation.id, lock=True)
        _, user = invited(db, service, secret)  # Somebody else may have used it meanwhile.
        if user is None:
            user = insert_user(db, service, organisation, name, Role.ADMIN)
            _as_caller(db, service, user).audit_in(db, "user.add", f"Added {user.name} as the first admin.")
        return _set_password(db, service, user, hashed)


def _set_password(db: sa.Connection, service: Service, user: User, hashed: str) -> str:
    """Ends every other way into the account."""
    store.update_user(db, user, password_hash=hashed)
    store.delete_sessions(db, user)
    store.delete_invitations(db, user)
    _as_caller(db, service, user).audit_in(db, "user.password", "Set their password.")
    return _new_session(db, service, user)


def _new_session(db: sa.Connection, service: Service, user: User) -> str:
    secret = new_secret()
    store.insert_session(db, digest(secret), user, service.clock.now(), SESSION_SECONDS)
    return secret


def _as_caller(db: sa.Connection, service: Service, user: User) -> Caller:
    return Caller(service, store.organisation_by_id(db, user.organisation_id), user.name, user.role, user)


def _organisation(db: sa.Connection, name: str) -> Organisation | None:
    if not name and len(with_users := store.organisations_with_users(db, 2)) == 1:
        return with_users[0]
    return find_organisation(db, name or "default")


def _verify(service: Service, user: User | None, who: str, password: str, address: str) -> bool:
    """An attempt is counted before it is judged, so that sending many at once gains nothing."""
    network, now = subscriber_of(address, 64) or address, service.clock.now()
    limits = {
        digest(f"address {network}"): MAX_FOR_ADDRESS,
        digest(f"pair {network} {who}"): MAX_FOR_USER_AT_ADDRESS,
        digest(f"user {who}"): MAX_FOR_USER,
    }
    with service.writing() as db:
        store.delete_expired_attempts(db, now)
    with service.writing() as db:
        for key, limit in limits.items():
            attempts, expires_at = store.count_attempt(db, key, now, WINDOW_SECONDS)
            if attempts > limit:
                wait = counted(math.ceil((expires_at - now) / 60), "minute")
                raise RateLimited(f"too many wrong passwords; try again in {wait}", expires_at - now)
    if not passwords.matches(password, user.password_hash if user else None):
        return False
    with service.writing() as db:
        for key in limits:
            store.uncount_attempt(db, key)
    return True
