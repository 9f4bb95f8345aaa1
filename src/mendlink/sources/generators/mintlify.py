"""Mintlify publishes every file beside docs.json at its own path, a page without its ending.

It is hosted and has no build to compare with. The rules are those of its own link checker, `@mintlify/link-rot`.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote, unquote

from mendlink.hosting.redirects import RedirectRule
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.bundled.components import MARKDOWN_ENDINGS
from mendlink.sources.generators.bundled.modules import Modules
from mendlink.sources.generators.bundled.navigation import Entry, descendants, listed, tables_in
from mendlink.sources.generators.bundled.redirects import redirect_rules
from mendlink.sources.generators.bundled.site import BundledSite
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import letters
from mendlink.sources.walk import parse_rules

_IGNORED = [".*", "README.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md", "AGENTS.md", "CLAUDE.md"]
_TITLE = re.compile(r"""<(?:Accordion|Tab|Step|Update|View)\s[^<>]{0,300}?\b(?:title|label)=\{?["']([^"\n>]{1,300})""")
_SNIPPET = re.compile(r"""<Snippet\s+file=["']([^"'\n]+)""")
_PAGE = "page"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    text = project.text(config_file)
    is_mintlify = '"navigation"' in text and ("mintlify" in text or '"colors"' in text or '"theme"' in text)
    return _Mintlify(project, config_file).site if is_mintlify else None


def _titles_in(text: str) -> set[str]:
    return {letters(re.split(r"'(?:\s|$)", title)[0]) for title in _TITLE.findall(text)}


def _slug(text: str) -> str:
    """What `encodeURIComponent` escapes is kept, but for some punctuation. Other marks become hyphens."""
    curled = re.sub(r"""(?<![^\s(])["']""", lambda mark: "“" if mark[0] == '"' else "‘", text.lower().strip())
    escaped = quote(re.sub(r"\s+", "-", curled).replace('"', "”").replace("'", "’"), safe="!*()", errors="replace")
    plain = unquote(re.sub(r"[^\w%]+", "-", escaped).strip("-"))
    return re.sub(r"[?,;:\[\]{}\u200d\ufe0f\u2600-\u27bf\U0001f000-\U0001faff]", "", plain)


class _Mintlify(BundledSite):
    reads_md_as_mdx = True
    plain_components = (
        "Accordion AccordionGroup Badge Callout Card CardGroup Check CodeGroup Columns Danger Expandable Frame Icon"
        " Info Note ParamField RequestExample ResponseExample ResponseField Snippet Step Steps Tab Tabs Tip Tooltip"
        " Update Warning"
    )

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        super().__init__(project, config_file)
        project.read_config(config_file)  # To report a broken one.
        self._tables = _tables(self.modules, config_file)
        self._ignored = parse_rules(project.root, [*_IGNORED, *project.text(project.path(".mintignore")).splitlines()])
        self.model(
            [config_file],
            sources=project.root,
            find_routes=self._routes,
            static=[Mount(project.root)],
            is_static=lambda path: not path.endswith(MARKDOWN_ENDINGS),
            optional_endings=("/", "/index", ".md", ".mdx"),
            find_redirects=self._redirects,
            heading_ids=self._heading_ids,
            unsure_routes=[
                UnsureRoutes(
                    evidence.GENERATOR.named("Mintlify"), pattern=r"^/(?:llms|mcp|skill\.md|\.well-known)|/rss\.xml$"
                ),
                UnsureRoutes(evidence.GENERATOR.named("An API specification"), when=self._is_from_a_specification),
            ],
            unsure_anchors=[
                UnsureAnchors(
                    evidence.MARKUP.named("an API specification"), markup=r"^(?:openapi|asyncapi|api)[\w-]*:"
                ),
                UnsureAnchors(evidence.MARKUP.named("a field"), pattern="param-", markup=r"<(?:Param|ResponseField)"),
                UnsureAnchors(evidence.OTHER_SLUGS.named("Mintlify"), when=self._may_be_spelled_so),
            ],
        )

    def is_page(self, path: str) -> bool:
        is_source = path.endswith(MARKDOWN_ENDINGS) and is_within(path, self.project.root)
        return is_source and not self._ignored.ignores(path, False)

    def _routes(self) -> Iterator[Route]:
        for path in filter(self.is_page, self.project.walk(self.project.root)):
            name = relative(path, self.project.root).rpartition(".")[0]
            if not name.startswith("snippets/"):
                yield Route(join_route(re.sub(r"(?:^|/)index$", "", name)), RouteKind.PAGE, path)
                # A folder leads to its first page.
                yield from (
                    Route(join_route(name[: slash.start()]), RouteKind.REDIRECT) for slash in re.finditer("/", name)
                )
        yield Route("/", RouteKind.REDIRECT)

    def _redirects(self) -> list[RedirectRule]:
        rules = (ConfigTable(each) for each in self._tables if "source" in each and "destination" in each)
        pairs = [
            (join_route(each.text("source")), to if ":/" in (to := each.text("destination")) else join_route(to))
            for each in rules
        ]
        return redirect_rules(pairs, self.files.shown(self.config_file))

    @cached_property
    def _specification_folders(self) -> list[str]:
        specifications = [
            ConfigTable(table[key]) for table in self._tables for key in ("openapi", "asyncapi") if key in table
        ]
        return [join_route(each.text("directory", "api-reference")) for each in specifications]

    def _is_from_a_specification(self, missing: MissingRoute) -> bool:
        has_editions = any("languages" in table or "versions" in table for table in self._tables)
        routes = [missing.route, *["/" + missing.rest] * has_editions]
        return any(is_within(route, folder) for route in routes for folder in self._specification_folders)

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        counts: dict[str, int] = {}
        for slug in (each.id or _slug(each.text) for each in content.headings):
            counts[slug] = counts.get(slug, 0) + 1
            yield slug if counts[slug] == 1 else f"{slug}-{counts[slug]}"

    def _may_be_spelled_so(self, missing: MissingAnchor) -> bool:
        """Its treatment of punctuation has changed, and accordions, tabs, steps and updates have anchors too."""
        titles = missing.once(_titles_in, missing.text)
        names = {
            letters(missing.anchor),
            letters(missing.anchor.rstrip("0123456789")),
            letters(missing.anchor.replace("-and-", "")),
        }
        is_lower = missing.anchor == missing.anchor.lower()
        return not names.isdisjoint(titles) or (is_lower and self.is_like_a_heading(missing, r"[^A-Za-z0-9 -]"))

    def includes(self, path: str, text: str) -> Iterator[str]:
        yield from super().includes(path, text)
        yield from (self.project.path(f"snippets/{name}") for name in _SNIPPET.findall(text))

    def entries(self, modules: Modules, file: str) -> Iterator[Entry]:
        for table in _tables(modules, file):
            # With a space it is an operation of an API, such as `GET /users`.
            pages = [*listed(table.get("pages")), table.get("root")]
            yield from (Entry(_PAGE, page) for page in pages if isinstance(page, str) and " " not in page)
            yield Entry(_PAGE, table.get("href"), table.get("label") or table.get("anchor"))

    def link(self, source: str, link: str, role: str) -> Location:
        if role == _PAGE or link.startswith("/"):
            return self.with_base(source, join_route(link))
        location, beside = as_browser(self.site, source, link), join(parent(source), link)
        if self.files.is_file(beside) and not link.endswith(MARKDOWN_ENDINGS):
            return found(beside)
        # A browser starts at the page's address; Mintlify's checker at its folder, or without a dot at the root.
        folder = relative(parent(source), self.project.root) if link.startswith(".") else ""
        other = self.with_base(source, join_route(folder, link))
        if location.path != other.path and (location.is_ok or other.is_ok):
            return Location(beside, evidence.REWRITTEN.named("Mintlify"))
        return location

    def paths_to(self, file: str, old: str, role: str) -> Iterator[str]:
        """Only a link from the root means the same everywhere."""
        yield from super().paths_to(file, old, role)
        if role != _PAGE and file in self.site.routes.of_file:
            yield self.site.routes.of_file[file]


def _tables(modules: Modules, file: str) -> list[dict[str, object]]:
    """All those in the config, and in the files that it takes in with `$ref`."""
    seen = {file}

    def referred(path: str) -> Iterator[str]:
        for name in (table.get("$ref") for table in tables_in(modules.exported(path))):
            if isinstance(name, str) and (other := join(parent(path), name)) not in seen:
                seen.add(other)
                yield other

    return [
        table for path in descendants(file, referred) for table in reversed(list(tables_in(modules.exported(path))))
    ]
