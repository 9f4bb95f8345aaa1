"""The components of one checkout, and the file that a resource id such as `2.0@tides:deck:image$boat.png` names.

https://docs.antora.org/antora/latest/page/resource-id-coordinates/
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.resolving.project_files import ProjectFiles

DESCRIPTOR = "antora.yml"
MAX_PLAYBOOKS = 20

# The folders of each family in a module. The later ones are from Antora 1.
FAMILIES = {
    "partial": ("partials", "pages/_partials"),
    "page": ("pages",),
    "example": ("examples",),
    "image": ("images", "assets/images"),
    "attachment": ("attachments", "assets/attachments"),
}
_RESOURCE_ID = re.compile(r"(?:([^@:$]++)@)?(?:(?:([^@:$]++):)?([^@:$]++)?:)?(?:([^@:$]++)\$)?([^:$][^@:$]*+)")
_CONFIG = re.compile(r"(?i).*(?:playbook|site|antora).*\.(?:ya?ml|json|toml)")


class Resource(NamedTuple):
    """A version of None is the latest, and an empty one is that of a component without versions."""

    component: str
    version: str | None
    module: str
    family: str
    name: str

    def named(self, resource_id: str, family: str) -> "Resource | None":
        """What an id stands for where this resource has it. `family` is the default."""
        if (found := _RESOURCE_ID.fullmatch(resource_id)) is None:
            return None
        version, component, module, written_family, name = found.groups()
        version = "" if version == "_" else version or (None if component else self.version)
        name = posixpath.dirname(self.name) + name[1:] if name.startswith("./") else name
        module = module or ("ROOT" if component else self.module)
        name = posixpath.normpath("/" + name.lstrip("/"))[1:]
        return Resource(component or self.component, version, module, written_family or family, name)

    @property
    def is_published(self) -> bool:
        return self.family in ("page", "image", "attachment") and "/_" not in "/" + self.name

    @property
    def route(self) -> str:
        folder = {"image": "_images", "attachment": "_attachments"}.get(self.family, "")
        name = self.name.removesuffix(".adoc") + ".html" if self.family == "page" else self.name
        parts = (self.component, self.version, self.module, folder)
        return "/".join(["", *(part for part in parts if part and part != "ROOT"), name])


class Component(NamedTuple):
    """One `antora.yml`. Several may hold parts of the same version of a component."""

    root: str
    config: ConfigTable

    @property
    def name(self) -> str:
        return self.config.text("name") or self.root.rpartition("/")[2]

    @property
    def version(self) -> str:
        """One that is taken from the name of the branch is called `HEAD` here."""
        value = self.config.get("version")
        return "HEAD" if value is True or isinstance(value, dict) else self.config.text("version")

    @property
    def nav_files(self) -> list[str]:
        return [join(self.root, name) for name in self.config.texts("nav")]


class Catalog:
    def __init__(self, project: ProjectFiles) -> None:
        self._project, self._files = project, project.files
        self._components: dict[str, Component] = {}

    def add(self, project: ProjectFiles) -> Component:
        component = Component(project.root, project.read_config(project.path(DESCRIPTOR)))
        return self._components.setdefault(project.root, component)

    @cached_property
    def _configs(self) -> list[str]:
        paths = self._project.walk(self._project.top, self._holds_modules)
        return [path for path in paths if _CONFIG.fullmatch(path.rpartition("/")[2])]

    def _holds_modules(self, path: str) -> bool:
        return path.endswith("/modules") and self._is_root(parent(path))

    def _is_root(self, folder: str) -> bool:
        return DESCRIPTOR in self._files.listing(folder).files

    @cached_property
    def components(self) -> list[Component]:
        """All those of the checkout, but for the copies that a build leaves."""
        for path in self._configs:
            is_new = path.endswith("/" + DESCRIPTOR) and parent(path) not in self._components
            if is_new and not self._project.why_absent(path):
                self.add(ProjectFiles(self._project.context, parent(path)))
        return [each for each in self._components.values() if self._files.is_folder(join(each.root, "modules"))]

    @cached_property
    def playbooks(self) -> list[ConfigTable]:
        """The one with the usual name comes first."""
        paths = [path for path in self._configs if "sources" in self._project.text(path)]
        paths.sort(key=lambda path: (not path.endswith("/antora-playbook.yml"), path.count("/")))
        project = ProjectFiles(self._project.context, self._project.top)  # Its errors are about files of any kind.
        return [each for each in map(project.read_config, paths[:MAX_PLAYBOOKS]) if "sources" in each.table("content")]

    def component_of(self, path: str) -> Component | None:
        roots = (folder for folder in ancestors(parent(path)) if is_within(folder, self._project.top))
        root = next(filter(self._is_root, roots), None)
        if root and root not in self._components:
            self.add(ProjectFiles(self._project.context, root))
        return self._components[root] if root else None

    def resource_of(self, path: str) -> Resource | None:
        """A file of a module that is in no family has an empty family."""
        if (component := self.component_of(path)) is None:
            return None
        top, module, name = [*relative(path, component.root).split("/", 2), "", ""][:3]
        if top != "modules" or not name:
            return Resource(component.name, component.version, "ROOT", "", relative(path, component.root))
        for family, folder in ((family, folder) for family, folders in FAMILIES.items() for folder in folders):
            if name.startswith(folder + "/"):
                return Resource(component.name, component.version, module, family, name[len(folder) + 1 :])
        return Resource(component.name, component.version, module, "", name)

    def parts_of(self, resource: Resource) -> list[Component]:
        """The folders that hold the version of the component that it names."""
        named = [each for each in self.components if each.name == resource.component]
        latest = max(named, key=_recency, default=None)
        version = latest.version if latest and resource.version is None else resource.version
        return [each for each in named if each.version == version]

    def paths_of(self, resource: Resource, components: list[Component]) -> Iterator[str]:
        """Where its file may be."""
        for component in components:
            for folder in FAMILIES.get(resource.family, ()):
                yield f"{component.root}/modules/{resource.module}/{folder}/{resource.name}"

    def files_of(self, component: Component, family: str) -> Iterator[str]:
        for module in sorted(self._files.listing(join(component.root, "modules")).folders):
            for folder in FAMILIES[family]:
                yield from self._project.walk(join(component.root, f"modules/{module}/{folder}"))


def _recency(component: Component) -> tuple[bool, bool, bool, list[int], str]:
    """Releases come before prereleases; then no version, named ones, and numbered ones from the highest."""
    version = component.version
    is_named = not re.match(r"v?\d", version)
    numbers = [] if is_named else [int(number) for number in re.findall(r"\d{1,9}", version)]
    return not component.config.get("prerelease"), not version, is_named, numbers, version
