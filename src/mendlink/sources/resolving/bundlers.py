"""Stylesheets and pages that are the sources of a bundler such as Vite or webpack, which finds files in more places."""

import re
from collections.abc import Iterator
from functools import cache

from mendlink.sources import folder_names
from mendlink.sources.files import Files, ancestors, is_within, join, parent
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation

_NAME = re.compile(r'"([\w.-]+)"\s*:')


class Bundlers:
    """Each method says why a bundler may find a file that a browser would not, or None. `root` is the project's."""

    def __init__(self, files: Files, root: str) -> None:
        self._files, self._top = files, files.repository_of(root) or root
        self._dependencies = cache(self._read_dependencies)

    def doubt_about_import(self, stylesheet: str, link: str) -> Explanation | None:
        first = link.partition("/")[0]
        packages = list(self._packages_around(stylesheet))
        # Tailwind also comes as a program of its own, which needs no package.json.
        if first == "tailwindcss" or any(first in self._dependencies(folder) for folder in packages):
            return evidence.PACKAGE.named(first)
        if packages and (link.startswith(("~", "@")) or self._files.is_file(join(parent(stylesheet), link + ".css"))):
            return evidence.BUNDLER_ALIAS
        return None

    def doubt_about_address(self, page: str, link: str) -> Explanation | None:
        for package in self._packages_around(page) if link.startswith("/") else ():
            for folder in (join(package, name) for name in ("", *folder_names.STATIC)):
                if self._files.is_file(join(folder, link)):
                    return evidence.PUBLIC_FILE.named(self._files.shown(join(folder, link)))
        return None

    def _packages_around(self, path: str) -> Iterator[str]:
        inside = (folder for folder in ancestors(parent(path)) if is_within(folder, self._top))
        return (folder for folder in inside if "package.json" in self._files.listing(folder).files)

    def _read_dependencies(self, package: str) -> frozenset[str]:
        tables = re.findall(r'[dD]ependencies"\s*:\s*\{([^{}]*)', self._files.text(join(package, "package.json")))
        return frozenset(_NAME.findall(" ".join(tables)))
