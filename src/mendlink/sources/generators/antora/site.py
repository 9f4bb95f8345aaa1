"""Antora publishes the pages of each module of a component, which link to each other by resource ids."""

from collections.abc import Iterator
from weakref import WeakValueDictionary

from mendlink.extract.formats import ASCIIDOC, format_of
from mendlink.model import Content, Occurrence, Reference
from mendlink.sources.files import Files, is_within, join
from mendlink.sources.generators.antora.links import AntoraLinks
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel, SourceText, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Route, RouteKind

_NAV_ENTRY = "nav"
_links_of_checkout: WeakValueDictionary[tuple[Files, str], AntoraLinks] = WeakValueDictionary()


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    modules = project.path("modules")
    if not project.files.is_folder(modules):
        return None  # A workflow may have this name, too.
    links = _links_of_checkout.setdefault((project.files, project.top), AntoraLinks(project))
    nav_files = links.catalog.add(project).nav_files

    def owns(path: str) -> bool:
        return path == config_file or path in nav_files or (is_within(path, modules) and format_of(path) is ASCIIDOC)

    def parse(document: SourceText) -> Content:
        return Content(references=list(_nav_entries(document))) if document.path == config_file else document.parse()

    def lookup_nav(source: str, written: str, role: str) -> Location:
        file = join(project.root, written)
        return found(file) if project.files.is_file(file) else links.missing_nav_file(file)

    return SiteModel(
        project=project,
        sources=modules,
        find_routes=lambda: (Route(route, RouteKind.PAGE, file) for file, route in links.routes.items()),
        owns=owns,
        renders_asciidoc=True,
        config_documents=[] if project.config_errors else [config_file],
        parse=parse,
        lookup_reference=lookup_nav,
        asciidoc=links,
        names_of=links.names_of,
        unsure_routes=[UnsureRoutes(evidence.GENERATOR.named("Another component or version"))],
    )


def _nav_entries(descriptor: SourceText) -> Iterator[Reference]:
    import yaml

    root = yaml.compose(descriptor.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for key, entries in root.value if isinstance(root, yaml.MappingNode) else ():
        for entry in entries.value if key.value == "nav" and isinstance(entries, yaml.SequenceNode) else ():
            if isinstance(entry, yaml.ScalarNode) and entry.value:
                line, column = entry.start_mark.line + 1, entry.start_mark.column + 1
                yield Reference(_NAV_ENTRY, Occurrence(descriptor.name, line, column, entry.value))
