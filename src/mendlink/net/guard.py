"""Which addresses may be connected to."""

from collections.abc import Iterable
from ipaddress import ip_network

from mendlink.urls.networks import is_link_local, is_public, parse_address


class Guard:
    """`private` lets trusted requests, those for URLs that the user chose, reach private addresses."""

    def __init__(self, allow_networks: Iterable[str] = (), *, private: bool = False) -> None:
        self._allowed = [ip_network(network, strict=False) for network in allow_networks]
        self._private = private

    def allows(self, address: str, trusted: bool = False) -> bool:
        if is_public(address):
            return True
        if any(parse_address(address) in network for network in self._allowed):
            return True
        return trusted and self._private and not is_link_local(address)
