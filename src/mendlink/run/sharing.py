"""Sharing a long, unpaced list of links with other processes, each taking whole hosts.

With pacing off, one core's TLS and bookkeeping are what a run waits for. A redirect may lead two processes to one
host, which neither could pace for the other; so wherever the user has asked for pacing, one process does everything.
"""

import asyncio
import contextlib
import os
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
from mendlink.settings.check import CheckSettings
from mendlink.urls import host_of

MIN_LINKS_A_PROCESS = 1_500
MAX_PROCESSES = 4
_BATCH = 200
# It reads before it imports, so that whoever writes need not wait.
_PROGRAM = f"""
import gc, sys
gc.set_threshold(200_000)
order = sys.stdin.buffer.read()
from {__name__} import serve
serve(order)
"""


class _Assignment(Struct):
    settings: CheckSettings
    links: dict[str, bool]
    hosts: dict[str, HostState]
    authorities: str


class _Progress(Struct, array_like=True):
    findings: list[tuple[str, Finding]]
    hosts: dict[str, HostState] = {}


def split_by_host(links: dict[str, bool], settings: CheckSettings) -> list[dict[str, bool]]:
    """The links, each with whether it is trusted, in a share for each process that is worth starting."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, MAX_PROCESSES, len(links) // MIN_LINKS_A_PROCESS)
    if (
        count < 2
        or settings.host_interval != 0
        or settings.hosts
        or settings.render != "never"
        or sys.platform == "win32"
    ):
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
    links: dict[str, bool],
    settings: CheckSettings,
    hosts: dict[str, HostState],
    on_finding: OnFinding,
    handed_over: asyncio.Event,
) -> None:
    """Has another process check the links, and takes each out of `links` once it is done. A failure leaves the rest.

    Until `handed_over` is set the event loop should be kept free, because a pipe takes little in one turn.
    """
    command = [sys.executable, "-P", "-c", _PROGRAM]
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    with contextlib.suppress(OSError, EOFError):
        helper = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=nowhere)
        assert helper.stdin and helper.stdout
        try:
            unmet = {origin: host for origin, host in hosts.items() if not host.links}
            helper.stdin.write(msgspec.msgpack.encode(_Assignment(settings, links, unmet, trust.bundle_path())))
            helper.stdin.close()
            await helper.stdin.wait_closed()
            handed_over.set()
            while length := int.from_bytes(await helper.stdout.readexactly(4)):
                news = msgspec.msgpack.decode(await helper.stdout.readexactly(length), type=_Progress)
                hosts |= {origin: host for origin, host in news.hosts.items() if host.links}
                for link, finding in news.findings:
                    del links[link]
                    on_finding(link, finding)
        finally:
            if helper.returncode is None:
                helper.kill()
            await helper.wait()
    handed_over.set()


def serve(order: bytes) -> None:
    """The other process."""

    def send(message: bytes) -> None:
        sys.stdout.buffer.write(len(message).to_bytes(4) + message)
        sys.stdout.buffer.flush()

    assignment = msgspec.msgpack.decode(order, type=_Assignment)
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
