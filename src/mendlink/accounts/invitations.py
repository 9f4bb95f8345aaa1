"""One-time links, at which a user chooses a password. Whoever holds one can become that user."""

import sqlalchemy as sa

from mendlink.accounts.callers import Caller, digest, new_secret
from mendlink.store.accounts import invitations as store
from mendlink.store.accounts.records import Invitation, User
from mendlink.store.accounts.users import user_by_id
from mendlink.watch.service import NotFound

INVITATION_SECONDS = 7 * 86400
WELCOME_PATH = "/welcome/"


def invite(db: sa.Connection, caller: Caller, user: User | None) -> str:
    """Gives the link's path. Without a user, it makes the first admin."""
    secret, now = new_secret(), caller.service.clock.now()
    user_id, expires_at = user.id if user else None, now + INVITATION_SECONDS
    invitation = Invitation(digest(secret), caller.organisation.id, user_id, expires_at, caller.name, caller.owner)
    store.insert_invitation(db, invitation, now)
    return WELCOME_PATH + secret


def open_invitations(db: sa.Connection, caller: Caller) -> list[tuple[Invitation, User | None]]:
    """Each with the user whom it is for."""
    found = store.list_open(db, caller.organisation, caller.service.clock.now())
    return [(each, None if each.account_id is None else user_by_id(db, each.account_id)) for each in found]


def cancel_invitation(caller: Caller, id: str) -> None:
    with caller.service.writing() as db:
        for invitation, user in open_invitations(db, caller):
            if invitation.id == id:
                store.delete_invitation(db, invitation)
                whom = user.name if user else "the first admin"
                caller.audit_in(db, "user.cancel-link", f"Cancelled the password link for {whom}.")
                return
    raise NotFound("that link is not open: it has been used or cancelled, or has expired")
