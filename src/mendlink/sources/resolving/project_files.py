"""A project's files, read without ever leaving the project."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from mendlink.extract.decoding import decode
from mendlink.extract.formats import HTML, MAX_DOCUMENT_BYTES, format_of
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.model import Content
from mendlink.settings.check import CheckSettings
from mendlink.sources.config import ConfigTable, parse_config
from mendlink.sources.files import Files, absolute, ancestors, is_within, join, parent
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.bundlers import Bundlers
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.walk import MAX_FOLDER_DEPTH, parse_rules

MAX_SITE_FILES = 1_000_000
MAX_CONFIG_BYTES = 4 * 2**20
_USUAL_FRONT_MATTER_BYTES = 1024


class ScanContext(NamedTuple):
    """What all the projects of one scan share."""

    files: Files
    settings: CheckSettings
    parsed: dict[str, Content | str]  # What is in each file that was read so far, or why it could not be.
    content: Callable[[str], Content | None]  # It reads a file by the rules of that file's own site.


class ProjectFiles:
    """`root` holds the config. `top` is where the project ends: its checkout, the working folder or root's parent."""

    def __init__(self, context: ScanContext, root: str) -> None:
        self.files, self.settings, self._parsed, self.content = context
        self.context, self.root = context, root
        here = self.files.working_folder
        self.top = self.files.repository_of(root) or (here if is_within(root, here) else parent(root))
        self.bundlers = Bundlers(self.files, root)
        self.configs_read: list[str] = []
        self.config_errors: dict[str, str] = {}
        self.ever_had = cache(self._is_in_history)
        self._holds_folder = cache(lambda folder: self.files.is_folder(folder) and self.holds(folder))
        self._real_top = absolute(os.path.realpath(self.top))
        self._ignore_rules = cache(lambda top: parse_rules(top, self.text(join(top, ".gitignore")).splitlines()))

    def path(self, name: str) -> str:
        """For a name in the config, which starts at the root."""
        return join(self.root, name)

    def holds(self, path: str) -> bool:
        return "\0" not in path and is_within(absolute(os.path.realpath(path)), self._real_top)

    def text(self, path: str) -> str:
        """Empty if the file is missing, unreadable or outside the project."""
        return self.files.text(path, MAX_DOCUMENT_BYTES) if self._holds_file(path) else ""

    def _holds_file(self, path: str) -> bool:
        folder, name = parent(path), path.rpartition("/")[2]
        listing = self.files.listing(folder)
        return name in listing.files and (self.holds(path) if name in listing.links else self._holds_folder(folder))

    def read_config(self, path: str, parse: Callable[[str, str], object] = parse_config) -> ConfigTable:
        """A broken config is reported and counts as empty, so that the rest is still checked."""
        try:
            if not self.holds(path):
                raise ValueError("it is outside the project")
            values = parse(path, decode(self.files.read(path, MAX_CONFIG_BYTES)).text)
            if values is not None and not isinstance(values, dict):
                raise ValueError("it is not a table of settings")
            self.configs_read.append(path)
            return ConfigTable(values)
        except (OSError, ValueError) as error:
            self.config_errors[path] = getattr(error, "strerror", None) or str(error)
            return ConfigTable()

    def front_matter(self, path: str) -> ConfigTable:
        content = self._parsed.get(path)
        if isinstance(content, Content) and content.front_matter:
            return ConfigTable(content.front_matter)
        start = self.start_of(path, _USUAL_FRONT_MATTER_BYTES) if self._holds_file(path) else ""
        front = read_front_matter(start)
        return ConfigTable((front if 0 < front.end < len(start) else read_front_matter(self.text(path))).values)

    def may_include(self, path: str) -> bool:
        content = self._parsed.get(path)
        return not isinstance(content, Content) or content.may_include

    def redirecting_page(self, path: str) -> Content | None:
        """The content of an HTML page that has an immediate meta refresh. No other page is parsed to find out."""
        if format_of(path) is not HTML or (path not in self._parsed and "refresh" not in self.files.text(path).lower()):
            return None
        content = self.content(path)
        return content if content and content.redirects_to else None

    def start_of(self, path: str, size: int = 64) -> str:
        """The characters in a file's first bytes."""
        try:
            with open(path, "rb", buffering=0) as file:
                return decode(file.read(size)).text
        except (OSError, ValueError):
            return ""

    def walk(self, top: str, skip: Callable[[str], bool] = lambda path: False) -> Iterator[str]:
        """The files below a folder, but for hidden ones. Generators follow links to folders, so this does too."""
        waiting: list[tuple[str, tuple[str, ...]]] = [(top, ())] if self.holds(top) else []
        left = MAX_SITE_FILES
        while waiting and left > 0:
            folder, followed = waiting.pop()
            listing = self.files.listing(folder)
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
        """All the text of some files, to search for the names that templates or plugins use."""
        return "\n".join(self.text(path) for path in self.walk(top) if path.endswith(endings))

    def why_absent(self, path: str) -> Explanation | None:
        """The reason to expect that a missing file is there when the site is built."""
        if module := self.empty_submodule_of(path):
            return evidence.EMPTY_SUBMODULE.named(module)
        for folder in ancestors(parent(path)):
            if not is_within(folder, self.top):
                break
            listing, name = self.files.listing(folder), path[len(folder) :].lstrip("/").partition("/")[0]
            if listing.is_dangling(name):
                return evidence.SYMLINK_TO_BUILD.named(self.files.shown(join(folder, name)))
            if ".gitignore" in listing.files and self._ignore_rules(folder).ignores(path, False):
                return evidence.GIT_IGNORED.named(self.files.shown(path))
        return None

    def _is_in_history(self, path: str) -> bool:
        """Whether a file or a folder is there, or was in any commit."""
        from mendlink.vcs.history import ever_had

        checkout = self.files.repository_of(self.root)
        return self.files.is_folder(path) or (checkout is not None and ever_had(checkout, path))

    def empty_submodule_of(self, path: str) -> str | None:
        """The name of the submodule that a path leads into, if that is not checked out."""
        around = (module for module in self._submodules if is_within(path, module))
        return next((self.files.shown(module) for module in around if not self.files.listing(module).files), None)

    @cached_property
    def _submodules(self) -> list[str]:
        pattern, folders = re.compile(r"(?m)^[ \t]*path[ \t]*=(.+)"), (self.top, self.root)
        return [join(top, name.strip()) for top in folders for name in pattern.findall(self.text(top + "/.gitmodules"))]
