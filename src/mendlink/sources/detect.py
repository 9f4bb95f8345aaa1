"""Looking for site generators' configs: in the folders given, below them, above them and beside them."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING

from mendlink.model import Problem
from mendlink.sources import generators
from mendlink.sources.files import Files, ancestors, is_within, join
from mendlink.sources.project import Project

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

# Outside a git checkout nothing says where the project ends.
MAX_LEVELS_WITHOUT_GIT = 5
MAX_SIBLINGS = 100


def detect_projects(workspace: "Workspace", folders: Iterable[str]) -> Iterator[Project | Problem]:
    wanted = [row for row in generators.GENERATORS if workspace.settings.project in ("auto", row.kind)]
    for folder in dict.fromkeys(folders) if wanted else ():
        listing = workspace.files.listing(folder)
        for row in wanted:
            config = next((name for name in row.configs if name in listing.files or name in listing.folders), None)
            if config is None:
                continue
            module, _, name = row.project.partition(":")
            kind: type[Project] = getattr(import_module(f"{generators.__name__}.{module}"), name)
            try:
                if project := kind.detect(workspace, folder):
                    yield project
            except (ValueError, OSError) as error:
                yield Problem(workspace.files.shown(join(folder, config)), str(error), incomplete=False)


def folders_around(files: Files, folder: str) -> Iterator[str]:
    """The folder and those above it within the project, each with the folders directly in it."""
    checkout = files.repository_of(folder)
    for above in islice(ancestors(folder), None if checkout else MAX_LEVELS_WITHOUT_GIT + 1):
        if checkout and not is_within(above, checkout):
            return
        yield above
        names = files.listing(above).folders
        if len(names) <= MAX_SIBLINGS and (checkout or above.count("/") > 1):
            yield from (join(above, name) for name in sorted(names) if name not in (".git", "node_modules"))
