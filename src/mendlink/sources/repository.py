"""Files as a forge such as GitHub shows them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from mendlink.extract.formats import MARKDOWN, MDX, NOTEBOOK, RST, extension_of, format_of
from mendlink.extract.slugs import github_anchors, numbered
from mendlink.model import Content, Finding, Reason
from mendlink.sources.files import absolute, file_url, is_within, join, parent
from mendlink.sources.other_sites import PAGE_ENDINGS, OtherSites
from mendlink.sources.project import ADVICE, FOUND, Place, Project

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

_READMES = [f"readme{extension}" for format in (MARKDOWN, RST) for extension in format.extensions]
# GitHub shows these in an issue or a pull request, where `../blob/main/a.md` starts from the address of that.
_TEMPLATE = re.compile(r"(?i)/(?:issue|pull_request)_template(?:/[^/]+|\.md)$")
_PART_OF_THE_FORGE = re.compile(r"\.\./(?:blob|tree|raw|issues|pulls?|wiki|releases|discussions|labels|security)\b")


class Repository(Project):
    """`root` is the top of the git checkout, or without one the folder that was given."""

    kind = "repository"

    def __init__(self, workspace: "Workspace", root: str) -> None:
        super().__init__(workspace, root)
        self._is_checkout = self.files.repository_of(root) == root
        self._other_sites = OtherSites(self.files, root)
        self._loose_anchors: dict[str, set[str]] = {}
        self._top = absolute(self.settings.root_dir) if self.settings.root_dir else root

    def describe(self) -> str:
        return f"Local links are read as in a repository on GitHub, where / is {self.workspace.named(self._top)}."

    def scope(self, path: str) -> str:
        return path if _is_readme(path) or _TEMPLATE.search(path) or self._is_for_a_site(path) else parent(path)

    def _is_for_a_site(self, path: str) -> bool:
        """Front matter with a title is written for a generator, whose config may be in another repository."""
        content = self.workspace.content(path) if format_of(path) in (MARKDOWN, MDX) else None
        return content is not None and "title" in content.front_matter

    def _publisher_of(self, path: str) -> str | None:
        return self._other_sites.generator_of(path) or ("A site generator" if self._is_for_a_site(path) else None)

    def anchors_in(self, page: str, content: Content) -> Iterator[str]:
        yield from github_anchors(content)
        format = format_of(page)
        if format is RST:
            from docutils.nodes import make_id

            yield from map(make_id, content.ids)
            yield from numbered(make_id(heading.text) or "section" for heading in content.headings)
        if format is NOTEBOOK:
            yield from (heading.text.strip().replace(" ", "-") for heading in content.headings)
        if _is_readme(page):
            yield from ("readme", "readme-ov-file")

    def locate(self, path: str, link: str) -> Place:
        file = join(self._top if link.startswith("/") else parent(path), link)
        if not self._is_inside(file, path, link) or (_PART_OF_THE_FORGE.match(link) and _TEMPLATE.search(path)):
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
        return self._in_a_site(path, link, file) or self.missing(file)

    def locate_published(self, path: str, route: str) -> Place:
        file = join(self._top, route[len(self.prefix) :])
        candidates = [file.removesuffix(".html") + ending for ending in ("", *PAGE_ENDINGS)]
        return next((self.found(page) for page in candidates if self.files.is_file(page)), None) or self.missing(file)

    def missing_anchor(self, page: str, anchor: str) -> Finding:
        finding = super().missing_anchor(page, anchor)
        if self.settings.project == "repository" or finding.reason is not Reason.MISSING_ANCHOR:
            return finding
        if generator := self._publisher_of(page):
            if page not in self._loose_anchors:
                self._loose_anchors[page] = set(map(_letters, self.anchors(page)))
            if _letters(anchor) in self._loose_anchors[page]:
                return Finding(Reason.GENERATED, f"{generator} may spell a heading's anchor as #{anchor}{ADVICE}")
        return finding

    def _in_a_site(self, path: str, link: str, file: str) -> Place | None:
        """What can be said for a link that is no file, if the document is part of a site."""
        if self.settings.project == "repository":
            return None
        generator, extension = self._other_sites.generator_of(path), extension_of(link.rstrip("/"))
        if extension in (".md", ".mdx"):
            # Most start `/` at the folder of their pages; docsify starts every link there.
            starts_at_the_top = generator and (link.startswith("/") or generator == "docsify")
            folders = self._other_sites.folders_above(path) if starts_at_the_top else ()
            return next(filter(None, (self._existing(join(folder, link)) for folder in folders)), None)
        if not link.startswith("/") and self._is_for_a_site(path) and self._other_sites.works_as_address(path, link):
            return self.generated(file, "It is right in a site made from these pages, though not on GitHub")
        publisher = None if _is_readme(path) else self._publisher_of(path)
        if publisher and (asset := self._other_sites.asset_for(path, link)):
            return self.generated(file, f"{publisher} may publish {self.files.shown(asset)} at this address")
        if extension not in ("", ".html") and not link.startswith("/"):
            return None
        if maker := generator or self._other_sites.hinted_for(path, link):
            return self.generated(file, f"It looks like an address in a site made with {maker}")
        if self._may_be_an_address(path, link):
            return self.generated(file, "It may be right once this file is part of a site")
        return None

    def _may_be_an_address(self, path: str, link: str) -> bool:
        """Whether a link is right once its document is in a site: one of this checkout's, or with none, any."""
        sites = self.workspace.generators
        if not link.startswith("/"):
            return (
                link.startswith("../")
                and link.endswith(".html")
                and re.sub(r"^(?:\.\./)+", "/", link) in self._published
            )
        if not self._is_for_a_site(path):
            # A component or a template may show a file that is no page, though hardly a README.
            around = (site for site in sites if is_within(parent(parent(path)), site.root) and not _is_readme(path))
            sites = [site for site in around if "/." not in path[len(site.root) :]]
        elif not sites:
            return not self.settings.root_dir and (link.endswith("/") or extension_of(link) in ("", ".html"))
        return any(not site.locate_published(path, link).is_missing for site in sites)

    @cached_property
    def _published(self) -> set[str]:
        """The pages of the generated sites, each from the root of its site."""
        return {"/" + at[len(site.prefix) :] for site in self.workspace.generators for at in site.pages()}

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


def _is_readme(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _READMES


def _letters(anchor: str) -> str:
    return re.sub(r"[\W_]", "", anchor.lower())


def _climbs(link: str) -> int:
    """How many folders above its start a relative link gets."""
    level = highest = 0
    for name in link.split("/"):
        level += 1 if name == ".." else 0 if name in ("", ".") else -1
        highest = max(highest, level)
    return highest
