"""Naming files and pages, so that a report reads the same on every machine."""

import contextlib
import os
import posixpath
import re
from urllib.parse import unquote

from mendlink.lazy_regex import lazy_regex
from mendlink.model import Occurrence
from mendlink.urls import is_web
from mendlink.vcs.checkout import repository_of

_FILE_URL = lazy_regex(r"file://(/[^?#]*)(.*)", re.DOTALL)


def place(occurrence: Occurrence) -> str:
    """`docs/a.md:3:9`. A page's address is followed by a space, so that it can still be clicked."""
    if occurrence.line < 1:
        return occurrence.source
    if is_web(occurrence.source):
        return f"{occurrence.source} line {occurrence.line}"
    return f"{occurrence.source}:{occurrence.line}:{occurrence.column}"


def split_file_url(url: str) -> tuple[str, str] | None:
    """A local target's absolute path, and its query and fragment; None for any other URL."""
    found = _FILE_URL.fullmatch(url)
    if not found:
        return None
    path = unquote(found[1], errors="surrogateescape")
    return os.path.normpath(path[1:] if os.name == "nt" else path), unquote(found[2])


def relative(path: str, folder: str) -> str:
    """A path from a folder, with forward slashes."""
    with contextlib.suppress(ValueError):  # There is no way from one drive to another.
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def shown(url: str, folder: str = os.curdir) -> str:
    """A link for people: a local target as a path from `folder`, anything else as it is."""
    local = split_file_url(url)
    return relative(local[0], folder) + local[1] if local else url


class Checkout:
    """Names sources from the top of the repository, as CI systems do, whichever folder the check ran in."""

    def __init__(self) -> None:
        self.top = repository_of(os.curdir) or os.getcwd()
        self._way_down = relative(os.curdir, self.top)

    def name(self, source: str) -> str:
        if os.path.isabs(source):
            return relative(source, self.top)
        return posixpath.normpath(posixpath.join(self._way_down, source.replace(os.sep, "/")))
