"""Zensical builds a site by the rules of MkDocs, from the same settings in a zensical.toml."""

from mendlink.sources.config import ConfigTable

_ON_BY_DEFAULT = ("attr_list", "md_in_html", "toc", "pymdownx.emoji", "pymdownx.smartsymbols", "pymdownx.tabbed")


def as_mkdocs_config(file: ConfigTable) -> ConfigTable:
    project = file.table("project")
    extensions = project.named("markdown_extensions") or dict.fromkeys(_ON_BY_DEFAULT, ConfigTable())
    # TOML makes a table within a table of `pymdownx.snippets`.
    family = extensions.pop("pymdownx", ConfigTable())
    extensions |= {f"pymdownx.{name}": family.table(name) for name in family}
    values = {key: value for key, value in project.values.items() if key != "nav"}  # Only YAML gives its positions.
    return ConfigTable(values | {"markdown_extensions": {name: options.values for name, options in extensions.items()}})
