"""The log of who changed what. Entries are only ever added."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct

from mendlink.store.accounts.records import AuditEntry
from mendlink.store.columns import storable
from mendlink.store.records import Organisation
from mendlink.store.rows import Paged, first, paged
from mendlink.store.tables.accounts import audit_entry

MAX_DETAIL = 2_000

_entry = audit_entry.c
_WITHOUT_ITEMS = sa.select(*(_entry[name] for name in AuditEntry.__struct_fields__))


class AuditFilter(Struct, frozen=True):
    """An empty field passes all. `action` is a whole one, or the part before its dot."""

    actor: str = ""
    site: str = ""
    action: str = ""
    search: str = ""


EVERY_ENTRY = AuditFilter()


def add_entry(
    db: sa.Connection,
    organisation: Organisation,
    at: float,
    actor: str,
    site: str | None,
    action: str,
    detail: str,
    items: Sequence[str] = (),
) -> int:
    """Gives its id."""
    values = {"at": at, "actor": actor, "site": site, "action": action, "detail": storable(detail[:MAX_DETAIL])}
    lines = storable("\n".join(item.replace("\n", " ") for item in items)) if items else None
    insert = sa.insert(audit_entry).values(
        organisation_id=organisation.id, item_count=len(items), items=lines, **values
    )
    return int(db.execute(insert.returning(_entry.id)).scalar_one())


def list_entries(
    db: sa.Connection, organisation: Organisation, offset: int = 0, limit: int = 50, wanted: AuditFilter = EVERY_ENTRY
) -> Paged[AuditEntry]:
    """The newest first."""
    query = _WITHOUT_ITEMS.where(_entry.organisation_id == organisation.id).order_by(_entry.id.desc())
    if wanted.actor:
        query = query.where(_entry.actor == storable(wanted.actor))
    if wanted.site:
        query = query.where(_entry.site == storable(wanted.site))
    if action := storable(wanted.action):
        query = query.where((_entry.action == action) | _entry.action.startswith(f"{action}.", autoescape=True))
    if search := storable(wanted.search.strip()):
        texts = _entry.detail, _entry["items"], _entry.actor
        query = query.where(sa.or_(*(text.icontains(search, autoescape=True) for text in texts)))
    return paged(db, AuditEntry, query, offset, limit)


def find_entry(db: sa.Connection, organisation: Organisation, id: int) -> AuditEntry | None:
    return first(db, AuditEntry, _WITHOUT_ITEMS.where(_entry.organisation_id == organisation.id, _entry.id == id))


def items_of(db: sa.Connection, entry: AuditEntry) -> list[str]:
    lines: str | None = db.scalar(sa.select(_entry["items"]).where(_entry.id == entry.id))
    return [] if lines is None else lines.split("\n")


def values_in(db: sa.Connection, organisation: Organisation, field: str) -> list[str]:
    """The actors, sites or actions that the log names."""
    column = _entry[field]
    query = sa.select(column).distinct().where(_entry.organisation_id == organisation.id, column.is_not(None))
    return sorted(db.scalars(query))
