"""What a URL names within a site: one link or sweep, or the links that pass the filters in its query."""

from typing import Annotated, Literal

import sqlalchemy as sa
from fastapi import Depends, Path, Query

from mendlink import urls
from mendlink.model import Reason
from mendlink.store.queries import views
from mendlink.store.queries.sweeps import find_sweep
from mendlink.store.queries.views import LinkFilter
from mendlink.store.records import BROKEN, CITED, Site, SiteLink, Sweep
from mendlink.watch.service import NotFound
from mendlink.web.routing import key_from_id

StateName = Literal[
    "dead", "failing", "drifted", "unverified", "pending", "healthy", "fine", "ignored", "skipped", "all"
]
SweepNumber = Annotated[int, Path(ge=1, le=2**31 - 1)]
EditNumber = SweepNumber


async def _link_filter(
    state: Annotated[list[StateName], Query(description="Repeatable. By default, dead and failing.")] = [],  # noqa: B006
    reason: Reason | None = None,
    status: Annotated[int | None, Query(ge=0, le=999, description="The HTTP status of the last check.")] = None,
    host: Annotated[str | None, Query(max_length=300)] = None,
    document: Annotated[str | None, Query(pattern="^[0-9a-f]{32}$", description="The id of a page.")] = None,
    q: Annotated[str, Query(max_length=urls.MAX_URL_LENGTH, description="A part of the URL, in any letter case.")] = "",
) -> LinkFilter:
    states = CITED if "all" in state else tuple(each for each in CITED if each.value in state) or BROKEN
    key = None if document is None else key_from_id(document)
    search = q.strip()
    if host is None and urls.is_web(search.lower()) and (pasted := urls.serialise(search)):
        # An address as the browser's bar shows it. Its host spares a search through all of the site's links.
        host, search = urls.host_of(pasted), urls.without_credentials(pasted)
    host = host and host.strip().lower()
    if host and not host.isascii() and (home := urls.serialise(f"https://{host}/")):
        host = urls.host_of(home)
    return LinkFilter(states=states, reason=reason, status=status, host=host, document=key, search=search)


LinkFilterQuery = Annotated[LinkFilter, Depends(_link_filter)]


def get_link(db: sa.Connection, site: Site, id: str) -> SiteLink:
    link = views.find_link(db, site, key_from_id(id))
    if link is None:
        raise NotFound(f"{site.name} has no such link; it may have been mended or removed")
    return link


def get_sweep(db: sa.Connection, site: Site, number: int) -> Sweep:
    sweep = find_sweep(db, site.id, number)
    if sweep is None:
        raise NotFound(f"{site.name} has no sweep {number}")
    return sweep
