"""The local file that a web link stands for."""

from typing import NamedTuple
from urllib.parse import unquote

from mendlink.sources.files import is_within, join
from mendlink.sources.resolving.location import Location


class LocalCopy(NamedTuple):
    """Its anchors are those of a built site at `root`, or else those of a repository there."""

    location: Location
    root: str
    is_built: bool


def file_below(folder: str, escaped: str) -> str | None:
    """None if the path leads out of the folder, as one with `..%2F` may."""
    file = join(folder, unquote(escaped, errors="replace"))
    return file if is_within(file, folder) else None


def without_scheme(url: str) -> str:
    """Its host and path: people link to a site with either scheme, and a file is the same under any query."""
    return url.partition("#")[0].partition("?")[0].partition("://")[2]
