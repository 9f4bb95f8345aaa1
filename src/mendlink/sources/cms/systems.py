"""Sources such as `wordpress:https://blog.example/`, and connecting to them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mendlink import urls
from mendlink.model import MendlinkError, Note
from mendlink.settings.check import WORDPRESS

if TYPE_CHECKING:
    from mendlink.judge.exchange import Reply
    from mendlink.net.gateway import Gateway
    from mendlink.sources.cms.interface import Cms


def is_cms(source: str) -> bool:
    return source.startswith(WORDPRESS)


def address_of(source: str) -> str:
    """The serialised URL in a source. Raises `MendlinkError`."""
    written = source.partition(":")[2].strip()
    url = urls.serialise(written) if urls.has_web_scheme(written) else None
    if url is None:
        raise MendlinkError(f"write the site's whole address after {WORDPRESS}, as in {WORDPRESS}https://blog.example/")
    if urls.without_credentials(url) != url:
        raise MendlinkError(f"the address after {WORDPRESS} must hold no password; set MENDLINK_WORDPRESS_AUTH instead")
    return url.partition("#")[0]


def check_sources(sources: Sequence[str], *, has_password: bool) -> None:
    """Raises `MendlinkError` if one is invalid, or if the password would go to a site that it is not for."""
    if len({address_of(source) for source in sources}) > 1 and has_password:
        raise MendlinkError(f"wordpress_auth is one site's password, so give only one {WORDPRESS} source with it")


def hints_on(url: str, reply: "Reply") -> list[Note]:
    """For the first page of a crawl."""
    from mendlink.sources.cms.wordpress.signs import site_behind

    home = site_behind(url, reply)
    hint = f"This is a WordPress site. `mendlink check {WORDPRESS}{home}` reads its posts, which `fix` can then mend."
    return [Note(hint, hint=True)] if home else []


async def connect(source: str, gateway: "Gateway") -> "Cms":
    """Finds the site's API, and signs in if the gateway's settings have a password. Raises `CmsError`."""
    from mendlink.sources.cms.wordpress.site import WordPress

    return await WordPress.connect(address_of(source), gateway)
