import asyncio

import pytest

from mendlink.judge.exchange import Request
from mendlink.net.gateway import Gateway
from mendlink.settings.check import CheckSettings
from tests.support.web import Answer


@pytest.mark.parametrize(
    ("status", "headers", "is_left_alone"),
    [
        (429, {}, True),
        (403, {}, False),
        (403, {"X-RateLimit-Remaining": "0"}, True),
        (403, {"X-RateLimit-Remaining": "4999"}, True),
        (403, {"X-GitHub-Request-Id": "1"}, True),
        (429, {"Memento-Datetime": "Tue, 01 Jan 2008 00:00:00 GMT"}, False),
        (503, {"Memento-Datetime": "Tue, 01 Jan 2008 00:00:00 GMT"}, False),
    ],
)
def test_retry_after_counts_only_when_the_host_itself_is_limiting_us(web, status, headers, is_left_alone):
    host = web.host({"/a": Answer(status, headers={"Retry-After": "3600", **headers})})

    async def ask_twice():
        async with Gateway(CheckSettings(allow_networks=("127.0.0.0/8",), host_interval=0)) as gateway:
            for path in "/a", "/b":
                await gateway.fetch(Request(host.url(path)))

    asyncio.run(ask_twice())
    assert host.asked("/b") == ([] if is_left_alone else ["GET"])
