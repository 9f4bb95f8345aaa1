"""A site's files, read without ever leaving the project."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property

from mendlink.extract.decoding import decode
from mendlink.extract.formats import MAX_DOCUMENT_BYTES
from mendlink.sources.files import Files, absolute, ancestors, is_within, join, parent
from mendlink.sources.walk import MAX_FOLDER_DEPTH, ExclusionRules, parse_rules

MAX_SITE_FILES = 1_000_000


class Tree:
    """`top` is where the project ends: its git checkout, else the working folder, else the site's parent."""

    def __init__(self, files: Files, root: str) -> None:
        self._files = files
        inside = is_within(root, files.working_folder)
        self.top = files.repository_of(root) or (files.working_folder if inside else parent(root))
        self._real_top = absolute(os.path.realpath(self.top))
        self._ignore_rules: dict[str, ExclusionRules] = {}

    def holds(self, path: str) -> bool:
        return "\0" not in path and is_within(absolute(os.path.realpath(path)), self._real_top)

    def text(self, path: str) -> str:
        """Empty if the file is missing, unreadable or outside the project."""
        if not self._files.is_file(path) or not self.holds(path):
            return ""
        try:
            return decode(self._files.read(path, MAX_DOCUMENT_BYTES)).text
        except (OSError, ValueError):
            return ""

    def start_of(self, path: str) -> str:
        """The first few characters of a file."""
        try:
            with open(path, "rb") as file:
                return decode(file.read(64)).text
        except (OSError, ValueError):
            return ""

    def walk(self, top: str, skip: Callable[[str], bool] = lambda path: False) -> Iterator[str]:
        """The files below a folder, but for hidden ones. Generators follow links to folders, so this does too."""
        waiting: list[tuple[str, tuple[str, ...]]] = [(top, ())] if self.holds(top) else []
        left = MAX_SITE_FILES
        while waiting and left > 0:
            folder, followed = waiting.pop()
            listing = self._files.listing(folder)
            left -= 1 + len(listing.files)
            for name in sorted(listing.files | listing.folders):
                path = f"{folder}/{name}"
                if name.startswith(".") or name == "node_modules" or skip(path):
                    continue
                if name in listing.files:
                    yield path
                elif name in listing.links:
                    real = os.path.realpath(path)
                    if self.holds(path) and real not in followed and not is_within(os.path.realpath(folder), real):
                        waiting.append((path, (*followed, real)))
                elif path.count("/") - top.count("/") <= MAX_FOLDER_DEPTH:
                    waiting.append((path, followed))

    def texts(self, top: str, endings: tuple[str, ...]) -> str:
        """All the text of some files, to search for what a template or a plugin speaks of."""
        return "\n".join(self.text(path) for path in self.walk(top) if path.endswith(endings))

    def why_absent(self, path: str) -> str | None:
        """The reason to expect that a missing file is there when the site is built."""
        for module in self._submodules:
            if is_within(path, module) and not self._files.listing(module).files:
                return f"The submodule {self._files.shown(module)} is not checked out"
        for folder in ancestors(parent(path)):
            if not is_within(folder, self.top):
                break
            listing, name = self._files.listing(folder), path[len(folder) :].lstrip("/").partition("/")[0]
            if name in listing.links and name not in listing.files | listing.folders:
                return f"The link {self._files.shown(join(folder, name))} leads to something that a build may make"
            if ".gitignore" in listing.files:
                if folder not in self._ignore_rules:
                    self._ignore_rules[folder] = parse_rules(folder, self.text(join(folder, ".gitignore")).splitlines())
                if self._ignore_rules[folder].verdict(path, False):
                    return f"git ignores {self._files.shown(path)}, so a build step may make it"
        return None

    @cached_property
    def _submodules(self) -> list[str]:
        paths = re.findall(r"(?m)^[ \t]*path[ \t]*=(.+)", self.text(join(self.top, ".gitmodules")))
        return [join(self.top, path.strip()) for path in paths]
