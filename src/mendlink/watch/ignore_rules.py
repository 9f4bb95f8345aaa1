"""What a person typed for the ignore list, as a rule that can match the URLs that they mean."""

import re

from mendlink import urls
from mendlink.model import MendlinkError
from mendlink.store.columns import storable
from mendlink.store.records import IgnoreKind, Site
from mendlink.watch.addresses import host_name

MAX_PATTERN = 1_000

_STARTS_LIKE_A_URL = re.compile(r"\*|[a-z][a-z*]*:(?!\d)")


def rule_value(site: Site, kind: IgnoreKind, written: str) -> str:
    value, limit = storable(written).strip(), MAX_PATTERN if kind is IgnoreKind.PATTERN else urls.MAX_URL_LENGTH
    if not 0 < len(value) <= limit:
        raise MendlinkError(f"the {kind} to ignore must have 1 to {limit:,} characters")
    if kind is IgnoreKind.PATTERN:
        return _pattern(value)
    return _link(site, value) if kind is IgnoreKind.LINK else _host(value)


def _pattern(value: str) -> str:
    """A pattern is held against the whole URL, so `/private/*` could match nothing."""
    if "*" not in value:
        return f"*{value}*"
    return value if _STARTS_LIKE_A_URL.match(value) else f"*{value}"


def _link(site: Site, value: str) -> str:
    if urls.has_web_scheme(value):
        return urls.without_credentials(urls.resolve(value).url)
    if value.startswith("/") and site.web_address:
        return urls.without_credentials(urls.resolve(value, site.web_address).url)
    if not _STARTS_LIKE_A_URL.match(value) or value.startswith("*"):
        raise MendlinkError(f"{value[:200]!r} is not a whole address; to ignore all links that hold it, add a pattern")
    return urls.without_credentials(value)


def _host(value: str) -> str:
    name = value.removeprefix("*").removeprefix(".")
    if "*" in name or ("/" in name.rstrip("/") and not urls.has_web_scheme(name)):
        raise MendlinkError(f"{value[:200]!r} is not a host's name; to ignore all links that hold it, add a pattern")
    return host_name(name)
