"""The files of one run: which are documents, which project each belongs to, and where their links lead."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.dates import date_in_name
from mendlink.extract.decoding import Decoded, without_garbled_links
from mendlink.extract.formats import (
    CSS,
    CSV,
    HTML,
    MAX_DOCUMENT_BYTES,
    SITEMAP,
    SVG,
    TEXT,
    TSV,
    Format,
    extension_of,
    format_of,
    is_binary,
    sniff,
)
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.model import Content, Document, Finding, Problem, Reason, Scanned, Target
from mendlink.settings.check import CheckSettings
from mendlink.sources import purposes
from mendlink.sources.detect import detect_projects, folders_around
from mendlink.sources.files import Files, absolute, ancestors, is_within, parent, relative
from mendlink.sources.project import Project
from mendlink.sources.repository import Repository
from mendlink.sources.site import INDEX_NAMES, BuiltSite, FetchedPage
from mendlink.sources.unknown_builds import UnknownBuilds
from mendlink.sources.walk import MAYBE_FEEDS, Walker

BINARY = "it is a binary file"

_IGNORED = Finding(Reason.IGNORED, "A comment in the document says to ignore it.")


class Reading(NamedTuple):
    """A file as text, and what is in it. Positions in `content` are positions in `decoded.text`."""

    format: Format
    decoded: Decoded
    content: Content


class Workspace:
    """`inputs` are files and folders. Paths given to the methods are those of `sources.files`: see `absolute`."""

    def __init__(self, inputs: Sequence[str], settings: CheckSettings, *, with_text: bool = False) -> None:
        self.settings, self.with_text = settings, with_text
        self.files = Files()
        self.walker = Walker(self.files, settings.exclude_paths)
        self.problems: list[Problem] = self.walker.problems
        self.named_files: set[str] = set()
        self.contents: dict[str, Content | str] = {}  # What is in each file that was read, or why it could not be.
        self._projects: dict[str, Project] = {}
        self._given_folders: list[str] = []
        self._defaults: dict[tuple[type[Project], str], Project] = {}
        self._default_of_folder: dict[tuple[bool, str], Project] = {}
        self.paths = list(dict.fromkeys(path for name in inputs for path in self._find(name)))
        self.generators: list[Project] = []
        self.generators += self._detect()
        self._projects.clear()  # A generator may have read files while it was being detected.
        self.configs = [path for project in self.generators for path in project.configs_with_links()]
        walked = [path for path in self.configs if path not in self.named_files and self._was_walked(path)]
        self.paths += walked
        self.walker.other_formats -= Counter(map(extension_of, walked))
        self._drop_second_names()
        self._check_settings()
        self.unknown_builds = UnknownBuilds(self)

    def project_of(self, path: str) -> Project:
        if path not in self._projects:
            owner = next((project for project in self.generators if project.owns(path)), None)
            self._projects[path] = owner or self._default_project_of(path)
        return self._projects[path]

    def read(self, path: str, data: bytes | None = None) -> Reading:
        """Read a file, or `data` as if the file held it. Raises OSError, or ValueError with the cause."""
        format = format_of(path)
        if data is None:
            data = self.files.read(path, format.max_bytes if format else MAX_DOCUMENT_BYTES)
        if format is None:
            from mendlink.extract.readers.xml import gunzip

            data = gunzip(data, MAX_DOCUMENT_BYTES)
            format = sniff(data, path)
        if len(data) > format.max_bytes:
            raise ValueError(f"it is larger than the limit of {format.max_bytes >> 20} MB")
        decoded = format.decode(data)
        if is_binary(decoded):
            raise ValueError(BINARY)
        if format is HTML and self.with_text:
            format = replace(HTML, options=(("with_text", True),))
        content = without_garbled_links(self.project_of(path).extract(path, decoded.text, format), decoded)
        return Reading(format, decoded, content if self.with_text or not content.text else replace(content, text=""))

    def adopt(self, path: str, source: str, data: bytes) -> None:
        """Take data that is in no file, such as standard input, as the content of `path`."""
        self.files.aliases[path] = source
        self.named_files.add(path)
        self.contents[path] = self.load(path, data)
        # A page that was fetched and piped in has no files around it, only an address.
        if self.settings.base_url and not self.settings.root_dir:
            self._projects[path] = FetchedPage(self, parent(path))

    def load(self, path: str, data: bytes | None = None) -> Content | str:
        """What is in a file, or why it cannot be read."""
        try:
            return self.read(path, data).content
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
        return self.project_of(path).resolve(path, written, content.base if content else None)

    def anchors(self, page: str, seen_from: str | None = None) -> frozenset[str]:
        """The anchors of a document, for a link in `seen_from`: a README and a built site slug headings differently."""
        return self.project_of(seen_from or page).anchors(page)

    def scanned(self, path: str, content: Content, source: str | None = None) -> Scanned:
        """A document with its links resolved."""
        project = self.project_of(path)
        occurrences = content.occurrences
        links = [found.written for found in occurrences]
        # A list has only web links, and may have millions, each of them once.
        is_on_the_web = project.address is None and format_of(path) in (TEXT, CSV, TSV)
        targets = list(map(urls.resolve, links)) if is_on_the_web else project.targets(path, links, content.base)
        is_test_data = self._is_test_data(path, project)
        if is_test_data:
            targets = purposes.as_test_data(targets)
        elif self.generators and isinstance(project, Repository):
            targets = purposes.as_included(self, path, links, targets)
        targets = with_controls_skipped(occurrences, targets)
        others = list(project.references(path, content))
        for found in content.ignored:
            others.append((found, Target(project.resolve(path, found.written, content.base).url, _IGNORED)))
        if others:
            pairs = sorted([*zip(occurrences, targets, strict=True), *others], key=lambda p: (p[0].line, p[0].column))
            occurrences, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if not is_on_the_web and not is_test_data:
            targets = self.unknown_builds.reconsidered(path, targets)
        date = content.date or date_in_name(relative(path, project.root) if is_within(path, project.root) else path)
        source = source or self.files.shown(path)
        url = project.url_of(path)
        canonical = content.canonical and ((url and urls.join(url, content.canonical)) or content.canonical)
        document = Document(
            source, url, content.title, date, content.language, True, content.text, content.noindex, canonical
        )
        return Scanned(document, occurrences, targets)

    def named(self, folder: str) -> str:
        """A folder, for use in a sentence."""
        if folder == self.files.working_folder:
            return "the working folder"
        shown = self.files.shown(folder)
        return folder if shown.startswith("../..") else shown

    def _is_test_data(self, path: str, project: Project) -> bool:
        if project in self.generators or path in self.named_files:
            return False
        given = max((top for top in self._given_folders if is_within(path, top)), key=len, default=path)
        return purposes.is_test_data(path[len(given) :]) and self.files.repository_of(parent(path)) is not None

    def _find(self, name: str) -> Iterator[str]:
        path = absolute(name)
        if os.path.isdir(path):
            self.files.trust(path)
            self._given_folders.append(path)
            yield from self.walker.walk(path)
        elif not os.path.exists(path):
            self.problems.append(Problem(name, "there is no such file or folder", fatal=True))
        elif any(rules.verdict(path, False) for rules in self.walker.exclusions(self.files.working_folder)):
            self.walker.leave_out(path, "matched by exclude_paths")
        else:
            self.files.trust(parent(path))
            self.named_files.add(path)
            yield path

    def _was_walked(self, path: str) -> bool:
        exclusions = (rules for top in self._given_folders for rules in self.walker.exclusions(top))
        return parent(path) in self.walker.folders and not any(rules.verdict(path, False) for rules in exclusions)

    def _drop_second_names(self) -> None:
        """A forge shows a symbolic link as a link, so a document that has two names is read under its real one."""
        links = [path for path in self.paths if path.rpartition("/")[2] in self.files.listing(parent(path)).links]
        paths = dict.fromkeys(self.paths) if links else {}
        for path in links:
            if isinstance(self.project_of(path), Repository) and absolute(os.path.realpath(path)) in paths:
                del paths[path]
                self.walker.leave_out(path, "symbolic links to files that are read")
        self.paths = list(paths) if links else self.paths

    def _check_settings(self) -> None:
        kind, root_dir = self.settings.project, self.settings.root_dir
        if self.paths and not self.generators and kind not in ("auto", "repository", "site"):
            self.problems.append(Problem("project", f"it is set to {kind}, but no such config was found", fatal=True))
        if root_dir and not os.path.isdir(root_dir):
            self.problems.append(Problem(root_dir, "root_dir names it, but there is no such folder", fatal=True))
        elif root_dir:
            self.files.trust(absolute(root_dir))

    def _detect(self) -> list[Project]:
        starts = dict.fromkeys([*self._given_folders, *sorted(map(parent, self.named_files))])
        around = (folder for start in starts for folder in folders_around(self.files, start))
        projects = []
        for found in detect_projects(self, (folder for group in (self.walker.folders, around) for folder in group)):
            if isinstance(found, Problem):
                self.problems.append(found)
            else:
                projects.append(found)
        # A project inside another owns its own files.
        return sorted(projects, key=lambda project: -project.root.count("/"))

    def _default_project_of(self, path: str) -> Project:
        is_site = self.settings.project == "site" or (
            self.settings.project != "repository"
            and (format_of(path) in (HTML, CSS, SVG, SITEMAP) or path.lower().endswith(MAYBE_FEEDS))
        )
        key = (is_site, parent(path))
        if key not in self._default_of_folder:
            self._default_of_folder[key] = self._default_project(*key)
        return self._default_of_folder[key]

    def _default_project(self, is_site: bool, folder: str) -> Project:
        given = min((top for top in self._given_folders if is_within(folder, top)), key=len, default=None)
        kind: type[Project] = BuiltSite if is_site else Repository
        if is_site:
            root = (
                absolute(self.settings.root_dir) if self.settings.root_dir else given or self._guess_site_root(folder)
            )
        else:
            working_folder = self.files.working_folder
            root = (
                self.files.repository_of(folder)
                or given
                or (working_folder if is_within(folder, working_folder) else folder)
            )
        if (kind, root) not in self._defaults:
            self._defaults[kind, root] = kind(self, root)
        return self._defaults[kind, root]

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
