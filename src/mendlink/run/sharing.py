"""Sharing a long, unpaced list of links with other processes, each taking whole hosts.

With pacing off, one core's TLS and bookkeeping are what a run waits for.
"""

import asyncio
import contextlib
import sys
from collections.abc import Callable

import msgspec
from msgspec import Struct

from mendlink.engine.checker import Checker, OnFinding
from mendlink.judge.host import HostState
from mendlink.model import Finding
from mendlink.net import trust
from mendlink.net.gateway import Gateway
from mendlink.run import loop
from mendlink.run.helpers import Helper
from mendlink.settings.check import CheckSettings
from mendlink.urls import host_of

_BATCH = 200


class _Assignment(Struct):
    settings: CheckSettings
    links: dict[str, bool]
    hosts: dict[str, HostState]
    authorities: str


class _Progress(Struct, array_like=True):
    findings: list[tuple[str, Finding]]
    hosts: dict[str, HostState] = {}


def split_by_host(links: dict[str, bool], count: int) -> list[dict[str, bool]]:
    """The links, each with whether it is trusted, in at most so many shares; the largest is first."""
    if count < 2:
        return [links]
    shares: list[dict[str, bool]] = [{} for _ in range(count)]
    by_host: dict[str, dict[str, bool]] = {}
    by_authority: dict[str, dict[str, bool]] = {}  # The same, by what is quicker to cut from a link.
    for link, trusted in links.items():
        authority = link.split("/", 3)[2]
        if (share := by_authority.get(authority)) is None:
            share = by_authority[authority] = by_host.setdefault(host_of(link), min(shares, key=len))
        share[link] = trusted
    return sorted(filter(None, shares), key=len, reverse=True)


async def delegate(
    helper: Helper, links: dict[str, bool], settings: CheckSettings, hosts: dict[str, HostState], on_finding: OnFinding
) -> None:
    """Has the helper check the links, and takes each out of `links` once it is done. A failure leaves the rest."""
    unmet = {origin: host for origin, host in hosts.items() if not host.links}
    assignment = msgspec.msgpack.encode(_Assignment(settings, links, unmet, trust.bundle_path()))
    with contextlib.suppress(OSError, EOFError):
        # A pipe takes little at a time, and the event loop's turns are about to be long.
        await asyncio.to_thread(_hand_over, helper, assignment)
        output = asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(output)
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, helper.stdout)
        with contextlib.closing(pipe):
            while length := int.from_bytes(await output.readexactly(4)):
                news = msgspec.msgpack.decode(await output.readexactly(length), type=_Progress)
                hosts |= {origin: host for origin, host in news.hosts.items() if host.links}
                for link, finding in news.findings:
                    del links[link]
                    on_finding(link, finding)


def _hand_over(helper: Helper, assignment: bytes) -> None:
    assert helper.stdin
    with helper.stdin:
        helper.stdin.write(assignment)


def serve() -> None:
    """What a helper runs."""

    def send(message: bytes) -> None:
        sys.stdout.buffer.write(len(message).to_bytes(4) + message)
        sys.stdout.buffer.flush()

    assignment = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Assignment)
    trust.inherit(assignment.authorities)
    loop.run(_check(assignment, send))
    send(b"")


async def _check(order: _Assignment, send: Callable[[bytes], None]) -> None:
    found: list[tuple[str, Finding]] = []

    def on_finding(link: str, finding: Finding) -> None:
        found.append((link, finding))
        if len(found) == _BATCH:
            send(msgspec.msgpack.encode(_Progress(found)))
            found.clear()

    async with Gateway(order.settings) as gateway:
        with Checker(gateway, on_finding, hosts=order.hosts) as checker:
            for link, trusted in order.links.items():
                checker.submit(link, trusted=trusted)
            await checker.drain()
    send(msgspec.msgpack.encode(_Progress(found, order.hosts)))
