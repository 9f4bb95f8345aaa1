"""Site generators, whose configs decide what the links in their sources mean. Each is a file and a row here."""

from typing import NamedTuple


class Generator(NamedTuple):
    """`project` is the `module:Class` of a `Project` in this package, imported when a folder holds one of `configs`."""

    kind: str  # The value of the `project` setting.
    configs: tuple[str, ...]  # Names of files or folders.
    project: str


DOCUSAURUS_CONFIGS = tuple(f"docusaurus.config.{ending}" for ending in ("js", "ts", "mjs", "cjs", "mts", "cts"))
HUGO_CONFIGS = tuple(f"{stem}.{ending}" for stem in ("hugo", "config") for ending in ("toml", "yaml", "yml", "json"))
JEKYLL_CONFIGS = ("_config.yml", "_config.yaml", "_config.toml")
MKDOCS_CONFIGS = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml", "zensical.toml")

GENERATORS: tuple[Generator, ...] = (
    Generator("mkdocs", MKDOCS_CONFIGS, "mkdocs.project:MkDocs"),
    Generator("mdbook", ("book.toml",), "mdbook:MdBook"),
    Generator("docusaurus", DOCUSAURUS_CONFIGS, "docusaurus.project:Docusaurus"),
    Generator("hugo", (*HUGO_CONFIGS, "config"), "hugo.project:Hugo"),
    Generator("sphinx", ("conf.py",), "sphinx.project:Sphinx"),
    Generator("jekyll", (*JEKYLL_CONFIGS, "_posts"), "jekyll.project:Jekyll"),
)
