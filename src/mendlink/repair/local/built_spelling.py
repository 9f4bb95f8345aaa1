"""Writing a link in a source so that the build makes the wanted link of it. No I/O.

The build is never run, so only spellings are used whose outcome the built site shows.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from mendlink.repair.local import spelling
from mendlink.repair.local.spelling import Written
from mendlink.sources.built_output.project import is_prose
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.resolving.routes import route_from

OWN_FOLDER = "."  # In place of a folder that links start from: that of each link's source.

_LEAD = re.compile(r"(?:\{\w+\}|\|\w+\||[@~$]\w*(?=/))?/?")
_DOTS = re.compile(r"(?:\.\.?/)*")
_ENDING = re.compile(r"(?:\.[A-Za-z]\w{0,7}|/)$")


class Parts(NamedTuple):
    """An unescaped path. `lead` says where it starts, as `/`, `@/` and `{filename}` do."""

    lead: str
    stem: str
    ending: str

    @classmethod
    def of(cls, link: Written) -> "Parts":
        path = unquote(link.path)
        lead = found[0] if (found := _LEAD.match(path)) else ""
        ending = found[0] if (found := _ENDING.search(path, len(lead))) else ""
        return cls(lead, path[len(lead) :].removesuffix(ending), ending)

    @property
    def names_a_source(self) -> bool:
        return is_prose("name" + self.ending)

    def file_from(self, folder: str, source: str) -> str:
        return join(parent(source) if folder == OWN_FOLDER else folder, self.stem + self.ending)

    def with_path(self, path: str) -> str:
        return self.lead + ("./" if self.stem.startswith("./") and not path.startswith(".") else "") + path


def starts_of(link: Parts, source: str, file: str) -> Iterator[str]:
    """The folders from which a link names this file."""
    name = file if link.ending else posixpath.splitext(file)[0]
    if not link.lead.endswith("/") and link.file_from(OWN_FOLDER, source) == name:
        yield OWN_FOLDER
    if name.endswith(end := f"/{link.stem}{link.ending}"):
        yield name.removesuffix(end)


def by_file(old: Written, folder: str, source: str, file: str) -> Written | None:
    """For a generator that takes such a link for the path of a file, from this folder."""
    link = Parts.of(old)
    if folder != OWN_FOLDER and not is_within(file, folder):
        return None
    path = posixpath.relpath(file, parent(source)) if folder == OWN_FOLDER else relative(file, folder)
    return old.with_path(link.with_path(path if link.ending else posixpath.splitext(path)[0]))


def by_route(old: Written, built: str, here: str, route: str, file: str | None) -> Iterator[tuple[Written, str]]:
    """Links that may lead to `route`, each with what the build will make of it if it treats it as it did `old`.

    That became `built` on the page at `here`. `file` is the source of the target, from the folder of the link's.
    """
    link, made = Parts.of(old), spelling.parse(built)
    became = Parts.of(made)
    stem = became.lead + became.stem
    dots = found[0] if (found := _DOTS.match(link.stem)) and not f"/{stem}".endswith(f"/{link.stem}") else ""
    core = link.stem[len(dots) :]
    if not core or not f"/{stem}".endswith(f"/{core}"):
        return
    start = stem.removesuffix(core)
    base = route_from(here, start or ".")
    dots = dots.removeprefix("./")
    paths = [file.removeprefix(dots)] if file and link.names_a_source and file.startswith(dots) else []
    for each in _forms(route, link):
        path = posixpath.relpath(each, base)
        paths.append(("" if link.lead else "./") if path == "." else path + "/" * each.endswith("/"))
    for path in paths:
        if path.startswith("../") and (link.lead or old.head):
            continue
        is_rewritten = _ending_of(path) == link.ending
        predicted = start + (path.removesuffix(link.ending) + became.ending if is_rewritten else path)
        yield old.with_path(link.with_path(dots + path)), str(made.with_path(predicted)._replace(fragment=None))


def _ending_of(path: str) -> str:
    return found[0] if (found := _ENDING.search(path)) else ""


def _forms(route: str, like: Parts) -> list[str]:
    """The ways to write a route, that most like the old link first."""
    if not route.endswith("/index.html"):
        return [route.removesuffix(".html"), route] if like.ending == "" else [route]
    folder = route.removesuffix("index.html")
    if f"/{like.stem}{like.ending}".endswith("/index.html"):
        return [route]
    return [folder.rstrip("/") or "/", folder] if like.ending == "" else [folder]
