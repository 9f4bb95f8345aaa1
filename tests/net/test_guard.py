"""No test here aims at an address beyond loopback: the rules are judged as pure logic, and the wiring on loopback."""

import asyncio

import pytest

from mendlink.judge.exchange import Reply, Request
from mendlink.judge.redirects import follow
from mendlink.net.guard import Guard
from mendlink.urls.networks import is_public
from tests.support.checking import finding_of, gateway_for
from tests.support.web import page, redirect

NOT_PUBLIC = (  # noqa: SIM905
    "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.88.99.1 192.168.0.1 198.18.0.1 "
    "224.0.0.1 255.255.255.255 168.63.129.16 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 "
    "2001::1 2002:7f00:1:: 3fff::1 5f00::1 fc00::1 fe80::1%eth0 fec0::1 ff02::1"
).split()


def test_which_addresses_are_public():
    assert [address for address in NOT_PUBLIC if is_public(address)] == []
    assert all(map(is_public, ["1.1.1.1", "2606:4700::1", "::ffff:1.1.1.1", "64:ff9b::101:101"]))


def test_link_local_is_refused_even_to_the_user_unless_allowed():
    assert Guard(private=True).allows("10.0.0.1", trusted=True)
    assert not Guard(private=True).allows("169.254.1.1", trusted=True)
    assert Guard(["169.254.0.0/16"]).allows("169.254.1.1")


@pytest.mark.parametrize("options", [{"trusted": False}, {"private": False}, {"strict": True}])
def test_a_private_address_is_refused_before_anything_is_sent(web, options):
    host = web.host({"/a": page()})
    finding = finding_of(host.url("/a"), **options)
    assert (finding.reason, host.seen) == ("blocked-address", [])
    assert "allow_networks" in finding.detail


def test_the_address_is_judged_not_the_name(web):
    port = web.host({"/a": page()}).server_address[1]
    options = {"strict": True, "resolve": [f"site.org:{port}:127.0.0.1"]}
    assert finding_of(f"http://site.org:{port}/a", **options).reason == "blocked-address"
    assert finding_of(f"http://site.org:{port}/a", allow_networks=["127.0.0.1"], **options).reason == "ok"


def test_every_hop_is_judged(web):
    inner = web.host({"/b": page()}, address="127.0.0.2")
    outer = web.host({"/a": redirect(inner.url("/b"))})
    assert finding_of(outer.url("/a"), strict=True, allow_networks=["127.0.0.1/32"]).reason == "blocked-address"
    assert inner.seen == []


@pytest.mark.parametrize("private", [True, False])
def test_a_public_host_cannot_pass_on_the_users_trust(private):
    steps = follow(Request("https://site.org/", trusted=True))
    next(steps)
    assert steps.send(Reply(302, "\nlocation: http://intranet/", private=private)).trusted is private


def test_a_connection_made_for_the_user_is_not_lent_to_a_stranger(web):
    host = web.host({"/a": page()})

    async def both():
        async with gateway_for() as gateway:
            return [(await gateway.fetch(Request(host.url("/a"), trusted=trusted))).status for trusted in (True, False)]

    assert asyncio.run(both()) == [200, 0]
