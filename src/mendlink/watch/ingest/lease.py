"""One process's hold on the sweep that it is scanning."""

import asyncio
import contextlib
from collections.abc import Iterator

import sqlalchemy as sa

from mendlink.model import MendlinkError
from mendlink.store.database import shared_time
from mendlink.store.queries import due, sweeps
from mendlink.store.records import Site, Sweep
from mendlink.watch.scheduling.runner import RENEW_SECONDS
from mendlink.watch.service import Service


class LeaseLost(Exception):
    """Another process has taken the sweep over, or this one is stopping."""


class Lease:
    """`sweep` is as `claim_scan` gave it."""

    def __init__(self, service: Service, sweep: Sweep) -> None:
        self.service, self.sweep = service, sweep
        self.since = sweep.started_at or 0

    @contextlib.contextmanager
    def changing(self) -> Iterator[tuple[sa.Connection, Site, Sweep]]:
        """A transaction that holds the site's lock, with the site and the sweep as they are now."""
        with self.service.changing(self.sweep.site_id) as (db, site):
            sweep = sweeps.find_sweep(db, site.id, self.sweep.number)
            if sweep is None or (sweep.holder, sweep.attempts) != (self.sweep.holder, self.sweep.attempts):
                raise LeaseLost
            yield db, site, sweep

    def accepts(self, since: float | None) -> bool:
        """Whether what has looked like an outage since then is to be taken for the site as it is."""
        return self.sweep.accepts or (since is not None and self.since - since >= self.service.settings.accept_after)

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with contextlib.suppress(LeaseLost, MendlinkError):
                await self.service.call(self._renew)

    def release(self) -> None:
        """Whatever thread is still at work on the scan finds at its next write that it has lost the sweep."""
        with self.changing() as (db, _, sweep):
            sweeps.update_sweep(db, sweep, holder=None, leased_until=0, attempts=sweep.attempts - 1)

    def _renew(self) -> None:
        with self.changing() as (db, _, sweep):
            sweeps.update_sweep(db, sweep, leased_until=shared_time(db) + due.LEASE_SECONDS)
