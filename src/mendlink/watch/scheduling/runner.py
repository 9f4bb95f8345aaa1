"""Running one process's slices, each a batch of checks on leased hosts."""

import asyncio
import contextlib
import secrets
from typing import Self

from mendlink.store.queries import due
from mendlink.watch.gateways import Gateways
from mendlink.watch.logs import log_failure
from mendlink.watch.scheduling.claims import ClaimScope, claim
from mendlink.watch.scheduling.outage import OutageDetector
from mendlink.watch.scheduling.recorder import Recorder
from mendlink.watch.scheduling.slices import Slice
from mendlink.watch.service import Service, StoreError

MAX_SLICES = 64
MAX_HOSTS = 1_024
MAX_LINKS = 20_000
DRAIN_SECONDS = 8.0  # Container runtimes kill a process ten seconds after asking it to stop.
RENEW_SECONDS = due.LEASE_SECONDS / 4


class SliceRunner:
    """Use it with `async with`; on leaving, what has been found is recorded. `error` last ended a slice."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self.holder = secrets.token_hex(8)
        self.gateways = Gateways(service)
        self.error: BaseException | None = None
        self._outages = OutageDetector(service, self.gateways.shared)
        self._slices: dict[asyncio.Task[None], Slice] = {}
        self._recorder = Recorder(service, self.holder, self._slices)
        self._claiming = asyncio.Lock()
        self._changed = asyncio.Event()
        self._closing = False

    async def __aenter__(self) -> Self:
        self._renewing = asyncio.create_task(self._renew_leases())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop_claiming()
        for task in self._renewing, *self._slices:
            task.cancel()
        await asyncio.gather(self._renewing, *self._slices, return_exceptions=True)
        await self.gateways.__aexit__()
        with contextlib.suppress(StoreError):
            await self._service.write(due.end_leases, None, self.holder)

    @property
    def is_idle(self) -> bool:
        return not self._slices

    @property
    def has_room(self) -> bool:
        busy = self._slices.values()
        hosts, links = sum(len(slice.hosts) for slice in busy), sum(slice.size for slice in busy)
        wanted = not self._closing and not self._service.settings.offline
        return wanted and len(busy) < MAX_SLICES and hosts < MAX_HOSTS and links < MAX_LINKS

    async def start_slice(self, scope: ClaimScope) -> asyncio.Task[None] | None:
        """None if nothing is due, or there is no room for more."""
        async with self._claiming:
            if not self.has_room:
                return None
            busy = {host for slice in self._slices.values() for host in slice.hosts}
            private = {site for slice in self._slices.values() for site in slice.private_sites}
            claimed = await self._service.call(
                claim, self._service, scope, self.holder, busy, private, self.gateways.most_sites
            )
        if claimed is None or self._closing:
            return None
        slice = Slice(self._service, self.gateways, self._outages, claimed, self._recorder, self._changed.set)
        task = asyncio.create_task(slice.run())
        self._slices[task] = slice
        task.add_done_callback(self._ended)
        return task

    async def wait(self, seconds: float) -> None:
        """Until hosts have been released, or for so long."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)
        self._changed.clear()

    async def drain(self) -> None:
        """Begins no more links, and gives those under way a little time to end."""
        self._stop_claiming()
        if self._slices:
            await asyncio.wait(self._slices, timeout=DRAIN_SECONDS)

    def _stop_claiming(self) -> None:
        self._closing = True
        for slice in self._slices.values():
            slice.drain()

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._slices[task]
        self._changed.set()
        if not task.cancelled() and (error := task.exception()):
            self.error = error
            log_failure("slice.failed", error)

    async def _renew_leases(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            self.gateways.forget_idle_hosts()
            if hosts := [host for slice in self._slices.values() for host in slice.hosts]:
                with contextlib.suppress(StoreError):
                    await self._service.write(due.renew_leases, hosts, self.holder)
