"""One-time links."""

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.accounts.records import Invitation, Token, User
from mendlink.store.records import Organisation, Role
from mendlink.store.rows import first
from mendlink.store.tables.accounts import invitation as table

_invitation = table.c


def insert_invitation(db: sa.Connection, invitation: Invitation, now: float) -> None:
    db.execute(sa.delete(table).where(_invitation.expires_at <= now))
    db.execute(sa.insert(table), structs.asdict(invitation))


def find_invitation(db: sa.Connection, key: bytes, now: float) -> Invitation | None:
    return first(db, Invitation, sa.select(table).where(_invitation.key == key, _invitation.expires_at > now))


def list_open(db: sa.Connection, organisation: Organisation, now: float) -> list[Invitation]:
    query = sa.select(table).where(_invitation.organisation_id == organisation.id, _invitation.expires_at > now)
    query = query.where(_invitation.used_at.is_(None)).order_by(_invitation.expires_at)
    return [Invitation(*row) for row in db.execute(query)]


def delete_invitation(db: sa.Connection, invitation: Invitation) -> None:
    db.execute(sa.delete(table).where(_invitation.key == invitation.key))


def delete_those_for(db: sa.Connection, user: User) -> None:
    """And, if the user is an admin, those that would make a first one."""
    db.execute(sa.delete(table).where(_invitation.account_id == user.id))
    if user.role is Role.ADMIN:
        for_first_admin = (_invitation.organisation_id == user.organisation_id, _invitation.account_id.is_(None))
        db.execute(sa.delete(table).where(*for_first_admin))


def delete_those_by(db: sa.Connection, maker: User | Token) -> int:
    """The open ones that the maker made. Release 0.1 noted no maker, so any admin may have made its links."""
    is_theirs = _invitation.owner == maker.name if isinstance(maker, User) else _invitation.author == maker.actor
    if maker.role is Role.ADMIN:
        is_theirs |= _invitation.author.is_(None)
    is_open = _invitation.organisation_id == maker.organisation_id, _invitation.used_at.is_(None)
    return db.execute(sa.delete(table).where(*is_open, is_theirs)).rowcount
