"""Signing in and out, and choosing a password. Whatever signs a user in gives the secret of a new session."""

import math

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.accounts import passwords
from mendlink.accounts.callers import MAX_NAME, Caller, RateLimited, digest, new_secret
from mendlink.accounts.names import normalised_name, spellings_of
from mendlink.accounts.users import insert_user
from mendlink.model import MendlinkError
from mendlink.report.text import counted
from mendlink.store.accounts import invitations
from mendlink.store.accounts import users as store
from mendlink.store.accounts.records import Invitation, User
from mendlink.store.queries.organisations import organisation_named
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

_RESEND_SECONDS = 300
_NOT_OPEN = "this link has been used or cancelled, or has expired; sign in, or ask an admin for a new one"


def caller_of_session(service: Service, secret: str) -> Caller | None:
    with service.reading() as db:
        user = store.user_of_session(db, digest(secret), service.clock.now())
        return _as_caller(db, service, user) if user else None


def sign_in(service: Service, organisation: str, name: str, password: str, address: str) -> str:
    """The organisation is needed only for a name that several have; without it, `default` is meant."""
    with service.reading() as db:
        user = _user_named(db, organisation.strip(), name)
        with_users = store.organisations_with_users(db, 2)
    name, has_several = normalised_name(name), len(with_users) > 1
    where = organisation.strip() or (with_users[0].name if len(with_users) == 1 else "default")
    if not _verify(service, user, f"{where.lower()} {name}", password, address) or user is None:
        log("sign_in.failed", user=name[:MAX_NAME], address=address)
        # The words depend on nothing that would tell who has an account.
        if organisation.strip():
            raise MendlinkError("the name, the password or the organisation is wrong")
        hint = "; if your name is in use in several organisations, give yours" if has_several else ""
        raise MendlinkError(f"the name or the password is wrong{hint}")
    with service.writing() as db:
        if store.user_by_id(db, user.id) != user:
            raise MendlinkError("the account has just been changed; try again")
        return _new_session(db, service, user)


def sign_out(service: Service, secret: str) -> None:
    with service.writing() as db:
        store.delete_session(db, digest(secret))


def change_password(caller: Caller, old: str, new: str, address: str) -> str:
    service, user = caller.service, caller.user
    if not _verify(service, user, f"{caller.organisation.name.lower()} {caller.name}", old, address) or user is None:
        raise MendlinkError("the current password is wrong")
    hashed = passwords.hash_password(new)
    with service.writing() as db:
        return _set_password(db, service, user, hashed)


def invited(db: sa.Connection, service: Service, secret: str) -> tuple[Organisation, User | None]:
    """Whom an open link is for; no user means the first admin."""
    invitation, user = _find_invitation(db, service, secret)
    if invitation.used_at is not None:
        raise NotFound(_NOT_OPEN)
    return store.organisation_by_id(db, invitation.organisation_id), user


def accept_invitation(service: Service, secret: str, name: str, password: str, address: str) -> str:
    with service.reading() as db:
        invitation, user = _find_invitation(db, service, secret)
    if invitation.used_at is None:
        hashed = passwords.hash_password(password)
        with service.writing() as db:
            organisation = store.organisation_by_id(db, invitation.organisation_id, lock=True)
            invitation, user = _find_invitation(db, service, secret)  # It may have been used meanwhile.
            if invitation.used_at is None:
                if user is None:
                    user = insert_user(db, service, organisation, name, Role.ADMIN)
                    _as_caller(db, service, user).audit_in(db, "user.add", f"Added {user.name} as the first admin.")
                session, now = _set_password(db, service, user, hashed), service.clock.now()
                used = replace(invitation, account_id=user.id, used_at=now, expires_at=now + _RESEND_SECONDS)
                invitations.insert_invitation(db, used, now)
                return session
    # A double click sends the form twice, and the browser drops the first answer with its cookie.
    if user is None or not _verify(service, user, f"link {invitation.id}", password, address):
        raise NotFound(_NOT_OPEN)
    with service.writing() as db:
        _find_invitation(db, service, secret)  # A newer password, or the user's removal, has deleted it.
        return _new_session(db, service, user)


def _find_invitation(db: sa.Connection, service: Service, secret: str) -> tuple[Invitation, User | None]:
    invitation = invitations.find_invitation(db, digest(secret), service.clock.now())
    if invitation is None:
        raise NotFound(_NOT_OPEN)
    return invitation, None if invitation.account_id is None else store.user_by_id(db, invitation.account_id)


def _set_password(db: sa.Connection, service: Service, user: User, hashed: str) -> str:
    """Ends every other way into the account."""
    store.update_user(db, user, password_hash=hashed)
    store.delete_sessions(db, user)
    invitations.delete_those_for(db, user)
    _as_caller(db, service, user).audit_in(db, "user.password", "Set their password.")
    return _new_session(db, service, user)


def _new_session(db: sa.Connection, service: Service, user: User) -> str:
    secret = new_secret()
    store.insert_session(db, digest(secret), user, service.clock.now(), SESSION_SECONDS)
    return secret


def _as_caller(db: sa.Connection, service: Service, user: User) -> Caller:
    return Caller(service, store.organisation_by_id(db, user.organisation_id), user.name, user.role, user)


def _user_named(db: sa.Connection, organisation: str, name: str) -> User | None:
    found = store.users_named(db, spellings_of(name))
    if organisation or len({user.organisation_id for user in found}) > 1:
        owner = organisation_named(db, organisation or "default")
        found = [user for user in found if owner and user.organisation_id == owner.id]
    return min(found, key=lambda user: spellings_of(name).index(user.name), default=None)


def _verify(service: Service, user: User | None, who: str, password: str, address: str) -> bool:
    """An attempt is counted before it is judged, so that sending many at once gains nothing."""
    network, now = subscriber_of(address, 64) or address, service.clock.now()
    # Guesses are counted against one password, so choosing a new one lifts the lock-out.
    who = f"{who} {user and user.password_hash}"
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
