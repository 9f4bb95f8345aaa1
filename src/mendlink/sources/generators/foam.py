"""Foam: a wikilink finds a file by the end of its path, or a folder's index; Markdown links are plain paths."""

from mendlink.extract.slugs import github_slug
from mendlink.sources.generators.vault import Vault, VaultRules
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles

# Foam's preview finds a heading by its slug.
_RULES = VaultRules(heading_key=github_slug, index_names=("index.md", "readme.md"), uses_definitions=True)


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    settings = project.text(f"{config_file}/settings.json") + project.text(f"{config_file}/extensions.json")
    is_foam = config_file.endswith(".foam") or '"foam.' in settings or project.files.is_file(f"{config_file}/foam.json")
    has_obsidian = ".obsidian" in project.files.listing(project.root).folders and project.settings.project == "auto"
    return Vault(project, _RULES).site if is_foam and not has_obsidian else None
