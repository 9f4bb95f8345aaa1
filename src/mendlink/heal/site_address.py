"""A site's own address, and the one spelling under which its paths are known. No I/O."""

import re
from typing import Self
from urllib.parse import quote, unquote_to_bytes

from msgspec import Struct

from mendlink import urls
from mendlink.store.records import Site
from mendlink.suggest.address import parse
from mendlink.urls.queries import parameters

# Anybody can forge a Host header, so the pages of a site that has no address are kept under this one. The name
# is a reserved one, and so links to it are never checked.
PLACEHOLDER_ORIGIN = "http://site.invalid"

_SAFE_IN_PATH = "/:@!$&'()*+,;="
_PLAIN_PATH = re.compile(r"[A-Za-z0-9/._-]*")  # Most paths, which have one spelling only.


class SiteAddress(Struct, frozen=True):
    """`names` are the hosts that mean this site. Unless the address `is_stated`, it is a placeholder."""

    origin: str
    names: frozenset[str]
    is_stated: bool

    @classmethod
    def of(cls, site: Site, base_url: str | None = None, upstream: str | None = None) -> Self:
        seeds = site.source_urls
        given = [
            url
            for written in (base_url, site.settings.base_url)
            if urls.is_web(url := urls.serialise(written or "") or "")
        ]
        stated = given + seeds[:1]
        # A site may be swept at an inner address. But one with several hosts is healed one host at a time.
        if given and urls.site_of(given[0]) in map(urls.site_of, seeds):
            stated = given[:1]
        addresses = [*stated, *filter(None, [upstream]), PLACEHOLDER_ORIGIN + "/"]
        return cls(urls.origin_of(addresses[0]), frozenset(map(urls.site_of, addresses)), bool(stated))

    @property
    def origins(self) -> list[str]:
        """All under which the store may know one of its pages."""
        return [origin for name in self.names for origin in origins_of(name)]

    def owns(self, url: str) -> bool:
        return urls.is_web(url) and urls.site_of(url) in self.names

    def key_of(self, url: str) -> str:
        """A link of the site's own without its origin, so that it is the same under each; any other as it is."""
        return "/" + url.split("/", 3)[3] if self.owns(url) else url


def origins_of(name: str) -> list[str]:
    return [f"{scheme}://{www}{name}" for scheme in ("https", "http") for www in ("", "www.")]


def encode_path(path: str | bytes) -> str:
    """A path that has been decoded, encoded again in one way."""
    return quote(path, _SAFE_IN_PATH)


def respell_path(written: str) -> str:
    """A path as it was sent, in the spelling of `encode_path`. A character is a byte."""
    return written if _PLAIN_PATH.fullmatch(written) else encode_path(unquote_to_bytes(written.encode("latin-1")))


def page_key(target: str) -> str:
    """What names a page: its path in one spelling, and its parameters, sorted and without those that track."""
    return without_tracking(target, sort=True)


def without_tracking(target: str, *, sort: bool = False) -> str:
    if _PLAIN_PATH.fullmatch(target):
        return target
    path, mark, _ = target.partition("#")[0].partition("?")
    counted = parameters(target) if mark else []
    query = "&".join(sorted(counted) if sort else counted)
    return encode_path(unquote_to_bytes(path)) + (query and "?" + query)


def as_location(target: str) -> str:
    """A path, with any query and fragment, fit for a header and a server's configuration."""
    return quote(target, _SAFE_IN_PATH + "%?#")


def page_name(key: str) -> str:
    """The same for addresses that differ only in case, extension, slashes or an index file's name."""
    path, mark, query = key.partition("?")
    return parse(path).key + mark + query
