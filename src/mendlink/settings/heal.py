"""The settings of the middleware and the proxy."""

import ipaddress

from mendlink.settings.service import ServiceSettings


class HealSettings(ServiceSettings, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/healing.md describes them."""

    register_pages: bool = True
    unlink_dead: bool = True
    anonymous_cookies: tuple[str, ...] = ()
    trusted_proxies: tuple[str, ...] = ()
    suggest_in_page: bool = True
    not_found_template: str | None = None
    page_list: str | None = None
    semantic: bool = False
    model_dir: str | None = None

    def of_service(self) -> ServiceSettings:
        return ServiceSettings(**{key: getattr(self, key) for key in ServiceSettings.__struct_fields__})

    def __post_init__(self) -> None:
        super().__post_init__()
        for network in self.trusted_proxies:
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                raise ValueError(
                    f"trusted_proxies: {network!r} is not an address or a network like 10.0.0.0/8"
                ) from None
