import asyncio

import pytest

from mendlink.judge.exchange import Request
from tests.support.checking import findings_of, gateway_for
from tests.support.tls import BrokenHttp2, Certificate, frame
from tests.support.web import page

RESET = frame(3, 0, 1, (2).to_bytes(4))
FAULTS = {
    "reset": RESET,
    "reset after the status": frame(1, 4, 1, b"\x88") + RESET,
    "goaway": frame(7, 0, 0, (1).to_bytes(4) + (1).to_bytes(4)) + RESET,
    "malformed headers": frame(1, 4, 1, b"\xff\xff\xff\xff\xff\xff\xff"),
    "forbidden header": frame(1, 4, 1, b"\x88\x00\x07upgrade\x02h2"),
}


def broken_host(web, root, frames):
    tls = BrokenHttp2(Certificate("site", root, hosts=["127.0.0.1"]), frames)
    return web.host({f"/{n}": page(str(n), "<p id=end>") for n in range(3)}, tls=tls)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_host_whose_http2_fails_is_asked_over_http1_from_then_on(web, root, fault):
    host = broken_host(web, root, FAULTS[fault])
    found = findings_of([host.url(f"/{n}#end") for n in range(4)], retries=0, host_concurrency=1)
    assert [found[link].reason for link in sorted(found)] == ["ok", "ok", "ok", "not-found"]
    assert host.tls.attempts == 1


def test_a_post_is_not_repeated_but_the_next_one_gets_through(web, root):
    host = broken_host(web, root, RESET)

    async def post_twice():
        async with gateway_for() as gateway:
            return [(await gateway.fetch(Request(host.url("/1"), "POST", True))).status for _ in range(2)]

    assert asyncio.run(post_twice()) == [0, 200]
