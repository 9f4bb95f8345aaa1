"""Organisations as a whole."""

import sqlalchemy as sa
from msgspec import Struct

from mendlink.store.columns import storable
from mendlink.store.records import Organisation
from mendlink.store.tables.accounts import account, api_token
from mendlink.store.tables.service import organisation as table
from mendlink.store.tables.service import site


class Holdings(Struct, frozen=True):
    """How many of each an organisation has."""

    sites: int
    users: int
    tokens: int


def organisation_named(db: sa.Connection, name: str) -> Organisation | None:
    """For a name that a person has typed: its letter case matters only if it tells two apart."""
    name = storable(name.strip())
    found = [
        Organisation(*row) for row in db.execute(sa.select(table).where(sa.func.lower(table.c.name) == name.lower()))
    ]
    return found[0] if len(found) == 1 else next((each for each in found if each.name == name), None)


def list_organisations(db: sa.Connection) -> list[Organisation]:
    return [Organisation(*row) for row in db.execute(sa.select(table).order_by(table.c.name))]


def holdings_of(db: sa.Connection, organisation: Organisation) -> Holdings:
    counts = (
        sa.select(sa.func.count()).where(each.c.organisation_id == organisation.id).scalar_subquery()
        for each in (site, account, api_token)
    )
    return Holdings(*db.execute(sa.select(*counts)).one())


def delete_organisation(db: sa.Connection, organisation: Organisation) -> None:
    db.execute(sa.delete(table).where(table.c.id == organisation.id))
