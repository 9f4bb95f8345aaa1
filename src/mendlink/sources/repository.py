"""Files as a forge such as GitHub shows them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from mendlink.extract.formats import MARKDOWN, NOTEBOOK, RST, extension_of, format_of
from mendlink.extract.slugs import github_anchors, numbered
from mendlink.model import Content, Reason
from mendlink.sources.files import absolute, ancestors, file_url, is_within, join, parent
from mendlink.sources.project import FOUND, Place, Project

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

_READMES = [f"readme{extension}" for format in (MARKDOWN, RST) for extension in format.extensions]
_OTHER_GENERATORS = {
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
}
_PAGE_ENDINGS = ("", ".html", ".md", ".mdx", ".rst", "/index.html", "/index.md", "/index.mdx", "/README.md")


class Repository(Project):
    """`root` is the top of the git checkout, or without one the folder that was given."""

    kind = "repository"

    def __init__(self, workspace: "Workspace", root: str) -> None:
        super().__init__(workspace, root)
        self._is_checkout = self.files.repository_of(root) == root
        self._mdx_folders: dict[str, bool] = {}
        self._top = absolute(self.settings.root_dir) if self.settings.root_dir else root

    def describe(self) -> str:
        return f"Local links are read as in a repository on GitHub, where / is {self.workspace.named(self._top)}."

    def scope(self, path: str) -> str:
        return parent(path)

    def anchors_in(self, page: str, content: Content) -> Iterator[str]:
        yield from github_anchors(content)
        format = format_of(page)
        if format is RST:
            from docutils.nodes import make_id

            yield from map(make_id, content.ids)
            yield from numbered(make_id(heading.text) or "section" for heading in content.headings)
        if format is NOTEBOOK:
            yield from (heading.text.strip().replace(" ", "-") for heading in content.headings)
        if page.rpartition("/")[2].lower() in _READMES:
            yield from ("readme", "readme-ov-file")

    def locate(self, path: str, link: str) -> Place:
        file = join(self._top if link.startswith("/") else parent(path), link)
        if not self._is_inside(file, path, link):
            detail = "It leads out of the repository, to something that only the host of the repository has."
            return self.unverified(file, detail, Reason.OUTSIDE_PROJECT)
        if place := self._existing(file):
            return place
        working_folder = self.files.working_folder
        # Without git there is no telling whether the folder given is the whole project.
        may_be_part = not self._is_checkout and not self.settings.root_dir and is_within(self.root, working_folder)
        if may_be_part and link.startswith("/") and (place := self._existing(join(working_folder, link))):
            return place
        for module in self._submodules:
            if is_within(file, module) and not self.files.listing(module).files:
                detail = f"It leads into the submodule {self.files.shown(module)}, which is not checked out."
                return self.unverified(file, detail, Reason.OUTSIDE_PROJECT)
        if maker := self._unknown_generator(path, link):
            detail = f"It looks like an address in a site made with {maker}; check the built site."
            return self.unverified(file, detail)
        return self.missing(file)

    def locate_published(self, path: str, route: str) -> Place:
        file = join(self._top, route[len(self.prefix) :])
        candidates = [file.removesuffix(".html") + ending for ending in _PAGE_ENDINGS]
        return next((self.found(page) for page in candidates if self.files.is_file(page)), None) or self.missing(file)

    def _unknown_generator(self, path: str, link: str) -> str | None:
        """The name of a site generator without rules here, if a link that is no file could be a route of its."""
        extension = extension_of(link.rstrip("/"))
        if self.settings.project == "repository" or extension in (".md", ".mdx"):
            return None
        if extension not in ("", ".html") and not link.startswith("/"):
            return None
        folders = [folder for folder in ancestors(parent(path)) if is_within(folder, self.root)]
        # What lies at the top of the repository, such as its README, is not a page of the site.
        for folder in folders if len(folders) > 1 or not self._is_checkout else ():
            listing = self.files.listing(folder)
            for config, name in _OTHER_GENERATORS.items():
                spellings = [config + ending for ending in ("", ".js", ".mjs", ".cjs", ".ts")]
                if config in listing.folders or not listing.files.isdisjoint(spellings):
                    return name
        pages = (join(folder, link) + ending for folder in folders for ending in _PAGE_ENDINGS[1:])
        return "MDX" if self._has_mdx(parent(path)) and any(map(self.files.is_file, pages)) else None

    def _has_mdx(self, folder: str) -> bool:
        if folder not in self._mdx_folders:
            self._mdx_folders[folder] = any(name.endswith(".mdx") for name in self.files.listing(folder).files)
        return self._mdx_folders[folder]

    def _is_inside(self, file: str, path: str, link: str) -> bool:
        if not self._is_checkout:
            known = (
                self.root,
                self._top,
                self.files.working_folder if is_within(path, self.files.working_folder) else "",
            )
            return any(is_within(file, folder) for folder in known if folder) or self._existing(file) is not None
        if link.startswith("/"):
            return is_within(file, self._top)
        # `../../repo/a.md` comes back into the checkout on this machine, but not on the forge.
        depth = parent(path)[len(self.root) :].count("/")
        return is_within(file, self.root) and _climbs(link) <= depth

    def _existing(self, file: str) -> Place | None:
        if self.files.is_file(file):
            return self.found(file)
        if not self.files.is_folder(file):
            return None
        readmes = [name for name in self.files.listing(file).files if name.lower() in _READMES]
        return Place(file_url(file), FOUND, join(file, min(readmes)) if readmes else None)

    @cached_property
    def _submodules(self) -> list[str]:
        try:
            text = self.files.read(join(self.root, ".gitmodules"), 2**20).decode(errors="replace")
        except (OSError, ValueError):
            return []
        return [join(self.root, path.strip()) for path in re.findall(r"(?m)^[ \t]*path[ \t]*=(.+)", text)]


def _climbs(link: str) -> int:
    """How many folders above its start a relative link gets."""
    level = highest = 0
    for name in link.split("/"):
        level += 1 if name == ".." else 0 if name in ("", ".") else -1
        highest = max(highest, level)
    return highest
