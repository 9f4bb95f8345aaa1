"""Redirects in a generator's config. Next.js, Mintlify and VitePress write paths as Vercel does."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from mendlink.hosting.configs import rules_in
from mendlink.hosting.redirects import RedirectRule
from mendlink.sources.config import COMPUTED, ConfigTable
from mendlink.sources.files import join
from mendlink.sources.generators.bundled.modules import Modules
from mendlink.sources.generators.bundled.navigation import tables_in, values_in

_PATH = re.compile(r"""(?<![^\s"'`])/[^\s"'`]{1,300}+""")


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
    """Code that may redirect in ways that are not read: middleware, a config, and files that speak of redirects."""

    def __init__(self, modules: Modules, config_file: str | None, config: ConfigTable) -> None:
        self._modules, self._config_file, self._config = modules, config_file, config

    def names(self, route: str) -> bool:
        """Whether it has the route, or a pattern for a folder around it."""
        paths, folders = self._paths
        return route.rstrip("/") in paths or (route + "/").startswith(folders)

    @cached_property
    def _paths(self) -> tuple[set[str], tuple[str, ...]]:
        project, code = self._modules.project, self._modules.code
        folders = [project.path(name) for name in ("", "src", "lib")]
        files = [join(folder, name) for folder in folders for name in sorted(project.files.listing(folder).files)]
        lists = [file for file in files if "redirect" in file.rpartition("/")[2].lower()]
        middleware = [file for file in files if re.search(r"/(?:middleware|proxy)\.\w+$", file)]
        # What could be read as data has been judged as such.
        rules = {key: self._config.get(key) for key in ("redirects", "rewrites")}
        if self._config_file and COMPUTED in values_in(rules):
            lists.append(self._config_file)
        tables = tables_in(dict(self._config.values))
        known = {text for table in tables for text in [*table, *table.values()] if isinstance(text, str)}
        paths = set(_PATH.findall(code(*lists))) - known
        # The patterns of middleware only say where it runs.
        exact = {path.rstrip("/") for path in [*paths, *_PATH.findall(code(*middleware))]}
        return exact, tuple({start[1] for path in paths if (start := re.match(r"(/[^:*(]+)[:*(]", path))})
