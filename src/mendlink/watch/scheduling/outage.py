"""Telling hosts that are down from our own network being down."""

import asyncio
import time
from collections.abc import Collection, Mapping

from mendlink import urls
from mendlink.engine.checker import check_links
from mendlink.judge.comparison import intercepting_issuer
from mendlink.judge.exchange import Request
from mendlink.judge.standing import NO_CONNECTION, is_our_outage
from mendlink.model import Finding, Reason
from mendlink.net.gateway import Gateway
from mendlink.store.queries import due
from mendlink.store.queries.due import Queue
from mendlink.urls.networks import is_public_name
from mendlink.watch.service import Service

_WITNESSES = 3
_WITNESS_SECONDS = 10.0
_TRUSTED_SECONDS = 10.0


class OutageDetector:
    """The schedule spreads checks so thinly that a slice may hold one host. So when hosts are silent and nothing
    shows that the network works, a few links that worked lately are asked as witnesses."""

    def __init__(self, service: Service, gateway: Gateway) -> None:
        self._service, self._gateway = service, gateway
        self._asking = asyncio.Lock()
        self._witnessed_at = self._resolved_at = -_TRUSTED_SECONDS
        self._intercepting: str | None = None

    @property
    def names_resolve(self) -> bool:
        """Whether a witness has just been reached by its name."""
        return time.monotonic() - self._resolved_at < _TRUSTED_SECONDS

    async def intercepting_issuer(self, findings: Mapping[str, Finding]) -> str | None:
        """The unknown issuer that some of these links show, if it is that of a proxy on our side."""
        if self._intercepting and any(finding.issuer == self._intercepting for finding in findings.values()):
            return self._intercepting
        issuer = intercepting_issuer(findings)
        if issuer is None and not any(found.status and urls.is_https(url) for url, found in findings.items()):
            hosts = set(map(urls.host_of, findings))
            witnesses = await self._service.read(due.witnesses, lambda host: host not in hosts, 5 * _WITNESSES)
            secure = [url for url in witnesses if urls.is_https(url)][:_WITNESSES]
            issuer = intercepting_issuer({**findings, **await check_links(self._gateway, secure)})
        self._intercepting = issuer or self._intercepting
        return issuer

    async def is_outage(self, silent: Collection[Queue], heard: Collection[str]) -> bool:
        """`silent` got no connection, and `heard` are the hosts that answered in the same slice."""
        hosts = {queue.host for queue in silent}
        healthy = await self._service.read(due.healthy_hosts, silent)
        # Hosts that did answer may have done so just before the network failed.
        if heard and len(healthy) < 2:
            return False
        async with self._asking:
            if time.monotonic() - self._witnessed_at < _TRUSTED_SECONDS:
                return False
            witnesses = await self._service.read(due.witnesses, lambda host: host not in hosts, _WITNESSES)
            for url in witnesses:
                reply = await self._gateway.fetch(Request(url.partition("#")[0], "HEAD", timeout=_WITNESS_SECONDS))
                if not reply.failure or reply.failure.reason not in NO_CONNECTION:
                    self._witnessed_at = time.monotonic()
                    self._resolved_at = self._witnessed_at if is_public_name(urls.host_of(url)) else self._resolved_at
                    return False
        lost = set(map(urls.host_of, witnesses))
        outcomes = [(host, Reason.TIMEOUT) for host in hosts | lost]
        return is_our_outage(outcomes + [(host, Reason.OK) for host in heard if not witnesses], healthy | lost)
