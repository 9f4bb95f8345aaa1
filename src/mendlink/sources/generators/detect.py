"""Looking for site generators' configs: in the folders given, below them, above them and beside them."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import islice

from mendlink.model import Problem
from mendlink.sources.files import Files, ancestors, is_within, join
from mendlink.sources.generator_table import GENERATORS
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles, ScanContext

# Outside a git checkout nothing says where the project ends.
MAX_LEVELS_WITHOUT_GIT = 5
MAX_SIBLINGS = 100


def detect_sites(context: ScanContext, folders: Iterable[str]) -> Iterator[SiteModel | Problem]:
    wanted = [row for row in GENERATORS if row.module and context.settings.project in ("auto", row.kind)]
    for folder in dict.fromkeys(folders) if wanted else ():
        listing = context.files.listing(folder)
        for row in wanted:
            name = next((name for name in row.configs if name in listing.files or name in listing.folders), None)
            if name is None:
                continue
            if row.beside and not any(other.endswith(row.beside) for other in listing.files | listing.folders):
                continue
            site_model, config = import_module(f"{__package__}.{row.module}").site_model, join(folder, name)
            try:
                site: SiteModel | None = site_model(ProjectFiles(context, folder), config)
            except (ValueError, OSError) as error:
                yield Problem(context.files.shown(config), str(error), incomplete=False)
                continue
            if site:
                site.kind, site.generator, site.config_file = row.kind, row.name, site.config_file or config
                yield site


def assumed_vault(context: ScanContext, folder: str) -> SiteModel:
    """For a folder that the `project` setting calls a vault. Many keep their editor's settings out of git."""
    row = next(row for row in GENERATORS if row.kind == context.settings.project)
    site_model = import_module(f"{__package__}.{row.module}").site_model
    site: SiteModel = site_model(ProjectFiles(context, folder), join(folder, row.configs[0]))
    site.kind, site.generator, site.config_file = row.kind, row.name, folder
    return site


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
