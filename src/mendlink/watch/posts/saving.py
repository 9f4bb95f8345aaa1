"""A worker's part in an edit: reading the posts for the preview, saving them, and putting them back."""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from mendlink.extract.splices import Splice
from mendlink.model import MendlinkError, Problem
from mendlink.repair.cms.rewriting import replace_links
from mendlink.repair.cms.writing import exchange_content
from mendlink.sources.cms.interface import Cms, CmsError, Entry, Outcome
from mendlink.sources.cms.systems import connect
from mendlink.store.columns import storable
from mendlink.store.database import shared_time
from mendlink.store.post_records import ChangeState, EditState, Excerpt, PostChange, PostEdit
from mendlink.store.queries import post_edits as store
from mendlink.store.queries.due import LEASE_SECONDS
from mendlink.store.queries.views import find_links
from mendlink.urls import MAX_URL_LENGTH
from mendlink.watch.gateways import Gateways
from mendlink.watch.logs import log, log_failure
from mendlink.watch.policy import Policy
from mendlink.watch.posts.audit import audit_outcome
from mendlink.watch.posts.edits import may_be_replaced
from mendlink.watch.scheduling.runner import RENEW_SECONDS
from mendlink.watch.service import NotFound, Service, StoreError
from mendlink.watch.sweeps import queue_in

_READ_AT_ONCE = 100
_CONTEXT_BYTES = 80
_MOST_EXCERPTS = 50
_DELIMITER = re.compile(rb"[\s\"'<>\[\]]")
_LINE_END = re.compile(rb"[\r\n]")
_ENDS_AS = {EditState.READING: EditState.READY, EditState.SAVING: EditState.SAVED, EditState.UNDOING: EditState.UNDONE}


async def work_on_an_edit(service: Service, gateways: Gateways) -> bool:
    """False if none is waiting. If it is cancelled or the database fails, the edit is left to be resumed."""
    waiting = await service.read(store.edits_to_work_on)
    job = await service.call(_Job.claim, service, waiting[0]) if waiting else None
    if job is None:
        return False
    renewing = asyncio.create_task(job.keep_lease())
    try:
        await job.run(gateways)
    except NotFound:
        pass
    finally:
        renewing.cancel()
    return True


class _Job:
    def __init__(self, service: Service, policy: Policy, edit: PostEdit) -> None:
        self._service, self._policy, self._edit = service, policy, edit

    @classmethod
    def claim(cls, service: Service, edit: PostEdit) -> "_Job | None":
        with service.changing(edit.site_id) as (db, site):
            current = next((each for each in store.edits_to_work_on(db) if each.site_id == site.id), None)
            if current is None:
                return None
            store.update_edit(db, current, leased_until=shared_time(db) + LEASE_SECONDS)
            return cls(service, service.policy(db, site), current)

    async def keep_lease(self) -> None:
        def renew(db: sa.Connection) -> None:
            store.update_edit(db, self._edit, leased_until=shared_time(db) + LEASE_SECONDS)

        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with contextlib.suppress(MendlinkError):
                await self._service.write(renew)

    async def run(self, gateways: Gateways) -> None:
        steps = {EditState.READING: self._preview, EditState.SAVING: self._save, EditState.UNDOING: self._undo}
        error = None
        try:
            if self._policy.settings.offline:
                raise CmsError("the site cannot be reached while `offline` is set")
            if self._policy.site.cms_source != self._edit.source:
                raise CmsError("the site's source has been changed")
            async with gateways.of_site(self._policy) as gateway:
                await steps[self._edit.state](await connect(self._edit.source, gateway))
        except (NotFound, StoreError):
            raise
        except MendlinkError as failure:
            error = storable(str(failure))
        except Exception as failure:  # It would fail again at every try, and keep the site's other edits waiting.
            log_failure("edit.failed", failure, site_id=self._edit.site_id, edit=self._edit.number)
            error = f"mendlink failed with {type(failure).__name__}"
        await self._service.call(self._end, error)

    async def _preview(self, cms: Cms) -> None:
        await self._service.write(store.update_edit, self._edit, side_effects=cms.side_effects)
        while changes := await self._next((ChangeState.UNREAD,), "", _READ_AT_ONCE):
            found = [entry async for entry in cms.read(change.entry_id for change in changes)]
            entries = {entry.id: entry for entry in found if isinstance(entry, Entry)}
            is_all_read = not any(isinstance(entry, Problem) for entry in found)
            missing = "it is no longer published" + ("" if is_all_read else ", or cannot be read")
            for change in changes:
                entry = entries.get(change.entry_id)
                planned = await self._service.call(_planned, entry, change) if entry else _left(missing)
                await self._note(change, **planned)

    async def _save(self, cms: Cms) -> None:
        after = ""
        while changes := await self._next((ChangeState.PLANNED, ChangeState.SENT), after, 1):
            (change,), after = changes, changes[0].entry_id
            if change.state is ChangeState.PLANNED and not await self._service.read(self._is_still_wanted, change):
                await self._note(change, **_left("a link or its replacement has changed since the preview"))
                continue
            await self._note(change, state=ChangeState.SENT)
            result = await exchange_content(cms, change.entry_id, change.old.decode(), change.new.decode())
            if result.outcome is Outcome.SAVED and result.entry is None and change.state is ChangeState.PLANNED:
                # Undoing this edit must not take back what another edit, or a person, has done.
                await self._note(change, **_left("it has had the same change since the preview"))
            elif result.outcome is Outcome.SAVED:
                await self._note(change, state=ChangeState.SAVED)
            elif result.outcome is Outcome.ALTERED:
                stored = result.entry.content.encode() if result.entry else change.new
                await self._note(change, state=ChangeState.SAVED, new=stored, reason=storable(result.reason))
                raise CmsError(f"“{change.title}” was altered on saving, so saving stopped: {result.reason}")
            elif change.state is ChangeState.SENT and result.outcome is Outcome.REFUSED:
                await self._note(change, reason=storable(result.reason))  # The earlier try may have saved it.
            else:
                await self._note(change, **_left(result.reason))

    async def _undo(self, cms: Cms) -> None:
        after = ""
        while changes := await self._next((ChangeState.SAVED, ChangeState.SENT), after, 1):
            (change,), after = changes, changes[0].entry_id
            result = await exchange_content(cms, change.entry_id, change.new.decode(), change.old.decode())
            if result.outcome is Outcome.SAVED:
                await self._note(change, state=ChangeState.UNDONE, reason="")
            else:
                await self._note(change, reason=storable(f"it was not put back: {result.reason}"))
            if result.outcome is Outcome.ALTERED:
                raise CmsError(f"“{change.title}” was altered on saving, so undoing stopped: {result.reason}")

    async def _next(self, states: tuple[ChangeState, ...], after: str, limit: int) -> list[PostChange]:
        """None if a person has meanwhile asked for something else."""

        def read(db: sa.Connection) -> list[PostChange]:
            current = store.find_edit(db, self._edit.site_id, self._edit.number)
            is_wanted = current is not None and current.state is self._edit.state
            return store.changes_after(db, self._edit, states, after, limit) if is_wanted else []

        return await self._service.read(read)

    def _is_still_wanted(self, db: sa.Connection, change: PostChange) -> bool:
        links = find_links(db, self._policy.site, list(change.replacements))
        return all(
            may_be_replaced(link) and link.replacement in (None, change.replacements[url])
            for url, link in links.items()
        )

    async def _note(self, change: PostChange, **values: Any) -> None:
        await self._service.write(store.update_change, change, **values)

    def _end(self, error: str | None) -> None:
        edit = self._edit
        with self._service.changing(edit.site_id) as (db, site):
            current = store.find_edit(db, site.id, edit.number)
            ending = {"state": _ENDS_AS[edit.state], "error": error} if current and current.state is edit.state else {}
            store.update_edit(db, edit, leased_until=0, **ending)
            if edit.state is not EditState.READING:
                queue_in(db, site, False, self._service.clock.now())
                audit_outcome(db, site, edit, self._service.clock.now())
        log(f"edit.{_ENDS_AS[edit.state]}", site=site.name, site_id=site.id, edit=edit.number, error=error)


def _planned(entry: Entry, change: PostChange) -> dict[str, Any]:
    """The values that the preview gives a change."""
    new = replace_links(entry, change.replacements)
    refused = storable("; ".join(f"{url} stays: {why}" for url, why in new.refused.items()))
    if new.content == entry.content:
        return _left(refused or "it does not hold the link any more")
    old = entry.content.encode()
    return {
        "state": ChangeState.PLANNED,
        "reason": refused,
        "excerpts": tuple(_excerpts(old, new.splices[:_MOST_EXCERPTS])),
        "old": old,
        "new": new.content.encode(),
    }


def _left(reason: str) -> dict[str, Any]:
    return {"state": ChangeState.LEFT, "reason": storable(reason)}


def _excerpts(content: bytes, splices: list[Splice[bytes]]) -> Iterator[Excerpt]:
    """A splice may hold only the part of an address that differs, and a person wants to see all of it."""
    for start, end, new in splices:
        head = _DELIMITER.split(content[max(0, start - MAX_URL_LENGTH) : start])[-1]
        tail = _DELIMITER.split(content[end : end + MAX_URL_LENGTH])[0]
        start, end = start - len(head), end + len(tail)
        before, after = content[max(0, start - _CONTEXT_BYTES) : start], content[end : end + _CONTEXT_BYTES]
        parts = (_LINE_END.split(before)[-1], content[start:end], head + new + tail, _LINE_END.split(after)[0])
        yield Excerpt(*(storable(part.decode(errors="ignore")) for part in parts))
