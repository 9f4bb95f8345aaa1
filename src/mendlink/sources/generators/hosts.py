"""The redirects that a project tells its host to make: Netlify, Cloudflare Pages, Vercel, Firebase and Apache."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mendlink.sources.files import join
from mendlink.sources.generators.config import ConfigTable, parse_config
from mendlink.sources.generators.tree import Tree
from mendlink.sources.redirects import Redirects, paths_in_redirects_file

_APACHE_REDIRECT = re.compile(r"(?im)^[ \t]*Redirect(?:Permanent|Temp)?[ \t]+(?:(?:30\d|permanent|temp)[ \t]+)?(/\S+)")
_MOVED_FOLDER = re.compile(r"(/(?:[^*:\s]*/)?)\* (/(?:[^*:\s]*/)?):splat")
_EVERY_PATH = re.compile(r"(?:https?://[^/]*)?/?\*")


class HostRules:
    """`more` are paths that have a rule elsewhere."""

    def __init__(self, tree: Tree, folders: Iterable[str], more: Iterable[str] = ()) -> None:
        self._moved_folders: list[tuple[str, str]] = []
        paths = list(more)
        for old, new in (rule for folder in dict.fromkeys(folders) for rule in _rules(tree, folder)):
            if moved := _MOVED_FOLDER.fullmatch(f"{old} {new}"):
                self._moved_folders.append((moved[1], moved[2]))
            # A rule for every path is a fallback page or a move to another host, and says nothing of any one link.
            elif not _EVERY_PATH.fullmatch(old):
                paths.append(old)
        self._redirects = Redirects(paths)

    def __contains__(self, route: str) -> bool:
        return route in self._redirects

    def moved(self, route: str) -> str | None:
        """Where a rule for a whole folder sends a route. That is no proof that anything is there."""
        for old, new in self._moved_folders:
            if (route + "/").startswith(old):
                return new + route[len(old) :]
        return None


def _rules(tree: Tree, folder: str) -> Iterator[tuple[str, str]]:
    for line in tree.text(join(folder, "_redirects")).splitlines():
        yield from ((path, line.split()[1]) for path in paths_in_redirects_file(line))
    yield from ((path, "") for path in _APACHE_REDIRECT.findall(tree.text(join(folder, ".htaccess"))))
    for rule in _config(tree, folder, "netlify.toml").tables("redirects"):
        if rule.text("status") not in ("404", "410"):
            yield rule.text("from"), rule.text("to")
    for config in (_config(tree, folder, "vercel.json"), _config(tree, folder, "firebase.json").table("hosting")):
        for rule in config.tables("redirects") + config.tables("rewrites"):
            yield re.sub(r"(?::\w+[*+]|(?::\w+)?\(\.[*+]\)|\*\*).*", "*", rule.text("source")), ""


def _config(tree: Tree, folder: str, name: str) -> ConfigTable:
    with suppress(ValueError):
        return ConfigTable(parse_config(name, tree.text(join(folder, name))))
    return ConfigTable()
