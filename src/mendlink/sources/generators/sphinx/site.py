"""Sphinx resolves roles, toctrees, images and MyST's links; a plain link in reStructuredText goes to the browser."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.dates import language_of
from mendlink.extract.formats import CSS, HTML, MARKDOWN, NOTEBOOK, RST, SVG, TEXT, format_of
from mendlink.model import Content, Kind, Occurrence
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.sphinx import ids
from mendlink.sources.generators.sphinx.conf import has_conf, parse_conf
from mendlink.sources.generators.sphinx.extensions import SphinxExtensions
from mendlink.sources.generators.sphinx.labels import OwnLabels
from mendlink.sources.generators.sphinx.myst import extract_myst
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel, SourceText, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.references import as_references, with_raw_html_apart
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import CHANGES_LINKS
from mendlink.urls.fragments import anchor_of

_BUILT_IN = ("genindex", "modindex", "py-modindex", "search")
_MADE_BY_SPHINX = r"^/(?:_images/|_downloads/|_modules/|_sources/|objects\.inv|_static/.*\.(?:css|js)$)"
_FILE_ROLES = ("image", "download", "include", "literalinclude")
_OBJECT_ROLES = re.compile(r"external[+:].*|(?:py|c|cpp|js):\w+|func|class|meth|mod|attr|data|exc|obj|const|deco")
_OBJECT_NAME = re.compile(r"(?=.*[A-Z._])\w+(?:\.\w+)*")
_INCLUDE = re.compile(r"(?:^[ \t]*\.\. include::|^[ \t]*[`:]{3,}\{include\})[ \t]+([^<\s].*?)\s*$", re.M)


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    return _Sphinx(project, config_file).site if has_conf(project) else None


class _Sphinx:
    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        self.project, self.files, self.config_file = project, project.files, config_file
        self._config = config = project.read_config(config_file, parse_conf)
        self._extensions = SphinxExtensions(config, project)
        endings = [*config.texts("source_suffix"), *config.table("source_suffix")] or [".rst"]
        # A conf.py may get its extensions from elsewhere.
        has_index = self.files.is_file(project.path("index.md"))
        has_markdown = has_index or any(map(self._extensions.has, ("myst", "recommonmark", "m2r")))
        endings += [".md"] if has_markdown else []
        endings += [".ipynb"] if self._extensions.has("nbsphinx") or self._extensions.has("myst_nb") else []
        self._endings = tuple(dict.fromkeys(endings))
        index = config.text("root_doc") or config.text("master_doc", "index")
        folders = [project.path(name) for name in (".", "source", "src")]
        with_index = (each for each in folders if self.files.first_file(join(each, index + end) for end in endings))
        self.sources = next(with_index, project.root)
        self._excluded = ["_build", "build/html", *(each.strip("/") for each in config.texts("exclude_patterns"))]
        self._static = config.texts("html_static_path")
        extras = [project.path(name) for name in config.texts("html_extra_path")]
        third_party = [name for name in config.texts("extensions") if not name.startswith("sphinx.ext.")]
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            url=config.text("html_baseurl"),
            language=language_of(config.text("language")),
            find_routes=self._routes,
            static=[
                *(Mount(project.path(name), "_static") for name in self._static),
                *(Mount(each, each.rpartition("/")[2] if self.files.is_file(each) else "") for each in extras),
            ],
            has_other_versions=True,
            owns=self._owns,
            parse=self._parse,
            includes=lambda path, text: (self.site.file_named(path, name) for name in _INCLUDE.findall(text)),
            heading_ids=lambda page, content: ids.of_page(content, format_of(page), config),
            rewrites_raw_html=True,  # `_parse` sets it apart, where MyST leaves it alone.
            expand=self._expand,
            lookup=self._lookup,
            lookup_reference=self._lookup_reference,
            unsure_routes=[
                UnsureRoutes(evidence.GENERATOR.named("Sphinx or the theme"), pattern=_MADE_BY_SPHINX),
                lambda missing: self._doubt_about_document(missing.route[1:].removesuffix(".html")),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.GENERATOR.named("Sphinx"), r"(?:id|index-)\d+$"),
                UnsureAnchors(evidence.OWN_SLUGS, when=lambda _: "myst_heading_slug_func" in config),
                ids.from_a_directive,
            ],
            unknown_plugins=lambda: filter(CHANGES_LINKS.search, third_party),
        )

    def _owns(self, path: str) -> bool:
        if not is_within(path, self.sources) or is_within(path, join(self.sources, "_build")):
            return False
        theme_folders = map(self.project.path, self._config.texts("templates_path") + self._static)
        if any(is_within(path, folder) for folder in theme_folders):
            return format_of(path) is not MARKDOWN
        name = path.rpartition("/")[2]
        if name.upper().startswith("README") and (self._is_excluded(path) or parent(path) == self.project.top):
            return False
        return name.endswith(self._endings) and "/." not in path[len(self.sources) :]

    def _is_excluded(self, path: str) -> bool:
        name = relative(path, self.sources)
        return any(fnmatchcase(name, each) or fnmatchcase(name, each + "/*") for each in self._excluded)

    def _parse(self, page: SourceText) -> Content:
        _, source, text, format = page
        if format is MARKDOWN:
            content = extract_myst(text, source)
            if "html_image" not in self._config.texts("myst_enable_extensions"):
                content = with_raw_html_apart(content, text)
        else:
            content = (RST if format is TEXT else format).extract(text, source)
        if format not in (HTML, CSS, SVG):
            # An image is a file among the sources, where a link of the same spelling is an address.
            content = as_references(content, "image", _is_local_image)
        return content

    # Routes

    @cached_property
    def _documents(self) -> dict[str, str]:
        """The file of each document, by its name."""
        paths = (path for path in self.project.walk(self.sources, self._is_excluded) if path.endswith(self._endings))
        return {self._name_of(path): path for path in paths}

    def _name_of(self, path: str) -> str:
        name = relative(path, self.sources)
        return next((name.removesuffix(ending) for ending in self._endings if name.endswith(ending)), name)

    def _routes(self) -> Iterator[Route]:
        for name, path in self._documents.items():
            yield Route(join_route(name + ".html"), RouteKind.PAGE, path)
            yield Route(join_route(name, "/"), RouteKind.REDIRECT, path)  # As the dirhtml builder has it.
        for name in (*_BUILT_IN, *self._config.table("html_additional_pages")):
            yield Route(join_route(name + ".html"), RouteKind.LIST)
        for name in (*self._config.table("redirects"), *self._config.table("rediraffe_redirects")):
            yield Route(join_route(self._name_of(join(self.sources, name)) + ".html"), RouteKind.REDIRECT)

    def _doubt_about_document(self, name: str) -> Explanation | None:
        absent = (self.project.why_absent(join(self.sources, name + ending)) for ending in self._endings)
        return next(filter(None, absent), None) or self._extensions.doubt_about_document(name, self._summary_folders)

    @cached_property
    def _summary_folders(self) -> set[str]:
        texts = map(self.project.text, self._documents.values()) if self._extensions.has("autosummary") else ()
        return {folder for text in texts for folder in re.findall(r":toctree:[ \t]+(\S+)", text)}

    # References

    def _lookup_reference(self, path: str, name: str, role: str) -> str | Location | None:
        role = role.removeprefix("std:")
        if urls.is_placeholder(name) or name.startswith("!"):
            return None
        if role == "download" and urls.scheme_of(name):
            return name
        if role in _FILE_ROLES:
            return self._file(path, name)
        if role == "toctree-glob" and re.search(r"[*?\[]", name):
            return None
        if role.startswith("toctree"):
            return None if name in ("self", *_BUILT_IN) else self._document(path, name, "toctree")
        if role == "doc":
            return self._document(path, name, role)
        if role in ("ref", "numref"):
            return self._label(name)
        if _OBJECT_ROLES.fullmatch(role):
            return self._unresolved(name.lstrip("~."), evidence.API_OBJECT)
        return None

    def _readers(self, path: str) -> Iterator[str]:
        """Relative names in an included file start from the document that includes it."""
        yield path
        yield from self.site.including_pages.get(path, ())

    def _file(self, path: str, name: str) -> Location:
        file = self.site.file_named(path, name)
        if not self.project.holds(file):
            return Location(file, evidence.OUTSIDE_PROJECT)
        tried = (self.site.file_named(reader, each) for reader in self._readers(path) for each in (name, _plain(name)))
        if match := next(filter(None, map(self._matching, tried)), None):
            return found(match)
        doubt = self.project.why_absent(file)
        if not doubt and name.endswith(self._endings):
            doubt = self._extensions.doubt_about_document(self._name_of(file), self._summary_folders)
        return Location(file, doubt or evidence.NO_FILE)

    def _matching(self, file: str) -> str | None:
        """An image may be named with `*` for its extension."""
        if file.endswith(".*"):
            siblings = (join(parent(file), name) for name in self.files.listing(parent(file)).files)
            return min((sibling for sibling in siblings if sibling.startswith(file[:-1])), default=None)
        return file if self.files.is_file(file) else None

    def _document_file(self, path: str, name: str, *, with_ending: bool) -> str | None:
        for reader in self._readers(path):
            # Like an address, a name cannot climb above the top.
            inner = join_route("" if name.startswith("/") else relative(parent(reader), self.sources), name).strip("/")
            if file := self._documents.get(self._name_of(join(self.sources, inner)) if with_ending else inner):
                return file
        return None

    def _document(self, path: str, name: str, role: str) -> Location:
        if file := self._document_file(path, name, with_ending=role == "toctree"):
            return found(file)
        file = self.site.file_named(path, name)
        doubt = self._doubt_about_document(self._name_of(file))
        if role == "doc":
            doubt = doubt or self._extensions.in_other_project(role, name)
        other = self._matching(file + ".*")
        if other and not other.endswith(self._endings) and self._config.items("extensions"):
            doubt = doubt or evidence.GENERATOR.named(f"An extension that reads {self.files.shown(other)}")
        return Location(file, doubt or evidence.NO_SUCH_NAME.named(f"document {name}"))

    @cached_property
    def _labels(self) -> dict[str, str]:
        """The document that has each label."""
        labels = dict.fromkeys(_BUILT_IN, self.config_file)
        with_name = self._config.flag("autosectionlabel_prefix_document")
        for name, path in self._documents.items():
            if (content := self.project.content(path)) is None:
                continue
            for part in [content, *self.site.included_contents(path)]:
                titles = [each.text for each in part.headings] if self._extensions.has("autosectionlabel") else []
                for label in [*part.labels, *(f"{name}:{title}" if with_name else title for title in titles)]:
                    labels.setdefault(_label_key(label), path)
        return labels

    def _label(self, name: str) -> Location:
        if file := self._labels.get(_label_key(name)):
            return Location(file, evidence.FILE_FOUND, fragment=ids.id_of(name))
        why = self._extensions.doubt_about_label(name.lower())
        if not why and (elsewhere := self._extensions.in_other_project("ref", name)):
            why = (self._own_labels and self._own_labels.why_own(_label_key(name))) or elsewhere
        return self._unresolved(name, why or evidence.NO_LABEL.named(name))

    @cached_property
    def _own_labels(self) -> OwnLabels | None:
        """None if conf.py does not say which other projects there are."""
        others = self._config.table("intersphinx_mapping")
        return OwnLabels(self._labels, self._documents, self._config.text("project"), others) if list(others) else None

    def _unresolved(self, name: str, why: Explanation) -> Location:
        """A name that leads to no file is reported as an anchor of the sources."""
        return Location(self.sources, why, fragment=name)

    # MyST's links

    def _expand(self, path: str, written: str) -> str | Location:
        if format_of(path) not in (MARKDOWN, NOTEBOOK):
            return written
        written = re.sub("^(?:project|path):", "", written)
        name, is_anchor = unquote(written.removeprefix("#")), written.startswith("#")
        if urls.scheme_of(written) in ("http", "https", "mailto") or not name:
            return written
        if is_anchor and name in self.site.anchors(path):
            return written
        if _label_key(name) in self._labels:
            return self._label(name)
        if re.search(r"[/#?]|\.(?:md|rst|html|ipynb|txt|py|pdf|zip)\b", name) or urls.scheme_of(written):
            return written
        if urls.is_placeholder(name) or not (anchor_of(name) if is_anchor else self._lookup(path, name).is_missing):
            return written
        # A name that is not a path is looked for in every domain and inventory.
        if _OBJECT_NAME.fullmatch(name) and self._extensions.has("auto"):
            return self._unresolved(name, evidence.API_OBJECT)
        doubt = None if is_anchor else self._extensions.in_other_project("ref", name)
        return self._unresolved(name, doubt) if doubt else written

    def _lookup(self, path: str, link: str) -> Location:
        if format_of(path) in (MARKDOWN, NOTEBOOK):
            if file := self._document_file(path, link, with_ending=True):
                return found(file)
            if link.endswith(self._endings) or self.files.is_file(self.site.file_named(path, link)):
                return self._file(path, link)
        if link.startswith("/") and self.site.address is None:
            return Location(link, evidence.NO_ADDRESS)
        return as_browser(self.site, path, link)


def _label_key(label: str) -> str:
    return " ".join(label.lower().split())


def _is_local_image(link: Occurrence) -> bool:
    return link.kind is Kind.EMBED and urls.scheme_of(link.written) is None and not link.written.startswith("//")


def _plain(name: str) -> str:
    return unquote(re.split("[?#]", name)[0])
