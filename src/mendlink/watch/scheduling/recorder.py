"""Saving the results of all of a process's slices together.

A transaction costs as much as fifty checks, and those of one site could only wait for each other's lock.
"""

import asyncio
import time
from collections.abc import Sequence, Sized

import sqlalchemy as sa
from msgspec import Struct

from mendlink.extract.main_content import MainContent
from mendlink.judge.host import HostState
from mendlink.model import Finding
from mendlink.store.queries import due
from mendlink.store.queries.due import Queue
from mendlink.store.queries.hosts import save_hosts
from mendlink.watch.scheduling.recording import record
from mendlink.watch.service import Service, StoreError

_GATHER_SECONDS = 0.3
_ENOUGH_FINDINGS = 2_000  # For one transaction: few enough that other writers do not notice the wait.


class SliceResults(Struct, frozen=True, eq=False):
    """What a slice has to save: `findings` and `contents` by subject, the queues that it is `done` with, and what it
    has `learned` of their origins."""

    begun: float
    findings: dict[bytes, Finding]
    contents: dict[bytes, MainContent]
    done: list[Queue]
    learned: dict[str, HostState]


class Recorder:
    """`slices` are those that are running."""

    def __init__(self, service: Service, holder: str, slices: Sized) -> None:
        self._service, self._holder, self._slices = service, holder, slices
        self._unsaved: list[SliceResults] = []
        self._saving = asyncio.Lock()
        self._saved_at = -_GATHER_SECONDS

    async def save(self, results: SliceResults) -> None:
        """If it is cancelled or the database fails, the results go with the next that are saved."""
        if results not in self._unsaved:
            self._unsaved.append(results)
        async with self._saving:
            while results in self._unsaved:
                await self._wait_for_other_slices()
                try:
                    await self._save_together(self._oldest())
                except StoreError:
                    raise
                except Exception:  # The fault may lie in another slice's results, and must end only that slice.
                    self._unsaved.remove(results)
                    await self._service.write(self._write, [results])

    async def _wait_for_other_slices(self) -> None:
        if len(self._unsaved) < len(self._slices) and len(self._oldest()) == len(self._unsaved):
            await asyncio.sleep(self._saved_at + _GATHER_SECONDS - time.monotonic())

    def _oldest(self) -> list[SliceResults]:
        group, findings = [], 0
        for results in self._unsaved:
            if findings < _ENOUGH_FINDINGS:
                group.append(results)
                findings += len(results.findings)
        return group

    async def _save_together(self, group: list[SliceResults]) -> None:
        await self._service.write(self._write, group)
        del self._unsaved[: len(group)]
        self._saved_at = time.monotonic()

    def _write(self, db: sa.Connection, group: Sequence[SliceResults]) -> None:
        findings = {subject: finding for results in group for subject, finding in results.findings.items()}
        begun = {subject: results.begun for results in group for subject in results.findings}
        contents = {subject: content for results in group for subject, content in results.contents.items()}
        done = [queue for results in group for queue in results.done]
        record(db, self._service, findings, begun, {queue.site_id for queue in done}, contents)
        if done:
            now = self._service.clock.now()
            due.requeue(db, done, now)
            due.end_leases(db, {queue.host for queue in done}, self._holder)
            learned = {origin: host for results in group for origin, host in results.learned.items()}
            save_hosts(db, dict(sorted(learned.items())), now)
