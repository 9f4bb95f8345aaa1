"""Where links lead under Antora. A link in a partial starts from the page that includes it, but an include does not."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from mendlink.extract.readers.asciidoc.attributes import expanded
from mendlink.extract.readers.asciidoc.section_ids import section_id
from mendlink.model import Verdict
from mendlink.model.documents import AsciiDocRole as Role
from mendlink.sources.asciidoc.links import AsciiDocLinks, Destination
from mendlink.sources.asciidoc.pages import InitialAttributes, LinkContext, LinkKey
from mendlink.sources.files import is_within, join, parent
from mendlink.sources.generators.antora.catalog import DESCRIPTOR, Catalog, Component, Resource
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.build_scripts import BuildScripts
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import route_from
from mendlink.suggest.names import is_typo_of, letters

_BUILT_IN = {"env": "site", "env-site": "", "site-gen": "antora", "site-gen-antora": "", "icons": "font", "sectids": ""}
_BUILT_IN |= {"asciidoctor": "", "backend": "html5", "backend-html5": "", "basebackend-html": ""}
_BUILT_IN |= {"outfilesuffix": ".html", "relfilesuffix": ".adoc", "doctype": "article"}
_DEFAULT_FAMILIES = {Role.XREF: "page", Role.IMAGE: "image", Role.INCLUDE: "page"}
_PUBLISHED_FOLDERS = {"_images": "image", "_attachments": "attachment"}
_NOWHERE = Resource("", "", "ROOT", "", "")


class AntoraLinks(AsciiDocLinks):
    """For all the components of a checkout, since they link to each other."""

    def __init__(self, project: ProjectFiles) -> None:
        super().__init__(project)
        self._other_ids_of = cache(lambda page: _ids_in_other_styles(self.page(page).titles))
        self._tab_labels_of = cache(self._find_tab_labels)
        self.catalog = Catalog(project)
        self._resource_of = cache(lambda path: self.catalog.resource_of(path) or _NOWHERE)
        self._attributes_at = cache(self._configured_attributes)
        self._build_scripts = BuildScripts(project)

    @cached_property
    def routes(self) -> dict[str, str]:
        """The route of each page. One whose name or folder starts with `_` is not published."""
        files = (file for component in self.catalog.components for file in self.catalog.files_of(component, "page"))
        pages = {file: self._resource_of(file) for file in files if file.endswith(".adoc")}
        return {file: page.route for file, page in pages.items() if page.family == "page" and page.is_published}

    def pages(self) -> Iterator[str]:
        yield from self.routes
        yield from (file for component in self.catalog.components for file in component.nav_files)

    # Attributes

    def initial_attributes(self, page: str) -> InitialAttributes:
        resource, configured = self._resource_of(page), self._attributes_at(self._root_of(page))
        module_root = "../" * resource.name.count("/")
        own = {
            "docname": resource.name.removesuffix(".adoc"),
            "imagesdir": module_root + "_images",
            "attachmentsdir": module_root + "_attachments",
            "examplesdir": "example$",
            "partialsdir": "partial$",
            "page-component-name": resource.component,
            "page-component-version": resource.version or "",
            "page-version": resource.version or "",
            "page-module": resource.module,
            "page-relative-src-path": resource.name,
        }
        return InitialAttributes({**configured.values, **own}, configured.locked.union(own))

    def _root_of(self, path: str) -> str:
        component = self.catalog.component_of(path)
        return component.root if component else ""

    def _configured_attributes(self, root: str) -> InitialAttributes:
        """The playbook's win over those of antora.yml, and both over a page's, unless their value ends with `@`."""
        values, locked = dict(_BUILT_IN), set[str]()
        same = self.catalog.parts_of(self._resource_of(join(root, DESCRIPTOR)))
        for config in [*self.catalog.playbooks[:1], *(each.config for each in same)]:
            for name, value in config.table("asciidoc", "attributes").values.items():
                if name in locked:
                    continue
                if value is None or value is False:
                    values.pop(name, None)
                else:
                    values[name] = "" if value is True else expanded(str(value).removesuffix("@"), values)
                if value is not False and not str(value).endswith("@"):
                    locked.add(name)
        return InitialAttributes(values, frozenset(locked))

    # Links

    def lookup(self, source: str, written: str, role: str) -> Destination:
        key = LinkKey(source, role, written)
        contexts = self.contexts(key, self.including_pages.get(source, ()))
        if not contexts:
            result = self.in_context(key, LinkContext(source, self.page(source).attributes))
            if isinstance(result, Location) and self.verdict(result) is Verdict.BROKEN:
                why = evidence.CONDITIONAL_LINK if source in self.including_pages else evidence.PARTIAL
                return Location(result.path, why, fragment=result.fragment)
            return result
        by_verdict: dict[Verdict, tuple[Destination, str]] = {}
        for context in contexts:
            if result := self.in_context(key, context):
                by_verdict.setdefault(self.verdict(result), (result, context.page))
        result, page = by_verdict.get(Verdict.BROKEN, (None, ""))
        if isinstance(result, Location) and len(by_verdict) > 1:
            why = evidence.NO_ANCHOR_IN_ONE_PAGE if result.is_ok else evidence.NO_FILE_IN_ONE_PAGE
            return Location(result.path, why.named(self.files.shown(page)), fragment=result.fragment)
        return result or by_verdict.get(Verdict.UNVERIFIED, by_verdict.get(Verdict.OK, (None, "")))[0]

    def remote_image(self, imagesdir: str, target: str) -> str:
        return target

    def find_include(self, source: str, target: str, context: LinkContext) -> str | None:
        if not re.search("[$:@]", target):
            return self.files.first_file([join(parent(source), target)])
        resource = self._resource_of(source).named(target, "page")
        return resource and self._file_of(resource)

    def _file_of(self, resource: Resource) -> str | None:
        return self.files.first_file(self.catalog.paths_of(resource, self.catalog.parts_of(resource)))

    def locate(self, role: Role, source: str, target: str, context: LinkContext) -> Location:
        if role is Role.LINK:
            return self._at_address(context.page, target)
        here = self._resource_of(source if role is Role.INCLUDE else context.page)
        if role is Role.INCLUDE and not re.search("[$:@]", target):
            file = join(parent(source), target)
            if self.files.is_file(file) and not self._resource_of(file).family and not self._is_nav(file):
                return Location(file, evidence.IN_NO_FAMILY)
            resource = self._resource_of(file)
            return found(file) if self.files.is_file(file) else self._missing(resource, file)
        if (named := here.named(target, _DEFAULT_FAMILIES[role])) is None:
            return Location(join(parent(source), target), evidence.NO_SUCH_NAME.named(f"resource with the id {target}"))
        location = self._resolved(named, source)
        if location.is_ok and role is not Role.INCLUDE and not named.is_published:
            return Location(location.path, evidence.UNPUBLISHED.named(self.files.shown(location.path)))
        return location

    def _is_nav(self, file: str) -> bool:
        return any(file in component.nav_files for component in self.catalog.components)

    def _resolved(self, resource: Resource, source: str) -> Location:
        parts = self.catalog.parts_of(resource)
        resolved = resource._replace(version=parts[0].version) if parts else resource
        if file := self._file_of(resource) or self._aliases.get(resolved):
            return found(file)
        coordinates = f"{resource.version}@{resource.component}" if resource.version else resource.component
        if not parts:
            return Location(join(parent(source), resource.route), evidence.OTHER_COMPONENT.named(coordinates))
        modules = [join(each.root, f"modules/{resource.module}") for each in parts]
        with_module = [each for each, module in zip(parts, modules, strict=True) if self.files.is_folder(module)]
        tried = list(self.catalog.paths_of(resource, with_module or parts)) or [join(modules[0], resource.name)]
        file = next((each for each in tried if self.files.is_folder(each[: -len(resource.name) - 1])), tried[0])
        if not with_module and not self._is_all_here(resource) and not self._has_mistyped_module(resource, parts):
            return Location(file, evidence.OTHER_COMPONENT.named(f"the module {resource.module} of {coordinates}"))
        if resource.version is None and parts[0].config.get("prerelease"):
            return Location(file, evidence.OTHER_COMPONENT.named(f"the latest release of {coordinates}"))
        return self._missing(resource, file)

    def missing_nav_file(self, file: str) -> Location:
        resource = self._resource_of(file)
        if not self.files.is_folder(parent(file)) and not self._is_all_here(resource):
            return Location(file, evidence.OTHER_COMPONENT.named(f"the module {resource.module}"))
        return self._missing(resource, file)

    def _is_all_here(self, resource: Resource) -> bool:
        """Whether a module that is not here is nowhere, as a component's modules may come from several repositories."""
        if any(each.name == resource.module for each in self.catalog.components):
            return True  # `a:b.adoc` was written for `a::b.adoc`.
        sources = [source for each in self.catalog.playbooks for source in each.table("content").tables("sources")]
        return bool(sources) and not any(re.search("://|@", source.text("url")) for source in sources)

    def _has_mistyped_module(self, resource: Resource, parts: list[Component]) -> bool:
        """Whether the file is in a module of nearly that name."""
        modules = {name for each in parts for name in self.files.listing(join(each.root, "modules")).folders}
        alike = (
            name for name in modules if letters(name) == letters(resource.module) or is_typo_of(resource.module, name)
        )
        return any(self._file_of(resource._replace(module=name)) for name in alike)

    def _missing(self, resource: Resource, file: str) -> Location:
        doubt = self.project.why_absent(file)
        if self._build_scripts.mention_file(file) or self._build_scripts.mention_folder_of(file):
            doubt = doubt or evidence.BUILD_SCRIPT
        is_collected = any("collector" in each.config.table("ext") for each in self.catalog.parts_of(resource))
        # Generated pages and images have folders of their own, and names that no other page has.
        is_like_others = self.files.is_folder(parent(file)) or file.rpartition("/")[2] in self._page_names
        if is_collected and not (resource.family in ("page", "image") and is_like_others):
            doubt = doubt or evidence.PLUGIN.named("Antora Collector")
        return Location(file, doubt or evidence.NO_FILE)

    @cached_property
    def _page_names(self) -> set[str]:
        return {file.rpartition("/")[2] for file in self.routes}

    @cached_property
    def _aliases(self) -> dict[Resource, str]:
        aliases = {}
        for file in self.routes:
            for name in filter(None, map(str.strip, self.page(file).first_values.get("page-aliases", "").split(","))):
                alias = self._resource_of(file).named(name.removesuffix(".adoc") + ".adoc", "page")
                if alias and (parts := self.catalog.parts_of(alias)):
                    aliases[alias._replace(version=parts[0].version)] = file
        return aliases

    def _at_address(self, page: str, link: str) -> Location:
        """Antora leaves `link:` to the browser. Only addresses in the page's own module are sure."""
        here = self._resource_of(page)._replace(family="page")
        module, route = here._replace(name="").route.removesuffix(".html"), route_from(here.route, link)
        name, beside = route.removeprefix(module), join(parent(page), link)
        folder, _, rest = name.partition("/")
        if route in self._pages_by_route:
            return found(self._pages_by_route[route])
        if link.startswith("/") or not route.startswith(module):
            return Location(beside, evidence.ADDRESS_IN_A_SITE.named("Antora"))
        if folder in _PUBLISHED_FOLDERS:
            return self._resolved(here._replace(family=_PUBLISHED_FOLDERS[folder], name=rest), page)._replace(page=None)
        if link.endswith(".adoc"):
            return Location(beside, evidence.LINK_TO_SOURCE)
        # With another `html_extension_style`, a page is at `a` or `a/`. A build may add folders, such as `api/`.
        stems = [route_from(start, link).rstrip("/") for start in (here.route, here.route.removesuffix(".html") + "/")]
        if any(stem + ending in self._pages_by_route for stem in stems for ending in ("", ".html", "/index.html")):
            return Location(beside, evidence.ADDRESS_IN_A_SITE.named("Antora"))
        is_sure = self.files.is_folder(parent(beside)) and not link.endswith("/")
        if is_sure and not self._resolved(here._replace(name=name.removesuffix(".html") + ".adoc"), page).is_ok:
            return Location(beside, evidence.NO_FILE_AT.named(route))
        return Location(beside, evidence.ADDRESS_IN_A_SITE.named("Antora"))

    @cached_property
    def _pages_by_route(self) -> dict[str, str]:
        return {route: file for file, route in self.routes.items()}

    def names_of(self, source: str, written: str, file: str) -> Iterator[str]:
        """The ids of a file in the component and version that a link names, the shortest of its style first."""
        here, target = self._resource_of(source), self._resource_of(file)
        old = here.named(written, "")
        if old is None or not any(is_within(file, each.root) for each in self.catalog.parts_of(old)):
            return
        # A file of that name in the link's own module is likelier to be meant.
        namesakes = (
            self._resource_of(each) for each in self.routes if each.endswith("/" + posixpath.basename(old.name))
        )
        if target.module != old.module and any(each[:3] == (*target[:2], old.module) for each in namesakes):
            return
        coordinates, colon, rest = written.rpartition(":")
        start = coordinates.rpartition(":")[0] + ":" if ":" in coordinates else written[: written.find("@") + 1]
        if written.startswith("./"):
            yield "./" + posixpath.relpath(file, parent(source))
        for name in [f"{target.family}${target.name}", target.name][:: 1 if "$" in rest else -1]:
            if colon and target.module == old.module:
                yield f"{coordinates}:{name}"
            yield from [] if colon else [start + name]
            yield f"{start}{target.module}:{name}"
            if not re.search("[$:@]", written):
                yield posixpath.relpath(file, parent(source))

    # Anchors

    def doubt_about_anchor(self, missing: MissingAnchor) -> Explanation | None:
        if doubt := super().doubt_about_anchor(missing):
            return doubt
        page, anchor = self.page(missing.page), missing.anchor
        is_in_named_tabs = any(anchor[: mark.start()] in page.ids for mark in re.finditer("[_-]", anchor[:200]))
        if re.match(r"_?tabs(?:et)?[_-]?\d", anchor) or (is_in_named_tabs and self._names_a_tab(page.path, anchor)):
            return evidence.PLUGIN.named("Asciidoctor Tabs")
        is_respelled = "idprefix" not in page.attributes and anchor in self._other_ids_of(page.path)
        return evidence.OTHER_SLUGS.named("A playbook elsewhere") if is_respelled and self._has_other_ids else None

    def _names_a_tab(self, page: str, anchor: str) -> bool:
        """A tab's id is that of its block, and then its label."""
        return letters(anchor).endswith(self._tab_labels_of(page))

    def _find_tab_labels(self, page: str) -> tuple[str, ...]:
        text = self.project.text(page)
        return tuple(set(map(letters, re.findall(r"(?m)^(.{1,100}?)::[ \t]*\r?$", text)))) if "[tabs" in text else ()

    @cached_property
    def _has_other_ids(self) -> bool:
        """Whether the site's own playbook, which may be in another repository, sets `idprefix` or `idseparator`."""
        titles = {title for page in map(self.page, self.pages()) for title in page.titles}
        ids = {name for page in map(self.page, self.pages()) for name in page.ids}
        default = set(map(section_id, titles))
        others = _ids_in_other_styles(titles) - ids
        keys = (key for page in map(self.page, self.pages()) for key in page.contexts)
        anchors = [key.written.rpartition("#")[2] for key in keys]
        return sum(anchor in others for anchor in anchors) >= sum(anchor in default for anchor in anchors)


def _ids_in_other_styles(titles: Iterable[str]) -> set[str]:
    return {section_id(title, *style) for title in titles for style in (("", "-"), ("", "_"), ("_", "-"))}
