"""The setting `remap`: URL prefixes, and the folders that hold what is published there."""

import os

from mendlink import urls
from mendlink.extract.formats import HTML, format_of
from mendlink.hosting.static_files import files_tried
from mendlink.model import Problem
from mendlink.sources.files import Files, absolute
from mendlink.sources.remapping.local_copy import LocalCopy, file_below, without_scheme
from mendlink.sources.resolving.evidence import FILE_FOUND
from mendlink.sources.resolving.location import Location, found


class RemappedPrefixes:
    def __init__(self, files: Files, remap: dict[str, str]) -> None:
        self._files = files
        self._folders: dict[str, str] = {}
        self.problems: list[Problem] = []
        for prefix, folder in remap.items():
            if os.path.isdir(folder):
                files.trust(absolute(folder))
                self._folders[without_scheme(urls.serialise(prefix) or "").rstrip("/") + "/"] = absolute(folder)
            else:
                message = "remap names it, but there is no such folder"
                self.problems.append(Problem(folder, message, fatal=True, incomplete=False))

    def copy_of(self, url: str) -> LocalCopy | None:
        if not self._folders:
            return None
        address = without_scheme(url)
        prefix = max(filter((address + "/").startswith, self._folders), key=len, default=None)
        if prefix is None or (path := file_below(self._folders[prefix], address[len(prefix) :])) is None:
            return None
        root = self._folders[prefix]
        if file := self._files.first_file(files_tried(path + "/" * (address.endswith("/") or path == root))):
            return LocalCopy(found(file), root, format_of(file) is HTML)
        return LocalCopy(Location(path, FILE_FOUND) if self._files.is_folder(path) else Location(path), root, False)
