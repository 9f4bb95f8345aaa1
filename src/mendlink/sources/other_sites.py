"""Documents in a repository that are published by a generator for which there are no rules here."""

import re
from typing import NamedTuple

from mendlink.sources.files import Files, ancestors, is_within, join, parent

PAGE_ENDINGS = (".html", ".md", ".mdx", ".rst", "/index.html", "/index.md", "/index.mdx", "/README.md")

# A file or a folder that gives each away.
_GENERATORS = {
    ".vitepress": "VitePress",
    ".vuepress": "VuePress",
    "astro.config": "Astro",
    "next.config": "Next.js",
    "nuxt.config": "Nuxt",
    "gatsby-config": "Gatsby",
    "svelte.config": "SvelteKit",
    "rspress.config": "Rspress",
    "eleventy.config": "Eleventy",
    ".eleventy": "Eleventy",
    "mint.json": "Mintlify",
    "docs.json": "Mintlify",
    "docfx.json": "DocFX",
    "_sidebar.md": "docsify",
    "_quarto.yml": "Quarto",
    "pelicanconf.py": "Pelican",
    "scaffolds": "Hexo",
    "_toc.yml": "Jupyter Book",
    "myst.yml": "MyST",
    "siteConfig.js": "Docusaurus 1",
    ".gitbook.yaml": "GitBook",
    ".gitbook": "GitBook",
    "book.json": "GitBook",
    ".obsidian": "Obsidian",
    "quartz.config": "Quartz",
    "antora.yml": "Antora",
    "zola.toml": "Zola",
    "_bookdown.yml": "bookdown",
    "_pkgdown.yml": "pkgdown",
    "retype.yml": "Retype",
    "fern.config.json": "Fern",
    "writerside.cfg": "Writerside",
}
_STATIC_FOLDERS = ("public", "static")
_CONFIG_ENDINGS = ("", ".js", ".mjs", ".cjs", ".ts", ".mts")
_CONFIGS = {config + ending: name for config, name in _GENERATORS.items() for ending in _CONFIG_ENDINGS}
_CONFIG_NAMES = frozenset(_CONFIGS)
# GitHub Pages needs no config, so all that may show is the site's domain or its changes to the theme.
_SIGNS_OF_GITHUB_PAGES = ("CNAME", "assets/css/style.scss")


class OtherGenerator(NamedTuple):
    name: str
    config: str

    def __str__(self) -> str:
        return f"{self.name}: {self.config}"


def generator_in(files: Files, folder: str) -> OtherGenerator | None:
    """The generator whose config is in exactly this folder."""
    listing = files.listing(folder)
    if found := (_CONFIG_NAMES & listing.files) | (_CONFIG_NAMES & listing.folders):
        config = min(found, key=list(_CONFIGS).index)
        return OtherGenerator(_CONFIGS[config], config)
    if "website" in listing.folders and files.is_file(join(folder, "website/siteConfig.js")):
        return OtherGenerator("Docusaurus 1", "website/siteConfig.js")
    return None


class OtherSites:
    """`root` is the top of the repository."""

    def __init__(self, files: Files, root: str) -> None:
        self._files, self._root = files, root
        self._mdx_folders: dict[str, bool] = {}

    def generator_of(self, path: str) -> str | None:
        # What lies at the top of a checkout, such as its README, is not a page of the site.
        if parent(path) == self._files.repository_of(self._root):
            return None
        found = (generator_in(self._files, folder) for folder in self.folders_above(path))
        return next((generator.name for generator in found if generator), None)

    def hinted_for(self, path: str, link: str) -> str | None:
        """Without a config: a generator that would make a route of the link, which names a page but for its ending."""
        folders = self.folders_above(path)
        if self._has_mdx(parent(path)) and any(self._is_page(join(folder, link)) for folder in folders):
            return "MDX"
        has_sign = any(self._files.is_file(join(folder, sign)) for folder in folders for sign in _SIGNS_OF_GITHUB_PAGES)
        return "GitHub Pages" if has_sign and self._is_page(join(parent(path), link.removesuffix(".html"))) else None

    def works_as_address(self, path: str, link: str) -> bool:
        """Whether a relative link leads somewhere if each page `a.md` is published as `a/`, `a` or `a.html`."""
        stem = path.rpartition(".")[0]
        starts = [parent(path)] if stem.endswith(("/index", "/_index", "/README")) else [parent(path), stem]
        tried = (join(start, link.removesuffix(".html")) for start in starts)
        return any(self._files.is_file(f) or self._is_page(f) or self._files.is_file(f + "/_index.md") for f in tried)

    def asset_for(self, path: str, link: str) -> str | None:
        """The static file that a link names if it climbs to the root of the site."""
        name = re.sub(r"^(?:\.{0,2}/)+", "", link)
        tried = (join(folder, f"{static}/{name}") for folder in self.folders_above(path) for static in _STATIC_FOLDERS)
        return next(filter(self._files.is_file, tried), None)

    def folders_above(self, path: str) -> list[str]:
        return [folder for folder in ancestors(parent(path)) if is_within(folder, self._root)]

    def _is_page(self, stem: str) -> bool:
        return any(self._files.is_file(stem + ending) for ending in PAGE_ENDINGS)

    def _has_mdx(self, folder: str) -> bool:
        if folder not in self._mdx_folders:
            self._mdx_folders[folder] = any(name.endswith(".mdx") for name in self._files.listing(folder).files)
        return self._mdx_folders[folder]
