"""The file system, asked once a folder.

A path is a string: absolute, normalised, with `/` on every system. Names are compared exactly, also where the system
ignores letter case, because the server or the forge that the files are meant for does not.
"""

import io
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from mendlink.extract.decoding import decode
from mendlink.lazy_regex import lazy_regex
from mendlink.vcs.checkout import repository_of

if TYPE_CHECKING:
    from mendlink.vcs.remote import Remote

MAX_SEARCHED_BYTES = 4 * 2**20

_SAFE_IN_URL = lazy_regex(r"[\w/.~@+:=,-]*", re.ASCII)


class FolderListing(NamedTuple):
    """The names in a folder. Links count as what they lead to, and are also in `links`."""

    files: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    links: frozenset[str] = frozenset()
    error: str | None = None

    def is_dangling(self, name: str) -> bool:
        return name in self.links and name not in self.files and name not in self.folders


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(path).replace(os.sep, "/")


def join(folder: str, relative: str) -> str:
    return posixpath.normpath(f"{folder.rstrip('/')}/{relative}")


def parent(path: str) -> str:
    """The folder of a path; the topmost folder is its own parent."""
    folder = path.rpartition("/")[0]
    return folder if "/" in folder else folder + "/"


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, and then each one above it."""
    yield folder
    while (above := parent(folder)) != folder:
        yield (folder := above)


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and (path[len(folder) : len(folder) + 1] in ("", "/") or folder.endswith("/"))


def relative(path: str, folder: str) -> str:
    """A path within a folder, from there; empty for the folder itself."""
    return path[len(folder) :].lstrip("/")


def file_url(path: str) -> str:
    if not _SAFE_IN_URL.fullmatch(path):
        path = quote(path, safe="/!$&'()*+,;=:@[]", errors="surrogateescape")
    return f"file://{path}" if path.startswith("/") else f"file:///{path}"


def path_in(url: str) -> str:
    """The path that `file_url` was given."""
    path = unquote(url.partition("#")[0].removeprefix("file://"), errors="surrogateescape")
    return re.sub(r"^/(?=[A-Za-z]:/)", "", path).rstrip("/") or "/"


class Files:
    def __init__(self) -> None:
        self.working_folder = absolute(".")
        self.aliases: dict[str, str] = {}  # How to show paths that stand for no file.
        self.listing = cache(_list)
        self._real_folders = set(ancestors(self.working_folder))
        self._folded, self._shown_start = cache(self._fold_names), cache(self._start_of_shown_paths)
        self.repository_of = cache(repository_of)
        self.remote_of = cache(_remote_of)

    def trust(self, folder: str) -> None:
        """Take a folder that the user named to exist, however its letters are cased and whoever may list its parent."""
        self._real_folders.update(ancestors(folder))

    def is_file(self, path: str) -> bool:
        folder = parent(path)
        return path.rpartition("/")[2] in self.listing(folder).files and self.is_folder(folder)

    def first_file(self, paths: Iterable[str]) -> str | None:
        return next(filter(self.is_file, paths), None)

    def is_folder(self, path: str) -> bool:
        if path in self._real_folders:
            return True
        for folder in ancestors(path):
            if folder in self._real_folders:
                break
            if folder.rpartition("/")[2] not in self.listing(parent(folder)).folders:
                return False
        self._real_folders.add(path)
        return True

    def in_other_case(self, path: str) -> str | None:
        """The path that exists and differs from this one only in letter case."""
        folder = next((above for above in ancestors(path) if above in self._real_folders), None)
        if folder is None or folder == path:
            return None
        for name in relative(path, folder).split("/"):
            if name.casefold() not in self._folded(folder):
                return None
            folder = join(folder, self._folded(folder)[name.casefold()])
        return None if folder == path else folder

    def _fold_names(self, folder: str) -> dict[str, str]:
        return {name.casefold(): name for name in sorted(self.listing(folder).files | self.listing(folder).folders)}

    def read(self, path: str, limit: int) -> bytes:
        """Raises OSError, or ValueError past the limit."""
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            # A device has no size, and may have no end.
            data = b"" if size > limit else file.readall() if size else io.BufferedReader(file).read(limit + 1)
        if max(size, len(data)) > limit:
            raise ValueError(f"it is larger than the limit of {limit >> 20} MB")
        return data

    def text(self, path: str, limit: int = MAX_SEARCHED_BYTES) -> str:
        """Empty if the file is missing, unreadable or too large."""
        try:
            return decode(self.read(path, limit)).text if self.is_file(path) else ""
        except (OSError, ValueError):
            return ""

    def shown_folder(self, folder: str) -> str:
        """A folder, for use in a sentence."""
        shown = self.shown(folder)
        return "the working folder" if shown == "." else folder if shown.startswith("../..") else shown

    def shown(self, path: str) -> str:
        """A path as reports give it: from the working folder."""
        if path in self.aliases or path == self.working_folder:
            return self.aliases.get(path, ".")
        if is_within(self.working_folder, path):
            return "/".join(".." for _ in relative(self.working_folder, path).split("/"))
        shown = self._shown_start(parent(path)) + path.rpartition("/")[2]
        return shown if shown.isascii() else shown.encode(errors="surrogateescape").decode(errors="replace")

    def _start_of_shown_paths(self, folder: str) -> str:
        try:
            return (os.path.relpath(folder, self.working_folder).replace(os.sep, "/") + "/").removeprefix("./")
        except ValueError:  # On another drive.
            return folder + "/"


def _remote_of(top: str) -> "Remote | None":
    from mendlink.vcs.remote import remote_of  # It imports subprocess, which most runs never need.

    return remote_of(top)


def _list(folder: str) -> FolderListing:
    files, folders, links = set(), set(), set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                is_link = entry.is_symlink()
                if is_link:
                    links.add(entry.name)
                # Unlike the entry's own methods, those of `os.path` say no to a loop of links without raising.
                if os.path.isfile(entry.path) if is_link else entry.is_file():
                    files.add(entry.name)
                elif os.path.isdir(entry.path) if is_link else entry.is_dir():
                    folders.add(entry.name)
    except (OSError, ValueError) as error:
        return FolderListing(error=getattr(error, "strerror", None) or str(error))
    return FolderListing(frozenset(files), frozenset(folders), frozenset(links))
