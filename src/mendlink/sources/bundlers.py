"""Stylesheets and pages that are the sources of a bundler such as Vite or webpack, which finds files in more places."""

import re
from collections.abc import Iterator

from mendlink.sources.files import Files, ancestors, is_within, join, parent

MAX_MANIFEST_BYTES = 4 * 2**20

_PUBLIC_FOLDERS = ("", "public", "static")
_NAME = re.compile(r'"([\w.-]+)"\s*:')


class Bundlers:
    """Each method says why a bundler may find a file that a browser would not, or None. `root` is the project's."""

    def __init__(self, files: Files, root: str) -> None:
        self._files, self._top = files, files.repository_of(root) or root
        self._names: dict[str, frozenset[str]] = {}

    def import_in(self, stylesheet: str, link: str) -> str | None:
        first = link.partition("/")[0]
        packages = list(self._packages_around(stylesheet))
        # Tailwind also comes as a program of its own, which needs no package.json.
        if first == "tailwindcss" or any(first in self._named_by(folder) for folder in packages):
            return f"It names the package {first}, which a bundler finds"
        if packages and (link.startswith(("~", "@")) or self._files.is_file(join(parent(stylesheet), link + ".css"))):
            return "It is written for a bundler, which has aliases and fills in extensions"
        return None

    def address_in(self, page: str, link: str) -> str | None:
        for package in self._packages_around(page) if link.startswith("/") else ():
            for folder in (join(package, name) for name in _PUBLIC_FOLDERS):
                if self._files.is_file(join(folder, link)):
                    return f"A bundler may publish {self._files.shown(join(folder, link))} at this address"
        return None

    def _packages_around(self, path: str) -> Iterator[str]:
        inside = (folder for folder in ancestors(parent(path)) if is_within(folder, self._top))
        return (folder for folder in inside if "package.json" in self._files.listing(folder).files)

    def _named_by(self, package: str) -> frozenset[str]:
        if package not in self._names:
            try:
                text = self._files.read(join(package, "package.json"), MAX_MANIFEST_BYTES).decode(errors="replace")
            except (OSError, ValueError):
                text = ""
            tables = re.findall(r'[dD]ependencies"\s*:\s*\{([^{}]*)', text)
            self._names[package] = frozenset(_NAME.findall(" ".join(tables)))
        return self._names[package]
