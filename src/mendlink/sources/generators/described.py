"""The site that the `generator` setting describes."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from mendlink.extract.formats import CSS, HTML, SVG, format_of
from mendlink.extract.slugs import github_slug
from mendlink.model import Content, Problem
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import absolute, is_within, relative
from mendlink.sources.generators import vitepress
from mendlink.sources.generators.mkdocs.markup import TocSlugs
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.model import MissingRoute, SiteModel, UnsureRoutes, slugged_headings
from mendlink.sources.resolving.project_files import ProjectFiles, ScanContext
from mendlink.sources.resolving.routes import Mount, PageStyle, Route, RouteKind, join_route

_PAGES = (".md", ".mdx", ".markdown")
_HEADING_IDS: dict[str, Callable[[str, Content], Iterable[str]]] = {
    "github": slugged_headings(github_slug),
    "mkdocs": lambda _, content: TocSlugs({"attr_list": ConfigTable()}).of_page(content),
    "vitepress": slugged_headings(vitepress.slug),
}


def described_site(context: ScanContext) -> Iterator[SiteModel | Problem]:
    rules = context.settings.generator
    if missing := [folder for folder in [*rules.pages, *rules.assets] if not os.path.isdir(folder)]:
        yield from (
            Problem(each, "the generator setting names it, but there is no such folder", True) for each in missing
        )
        return
    pages, assets = (
        [Mount(absolute(folder), path) for folder, path in each.items()] for each in (rules.pages, rules.assets)
    )
    for mount in pages + assets:
        context.files.trust(mount.folder)
    project = ProjectFiles(context, absolute(os.path.commonpath([mount.folder for mount in pages + assets])))
    style = PageStyle(rules.page_ending, "_?index|README", _PAGES)
    published = tuple(join_route(mount.path, "/") for mount in pages + assets)

    def is_outside(missing: MissingRoute) -> bool:
        return not (missing.route + "/").startswith(published)

    def is_generated(missing: MissingRoute) -> bool:
        return any(is_within(missing.route, path.rstrip("/") or "/") for path in rules.generated)

    def owns(path: str) -> bool:
        mounts = pages if path.endswith(_PAGES) else pages + assets if format_of(path) in (HTML, CSS, SVG) else []
        return any(is_within(path, mount.folder) for mount in mounts)

    def paths_to(file: str, old: str, role: str) -> Iterator[str]:
        if old.startswith("/") and (route := site.static_route(file)):
            yield site.prefix + route[1:]
        elif old.startswith("/") and old.endswith(_PAGES):
            yield from filter(None, (mount.route_of(file) for mount in pages))

    site = SiteModel(
        project=project,
        kind="described",
        generator="a described site",
        sources=pages[0].folder,
        content=pages,
        page_style=style,
        find_routes=partial(_declared_routes, project, pages, style),
        static=[mount._replace(path=mount.path.strip("/")) for mount in assets + pages],
        is_static=lambda path: not path.endswith(_PAGES) or any(is_within(path, each.folder) for each in assets),
        owns=owns,
        paths_to=paths_to,
        links_to_sources=True,
        heading_ids=_HEADING_IDS[rules.heading_ids],
        unsure_routes=[
            UnsureRoutes(evidence.GENERATOR.named("The generator"), when=is_generated),
            UnsureRoutes(evidence.UNDESCRIBED, when=is_outside),
        ],
    )
    yield site


def _declared_routes(project: ProjectFiles, pages: list[Mount], style: PageStyle) -> Iterator[Route]:
    """Generators differ on these keys, so a page that has one counts at that address as well as at its file's."""
    for folder, start, _ in pages:
        for path in (path for path in project.walk(folder) if path.endswith(_PAGES)):
            front = project.front_matter(path)
            if (declared := front.text("permalink") or front.text("url")).startswith("/"):
                yield Route(join_route(declared), RouteKind.PAGE, path)
            elif slug := front.text("slug").rstrip("/"):
                beside = "" if slug.startswith("/") else relative(path, folder).rpartition("/")[0]
                yield Route(join_route(start, style.route(f"{beside}/{slug}.md")), RouteKind.PAGE, path)
