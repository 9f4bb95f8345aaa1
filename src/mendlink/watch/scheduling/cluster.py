"""Sharing the checks between workers on PostgreSQL: PgQueuer distributes shards of the hosts, a slice a job."""

import asyncio
import contextlib
import datetime as dt
import time

from pgqueuer import Job, Queries, QueueManager

from mendlink.store.queries import due
from mendlink.store.queries.jobs import delete_finished_jobs, open_jobs
from mendlink.watch.scheduling.claims import ClaimScope
from mendlink.watch.scheduling.runner import SliceRunner
from mendlink.watch.service import Service, StoreError

JOBS_AT_ONCE = 6  # Fewer than there are shards, so that the first worker to wake does not take them all.

_ENTRYPOINT = "mendlink.shard"
_POLL_SECONDS = 0.5
# A slice that takes longer goes on under its hosts' leases, and the rest of its shard does not wait for it.
_JOB_SECONDS = 1.0
_UPKEEP_SECONDS = 30


async def work_shards(service: Service, runner: SliceRunner) -> None:
    """Runs until it is cancelled or the connection is lost. An unresponsive worker's jobs go to others."""
    try:
        async with open_jobs(service.engine) as queries:
            await _work(service, runner, queries)
    except Exception as error:
        if isinstance(error, StoreError) or not type(error).__module__.startswith(("asyncpg", "pgqueuer")):
            raise
        raise StoreError(f"the job queue cannot be used ({str(error) or type(error).__name__})") from error


async def _work(service: Service, runner: SliceRunner, queries: Queries) -> None:
    manager = QueueManager(queries)

    @manager.entrypoint(_ENTRYPOINT)
    async def work_shard(job: Job) -> None:
        with contextlib.suppress(StoreError):  # The shard is still due, and will be queued again.
            if slice := await runner.start_slice(ClaimScope(shard=int(job.payload or b"0"))):
                await asyncio.wait([slice], timeout=_JOB_SECONDS)
            elif not runner.has_room:
                await asyncio.sleep(_POLL_SECONDS)

    working = asyncio.create_task(
        manager.run(
            dequeue_timeout=dt.timedelta(seconds=5),
            batch_size=1,
            max_concurrent_tasks=JOBS_AT_ONCE,
            heartbeat_timeout=dt.timedelta(seconds=due.LEASE_SECONDS),
            log_aggregation_interval=dt.timedelta(0),
        )
    )
    try:
        await _keep_queueing(service, runner, queries, manager, working)
        await working
    finally:
        # Given a moment, it settles its jobs; otherwise the other workers would wait for their heartbeats to stop.
        manager.shutdown.set()
        await asyncio.wait([working], timeout=3 * _JOB_SECONDS)
        working.cancel()
        working.add_done_callback(lambda task: task.cancelled() or task.exception())


async def _keep_queueing(
    service: Service, runner: SliceRunner, queries: Queries, manager: QueueManager, working: asyncio.Task[None]
) -> None:
    """Every worker does this; a shard that is queued or being worked on is not queued twice."""
    upkeep_at = time.monotonic() + _UPKEEP_SECONDS
    while not working.done():
        if runner.has_room and (shards := await service.read(due.due_shards, service.clock.now())):
            await queries.enqueue(
                [_ENTRYPOINT] * len(shards),
                [str(shard).encode() for shard in shards],
                [0] * len(shards),
                dedupe_key=[f"{_ENTRYPOINT}.{shard}" for shard in shards],
                on_conflict="skip",
            )
        if time.monotonic() >= upkeep_at:
            upkeep_at = time.monotonic() + _UPKEEP_SECONDS
            # PgQueuer's own first probe can be sent before it listens, and so cannot be trusted.
            await manager.listener_healthy()
            await delete_finished_jobs(queries)
        await asyncio.sleep(_POLL_SECONDS / 10)
        await runner.wait(_POLL_SECONDS)
