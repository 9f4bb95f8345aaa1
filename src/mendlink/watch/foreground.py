"""A sweep that a person waits for. It needs no worker, and shares the work with any that are running."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink.model import MendlinkError
from mendlink.store.queries import views
from mendlink.store.queries.due import has_due
from mendlink.store.queries.outbox import is_sending
from mendlink.store.queries.sweeps import find_sweep
from mendlink.store.records import Site, Sweep
from mendlink.watch.ingest.scanning import scan_site
from mendlink.watch.notify.delivery import deliver
from mendlink.watch.replacements import Lookups
from mendlink.watch.scheduling import schedule
from mendlink.watch.scheduling.claims import ClaimScope
from mendlink.watch.scheduling.runner import SliceRunner
from mendlink.watch.service import NotFound, Service, StoreError
from mendlink.watch.sweeps import claim_scan, end_sweep, finish_sweeps, queue_sweep

LOOKUP_SECONDS = 60  # The archive is slow to ask; what is left waits for a worker or the next sweep.

T = TypeVar("T")

_POLL_SECONDS = 0.25
_PATIENCE = (1, 2, 4, 8, 15, 15, 15)  # The waits for a PostgreSQL that has gone away.


async def sweep_now(
    service: Service, site: Site, *, everything: bool = False, progress: Callable[[Sweep], None] = lambda _: None
) -> tuple[Sweep, list[str]]:
    """Gives the finished sweep, and the reasons why notifications could not be sent; those wait in the outbox."""
    sweep = await service.call(queue_sweep, service, site, everything=everything)
    try:
        async with SliceRunner(service) as checking:
            sweep = await _patiently(service, lambda: _scan(service, checking, sweep, progress))
            sweep = await _patiently(service, lambda: _check(service, checking, sweep, progress))
            await _patiently(service, lambda: _look_up(service, checking, site))
            unsent = await _patiently(service, lambda: _tell(service, checking, site))
    except asyncio.CancelledError:
        with contextlib.suppress(MendlinkError):
            await service.call(end_sweep, service, sweep, "it was stopped; what it had found is kept")
        raise
    await _patiently(service, lambda: service.call(schedule.tidy, service))
    return replace(sweep, totals=dict(await service.read(views.totals, site))), unsent


async def _patiently(service: Service, step: Callable[[], Awaitable[T]]) -> T:
    """A restart of PostgreSQL is waited out. What SQLite fails with, such as a full disk, does not pass by itself."""
    for wait in _PATIENCE if service.is_cluster else ():
        with contextlib.suppress(StoreError):
            return await step()
        await asyncio.sleep(wait)
    return await step()


async def _scan(service: Service, checking: SliceRunner, sweep: Sweep, progress: Callable[[Sweep], None]) -> Sweep:
    while sweep.scanned_at is None and not sweep.is_over:
        if claimed := await service.call(claim_scan, service, sweep.site_id, checking.holder):
            scanning = asyncio.create_task(scan_site(service, checking.gateways, claimed))
            try:
                while not (await asyncio.wait([scanning], timeout=_POLL_SECONDS))[0]:
                    progress(await _reload(service, claimed))
            finally:
                scanning.cancel()
                await asyncio.wait([scanning])
            scanning.result()
        else:
            await asyncio.sleep(_POLL_SECONDS)
        progress(sweep := await _reload(service, sweep))
    return sweep


async def _check(service: Service, checking: SliceRunner, sweep: Sweep, progress: Callable[[Sweep], None]) -> Sweep:
    scope = ClaimScope(site_id=sweep.site_id, until=sweep.scanned_at)
    while not await service.read(_is_done, service, sweep):
        while await checking.start_slice(scope):
            pass
        if checking.is_idle:
            await service.call(finish_sweeps, service, sweep.site_id)
        progress(sweep := await _reload(service, sweep))
        if not await service.read(_is_done, service, sweep):
            await checking.wait(_POLL_SECONDS)
        if error := checking.error:
            checking.error = None
            raise error
    return sweep


def _is_done(db: sa.Connection, service: Service, sweep: Sweep) -> bool:
    """A later sweep ends this one's record and takes over its checks, but whoever waits wants to see them made."""
    if not sweep.is_over or sweep.scanned_at is None or service.settings.offline:
        return sweep.is_over
    return not has_due(db, sweep.site_id, sweep.scanned_at)


async def _look_up(service: Service, checking: SliceRunner, site: Site) -> None:
    """With no worker running, nothing else would ever find replacements for the site's dead links."""
    lookups = Lookups(service, checking.gateways.shared)
    deadline = service.clock.monotonic() + LOOKUP_SECONDS
    while service.clock.monotonic() < deadline and await lookups.look_up_one(site.id):
        pass


async def _tell(service: Service, checking: SliceRunner, site: Site) -> list[str]:
    await service.call(schedule.tick_site, service, site.id, swept=True)
    unsent = await deliver(service, checking.gateways.shared, site.id)
    while await service.read(is_sending, site):  # A worker got to a letter first.
        await asyncio.sleep(_POLL_SECONDS)
    return unsent


async def _reload(service: Service, sweep: Sweep) -> Sweep:
    current = await service.read(find_sweep, sweep.site_id, sweep.number)
    if current is None:
        raise NotFound("the site has been removed")
    return current
