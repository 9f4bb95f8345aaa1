"""Users, with their sessions and their attempts to sign in."""

from typing import Any

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.accounts.records import User
from mendlink.store.columns import storable
from mendlink.store.database import insert_into
from mendlink.store.records import Organisation, Role
from mendlink.store.tables import accounts as t
from mendlink.store.tables.service import organisation as organisations

_user, _session = t.account.c, t.account_session.c


def organisation_by_id(db: sa.Connection, organisation_id: int, *, lock: bool = False) -> Organisation:
    """Whoever changes its users takes the lock, so that two admins cannot remove each other at once."""
    query = sa.select(organisations).where(organisations.c.id == organisation_id)
    return Organisation(*db.execute(query.with_for_update(key_share=True) if lock else query).one())


def organisations_with_users(db: sa.Connection, limit: int) -> list[Organisation]:
    query = sa.select(organisations).where(organisations.c.id.in_(sa.select(_user.organisation_id)))
    return [Organisation(*row) for row in db.execute(query.limit(limit))]


def list_users(db: sa.Connection, organisation: Organisation) -> list[User]:
    return _users(db, _user.organisation_id == organisation.id)


def find_user(db: sa.Connection, organisation: Organisation, name: str) -> User | None:
    return next(iter(_users(db, _user.organisation_id == organisation.id, _user.name == storable(name))), None)


def users_named(db: sa.Connection, names: list[str]) -> list[User]:
    """Of every organisation."""
    return _users(db, _user.name.in_([storable(name) for name in names]))


def user_by_id(db: sa.Connection, user_id: int) -> User | None:
    return next(iter(_users(db, _user.id == user_id)), None)


def insert_user(db: sa.Connection, organisation: Organisation, name: str, role: Role, now: float) -> User:
    values = {"organisation_id": organisation.id, "name": name, "role": role, "created_at": now}
    return User(*db.execute(sa.insert(t.account).values(values).returning(*_user)).one())


def update_user(db: sa.Connection, user: User, **values: Any) -> User:
    db.execute(sa.update(t.account).where(_user.id == user.id).values(values))
    return structs.replace(user, **values)


def delete_user(db: sa.Connection, user: User) -> None:
    db.execute(sa.delete(t.account).where(_user.id == user.id))


def insert_session(db: sa.Connection, key: bytes, user: User, now: float, seconds: float) -> None:
    db.execute(sa.delete(t.account_session).where(_session.expires_at <= now))
    db.execute(sa.insert(t.account_session).values(key=key, account_id=user.id, expires_at=now + seconds))


def user_of_session(db: sa.Connection, key: bytes, now: float) -> User | None:
    live = sa.select(_session.account_id).where(_session.key == key, _session.expires_at > now)
    return next(iter(_users(db, _user.id.in_(live))), None)


def delete_session(db: sa.Connection, key: bytes) -> None:
    db.execute(sa.delete(t.account_session).where(_session.key == key))


def delete_sessions(db: sa.Connection, user: User) -> None:
    db.execute(sa.delete(t.account_session).where(_session.account_id == user.id))


def count_attempt(db: sa.Connection, key: bytes, now: float, seconds: float) -> tuple[int, float]:
    """How many there have been, this one included, and when they will be forgotten."""
    attempt = t.sign_in_attempt.c
    insert = insert_into(db, t.sign_in_attempt).values(key=key, attempts=1, expires_at=now + seconds)
    counting = insert.on_conflict_do_update(index_elements=[attempt.key], set_={"attempts": attempt.attempts + 1})
    attempts, expires_at = db.execute(counting.returning(attempt.attempts, attempt.expires_at)).one()
    return attempts, expires_at


def uncount_attempt(db: sa.Connection, key: bytes) -> None:
    attempt = t.sign_in_attempt.c
    db.execute(sa.update(t.sign_in_attempt).where(attempt.key == key).values(attempts=attempt.attempts - 1))


def delete_expired_attempts(db: sa.Connection, now: float) -> None:
    db.execute(sa.delete(t.sign_in_attempt).where(t.sign_in_attempt.c.expires_at <= now))


def _users(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[User]:
    return [User(*row) for row in db.execute(sa.select(t.account).where(*conditions).order_by(_user.name))]
