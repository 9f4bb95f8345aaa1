"""The real engine on real sockets, with a clock that skips every wait."""

import asyncio

from mendlink.engine.checker import check_links
from mendlink.net.gateway import Gateway
from mendlink.run.online import check_web_links
from mendlink.run.session import Session
from mendlink.settings.check import CheckSettings
from mendlink.settings.load import load
from tests.support.clock import LeapingClock


def gateway_for(clock=None, strict=False, resolve=(), reserve=None, **settings):
    clock = clock or LeapingClock()
    gateway = Gateway(load(CheckSettings, settings), clock=clock, strict=strict, resolve=resolve, reserve=reserve)
    clock.is_idle = lambda: gateway.is_idle
    return gateway


def findings_of(links, trusted=True, **options):
    async def work():
        async with gateway_for(**options) as gateway:
            return await check_links(gateway, links, trusted=trusted)

    return asyncio.run(work())


def finding_of(link, **options):
    return findings_of([link], **options)[link]


def report_of(*inputs, **options):
    async def work():
        async with gateway_for(**options) as gateway:
            session = Session(inputs, gateway.settings)
            session.read_files()
            await check_web_links(session, gateway)
            return session.report()

    return asyncio.run(work())
