"""Guesses at what a link means in a site whose generator has no rules here."""

import re
from functools import cache

from mendlink.sources import folder_names
from mendlink.sources.files import ancestors, is_within, join, parent
from mendlink.sources.generator_table import unknown_generator_in
from mendlink.sources.resolving.project_files import ProjectFiles

PAGE_ENDINGS = (".html", ".md", ".mdx", ".rst", "/index.html", "/index.md", "/index.mdx", "/README.md")
# GitHub Pages needs no config, so all that may show is the site's domain or its changes to the theme.
_SIGNS_OF_GITHUB_PAGES = ("CNAME", "assets/css/style.scss")


class SiteGuesses:
    def __init__(self, project: ProjectFiles) -> None:
        self._files, self._root = project.files, project.root
        self._has_mdx = cache(lambda folder: any(name.endswith(".mdx") for name in project.files.listing(folder).files))

    def generator_of(self, path: str) -> str | None:
        # What lies at the top of a checkout, such as its README, is not a page of the site.
        if parent(path) == self._files.repository_of(self._root):
            return None
        found = (unknown_generator_in(self._files, folder) for folder in self.folders_above(path))
        return next((each.generator.name for each in found if each), None)

    def likely_generator(self, path: str, link: str) -> str | None:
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
        tried = (join(top, f"{static}/{name}") for top in self.folders_above(path) for static in folder_names.STATIC)
        return self._files.first_file(tried)

    def folders_above(self, path: str) -> list[str]:
        return [folder for folder in ancestors(parent(path)) if is_within(folder, self._root)]

    def _is_page(self, stem: str) -> bool:
        return any(self._files.is_file(stem + ending) for ending in PAGE_ENDINGS)
