"""The log of who changed what. Entries are only ever added."""

import sqlalchemy as sa

from mendlink.store.accounts.records import AuditEntry
from mendlink.store.columns import storable
from mendlink.store.records import Organisation
from mendlink.store.rows import Paged, paged
from mendlink.store.tables.accounts import audit_entry

MAX_DETAIL = 2_000

_entry = audit_entry.c


def add_entry(
    db: sa.Connection, organisation: Organisation, at: float, actor: str, site: str | None, action: str, detail: str
) -> None:
    values = {"at": at, "actor": actor, "site": site, "action": action, "detail": storable(detail[:MAX_DETAIL])}
    db.execute(sa.insert(audit_entry).values(organisation_id=organisation.id, **values))


def list_entries(db: sa.Connection, organisation: Organisation, offset: int = 0, limit: int = 50) -> Paged[AuditEntry]:
    """The newest first."""
    query = sa.select(audit_entry).where(_entry.organisation_id == organisation.id).order_by(_entry.id.desc())
    return paged(db, AuditEntry, query, offset, limit)
