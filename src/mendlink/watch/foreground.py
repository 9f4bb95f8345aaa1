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
from mendlink.watch.preserving import preserve_due
from mendlink.watch.replacements import ReplacementFinder
from mendlink.watch.scheduling import schedule
from mendlink.watch.scheduling.claims import ClaimScope
from mendlink.watch.scheduling.runner import SliceRunner
from mendlink.watch.service import NotFound, Service, StoreError
from mendlink.watch.sweeps import claim_scan, end_sweep, finish_sweeps, queue_sweep

LOOKUP_SECONDS = 60  # The archive is slow; what is left waits for a worker or the next sweep.
LAST_LOOKUP_SECONDS = 180  # The search of a site can take far longer. The next one goes on from what this has read.

T = TypeVar("T")

_POLL_SECONDS = 0.25
_RETRY_WAITS = (1, 2, 4, 8, 15, 15, 15)  # The waits for a PostgreSQL that has gone away.


async def sweep_now(
    service: Service,
    site: Site,
    *,
    everything: bool = False,
    accepts: bool = False,
    progress: Callable[[Sweep], None] = lambda _: None,
) -> tuple[Sweep, list[str]]:
    """Gives the finished sweep, and the reasons why notifications could not be sent; those wait in the outbox."""
    sweep = await service.call(queue_sweep, service, site, everything=everything, accepts=accepts)
    try:
        async with SliceRunner(service) as runner:
            sweep = await _retrying(service, lambda: _scan(service, runner, sweep, progress))
            sweep = await _retrying(service, lambda: _check(service, runner, sweep, progress))
            await _retrying(service, lambda: _look_up(service, runner, site))
            unsent = await _retrying(service, lambda: _notify(service, runner, site))
            await _retrying(service, lambda: preserve_due(service, runner.gateways.shared, site.id))
    except asyncio.CancelledError:
        with contextlib.suppress(MendlinkError):
            await service.call(end_sweep, service, sweep, "it was stopped; what it had found is kept")
        raise
    await _retrying(service, lambda: service.call(schedule.clean_up, service))
    return replace(sweep, totals=dict(await service.read(views.totals, site))), unsent


async def _retrying(service: Service, step: Callable[[], Awaitable[T]]) -> T:
    """A restart of PostgreSQL is waited out. What SQLite fails with, such as a full disk, does not pass by itself."""
    for wait in _RETRY_WAITS if service.is_cluster else ():
        with contextlib.suppress(StoreError):
            return await step()
        await asyncio.sleep(wait)
    return await step()


async def _scan(service: Service, runner: SliceRunner, sweep: Sweep, progress: Callable[[Sweep], None]) -> Sweep:
    while sweep.scanned_at is None and not sweep.is_over:
        if claimed := await service.call(claim_scan, service, sweep.site_id, runner.holder):
            scanning = asyncio.create_task(scan_site(service, runner.gateways, claimed))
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


async def _check(service: Service, runner: SliceRunner, sweep: Sweep, progress: Callable[[Sweep], None]) -> Sweep:
    scope = ClaimScope(site_id=sweep.site_id, until=sweep.scanned_at)
    while not await service.read(_is_done, service, sweep):
        while await runner.start_slice(scope):
            pass
        if runner.is_idle:
            await service.call(finish_sweeps, service, sweep.site_id)
        progress(sweep := await _reload(service, sweep))
        if not await service.read(_is_done, service, sweep):
            await runner.wait(_POLL_SECONDS)
        if error := runner.error:
            runner.error = None
            raise error
    return sweep


def _is_done(db: sa.Connection, service: Service, sweep: Sweep) -> bool:
    """A later sweep ends this one's record and takes over its checks, but whoever waits wants to see them made."""
    if not sweep.is_over or sweep.scanned_at is None or service.settings.offline:
        return sweep.is_over
    return not has_due(db, sweep.site_id, sweep.scanned_at)


async def _look_up(service: Service, runner: SliceRunner, site: Site) -> None:
    """With no worker running, nothing else would ever find replacements for the site's dead links."""
    finder = ReplacementFinder(service, runner.gateways.shared)
    deadline = service.clock.monotonic() + LOOKUP_SECONDS
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(LAST_LOOKUP_SECONDS):
            while service.clock.monotonic() < deadline and await finder.look_up_one(site.id):
                pass


async def _notify(service: Service, runner: SliceRunner, site: Site) -> list[str]:
    await service.call(schedule.tick_site, service, site.id, swept=True)
    unsent = await deliver(service, runner.gateways.shared, site.id)
    while await service.read(is_sending, site):  # A worker is already sending one of the messages.
        await asyncio.sleep(_POLL_SECONDS)
    return unsent


async def _reload(service: Service, sweep: Sweep) -> Sweep:
    current = await service.read(find_sweep, sweep.site_id, sweep.number)
    if current is None:
        raise NotFound("the site has been removed")
    return current
