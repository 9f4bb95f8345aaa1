"""What keeps each way of healing from working for a site, for its "Set up" page."""

from typing import NamedTuple

import sqlalchemy as sa

from mendlink import urls
from mendlink.heal.site_address import SiteAddress
from mendlink.store.queries import views
from mendlink.store.records import Site
from mendlink.urls.networks import is_loopback, is_public, parse_address

_NO_OUTBOUND = "Links to other sites are not checked, so they are not found dead. Turn that on in Settings."
_NO_ADDRESS = "The site has no address, so links to its own pages may not be mended. Give it one in Settings."
_SQLITE = "The database is a SQLite file, so this works only on the service’s machine. Elsewhere it needs PostgreSQL."
_NOT_SWEPT = "The script mends only known links, and no page has been read yet. Sweep the site first."
_NO_SOURCE = "The script mends only known links, and the site has no pages. Give it a source, or push its pages."
_UNREACHABLE = "Visitors cannot reach {}. Serve the dashboard at a public address, and set public_url to that."
_MIXED_CONTENT = "Browsers load no http script into an https page. Serve the dashboard with TLS, and set public_url."


class Obstacles(NamedTuple):
    """Sentences. `server` is for the proxy and the middleware."""

    everywhere: list[str]
    server: list[str]
    script: list[str]


def obstacles_of(db: sa.Connection, site: Site, dashboard: str) -> Obstacles:
    """`dashboard` is the address from which the script would be loaded."""
    found, address = Obstacles([], [], []), SiteAddress.of(site)
    if not site.outbound:
        found.everywhere.append(_NO_OUTBOUND)
    if not address.is_stated:
        found.everywhere.append(_NO_ADDRESS)
    if db.dialect.name == "sqlite":
        found.server.append(_SQLITE)
    if not views.document_count(db, site):
        found.script.append(_NOT_SWEPT if site.sources else _NO_SOURCE)
    host = urls.host_of(urls.serialise(dashboard) or "http://invalid/")
    if _is_private(host) and not (address.is_stated and _is_private(urls.host_of(address.origin + "/"))):
        found.script.append(_UNREACHABLE.format(host))
    elif dashboard.startswith("http:") and address.origin.startswith("https:") and not is_loopback(host):
        found.script.append(_MIXED_CONTENT)
    return found


def _is_private(host: str) -> bool:
    """By its name alone."""
    try:
        return not is_public(str(parse_address(host)))
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".home.arpa"))
