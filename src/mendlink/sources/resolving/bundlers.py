"""Stylesheets and pages that are the sources of a bundler such as Vite or webpack, which finds files in more places."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from mendlink.lazy_regex import lazy_regex
from mendlink.sources import folder_names
from mendlink.sources.files import Files, ancestors, is_within, join, parent, relative
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation

MAX_CONFIGS = 20

_CONFIG_FOLDERS = ("", "config", "build", "webpack", "scripts")
_CONFIG = r"(?i)package\.json|angular\.json|(?:.*[._-])?"
_CONFIG += r"(?:webpack|rspack|rsbuild|rollup|vite|esbuild|gulpfile|gruntfile|build)\b.*\.[cm]?[jt]s"
# `template: "a"`, `from: path.resolve(__dirname, "a")`, `gulp.src(["a"])`, `copyFileSync("a"`, `cp -r a`
_COPIED = (
    r"""(?:\b(?:template|from|src|index|patterns|copy\w{0,8}|cp\w{0,4})["']?\s?[:(][^"'`;{}]{0,80}["'`](?:\$\{\w+\}/)?"""
    r"|\b(?:cp|cpx|ncp|copyfiles|copy)(?: -\w+(?: \d)?){0,5} \W{0,2}?)([\w.*][\w./*{},-]{0,200})"
)
_NAME = lazy_regex(r'"([\w.-]+)"\s*:')


class Bundlers:
    """Each method says why a bundler may find a file that a browser would not, or None. `root` is the project's."""

    def __init__(self, files: Files, root: str) -> None:
        self._files, self._top = files, files.repository_of(root) or root
        self._dependencies, self._configs = cache(self._read_dependencies), cache(self._read_configs)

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

    def doubt_about_copy(self, page: str) -> Explanation | None:
        """A page that a bundler takes as a template, or copies, is served from the output folder."""
        for package in self._packages_around(page):
            name = relative(page, package)
            for config, text in self._configs(package).items():
                named = (each.removeprefix("./") for each in re.findall(_COPIED, text))
                if any(_covers(pattern, name) for pattern in named):
                    return evidence.BUNDLED.named(self._files.shown(config))
        return None

    def _read_configs(self, package: str) -> dict[str, str]:
        folders = [join(package, name) for name in _CONFIG_FOLDERS]
        names = (join(folder, name) for folder in folders for name in sorted(self._files.listing(folder).files))
        configs = [path for path in names if re.fullmatch(_CONFIG, path.rpartition("/")[2])]
        return {path: self._files.text(path) for path in configs[:MAX_CONFIGS]}

    def _packages_around(self, path: str) -> Iterator[str]:
        inside = (folder for folder in ancestors(parent(path)) if is_within(folder, self._top))
        return (folder for folder in inside if "package.json" in self._files.listing(folder).files)

    def _read_dependencies(self, package: str) -> frozenset[str]:
        tables = re.findall(r'[dD]ependencies"\s*:\s*\{([^{}]*)', self._files.text(join(package, "package.json")))
        return frozenset(_NAME.findall(" ".join(tables)))


def _covers(pattern: str, name: str) -> bool:
    """Whether a path or a glob in a config stands for this page. Only a part of a path that is joined is known."""
    glob = re.sub(r"\{[^{}]*\}", "*", pattern.replace("**/", "*")).rstrip("/")
    return any(fnmatchcase(name, each) for each in (glob, f"{glob}/*", f"*/{glob}"))
