"""The service's ways out: one that all sites share, and one for what a site checks in its own way."""

import contextlib
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from typing import Self

from msgspec.structs import replace

from mendlink.crawl.seeds import parse_seed
from mendlink.exhaustion import claim_descriptors
from mendlink.net.gateway import Gateway
from mendlink.settings.service import ServiceSettings
from mendlink.watch.pacing_overrides import permitted
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service
from mendlink.watch.shared_pacing import SharedPacing

_FEWEST_REQUESTS, _MOST_REQUESTS = 8, 32  # Of one site's gateway.
_LENT_SECONDS = 300  # A gateway remembers each host that it has asked, so a site that is always busy gets new ones.


class Gateways:
    """Use it with `async with`. Every gateway is guarded strictly, and paced through the database.

    `most_sites` may have a gateway of their own at once, for the process's file descriptors to last.
    """

    def __init__(self, service: Service) -> None:
        self._service, self._pacing = service, SharedPacing(service)
        descriptors = claim_descriptors()
        self._requests = min(max(descriptors // 64, _FEWEST_REQUESTS), _MOST_REQUESTS)
        # Sites get a third. A gateway keeps two connections for each request, and libcurl takes a few for itself.
        self.most_sites = max(1, descriptors // 3 // (2 * self._requests + 4))
        self._lent: dict[tuple[int, ...], Gateway] = {}
        self._borrowers: Counter[tuple[int, ...]] = Counter()
        # Headers are credentials, and what is found with them would be shown to every organisation.
        self._hosts = {name.lower(): replace(host, headers={}) for name, host in service.settings.hosts.items()}
        self.shared = self._open(replace(service.settings, hosts=self._hosts))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.shared.__aexit__()
        await self._pacing.close()

    def of_site(self, policy: Policy, *, depth: int | None = None) -> Gateway:
        """A new gateway, to be used with `async with`, that carries the site's credentials and heeds its switch."""
        site, settings = policy.site, policy.settings if depth is None else replace(policy.settings, depth=depth)
        own = {name: permitted(name, host, site, self._service.settings) for name, host in site.settings.hosts.items()}
        concurrency = min(settings.concurrency, self._requests)
        gateway = self._open(replace(settings, hosts=self._hosts | own, concurrency=concurrency), policy)
        for url in policy.own_urls:
            gateway.treat_as_own(url)
            if (seed := parse_seed(site.logins.get(url, url), settings)) and seed[1]:
                gateway.access.set_headers(*seed)
        return gateway

    @contextlib.asynccontextmanager
    async def lend(self, policy: Policy) -> AsyncIterator[Gateway]:
        """`of_site`, but one for all the slices that want it at the same time."""
        key = policy.site.id, policy.site.revision, len(policy.site.unreadable), int(time.monotonic() / _LENT_SECONDS)
        if key not in self._lent:
            self._lent[key] = self.of_site(policy)
        self._borrowers[key] += 1
        try:
            yield self._lent[key]
        finally:
            self._borrowers[key] -= 1
            if not self._borrowers[key]:
                del self._borrowers[key]
                await self._lent.pop(key).__aexit__()

    def forget_idle_hosts(self) -> None:
        self.shared.forget_idle_hosts()
        self._pacing.forget_idle_hosts()

    def _open(self, settings: ServiceSettings, policy: Policy | None = None) -> Gateway:
        return Gateway(
            settings,
            strict=True,
            reserve=partial(self._pacing.reserve, secrets.token_hex(8)),
            on_hold=self._pacing.hold,
            on_delay=self._pacing.delay,
            only=policy.may_ask if policy else None,
            excluded=policy.ignored if policy else None,
            refused=policy.unreadable_credentials if policy and policy.site.unreadable else None,
        )
