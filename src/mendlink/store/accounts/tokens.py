"""API tokens."""

import sqlalchemy as sa
from msgspec import structs

from mendlink.store.accounts.records import Token
from mendlink.store.records import Organisation
from mendlink.store.rows import first
from mendlink.store.tables.accounts import api_token

_token = api_token.c


def list_tokens(db: sa.Connection, organisation: Organisation) -> list[Token]:
    query = sa.select(api_token).where(_token.organisation_id == organisation.id)
    return [Token(*row) for row in db.execute(query.order_by(_token.name, _token.created_at))]


def find_token(db: sa.Connection, key: bytes) -> Token | None:
    return first(db, Token, sa.select(api_token).where(_token.key == key))


def insert_token(db: sa.Connection, token: Token) -> None:
    db.execute(sa.insert(api_token), structs.asdict(token))


def record_use(db: sa.Connection, token: Token, now: float) -> None:
    db.execute(sa.update(api_token).where(_token.key == token.key).values(used_at=now))


def delete_token(db: sa.Connection, token: Token) -> None:
    db.execute(sa.delete(api_token).where(_token.key == token.key))
