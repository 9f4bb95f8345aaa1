"""Where generators write a site unless they are told otherwise, for the hint that gives the `--built` command."""

import shlex
from collections.abc import Sequence

from mendlink.sources import folder_names
from mendlink.sources.files import ancestors, is_within, join, parent
from mendlink.sources.generator_table import unknown_generator_in
from mendlink.sources.workspace import Workspace

# From the folder of the generator's config.
_GENERATORS_BY_OUTPUT = {
    "site": ("MkDocs",),
    "book": ("mdBook",),
    "build": ("Docusaurus", "Docusaurus 1", "SvelteKit", "Documenter"),
    "public": ("Hugo", "Gatsby", "Hexo", "Quartz", "Zola"),
    "_site": ("Jekyll", "Eleventy", "DocFX", "Quarto"),
    "_build/html": ("Sphinx", "Jupyter Book", "MyST"),
    ".vitepress/dist": ("VitePress",),
    ".vuepress/dist": ("VuePress",),
    "dist": ("Astro", "Starlight"),
    "out": ("Next.js", "Nextra", "Fumadocs"),
    ".output/public": ("Nuxt",),
    "doc_build": ("Rspress",),
    "output": ("Pelican",),
    "_book": ("GitBook", "bookdown"),
    "build/site": ("Antora",),
    "docs": ("pkgdown",),
    ".retype": ("Retype",),
}
_OUTPUT_OF = {name: folder for folder, names in _GENERATORS_BY_OUTPUT.items() for name in names}
_OTHERS = (*sorted(folder_names.OUTPUT), "public", "site", "_build/html", "build/html", "../build/html")


def built_command(workspace: Workspace, inputs: Sequence[str], source: str) -> str:
    """The command that settles the links of this document. It says OUTPUT where the folder cannot be told."""
    files, site = workspace.files, workspace.site_of(source)
    root, name = site.project.root, site.generator
    for folder in () if name else ancestors(parent(source)):
        if is_within(folder, site.project.top) and (found := unknown_generator_in(files, folder)):
            root, name = parent(join(folder, found.config)), found.generator.name
            break
    usual = [join(root, _OUTPUT_OF[name])] if name in _OUTPUT_OF else []
    folders = (each for each in [*usual, *(join(root, other) for other in _OTHERS)] if not is_within(source, each))
    there = (folder for folder in folders if files.is_file(join(folder, "index.html")))
    output = next(there, None) or next(iter(usual), None)
    return shlex.join(["mendlink", "check", *inputs, "--built", files.shown(output) if output else "OUTPUT"])
