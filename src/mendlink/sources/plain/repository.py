"""Files as a forge such as GitHub shows them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from mendlink.extract.formats import ASCIIDOC, MARKDOWN, MDX, NOTEBOOK, RST, extension_of, format_of
from mendlink.extract.slugs import github_anchors, numbered
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content
from mendlink.sources.files import absolute, is_within, join, parent
from mendlink.sources.plain.site_guesses import PAGE_ENDINGS, SiteGuesses
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routing import at_own_address
from mendlink.sources.resolving.templates import letters

_READMES = [f"readme{extension}" for format in (MARKDOWN, RST, ASCIIDOC) for extension in format.extensions]
# GitHub shows these in an issue or a pull request, where `../blob/main/a.md` starts from the address of that.
_TEMPLATE = lazy_regex(r"(?i)/(?:issue|pull_request)_template(?:/[^/]+|\.md)$")
_PART_OF_THE_FORGE = lazy_regex(r"\.\./(?:blob|tree|raw|issues|pulls?|wiki|releases|discussions|labels|security)\b")


def repository(project: ProjectFiles, generated: Sequence[SiteModel] = ()) -> SiteModel:
    """The project's root is the top of the checkout, or the folder that was given. `generated` are the sites in it."""
    return _Repository(project, generated).site


class _Repository:
    def __init__(self, project: ProjectFiles, generated: Sequence[SiteModel]) -> None:
        self.project, self.files, self.settings, self.root = project, project.files, project.settings, project.root
        self._generated, self._guesses = generated, SiteGuesses(project)
        self._is_checkout = self.files.repository_of(self.root) == self.root
        self._top = absolute(self.settings.root_dir) if self.settings.root_dir else self.root
        self._loose_anchors = cache(lambda page: set(map(letters, self.site.anchors(page))))
        self.site: SiteModel = SiteModel(
            project=project,
            kind="repository",
            sources=self._top,
            heading_ids=_heading_ids,
            lookup=self._lookup,
            lookup_absolute=self._lookup_absolute,
            scope=self._scope,
            unsure_anchors=[self._other_spelling, self._other_case],
        )

    def _scope(self, path: str) -> str:
        return path if _is_readme(path) or _TEMPLATE.search(path) or self._is_for_a_site(path) else parent(path)

    def _is_for_a_site(self, path: str) -> bool:
        """Front matter with a title is written for a generator, whose config may be in another repository."""
        content = self.project.content(path) if format_of(path) in (MARKDOWN, MDX) else None
        return content is not None and "title" in content.front_matter

    def _publisher_of(self, path: str) -> str | None:
        return self._guesses.generator_of(path) or ("A site generator" if self._is_for_a_site(path) else None)

    def _lookup(self, path: str, link: str) -> Location:
        file = join(self._top if link.startswith("/") else parent(path), link)
        if not self._is_inside(file, path, link) or (_PART_OF_THE_FORGE.match(link) and _TEMPLATE.search(path)):
            return Location(file, evidence.OUTSIDE_REPOSITORY)
        if location := self._existing(file):
            return location
        working_folder = self.files.working_folder
        # Without git there is no telling whether the folder given is the whole project.
        may_be_part = not self._is_checkout and not self.settings.root_dir and is_within(self.root, working_folder)
        if may_be_part and link.startswith("/") and (location := self._existing(join(working_folder, link))):
            return location
        if module := self.project.empty_submodule_of(file):
            return Location(file, evidence.IN_SUBMODULE.named(module))
        return self._in_a_site(path, link, file) or Location(file)

    def _lookup_absolute(self, path: str, route: str) -> Location:
        file = join(self._top, route[len(self.site.prefix) :])
        candidates = [file.removesuffix(".html") + ending for ending in ("", *PAGE_ENDINGS)]
        return next((found(page) for page in candidates if self.files.is_file(page)), None) or Location(file)

    def _other_spelling(self, missing: MissingAnchor) -> Explanation | None:
        generator = self.settings.project != "repository" and self._publisher_of(missing.page)
        is_close = generator and letters(missing.anchor) in self._loose_anchors(missing.page)
        return evidence.OTHER_SLUGS.named(generator or None) if is_close else None

    def _lower_anchors(self, page: str) -> set[str]:
        return set(map(str.lower, self.site.anchors(page)))

    def _other_case(self, missing: MissingAnchor) -> Explanation | None:
        """GitHub's script also tries the fragment in lower case; other forges' do not."""
        if not self._is_checkout or missing.anchor.lower() not in missing.once(self._lower_anchors, missing.page):
            return None
        remote = self.files.remote_of(self.root)
        return evidence.ANCHOR_IN_OTHER_CASE if remote and remote.host == "github.com" else None

    def _in_a_site(self, path: str, link: str, file: str) -> Location | None:
        """What can be said for a link that is no file, if the document is part of a site."""
        if self.settings.project == "repository":
            return None
        generator, extension = self._guesses.generator_of(path), extension_of(link.rstrip("/"))
        if extension in (".md", ".mdx"):
            # Most start `/` at the folder of their pages; docsify starts every link there.
            starts_at_the_top = generator and (link.startswith("/") or generator == "docsify")
            folders = self._guesses.folders_above(path) if starts_at_the_top else ()
            return next(filter(None, (self._existing(join(folder, link)) for folder in folders)), None)
        if not link.startswith("/") and self._is_for_a_site(path) and self._guesses.works_as_address(path, link):
            return Location(file, evidence.RIGHT_IN_A_SITE)
        if not _is_readme(path) and self._publisher_of(path) and (asset := self._guesses.asset_for(path, link)):
            return Location(file, evidence.PUBLIC_FILE.named(self.files.shown(asset)))
        if extension not in ("", ".html") and not link.startswith("/"):
            return None
        if generator := generator or self._guesses.likely_generator(path, link):
            return Location(file, evidence.ADDRESS_IN_A_SITE.named(generator))
        return Location(file, evidence.RIGHT_IN_A_SITE) if self._may_be_an_address(path, link) else None

    def _may_be_an_address(self, path: str, link: str) -> bool:
        """Whether a link is right once its document is in a site: one of this checkout's, or with none, any."""
        sites = self._generated
        if not link.startswith("/"):
            climbs = link.startswith("../") and link.endswith(".html")
            return climbs and re.sub(r"^(?:\.\./)+", "/", link) in self._published
        if not self._is_for_a_site(path):
            # A component or a template may show a file that is no page, though hardly a README.
            around = (each for each in sites if is_within(parent(parent(path)), each.project.root))
            sites = [site for site in around if "/." not in path[len(site.project.root) :] and not _is_readme(path)]
        elif not sites:
            return not self.settings.root_dir and (link.endswith("/") or extension_of(link) in ("", ".html"))
        locations = (at_own_address(site, path, link) for site in sites)
        return any(location is None or not location.is_missing for location in locations)

    @cached_property
    def _published(self) -> set[str]:
        """The pages of the generated sites, each from the root of its site."""
        return {"/" + at[len(site.prefix) :] for site in self._generated for at in site.pages()}

    def _is_inside(self, file: str, path: str, link: str) -> bool:
        if not self._is_checkout:
            here = self.files.working_folder
            known = [self.root, self._top, *([here] if is_within(path, here) else [])]
            return any(is_within(file, folder) for folder in known) or self._existing(file) is not None
        if link.startswith("/"):
            return is_within(file, self._top)
        # `../../repo/a.md` comes back into the checkout on this machine, but not on the forge.
        depth = parent(path)[len(self.root) :].count("/")
        return is_within(file, self.root) and _climbs(link) <= depth

    def _existing(self, file: str) -> Location | None:
        if self.files.is_file(file):
            return found(file)
        if not self.files.is_folder(file):
            return None
        readmes = [name for name in self.files.listing(file).files if name.lower() in _READMES]
        return Location(file, evidence.FILE_FOUND, join(file, min(readmes)) if readmes else None)


def _heading_ids(page: str, content: Content) -> Iterator[str]:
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


def _is_readme(path: str) -> bool:
    return path.rpartition("/")[2].lower() in _READMES


def _climbs(link: str) -> int:
    """How many folders above its start a relative link gets."""
    level = highest = 0
    for name in link.split("/"):
        level += 1 if name == ".." else 0 if name in ("", ".") else -1
        highest = max(highest, level)
    return highest
