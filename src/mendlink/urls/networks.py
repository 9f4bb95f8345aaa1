"""Whether an address or a host's name is public."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from mendlink.lazy_regex import lazy_regex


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
_LINK_LOCAL = _networks("169.254.0.0/16 fe80::/10 fd00:ec2::254/128 168.63.129.16/32 100.100.100.200/32")
_INNER_NAME = lazy_regex(r"[^.]+|.*\.(?:localhost|local|internal|intranet|lan|corp|home\.arpa|onion)")


@lru_cache(maxsize=4096)
def parse_address(address: str) -> IPv4Address | IPv6Address:
    parsed = ip_address(address.strip("[]").partition("%")[0])
    return IPv4Address(int(parsed) & 0xFFFFFFFF) if any(parsed in network for network in _HOLD_IPV4) else parsed


@lru_cache(maxsize=4096)
def is_public(address: str) -> bool:
    parsed = parse_address(address)
    if parsed.version == 6 and parsed not in _GLOBAL_IPV6:
        return False
    return not any(parsed in network for network in _NOT_PUBLIC)


def is_loopback(host: str) -> bool:
    """Whether a host's name or literal address is this machine."""
    try:
        return host == "localhost" or host.endswith(".localhost") or parse_address(host).is_loopback
    except ValueError:
        return False


def is_link_local(address: str) -> bool:
    """Clouds hand out credentials at these addresses."""
    return any(parse_address(address) in network for network in _LINK_LOCAL)


def is_private_host(host: str) -> bool:
    """Whether a host can only be on somebody's own network, to judge by its name or literal address."""
    try:
        return not is_public(host)
    except ValueError:
        return _INNER_NAME.fullmatch(host) is not None


def is_public_name(host: str) -> bool:
    """Whether a host is a name in the public DNS, and no literal address."""
    return host[-1] not in "0123456789]" and not is_private_host(host)


def subscriber_of(address: str, ipv6_prefix: int) -> str:
    """An IPv4 address, or the network of an IPv6 one, of which one subscriber has many. Empty if it is no address."""
    try:
        parsed = parse_address(address)
    except ValueError:
        return ""
    return str(parsed if parsed.version == 4 else IPv6Network((int(parsed), ipv6_prefix), strict=False))
