"""Sphinx resolves roles, toctrees, images and MyST's links; a plain link in reStructuredText goes to the browser."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.dates import language_of
from mendlink.extract.formats import CSS, HTML, MARKDOWN, NOTEBOOK, RST, SVG, TEXT, Format, format_of
from mendlink.model import Content, Finding, Kind, Occurrence, Reason, Target, Verdict
from mendlink.sources.files import file_url, is_within, join, parent, relative
from mendlink.sources.generators.generated import CHANGES_LINKS, GeneratedSite
from mendlink.sources.generators.references import as_references, with_raw_html_apart
from mendlink.sources.generators.routes import Made, Routes, route
from mendlink.sources.generators.sphinx import ids
from mendlink.sources.generators.sphinx.conf import has_conf, parse_conf
from mendlink.sources.generators.sphinx.extensions import Extensions
from mendlink.sources.generators.sphinx.labels import OwnLabels
from mendlink.sources.generators.sphinx.myst import extract_myst
from mendlink.sources.project import FOUND, Place

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

_BUILT_IN = ("genindex", "modindex", "py-modindex", "search")
_MADE_BY_SPHINX = re.compile(r"/(?:_images/|_downloads/|_modules/|_sources/|objects\.inv|_static/.*\.(?:css|js)$)")
_FILE_ROLES = ("image", "download", "include", "literalinclude")
_OBJECT_ROLES = re.compile(r"external[+:].*|(?:py|c|cpp|js):\w+|func|class|meth|mod|attr|data|exc|obj|const|deco")
_OBJECT_NAME = re.compile(r"(?=.*[A-Z._])\w+(?:\.\w+)*")
_INCLUDE = re.compile(r"(?:^[ \t]*\.\. include::|^[ \t]*[`:]{3,}\{include\})[ \t]+([^<\s].*?)\s*$", re.M)


class Sphinx(GeneratedSite):
    kind = "sphinx"
    name = "Sphinx"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        return cls(workspace, folder, join(folder, "conf.py")) if has_conf(workspace.files, folder) else None

    def configure(self) -> None:
        self._config = config = self.read_config(self.config_file, parse_conf)
        self._extensions = Extensions(config, self.tree, self.root)
        endings = [*config.texts("source_suffix"), *config.table("source_suffix")] or [".rst"]
        # A conf.py may get its extensions from elsewhere.
        has_markdown = (
            any(map(self._extensions.has, ("myst", "recommonmark", "m2r")))
            or "index.md" in self.files.listing(self.root).files
        )
        endings += [".md"] if has_markdown else []
        endings += [".ipynb"] if self._extensions.has("nbsphinx") or self._extensions.has("myst_nb") else []
        self._endings = tuple(dict.fromkeys(endings))
        index = config.text("root_doc") or config.text("master_doc", "index")
        folders = (self.root, join(self.root, "source"), join(self.root, "src"))
        has_index = (
            folder for folder in folders if any(self.files.is_file(join(folder, index + each)) for each in endings)
        )
        self.sources = next(has_index, self.root)
        self._excluded = ["_build", "build/html", *(each.strip("/") for each in config.texts("exclude_patterns"))]
        self.language = language_of(config.text("language"))
        self.publish_at(config.text("html_baseurl"))
        self.is_versioned = True

    def owns(self, path: str) -> bool:
        if not is_within(path, self.sources) or is_within(path, join(self.sources, "_build")):
            return False
        if any(is_within(path, join(self.root, each)) for each in self._config.texts("templates_path") + self._static):
            return format_of(path) is not MARKDOWN
        name = path.rpartition("/")[2]
        is_for_the_repository = name.upper().startswith("README") and (
            self._is_excluded(path) or parent(path) == self.tree.top
        )
        return name.endswith(self._endings) and not is_for_the_repository and "/." not in path[len(self.sources) :]

    @cached_property
    def _static(self) -> list[str]:
        return self._config.texts("html_static_path")

    def _is_excluded(self, path: str) -> bool:
        name = relative(path, self.sources)
        return any(fnmatchcase(name, each) or fnmatchcase(name, each + "/*") for each in self._excluded)

    def extract(self, path: str, text: str, format: Format) -> Content:
        source = self.files.shown(path)
        if format is MARKDOWN:
            content = extract_myst(text, source)
            if "html_image" not in self._config.texts("myst_enable_extensions"):
                content = with_raw_html_apart(content, text)
        else:
            content = (RST if format is TEXT else format).extract(text, source)
        if format not in (HTML, CSS, SVG):
            # An image is a file among the sources, where a link of the same spelling is an address.
            content = as_references(content, "image", _is_local_image)
        return replace(content, language=content.language or self.language)

    # Routes

    @cached_property
    def _documents(self) -> dict[str, str]:
        """The file of each document, by its name."""
        paths = (path for path in self.tree.walk(self.sources, self._is_excluded) if path.endswith(self._endings))
        return {self._name_of(path): path for path in paths}

    def _name_of(self, path: str) -> str:
        name = relative(path, self.sources)
        return next((name.removesuffix(ending) for ending in self._endings if name.endswith(ending)), name)

    def find_routes(self, routes: Routes) -> None:
        for name, path in self._documents.items():
            routes.add(route(name + ".html"), Made.PAGE, path)
            routes.add(route(name, "/"), Made.REDIRECT, path)  # As the dirhtml builder has it.
        for name in (*_BUILT_IN, *self._config.table("html_additional_pages")):
            routes.add(route(name + ".html"), Made.LISTING, self.config_file)
        for name in (*self._config.table("redirects"), *self._config.table("rediraffe_redirects")):
            routes.add(route(self._name_of(join(self.sources, name)) + ".html"), Made.REDIRECT, self.config_file)

    def static_folders(self) -> list[str]:
        return [join(self.root, name) for name in self._config.texts("html_extra_path")]

    def static_file(self, at: str) -> str | None:
        tried = [
            join(join(self.root, folder), at.removeprefix("/_static"))
            for folder in self._static
            if at.startswith("/_static/")
        ]
        tried += [each for each in self.static_folders() if each.endswith(at)]
        return next(filter(self.files.is_file, tried), None) or super().static_file(at)

    def route_maker(self, path: str, at: str) -> str | None:
        if _MADE_BY_SPHINX.match(at):
            return "Sphinx or the theme may make this file"
        return self._document_maker(at[1:].removesuffix(".html"))

    def unknown_plugins(self) -> Iterator[str]:
        names = self._config.texts("extensions")
        yield from (name for name in names if CHANGES_LINKS.search(name) and not name.startswith("sphinx.ext."))

    def _document_maker(self, name: str) -> str | None:
        absent = (self.tree.why_absent(join(self.sources, name + ending)) for ending in self._endings)
        return next(filter(None, absent), None) or self._extensions.document_maker(name, self._summary_folders)

    @cached_property
    def _summary_folders(self) -> set[str]:
        texts = map(self.tree.text, self._documents.values()) if self._extensions.has("autosummary") else ()
        return {folder for text in texts for folder in re.findall(r":toctree:[ \t]+(\S+)", text)}

    # References

    def references(self, path: str, content: Content) -> Iterator[tuple[Occurrence, Target]]:
        yield from super().references(path, content)
        for reference in content.references:
            role, written = reference.role.removeprefix("std:"), reference.occurrence.written
            if urls.is_placeholder(written) or written.startswith("!"):
                continue
            if role == "download" and urls.scheme_of(written):
                yield reference.occurrence, self.resolve(path, written)
            elif place := self._referred(path, role, written):
                yield reference.occurrence, Target(place.url, place.finding)

    def _referred(self, path: str, role: str, name: str) -> Place | None:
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
            return self._unresolved(name.lstrip("~."), "It names an object that autodoc or intersphinx may describe")
        return None

    def _readers(self, path: str) -> Iterator[str]:
        """Relative names in an included file start from the document that includes it."""
        yield path
        yield from self.pages_that_include(path)

    def _beside(self, path: str, name: str) -> str:
        return join(self.sources if name.startswith("/") else parent(path), name)

    def _file(self, path: str, name: str) -> Place:
        file = self._beside(path, name)
        if not self.tree.holds(file):
            return self.unverified(file, "It leads out of the project.", Reason.OUTSIDE_PROJECT)
        for reader in self._readers(path):
            if found := self._matching(self._beside(reader, name)) or self._matching(
                self._beside(reader, _plain(name))
            ):
                return self.found(found)
        made = (
            self._extensions.document_maker(self._name_of(file), self._summary_folders)
            if name.endswith(self._endings)
            else None
        )
        maker = self.tree.why_absent(file) or made
        return self.generated(file, maker) if maker else self.missing(file)

    def _matching(self, file: str) -> str | None:
        """An image may be named with `*` for its extension."""
        if file.endswith(".*"):
            siblings = (join(parent(file), name) for name in self.files.listing(parent(file)).files)
            return min((sibling for sibling in siblings if sibling.startswith(file[:-1])), default=None)
        return file if self.files.is_file(file) else None

    def _document_file(self, path: str, name: str, *, with_ending: bool) -> str | None:
        for reader in self._readers(path):
            # Like an address, a name cannot climb above the top.
            inner = route("" if name.startswith("/") else relative(parent(reader), self.sources), name).strip("/")
            if file := self._documents.get(self._name_of(join(self.sources, inner)) if with_ending else inner):
                return file
        return None

    def _document(self, path: str, name: str, role: str) -> Place:
        if file := self._document_file(path, name, with_ending=role == "toctree"):
            return self.found(file)
        file = self._beside(path, name)
        maker = self._document_maker(self._name_of(file))
        if role == "doc":
            maker = maker or self._extensions.inventory_for(role, name)
        if (
            (other := self._matching(file + ".*"))
            and not other.endswith(self._endings)
            and self._config.items("extensions")
        ):
            maker = maker or f"An extension may read {self.files.shown(other)}"
        return self.generated(file, maker) if maker else self.missing(file, f"There is no document {name}.")

    @cached_property
    def _labels(self) -> dict[str, str]:
        """The document that has each label."""
        labels = dict.fromkeys(_BUILT_IN, self.config_file)
        with_name = self._config.flag("autosectionlabel_prefix_document")
        for name, path in self._documents.items():
            if (content := self.workspace.content(path)) is None:
                continue
            for part in [content, *self.included_contents(path)]:
                titles = [each.text for each in part.headings] if self._extensions.has("autosectionlabel") else []
                for label in [*part.labels, *(f"{name}:{title}" if with_name else title for title in titles)]:
                    labels.setdefault(_label_key(label), path)
        return labels

    def _label(self, name: str) -> Place:
        if file := self._labels.get(_label_key(name)):
            return Place(f"{file_url(file)}#{ids.id_of(name)}", FOUND)
        if maker := self._extensions.label_maker(name.lower()):
            return self._unresolved(name, maker)
        detail = f"No document has the label {name}."
        if inventory := self._extensions.inventory_for("ref", name):
            evidence = self._own_labels and self._own_labels.evidence(_label_key(name))
            if not evidence:
                return self._unresolved(name, inventory)
            detail += " " + evidence
        return Place(self._url_of_name(name), Finding(Reason.MISSING_ANCHOR, detail))

    @cached_property
    def _own_labels(self) -> OwnLabels | None:
        """None if conf.py does not say which other projects there are."""
        others = self._config.table("intersphinx_mapping")
        return OwnLabels(self._labels, self._documents, self._config.text("project"), others) if list(others) else None

    def _unresolved(self, name: str, maker: str) -> Place:
        return self.generated(self.sources, maker)._replace(url=self._url_of_name(name))

    def _url_of_name(self, name: str) -> str:
        return self.target(Place(file_url(self.sources), FOUND), name).url

    # MyST's links

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        if format_of(path) not in (MARKDOWN, NOTEBOOK):
            return super().resolve(path, written, base)
        written = re.sub("^(?:project|path):", "", written)
        name = unquote(written.removeprefix("#"))
        if urls.scheme_of(written) in ("http", "https", "mailto") or not name:
            return super().resolve(path, written, base)
        if _label_key(name) in self._labels and not (written.startswith("#") and name in self.anchors(path)):
            return self.target(self._label(name))
        target = super().resolve(path, written, base)
        is_broken = target.finding is not None and target.finding.verdict is Verdict.BROKEN
        if not is_broken or re.search(r"/|\.(?:md|rst|html|ipynb|txt|py|pdf|zip)\b", name):
            return target
        # A name that is not a path is looked for in every domain and inventory.
        if _OBJECT_NAME.fullmatch(name) and self._extensions.has("auto"):
            return self.target(self._unresolved(name, "It may name an object that autodoc describes"))
        maker = None if "#" in written else self._extensions.inventory_for("ref", name)
        return self.target(self._unresolved(name, maker)) if maker else target

    def locate(self, path: str, link: str) -> Place:
        if format_of(path) in (MARKDOWN, NOTEBOOK):
            if file := self._document_file(path, link, with_ending=True):
                return self.found(file)
            if link.endswith(self._endings) or self.files.is_file(self._beside(path, link)):
                return self._file(path, link)
        if link.startswith("/") and self.address is None:
            detail = "It starts from the root of a host, and the site's address is not known; give it with --base-url."
            return self.unverified(link, detail, Reason.OUTSIDE_PROJECT)
        return self.by_address(path, link)

    # Anchors

    def includes(self, path: str, text: str) -> Iterator[str]:
        return (self._beside(path, name) for name in _INCLUDE.findall(text))

    def heading_ids(self, page: str, content: Content) -> Iterator[str]:
        return ids.of_page(content, format_of(page), self._config)

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        return ids.maker(text, anchor, self._config)


def _label_key(label: str) -> str:
    return " ".join(label.lower().split())


def _is_local_image(found: Occurrence) -> bool:
    return found.kind is Kind.EMBED and urls.scheme_of(found.written) is None and not found.written.startswith("//")


def _plain(name: str) -> str:
    return unquote(re.split("[?#]", name)[0])
