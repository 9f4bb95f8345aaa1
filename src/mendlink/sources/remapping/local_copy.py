"""The local file that a web link stands for."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from mendlink.lazy_regex import lazy_regex
from mendlink.sources.files import is_within, join
from mendlink.sources.resolving.location import Location
from mendlink.sources.resolving.model import SiteModel

# GitHub's and GitLab's views, and Gitea's. Gitea says `tag` or `commit` where it means one.
FILE_VIEW = r"(?:-/)?(?:blob|tree|raw)/(?:refs/heads/)?|(?:src|raw|media)/branch/"
RAW_HOST = "raw.githubusercontent.com"
IN_A_FORGE = lazy_regex(rf"/(?:{FILE_VIEW})|//{re.escape(RAW_HOST)}/")


class LocalCopy(NamedTuple):
    """Its anchors are those of `site`, or of a built site at `root`, or else those of a repository there."""

    location: Location
    root: str
    is_built: bool
    site: SiteModel | None = None
    is_assumed: bool = False  # It is a source, and how that is published at the link's address is only assumed.
    branch: str = ""  # The one that the link names, for which the work tree stands.
    is_text: bool = False  # The forge shows its source, which has no anchors.


def file_below(folder: str, escaped: str) -> str | None:
    """None if the path leads out of the folder, as one with `..%2F` may."""
    file = join(folder, unquote(escaped, errors="replace"))
    return file if is_within(file, folder) else None


def without_scheme(url: str) -> str:
    """Its host and path: people link to a site with either scheme, and a file is the same under any query."""
    return url.partition("#")[0].partition("?")[0].partition("://")[2]
