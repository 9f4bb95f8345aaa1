"""Obsidian: a link of either syntax finds a file by the end of its path, and a heading by its words."""

import re

from mendlink.sources.generators.vault import Vault, VaultRules
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles


def site_model(project: ProjectFiles, config_file: str) -> SiteModel:
    def setting(file: str, key: str) -> list[str]:
        path = f"{config_file}/{file}"
        names = project.read_config(path).texts(key) if project.text(path).strip() else []
        return [name for name in names if name.strip("./")]

    templates = setting("templates.json", "folder") + setting(
        "plugins/templater-obsidian/data.json", "templates_folder"
    )
    rules = VaultRules(
        heading_key=_heading_key,
        templates=templates,
        attachments=setting("app.json", "attachmentFolderPath"),
        markdown_links_by_name=True,
        has_comments=True,
    )
    return Vault(project, rules).site


def _heading_key(text: str) -> str:
    return " ".join(re.sub(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""", " ", text).lower().split())
