"""Hash routes: the pages of an application that differ only in their fragment, as `/#/tides` and `/#!/tides` do."""

from mendlink.lazy_regex import lazy_regex
from mendlink.urls.parsing import origin_of

_ROUTE = lazy_regex(r"(?P<prefix>[^#]*#!?)(?P<route>/[^#]*)")


def route_page(link: str, *, is_docsify: bool = False) -> str | None:
    """The link without its anchor, if it has a route other than the first page's. Docsify writes anchors as `?id=`."""
    found = _ROUTE.match(link)
    page = found and (found[0].partition("?id=")[0] if is_docsify else found[0])
    return page if found and page and (page != found["prefix"] + "/" or page != link) else None


def anchor_after(page: str, link: str) -> str:
    """The rest of a link to the page, which may be a route."""
    return link.removeprefix(page).removeprefix("#").removeprefix("?id=")


def route_prefix(url: str) -> str:
    """What goes before the route; empty if there is none."""
    found = _ROUTE.match(url)
    return found["prefix"] if found else ""


def with_route_as_path(url: str) -> str:
    """For the rules that go by a URL's path and query."""
    found = _ROUTE.match(url)
    return origin_of(url) + found["route"] if found else url
