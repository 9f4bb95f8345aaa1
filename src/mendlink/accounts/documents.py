"""Pushing and withdrawing documents, each request with its entry in the audit log."""

from collections.abc import Sequence

from mendlink import urls
from mendlink.accounts.callers import Caller
from mendlink.store.queries.documents import document_key, documents_by_key
from mendlink.store.records import Site
from mendlink.watch.ingest import pushing


def push_documents(caller: Caller, site: Site, documents: Sequence[pushing.PushedDocument]) -> int:
    """Gives the number of distinct ones."""
    pushing.push_documents(caller.service, site, documents)
    names = list({each.id: _name_of(each) for each in documents}.values())
    caller.audit_each("document.push", "Pushed", "document", names, site)
    return len(names)


def withdraw_documents(caller: Caller, site: Site, ids: Sequence[str]) -> int:
    """Gives the number that were there."""
    with caller.service.reading() as db:
        found = documents_by_key(db, site, [document_key(id, pushed=True) for id in ids])
    withdrawn = pushing.withdraw_documents(caller.service, site, ids)
    names = [f"{each.name} ({each.url})" if each.url else each.name for each in found]
    caller.audit_each("document.withdraw", "Withdrew", "document", names, site)
    return withdrawn


def _name_of(document: pushing.PushedDocument) -> str:
    facts = ", ".join(
        filter(None, [(document.url or "")[: urls.MAX_URL_LENGTH], "" if document.published else "a draft"])
    )
    name = urls.without_credentials(document.id)
    return f"{name} ({urls.without_credentials(facts)})" if facts else name
