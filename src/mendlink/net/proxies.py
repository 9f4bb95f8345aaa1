"""Proxies from the environment."""

import asyncio
import os
import socket

from mendlink.urls import authority_of

_LOOKUP_SECONDS = 2


class Proxies:
    def __init__(self) -> None:
        from urllib.request import getproxies_environment

        self._table = getproxies_environment()

    @staticmethod
    def are_set() -> bool:
        return any(
            os.environ[name] for name in os.environ if name.lower() in ("http_proxy", "https_proxy", "all_proxy")
        )

    def for_url(self, url: str) -> str:
        """The proxy to go through; empty to go direct."""
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        if proxy_bypass_environment(authority_of(url), self._table):
            return ""
        return self._table.get(url.partition(":")[0]) or self._table.get("all", "")


async def addresses_of(host: str, seconds: float = _LOOKUP_SECONDS) -> list[str]:
    """Where a host is, as far as this machine can tell; behind a proxy it often cannot."""
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(entry[4][0]) for entry in found]
