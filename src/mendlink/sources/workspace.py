"""The files of one run: which are documents, which site model each belongs to, and where their links lead."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract import formats
from mendlink.extract.dates import date_in_name
from mendlink.extract.decoding import Decoded, without_garbled_links
from mendlink.extract.formats import Format, SelectLinks, format_of
from mendlink.hosting.static_files import INDEX_NAMES
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.model import Basis, Content, Document, Finding, Problem, Reason, Scanned, Target
from mendlink.settings.check import CheckSettings
from mendlink.sources import exemptions
from mendlink.sources.asciidoc.deferred import with_asciidoc
from mendlink.sources.files import Files, absolute, ancestors, is_within, parent, relative
from mendlink.sources.generator_table import EDITORS
from mendlink.sources.generators.detect import assumed_vault, detect_sites, folders_around
from mendlink.sources.plain.built import built_site
from mendlink.sources.plain.repository import repository
from mendlink.sources.remapping.canonical import CanonicalAddresses
from mendlink.sources.remapping.own_repository import OwnRepositories
from mendlink.sources.remapping.prefixes import RemappedPrefixes
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles, ScanContext
from mendlink.sources.resolving.resolver import Resolver
from mendlink.sources.unknown_builds import UnknownBuilds
from mendlink.sources.walk import MAYBE_FEEDS, Walker

if TYPE_CHECKING:
    from mendlink.sources.remapping.named_branch import NamedBranches

BINARY = "it is a binary file"

_WEB_FORMATS = (formats.HTML, formats.CSS, formats.SVG, formats.SITEMAP)
_IGNORED = Finding(Reason.IGNORED, "A comment in the document says to ignore it.")


class ParsedFile(NamedTuple):
    """A file as text, and what is in it. Positions in `content` are positions in `decoded.text`."""

    format: Format
    decoded: Decoded
    content: Content


class Workspace:
    """`inputs` are files and folders. Paths given to the methods are those of `sources.files`: see `absolute`."""

    def __init__(self, inputs: Sequence[str], settings: CheckSettings, *, with_text: bool = False) -> None:
        self.inputs, self.settings, self.with_text = inputs, settings, with_text
        self.files = Files()
        self.walker = Walker(self.files, settings.exclude_paths, settings.also_read, output=settings.built)
        self.problems: list[Problem] = self.walker.problems
        self.named_files: set[str] = set()
        self.contents: dict[str, Content | str] = {}  # What is in each file that was read, or why it could not be.
        self._context = ScanContext(self.files, settings, self.contents, self.content)
        self._resolvers: dict[str, Resolver] = {}
        self._given_folders: list[str] = []
        self._prefixes = RemappedPrefixes(self.files, settings.remap)
        self.problems += self._prefixes.problems
        self.own_repositories, self.canonical_addresses = OwnRepositories(self.files), CanonicalAddresses(self.contents)
        self._plain_resolver, self._plain_root = cache(self._make_plain_resolver), cache(self._find_plain_root)
        self.paths = list(dict.fromkeys(path for name in inputs for path in self._find(name)))
        self._generated: list[Resolver] = []
        self.generated_sites: list[SiteModel] = []
        self._detect()
        self.configs = [path for site in self.generated_sites for path in site.config_documents]
        asked_for = self.named_files | self.walker.also_read
        walked = [path for path in self.configs if path not in asked_for and self._was_walked(path)]
        self.paths += walked
        self.walker.count_as_read([*walked, *self._settings_files()])
        self._drop_symlinked_duplicates()
        self._check_settings()
        self.unknown_builds = UnknownBuilds(self._context, self.generated_sites, self.site_of)
        self._untracked = None
        if settings.tracked_only:
            from mendlink.sources.untracked import UntrackedFiles

            self._untracked = UntrackedFiles(self.files, self.paths)
            self.problems += self._untracked.problems

    def __reduce__(self) -> tuple[Callable[[], "Workspace"], tuple[()]]:
        """Another process, which is to `load` some of the files, finds the projects again for itself."""
        return partial(Workspace, self.inputs, self.settings, with_text=self.with_text), ()

    def resolver_of(self, path: str) -> Resolver:
        if path not in self._resolvers:
            owner = next((resolver for resolver in self._generated if resolver.site.is_owner_of(path)), None)
            if owner and format_of(path) is formats.ASCIIDOC and not owner.site.renders_asciidoc:
                owner = None
            self._resolvers[path] = owner or self._plain_resolver_of(path)
        return self._resolvers[path]

    def site_of(self, path: str) -> SiteModel:
        return self.resolver_of(path).site

    def read(self, path: str, data: bytes | None = None, *, select_links: SelectLinks | None = None) -> ParsedFile:
        """Read a file, or `data` as if the file held it. Raises OSError, or ValueError with the cause."""
        format = format_of(path)
        if data is None:
            data = self.files.read(path, format.max_bytes if format else formats.MAX_DOCUMENT_BYTES)
        if format is None:
            from mendlink.extract.readers.xml import gunzip

            data = gunzip(data, formats.MAX_DOCUMENT_BYTES)
            format = formats.sniff(data, path)
        if len(data) > format.max_bytes:
            raise ValueError(f"it is larger than the limit of {format.max_bytes >> 20} MB")
        decoded = format.decode(data)
        if formats.is_binary(decoded):
            raise ValueError(BINARY)
        if select_links and "\ufffd" in decoded.text:
            select_links = None  # Any of its links may be garbled.
        if format is formats.HTML and (self.with_text or select_links):
            format = replace(formats.HTML, options=(("with_text", self.with_text), ("select_links", select_links)))
        content = without_garbled_links(self.resolver_of(path).parse(path, decoded.text, format), decoded)
        return ParsedFile(format, decoded, content if self.with_text or not content.text else replace(content, text=""))

    def add_stream(self, path: str, source: str, data: bytes) -> None:
        """Take data that is in no file, such as standard input, as the content of `path`."""
        self.files.aliases[path] = source
        self.named_files.add(path)
        self.contents[path] = content = self.load(path, data)
        # A page that was fetched and piped in has no files around it, only an address.
        if (address := self.settings.base_url) and not self.settings.root_dir and isinstance(content, Content):
            self.contents[path] = replace(content, base=urls.join(address, content.base or ""))
            context = self._context._replace(settings=replace(self.settings, base_url=None))
            self._resolvers[path] = Resolver(built_site(ProjectFiles(context, parent(path))), self._remapped)

    def load(self, path: str, data: bytes | None = None, *, select_links: SelectLinks | None = None) -> Content | str:
        """What is in a file, or why it cannot be read."""
        try:
            return self.read(path, data, select_links=select_links).content
        except OSError as error:
            return error.strerror or str(error)
        except ValueError as error:
            return str(error)

    def content(self, path: str) -> Content | None:
        """What is in a file, among the inputs or not; it is read once. None if it cannot be read."""
        if path not in self.contents:
            self.contents[path] = self.load(path)
        content = self.contents[path]
        return None if isinstance(content, str) else content

    def resolve(self, path: str, written: str) -> Target:
        """Where a destination would lead if it were written in this document."""
        content = self.content(path)
        return self.resolver_of(path).resolve(path, written, content.base if content else None)

    def scanned(self, path: str, content: Content, source: str | None = None) -> Scanned:
        """A document with its links resolved."""
        resolver, occurrences = self.resolver_of(path), content.occurrences
        site, root = resolver.site, resolver.site.project.root
        links = [found.written for found in occurrences]
        # A list has only web links, and may have millions, each of them once.
        is_on_the_web = site.address is None and format_of(path) in (formats.TEXT, formats.CSV, formats.TSV)
        targets = list(map(urls.resolve, links)) if is_on_the_web else resolver.targets(path, links, content.base)
        if is_on_the_web and self.settings.remap:
            targets = [(not each.finding and self._remapped(path, each)) or each for each in targets]
        is_test_data = not site.generator and self._is_test_data(path)
        if not is_test_data and self._generated and site.kind == "repository":
            targets = exemptions.as_included(self._generated, path, links, targets)
        targets = with_controls_skipped(occurrences, targets)
        if not is_on_the_web:
            targets = exemptions.without_tooltips(occurrences, targets, lambda: self.files.text(path))
        others = list(resolver.references(path, content))
        if content.references and not is_test_data:
            from mendlink.sources.resolving.labels import links_without_destination

            others += links_without_destination(site, path, content, self.unknown_builds.builds)
        for found in content.ignored:
            others.append((found, Target(resolver.resolve(path, found.written, content.base).url, _IGNORED)))
        if others:
            pairs = sorted([*zip(occurrences, targets, strict=True), *others], key=lambda p: (p[0].line, p[0].column))
            occurrences, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if is_test_data:
            targets = exemptions.as_test_data(targets)
        elif not is_on_the_web:
            targets = self.unknown_builds.reconsidered(path, targets)
        if self._untracked and not is_test_data:
            targets = self._untracked.reconsidered(site, path, targets)
        date = content.date or date_in_name(relative(path, root) if is_within(path, root) else path)
        source = source or self.files.shown(path)
        url = site.url_of(path)
        canonical = content.canonical and ((url and urls.join(url, content.canonical)) or content.canonical)
        document = Document(
            source, url, content.title, date, content.language, True, content.text, content.noindex, canonical
        )
        return Scanned(document, occurrences, targets)

    def fine_links_are_final(self, path: str) -> bool:
        """Whether this is a built site's page, of whose fine links `scanned` takes no further notice."""
        is_built = self.site_of(path).kind == "site"
        return is_built and not self._untracked and not self.unknown_builds.is_under_a_config(parent(path))

    def reported(self, path: str, content: Content, source: str) -> Scanned:
        """A document as a scan gives it. With a built site, that differs from what the sources alone say."""
        return self.scanned(path, content, source)

    def _remapped(self, source: str, target: Target) -> Target | None:
        site, url = self.site_of(source), target.url
        copy = self._prefixes.copy_of(url, source, self.generated_sites) or self.canonical_addresses.copy_of(url, site)
        if copy is None and self.settings.remap_repository:
            copy = self.own_repositories.copy_of(url, source, site.project)
        if copy is None:
            return None
        resolver = next((each for each in self._generated if each.site is copy.site), None)
        resolver = resolver or self._plain_resolver(copy.is_built, copy.root)
        local = resolver.target(copy.location, url.partition("#")[2])
        if not local.finding or not local.finding.basis:
            return local
        if copy.branch:
            return self._named_branches.reconsidered(url, copy, local)
        return Target(local.url, replace(local.finding, rests_on=Basis.INFERENCE)) if copy.is_assumed else local

    @cached_property
    def _named_branches(self) -> "NamedBranches":
        from mendlink.sources.remapping.named_branch import NamedBranches  # Most runs never need git.

        def anchors_in(top: str, path: str, data: bytes) -> list[str]:
            content = self.read(path, data).content
            return [*content.ids, *self._plain_resolver(False, top).site.heading_ids(path, content)]

        return NamedBranches(self.files, self.settings, anchors_in)

    def _settings_files(self) -> Iterator[str]:
        """Those that were read as settings, and so are no documents that were missed."""
        if self.settings.baseline:
            yield absolute(self.settings.baseline)
        for site in self.generated_sites:
            yield from (site.config_file, *site.project.configs_read)

    def _is_test_data(self, path: str) -> bool:
        if path in self.named_files:
            return False
        given = max((top for top in self._given_folders if is_within(path, top)), key=len, default=path)
        return exemptions.is_test_data(path[len(given) :]) and self.files.repository_of(parent(path)) is not None

    def _find(self, name: str) -> Iterator[str]:
        path = absolute(name)
        if os.path.isdir(path):
            self.files.trust(path)
            self._given_folders.append(path)
            yield from self.walker.walk(path)
        elif not os.path.exists(path):
            self.problems.append(Problem(name, "there is no such file or folder", fatal=True))
        elif self.walker.is_excluded(path, [self.files.working_folder]):
            self.walker.leave_out(path, "matched by exclude_paths")
        else:
            self.files.trust(parent(path))
            self.named_files.add(path)
            yield path

    def _was_walked(self, path: str) -> bool:
        return parent(path) in self.walker.folders and not self.walker.is_excluded(path, self._given_folders)

    def _drop_symlinked_duplicates(self) -> None:
        """A forge shows a symbolic link as a link, so a document that has two names is read under its real one."""
        links = [path for path in self.paths if path.rpartition("/")[2] in self.files.listing(parent(path)).links]
        paths = dict.fromkeys(self.paths) if links else {}
        for path in links:
            if self.site_of(path).kind == "repository" and absolute(os.path.realpath(path)) in paths:
                del paths[path]
                self.walker.leave_out(path, "symbolic links to files that are read")
        self.paths = list(paths) if links else self.paths

    def _check_settings(self) -> None:
        kind, root_dir = self.settings.project, self.settings.root_dir
        if self.paths and not self._generated and kind not in ("auto", "repository", "site"):
            self.problems.append(Problem("project", f"it is set to {kind}, but no such config was found", fatal=True))
        if root_dir and not os.path.isdir(root_dir):
            self.problems.append(Problem(root_dir, "root_dir names it, but there is no such folder", fatal=True))
        elif root_dir:
            self.files.trust(absolute(root_dir))

    def _detect(self) -> None:
        starts = dict.fromkeys([*self._given_folders, *sorted(map(parent, self.named_files)), *self._prefixes.folders])
        around = (folder for start in starts for folder in folders_around(self.files, start))
        found = list(detect_sites(self._context, [*self.walker.folders, *around]))
        if self.settings.project in EDITORS:
            roots = [each.project.root for each in found if isinstance(each, SiteModel)]
            for top in self._given_folders or [self.files.working_folder]:
                if not any(is_within(top, root) or is_within(root, top) for root in roots):
                    found.append(assumed_vault(self._context, top))
        self.problems += [each for each in found if isinstance(each, Problem)]
        # What the settings describe comes first. A site inside another owns its own files.
        sites = (each for each in found if isinstance(each, SiteModel))
        self.generated_sites += sorted(
            sites, key=lambda site: (site.kind != "described", site.kind in EDITORS, -site.project.root.count("/"))
        )
        self._generated += map(self._resolver_for, self.generated_sites)
        self._resolvers.clear()  # A generator may have read files while it was being detected.
        for site in self.generated_sites:
            for config, cause in site.project.config_errors.items():
                if any(is_within(path, site.project.root) or site.is_owner_of(path) for path in self.paths):
                    message = f"cannot be read, so the defaults of {site.generator} are assumed: {cause}"
                    self.problems.append(Problem(self.files.shown(config), message, incomplete=False))

    def _plain_resolver_of(self, path: str) -> Resolver:
        is_web_file = format_of(path) in _WEB_FORMATS or path.lower().endswith(MAYBE_FEEDS)
        is_built = self.settings.project == "site" or (self.settings.project != "repository" and is_web_file)
        return self._plain_resolver(is_built, self._plain_root(is_built, parent(path)))

    def _make_plain_resolver(self, is_built: bool, root: str) -> Resolver:
        project = ProjectFiles(self._context, root)
        site = built_site(project) if is_built else repository(project, self.generated_sites)
        return self._resolver_for(site)

    def _resolver_for(self, site: SiteModel) -> Resolver:
        return Resolver(with_asciidoc(site, lambda path: self.unknown_builds.builds(path)), self._remapped)

    def _find_plain_root(self, is_built: bool, folder: str) -> str:
        given = min((top for top in self._given_folders if is_within(folder, top)), key=len, default=None)
        root_dir, here = self.settings.root_dir, self.files.working_folder
        if is_built:
            return absolute(root_dir) if root_dir else given or self._guess_site_root(folder)
        return self.files.repository_of(folder) or given or (here if is_within(folder, here) else folder)

    def _guess_site_root(self, folder: str) -> str:
        """For a page that was named by itself: the highest folder with an index page, up to the working folder."""
        root = folder
        for above in ancestors(folder):
            has_index = not self.files.listing(above).files.isdisjoint(INDEX_NAMES)
            if not has_index and not is_within(above, self.files.working_folder):
                break
            root = above if has_index else root
            if above == self.files.working_folder:
                break
        return root
