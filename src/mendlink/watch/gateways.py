"""The service's ways out: one that all sites share, and one for what a site checks in its own way."""

import secrets
from functools import partial
from typing import Self

from msgspec.structs import replace

from mendlink.crawl.seeds import parse_seed
from mendlink.judge import urls
from mendlink.net.gateway import SERVICE_INTERVAL, Gateway, override_for
from mendlink.settings.check import HostSettings
from mendlink.settings.service import ServiceSettings
from mendlink.watch.pacing import Pacing
from mendlink.watch.policy import Policy
from mendlink.watch.service import Service

_REQUESTS_OF_A_SITE = 32


class Gateways:
    """Use it with `async with`. Every gateway is guarded strictly, and paced through the database."""

    def __init__(self, service: Service) -> None:
        self._service, self._pacing = service, Pacing(service)
        # Headers are credentials, and what is found with them would be shown to every organisation.
        self._hosts = {name.lower(): replace(host, headers={}) for name, host in service.settings.hosts.items()}
        self.shared = self._open(replace(service.settings, hosts=self._hosts))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.shared.__aexit__()
        await self._pacing.close()

    def of_site(self, policy: Policy) -> Gateway:
        """A new gateway, to be used with `async with`, that carries the site's credentials and heeds its switch."""
        site, settings = policy.site, policy.settings
        own = {name: self._permitted(name, host, policy) for name, host in site.settings.hosts.items()}
        concurrency = min(settings.concurrency, _REQUESTS_OF_A_SITE)
        gateway = self._open(replace(settings, hosts=self._hosts | own, concurrency=concurrency), policy)
        for url in policy.own_urls:
            gateway.treat_as_own(url)
            if (seed := parse_seed(site.logins.get(url, url), settings)) and seed[1]:
                gateway.set_credentials(*seed)
        return gateway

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
        )

    def _permitted(self, name: str, wanted: HostSettings, policy: Policy) -> HostSettings:
        """A site may go easier on any host than the service does, but harder only on its own."""
        url, settings = f"http://{name}/", self._service.settings
        usual = override_for(self._hosts, url) if name else HostSettings()
        interval, concurrency = wanted.interval, wanted.concurrency
        if not any(name in (urls.host_of(own), urls.authority_of(own)) for own in policy.own_urls):
            least = next(gap for gap in (usual.interval, settings.host_interval, SERVICE_INTERVAL) if gap is not None)
            # An interval of its own would also overrule the host's Crawl-delay.
            interval = interval if interval is not None and interval > least else None
            concurrency = concurrency and min(concurrency, usual.concurrency or settings.host_concurrency)
        return HostSettings(
            interval=usual.interval if interval is None else interval,
            concurrency=concurrency or usual.concurrency,
            headers=wanted.headers,
            accept=wanted.accept + usual.accept,
        )
