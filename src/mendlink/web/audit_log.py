"""Reading the audit log, for the dashboard and the API alike."""

from typing import Annotated

from fastapi import Depends, Path, Query

from mendlink.accounts.callers import Caller
from mendlink.store.accounts.audit import AuditFilter, find_entry, items_of
from mendlink.store.accounts.records import AuditEntry
from mendlink.watch.service import NotFound


def _filter(
    actor: Annotated[str, Query(description="Who made the change, as entries name them.")] = "",
    site: Annotated[str, Query(description="A site's name.")] = "",
    action: Annotated[str, Query(description="Such as `token.create`, or `token` for all of its kind.")] = "",
    q: Annotated[str, Query(max_length=2_000, description="A part of the detail, an item or the actor.")] = "",
) -> AuditFilter:
    return AuditFilter(actor, site, action, q)


AuditFilterQuery = Annotated[AuditFilter, Depends(_filter)]
EntryNumber = Annotated[int, Path(ge=1, lt=2**63)]


def get_entry(caller: Caller, id: int) -> tuple[AuditEntry, list[str]]:
    """With its items."""
    with caller.service.reading() as db:
        if entry := find_entry(db, caller.organisation, id):
            return entry, items_of(db, entry)
    raise NotFound("the audit log has no such entry")
