"""Choosing due work: the hosts whose turn it is, and then a few links of each."""

from collections.abc import Collection

import sqlalchemy as sa
from msgspec import Struct

from mendlink.engine.host_policy import A_FEW_LINKS
from mendlink.net.gateway import SERVICE_INTERVAL, override_for
from mendlink.store.queries import due
from mendlink.store.queries.due import DueLink, Queue
from mendlink.store.queries.sites import site_by_id
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service

SLICE_SECONDS = 15
HOSTS_A_SLICE = 48
LINKS_A_SLICE = 2_000
MOST_OF_A_HOST = 500


class ClaimScope(Struct, frozen=True):
    """What may be claimed: one shard of the hosts, or what one site had due by `until`, or else anything."""

    shard: int | None = None
    site_id: int | None = None
    until: float | None = None


class Claim(Struct, frozen=True):
    """Links whose hosts are leased to the claimant, and which were due by `until`.

    `private_sites` have some of them checked in a way of their own, which takes a gateway.
    """

    links: dict[Queue, list[DueLink]]
    policies: dict[int, Policy]
    until: float
    begun: float
    private_sites: set[int]


def claim(
    service: Service,
    scope: ClaimScope,
    holder: str,
    busy: Collection[str] = (),
    private_sites: Collection[int] = (),
    most_sites: int = HOSTS_A_SLICE,
) -> Claim | None:
    """`busy` are hosts that the claimant is still working on, although their lease may have run out.

    It has gateways open for `private_sites`, and can afford `most_sites` of them.
    """
    begun = service.clock.now()
    until = begun if scope.until is None else scope.until
    with service.reading() as db:
        queues = due.due_queues(db, until, HOSTS_A_SLICE, shard=scope.shard, site_id=scope.site_id)
    queues = [queue for queue in queues if queue.host not in busy]
    if not queues:
        return None
    with service.writing() as db:
        leased = due.lease_hosts(db, {queue.host for queue in queues}, holder)
        policies = _policies(db, service, {queue.site_id for queue in queues})
        ours = [queue for queue in queues if queue.host in leased and queue.site_id in policies]
        quotas = {queue: _quota(policies[queue.site_id], queue.host) for queue in ours}
        links: dict[Queue, list[DueLink]] = {}
        private = set[int]()
        for queue, queued in due.due_links_of_each(db, quotas, until, LINKS_A_SLICE).items():
            if any(link.subject != link.key for link in queued):
                if len({*private_sites, *private, queue.site_id}) > most_sites:
                    break  # Later sites wait behind this one, or it could starve.
                private.add(queue.site_id)
            links[queue] = queued
        if spare := leased - {queue.host for queue in links}:
            due.end_leases(db, spare, holder)
    return Claim(links, policies, until, begun, private) if links else None


def _policies(db: sa.Connection, service: Service, site_ids: set[int]) -> dict[int, Policy]:
    return {site.id: service.policy(db, site) for id in site_ids if (site := site_by_id(db, id))}


def _quota(policy: Policy, host: str) -> int:
    """As many as the host can be asked for within a slice, and enough for its robots.txt to be read."""
    url, settings = f"http://{host}/", policy.settings
    overrides = (override_for(hosts, url) for hosts in (policy.site.settings.hosts, settings.hosts))
    interval = settings.interval_of(*overrides, default=SERVICE_INTERVAL)
    return max(A_FEW_LINKS + 1, int(SLICE_SECONDS / max(interval, SLICE_SECONDS / MOST_OF_A_HOST)))
