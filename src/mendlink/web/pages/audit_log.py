"""The audit log."""

from fastapi import Response

from mendlink.store.accounts import audit
from mendlink.web.audit_log import AuditFilterQuery, EntryNumber, get_entry
from mendlink.web.paging import PageNumber, window
from mendlink.web.routing import Admin, page_router

router = page_router("/organisation/log")


@router.get("")
def log_page(context: Admin, wanted: AuditFilterQuery, page: PageNumber = 1) -> Response:
    organisation = context.caller.organisation
    with context.service.reading() as db:
        found = audit.list_entries(db, organisation, *window(page), wanted)
        named = {field: audit.values_in(db, organisation, field) for field in ("actor", "site", "action")}
    named["action"] = sorted({action.partition(".")[0] for action in named["action"]})
    is_narrowed = wanted != audit.EVERY_ENTRY
    return context.page("log.html", found=found, wanted=wanted, is_narrowed=is_narrowed, named=named, page=page)


@router.get("/{entry}")
def entry_page(context: Admin, entry: EntryNumber) -> Response:
    found, items = get_entry(context.caller, entry)
    return context.page("log_entry.html", entry=found, items=items)
