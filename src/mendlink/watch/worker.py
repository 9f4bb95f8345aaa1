"""Everything that happens in the background: the schedule, scans, checks, lookups and notifications."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from mendlink.watch.ingest.rereading import reread_due
from mendlink.watch.ingest.scanning import scan_site
from mendlink.watch.logs import log, log_failure
from mendlink.watch.notify.delivery import deliver
from mendlink.watch.posts.saving import work_on_an_edit
from mendlink.watch.preserving import preserve_due
from mendlink.watch.replacements import ReplacementFinder
from mendlink.watch.scheduling import schedule
from mendlink.watch.scheduling.claims import ClaimScope
from mendlink.watch.scheduling.runner import DRAIN_SECONDS, SliceRunner
from mendlink.watch.service import Service
from mendlink.watch.sweeps import claim_scan, finish_sweeps, sites_to_scan

SCANS_AT_ONCE = 4
POLL_SECONDS = 0.5

_CLEAN_UP_SECONDS = 3600
_LOOKUP_SECONDS = 5
_PRESERVE_SECONDS = 120
_LONGEST_BACKOFF = 15

Step = Callable[[], Awaitable[object]]


async def work(service: Service, stop: asyncio.Event) -> None:
    """Runs until `stop` is set, and then drains: it takes at most ten seconds to return.

    No fault of the database, a site or a mail server ends it. Any number may run on one database. It needs an event
    loop that can watch sockets, such as `run.loop.new_event_loop` gives.
    """
    async with SliceRunner(service) as runner:
        log("worker.started", worker=runner.holder, database=service.engine.dialect.name)
        gateway = runner.gateways.shared
        claiming = asyncio.Lock()
        steps: list[tuple[str, Step, float]] = [
            ("schedule", partial(service.call, schedule.tick, service), 2 * POLL_SECONDS),
            ("sweeps", partial(service.call, finish_sweeps, service), POLL_SECONDS),
            ("retention", partial(service.call, schedule.clean_up, service), _CLEAN_UP_SECONDS),
            ("rereading", partial(reread_due, service, runner.gateways), 2 * POLL_SECONDS),
            ("edits", partial(work_on_an_edit, service, runner.gateways), POLL_SECONDS),
            ("lookups", ReplacementFinder(service, gateway).look_up_one, _LOOKUP_SECONDS),
            ("preserving", partial(preserve_due, service, gateway), _PRESERVE_SECONDS),
            ("checks", _checks(service, runner), 0),
        ]
        steps += [("scans", partial(_scan_one, service, runner, claiming), POLL_SECONDS)] * SCANS_AT_ONCE
        tasks = [asyncio.create_task(_repeat(*step, stop)) for step in steps]
        # A message that is cut off on its way would be sent twice, so this one is given time to end.
        sending = asyncio.create_task(_repeat("outbox", partial(_send, service, runner), POLL_SECONDS, stop))
        try:
            await stop.wait()
            log("worker.draining", worker=runner.holder)
            for task in tasks:
                task.cancel()
            await asyncio.gather(runner.drain(), asyncio.wait([sending, *tasks], timeout=DRAIN_SECONDS))
        finally:
            for task in sending, *tasks:
                task.cancel()
    log("worker.stopped", worker=runner.holder)


async def _repeat(name: str, step: Step, pause: float, stop: asyncio.Event) -> None:
    """A step that gives True has more to do at once."""
    backoff = 0.0
    while not stop.is_set():
        try:
            wait, backoff = (0 if await step() is True else pause), 0
        except Exception as error:  # Whatever went wrong, the work is still in the database, to be tried again.
            wait = backoff = min(2 * backoff or 1, _LONGEST_BACKOFF)
            log_failure(f"{name}.failed", error, retry_in=wait)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), wait)


def _checks(service: Service, runner: SliceRunner) -> Step:
    if service.is_cluster:
        from mendlink.watch.scheduling.cluster import work_shards

        return partial(work_shards, service, runner)

    async def work_all() -> None:
        if not await runner.start_slice(ClaimScope()):
            await runner.wait(POLL_SECONDS)

    return work_all


async def _scan_one(service: Service, runner: SliceRunner, claiming: asyncio.Lock) -> bool:
    async with claiming:  # Of the tasks that are free to scan, only one polls.
        while not (waiting := await service.read(sites_to_scan)):
            await asyncio.sleep(POLL_SECONDS)
        sweep = await service.call(claim_scan, service, waiting[0], runner.holder)
    if sweep:
        await scan_site(service, runner.gateways, sweep)
    return sweep is not None


async def _send(service: Service, runner: SliceRunner) -> None:
    await deliver(service, runner.gateways.shared)
