"""Redirects in a generator's config. Next.js, Mintlify and VitePress write paths as Vercel does."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from mendlink.hosting.configs import rules_in
from mendlink.hosting.redirects import RedirectRule
from mendlink.sources.files import join
from mendlink.sources.generators.bundled.modules import Modules

_PATH = re.compile(r"""(?<![^\s"'`])(/[^\s"'`:*(]{1,300}+)([:*(]?)""")


def redirect_rules(pairs: Iterable[tuple[object, object]], file: str, kind: str = "redirects") -> list[RedirectRule]:
    """From sources and destinations. A parameter's own pattern, as in `:lang(en|fr)`, is taken to match any name."""
    rules = [
        {
            "source": re.sub(r"(:\w+)\((?!\.[*+]\))[^()]*\)", r"\1", source),
            "destination": to if isinstance(to, str) else "",
        }
        for source, to in pairs
        if isinstance(source, str)
    ]
    return [rule._replace(file=file) for rule in rules_in("vercel.json", json.dumps({kind: rules}))]


class RoutingCode:
    """Code that may redirect: files whose names start so or speak of redirects, and those that they import."""

    def __init__(self, modules: Modules, *starts: str) -> None:
        self._modules, self._starts = modules, starts

    def names(self, route: str) -> bool:
        """Whether it has the route, or a pattern for a folder around it."""
        paths, folders = self._paths
        return route.rstrip("/") in paths or (route + "/").startswith(folders)

    @cached_property
    def _paths(self) -> tuple[set[str], tuple[str, ...]]:
        project = self._modules.project
        folders = [project.path(name) for name in ("", "src", "lib")]
        files = ((folder, name) for folder in folders for name in sorted(project.files.listing(folder).files))
        code = self._modules.code(
            *(join(*file) for file in files if file[1].startswith(self._starts) or "redirect" in file[1].lower())
        )
        found = _PATH.findall(code)
        return {path.rstrip("/") for path, mark in found if not mark}, tuple({path for path, mark in found if mark})
