"""Which addresses may be connected to."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network


def _networks(text: str) -> tuple[IPv4Network | IPv6Network, ...]:
    return tuple(map(ip_network, text.split()))


# `ipaddress.is_global` passes multicast, NAT64 and more, and differs between Python versions.
_NOT_PUBLIC = _networks(
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 "
    "192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4 "
    "168.63.129.16/32 2001::/23 2001:db8::/32 2002::/16 3fff::/20"
)
_GLOBAL_IPV6 = ip_network("2000::/3")
_HOLD_IPV4 = _networks("::ffff:0:0/96 64:ff9b::/96")
# Where clouds hand out credentials; not even the user's own files lead there unless `allow_networks` says so.
_LINK_LOCAL = _networks("169.254.0.0/16 fe80::/10 fd00:ec2::254/128 168.63.129.16/32 100.100.100.200/32")


@lru_cache(maxsize=4096)
def _parse(address: str) -> IPv4Address | IPv6Address:
    parsed = ip_address(address.strip("[]").partition("%")[0])
    return IPv4Address(int(parsed) & 0xFFFFFFFF) if any(parsed in network for network in _HOLD_IPV4) else parsed


@lru_cache(maxsize=4096)
def is_public(address: str) -> bool:
    parsed = _parse(address)
    if parsed.version == 6 and parsed not in _GLOBAL_IPV6:
        return False
    return not any(parsed in network for network in _NOT_PUBLIC)


def is_loopback(host: str) -> bool:
    """Whether a host's name or literal address is this machine."""
    try:
        return host == "localhost" or host.endswith(".localhost") or _parse(host).is_loopback
    except ValueError:
        return False


class Guard:
    """`private` lets trusted requests, those for URLs that the user chose, reach private addresses."""

    def __init__(self, allow_networks: Iterable[str] = (), *, private: bool = False) -> None:
        self._allowed = [ip_network(network, strict=False) for network in allow_networks]
        self._private = private

    def allows(self, address: str, trusted: bool = False) -> bool:
        if is_public(address):
            return True
        parsed = _parse(address)
        if any(parsed in network for network in self._allowed):
            return True
        return trusted and self._private and not any(parsed in network for network in _LINK_LOCAL)
