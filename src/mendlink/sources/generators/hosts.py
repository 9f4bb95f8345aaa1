"""The redirects that a project tells its host to make: Netlify, Cloudflare Pages, Vercel, Firebase and Apache."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from mendlink.sources.files import join
from mendlink.sources.generators.config import Options, parse_config
from mendlink.sources.generators.tree import Tree
from mendlink.sources.redirects import Redirects, paths_in_redirects_file

_APACHE_REDIRECT = re.compile(r"(?im)^[ \t]*Redirect(?:Permanent|Temp)?[ \t]+(?:(?:30\d|permanent|temp)[ \t]+)?(/\S+)")


def host_redirects(tree: Tree, folders: Iterable[str], more: Iterable[str] = ()) -> Redirects:
    paths = [*more, *(path for folder in dict.fromkeys(folders) for path in _paths(tree, folder))]
    # A rule for every path is a fallback page or a move to another host, and says nothing of any one link.
    return Redirects(path for path in paths if not re.fullmatch(r"(?:https?://[^/]*)?/?\*", path))


def _paths(tree: Tree, folder: str) -> Iterator[str]:
    yield from paths_in_redirects_file(tree.text(join(folder, "_redirects")))
    yield from _APACHE_REDIRECT.findall(tree.text(join(folder, ".htaccess")))
    for rule in _config(tree, folder, "netlify.toml").tables("redirects"):
        if rule.text("status") not in ("404", "410"):
            yield rule.text("from")
    for config in (_config(tree, folder, "vercel.json"), _config(tree, folder, "firebase.json").table("hosting")):
        for rule in config.tables("redirects") + config.tables("rewrites"):
            yield re.sub(r"(?::\w+[*+]|(?::\w+)?\(\.[*+]\)|\*\*).*", "*", rule.text("source"))


def _config(tree: Tree, folder: str, name: str) -> Options:
    with suppress(ValueError):
        return Options(parse_config(name, tree.text(join(folder, name))))
    return Options()
