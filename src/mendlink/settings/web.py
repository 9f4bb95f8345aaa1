"""The settings of `serve`."""

import ipaddress
import re
from urllib.parse import urlsplit

from msgspec import Struct


class WebSettings(Struct, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/operating.md describes them."""

    public_url: str | None = None
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")

    def __post_init__(self) -> None:
        if self.public_url and not re.fullmatch(r"https?://[^/?#@\s]+(?a:/[\w~-][\w.~-]*)*/?", self.public_url):
            raise ValueError(
                "public_url: write the dashboard's address, such as https://links.example.org or "
                "https://example.org/links; its path may hold only ASCII letters, digits and - _ . ~"
            )
        for network in self.trusted_proxies:
            try:
                ipaddress.ip_network(network)
            except ValueError as error:
                raise ValueError(f"trusted_proxies: {error}") from None

    @property
    def path_prefix(self) -> str:
        """The path of `public_url`, with no slash at its end."""
        return urlsplit(self.public_url or "").path.rstrip("/")
