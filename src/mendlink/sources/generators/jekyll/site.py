"""Jekyll leaves links to the browser, but for those written with Liquid and those that GitHub Pages rewrites."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from mendlink import urls
from mendlink.extract.dates import language_of
from mendlink.extract.formats import ASCIIDOC, HTML, MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generator_table import JEKYLL_CONFIGS, MKDOCS_CONFIGS, unknown_generator_in
from mendlink.sources.generators.dialects import markdown_inside_html, spaces_in_destinations
from mendlink.sources.generators.jekyll import liquid
from mendlink.sources.generators.jekyll.permalinks import split_name
from mendlink.sources.generators.jekyll.site_files import JekyllFiles
from mendlink.sources.plain.repository import repository
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.build_scripts import BuildScripts
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, SiteModel, SourceText, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, join_route
from mendlink.sources.resolving.routing import as_browser, locate
from mendlink.sources.resolving.templates import variable_part
from mendlink.sources.signs.folders import pages_workflows

MAX_LAYOUTS_A_PAGE = 20

_STARTS_AT_THE_SITE = re.compile(r"\{\{-?\s*site\.(?:base|github\.)?url\b")
_UPLOADS_A_BUILD = r"(?m)upload-pages-artifact|actions-gh-pages|^pages:"  # GitHub does not run Jekyll on these.
_COMPUTED_HEADING = r"^[ \t]*#+ .*\{[{%]|markdownify"
_FOR_THE_REPOSITORY = re.compile(
    r"(?i)readme|contributing|licen[cs]e|copying|code_of_conduct|(?:issue|pull_request)_template"
)


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    listing, above = project.files.listing(project.root), project.files.listing(parent(project.root)).files
    # Jupyter Book and Hexo have a _config.yml too, as has each of Hexo's themes.
    if "_toc.yml" in listing.files or "scaffolds" in listing.folders or {"layout", "source"} <= listing.folders:
        return None
    if {"source", "themes"} <= listing.folders and "package.json" in listing.files:
        return None
    is_docsify = "_posts" not in listing.folders and "$docsify" in project.text(project.path("index.html"))
    if is_docsify or '"hexo"' in project.text(project.path("package.json")):
        return None
    # GitHub Pages leaves one behind in projects that have since moved to another generator.
    is_left_over = not listing.files.isdisjoint({".nojekyll", "conf.py"}) or not above.isdisjoint(MKDOCS_CONFIGS)
    is_bare = listing.folders.isdisjoint({"_posts", "_layouts", "_includes", "_data"})
    if is_bare and (is_left_over or _is_published_without_jekyll(project)):
        return None
    if not listing.files.isdisjoint(JEKYLL_CONFIGS):
        return _Jekyll(project, project.read_config(config_file)).site
    is_bare_site = {"_posts", "_layouts"} <= listing.folders and above.isdisjoint(JEKYLL_CONFIGS)
    return _Jekyll(project, ConfigTable()).site if is_bare_site else None


def _is_published_without_jekyll(project: ProjectFiles) -> bool:
    """Whether a workflow hands a finished site to the host, and nothing that it may run names Jekyll."""
    workflows = dict(pages_workflows(project.files, project.top)).values()
    uploads = any(re.search(_UPLOADS_A_BUILD, text) for text in workflows)
    return uploads and not BuildScripts(project).mention_tool("jekyll")


class _Jekyll:
    def __init__(self, project: ProjectFiles, config: ConfigTable) -> None:
        self.project, self.files, self._config = project, project.files, config
        self._site_files = files = JekyllFiles(project, config)
        self.sources, self._plugins, base = files.sources, files.plugins, config.text("baseurl")
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            url=base if "://" in base else config.text("url"),
            base_path="" if "://" in base else base.strip("/"),
            language=language_of(config.text("lang") or config.text("locale") or config.text("language")),
            find_routes=files.routes,
            static=[Mount(self.sources)],
            is_static=files.is_static,
            owns=self._owns,
            renders_asciidoc=True,
            parse=lambda page: page.parse(_patches(page)),
            includes=self._includes,
            heading_ids=self._heading_ids,
            expand=self._expand,
            lookup=self._lookup,
            unsure_routes=[
                UnsureRoutes(evidence.TIME_ZONE, when=lambda m: m.route.rstrip("/") in files.in_other_zones),
                *self._plugins.unsure_routes(),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.MARKUP.named("Liquid"), markup=_COMPUTED_HEADING),
                UnsureAnchors(evidence.MARKUP.named("Liquid"), when=_has_computed_id),
                lambda missing: missing.once(self._plugins.tag_with_ids, missing.text),
                self._in_a_layout,
            ],
            unknown_plugins=self._unknown_plugins,
        )

    def _owns(self, path: str) -> bool:
        if not is_within(path, self.sources) or is_within(path, self._site_files.built):
            return False
        if relative(path, self.sources).startswith(("_layouts/", "_includes/", "_drafts/")):
            return True
        if self._site_files.is_left_out(path):
            return False
        if self._site_files.has_front_matter(path):
            return True
        if format_of(path) in (MARKDOWN, ASCIIDOC):
            return self._site_files.is_rendered(path) and not _is_for_the_repository(path)
        return not path.endswith((".rst", ".ipynb", ".mdx"))

    def _unknown_plugins(self) -> Iterator[str]:
        yield from self._plugins.unknown()
        is_bare = self.files.listing(self.sources).folders.isdisjoint({"_posts", "_layouts", "_includes"})
        if not is_bare and not _is_published_without_jekyll(self.project):
            return
        # A _config.yml may be left over from GitHub Pages, while something else builds the site.
        others = (unknown_generator_in(self.files, folder) for folder in (self.project.root, self.project.top))
        yield from (f"the config of {other.generator.name}" for other in others if other)
        workflows = dict(pages_workflows(self.files, self.project.top))
        if not any("jekyll" in text.lower() for text in workflows.values()):
            yield from (f"{name}, which does not run it" for name in workflows)

    # Links

    def _expand(self, path: str, written: str) -> str | Location:
        if tag := liquid.LINK_TAG.search(written):
            location = self._post(tag[2]) if tag[1] == "post_url" else self._linked(path, tag[2])
            return location._replace(fragment=written[tag.end() :].partition("#")[2])
        rendered = self._rendered(path, written)
        return re.sub(r"^/+|^$", "/", rendered) if _STARTS_AT_THE_SITE.match(written) else rendered

    def _rendered(self, path: str, text: str) -> str:
        filters = dict.fromkeys(("relative_url", "absolute_url"), self._with_prefix)
        return liquid.render(text, lambda name: self._variable(path, name), filters)

    def _with_prefix(self, link: str) -> str:
        return link if urls.scheme_of(link) or link.startswith("//") else self.site.prefix + link.lstrip("/")

    def _variable(self, path: str, name: str) -> str | None:
        # Together these make the site's address, whichever of them holds its path.
        is_in_url = self._config.text("url").rstrip("/").count("/") > 2 and not self._config.text("baseurl").strip("/")
        slash = "/" if self._config.text(name.removeprefix("site.")).endswith("/") else ""
        if name in ("site.github.url", "site.url" if is_in_url else "site.baseurl"):
            return self.site.prefix.rstrip("/") + slash
        if name in ("site.url", "site.baseurl"):
            return slash
        if name == "page.url":
            return self.site.routes.of_file.get(path)
        holder, *keys = name.split(".")
        values = {"site": self._config, "page": self.project.front_matter(path)}.get(holder)
        return values.table(*keys[:-1]).text(keys[-1]) or None if values and keys else None

    def _post(self, name: str) -> Location:
        folder, _, post = name.strip("/").rpartition("/")
        for path in self._posts.get(_post_key(post), []):
            if folder.replace("_posts", "").strip("/") in parent(path).replace("/_posts", ""):
                return found(path)
        file = join(self._site_files.collections_folder, f"_posts/{name}")
        return Location(file, evidence.NO_SUCH_NAME.named(f"post {name}"))

    def _linked(self, path: str, name: str) -> Location:
        tried = [join(self.sources, name), join(self._site_files.collections_folder, name)]
        if file := self.files.first_file(tried):
            return found(file)
        doubt = self.project.why_absent(tried[0]) or self.site.doubt_about(path, join_route(name))
        return Location(tried[0], doubt or evidence.NO_FILE)

    @cached_property
    def _posts(self) -> dict[str, list[str]]:
        posts: dict[str, list[str]] = {}
        for path in self.site.routes.of_file:
            if "/_posts/" in path:
                posts.setdefault(_post_key(split_name(path)[0].rpartition("/")[2]), []).append(path)
        return posts

    def _lookup(self, path: str, link: str) -> Location:
        if format_of(path) is not MARKDOWN or not self._plugins.has("jekyll-relative-links"):
            return as_browser(self.site, path, link)
        file = self.site.file_named(path, link)
        collection = self._site_files.entry_of(path).collection
        is_rewritten = not collection or self._config.table("relative_links").flag("collections")
        is_static = is_within(file, self.sources) and self.files.is_file(file) and self._site_files.is_static(file)
        if is_rewritten and (is_static or file in self.site.routes.of_file):
            return found(file)
        location = as_browser(self.site, path, link)
        if collection or self._site_files.has_front_matter(path) or location.is_ok:
            return location
        # Without front matter it may well be written for the repository alone.
        in_repository = locate(self._repository, path, link)
        return location if in_repository.is_missing else in_repository

    @cached_property
    def _repository(self) -> SiteModel:
        return repository(ProjectFiles(self.project.context, self.project.top))

    # Anchors

    def _includes(self, path: str, text: str) -> Iterator[str]:
        shared = join(self.sources, self._config.text("includes_dir", "_includes"))
        for tag in liquid.INCLUDE_TAG.finditer(liquid.without_raw(text)):
            yield join(parent(path) if tag[1] == "_relative" else shared, tag[2])

    def _heading_ids(self, page: str, content: Content) -> Iterable[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        texts = [heading.text.strip() for heading in content.headings if not heading.id and not heading.html]
        texts = [re.sub(r"\{:[^{}]*\}$", "", self._rendered(page, text)).rstrip() for text in texts]
        yield from numbered(map(github_slug, texts))
        # kramdown has made dashes of `--` by then.
        yield from numbered(github_slug(re.sub("---?", "", text)) for text in texts)
        is_gfm = self._config.table("kramdown").text("input", "GFM").upper() == "GFM"
        if not is_gfm or self._config.text("markdown", "kramdown").lower() != "kramdown":
            plain = (re.sub(r"^[^a-zA-Z]+|[^a-zA-Z0-9 -]", "", text) for text in texts)
            yield from numbered(text.replace(" ", "-").lower() or "section" for text in plain)

    def _in_a_layout(self, missing: MissingAnchor) -> Explanation | None:
        anchor, is_bare = missing.anchor, missing.is_bare
        layout = missing.once(self._site_files.settings_of, missing.page).text("layout")
        for _ in range(MAX_LAYOUTS_A_PAGE):
            file = join(self.sources, f"{self._config.text('layouts_dir', '_layouts')}/{layout}.html")
            if not self.files.is_file(file):
                return evidence.THEME if layout and is_bare else None
            if (
                variable_part("\n".join(missing.once(self.site.with_includes, file).values()), anchor, any_id=is_bare)
                is not None
            ):
                return evidence.MARKUP.named(self.files.shown(file))
            layout = missing.once(self.project.front_matter, file).text("layout")
        return None


def _patches(page: SourceText) -> Iterator[Patch]:
    if format_of(page.path) in (MARKDOWN, HTML, ASCIIDOC):
        yield from liquid.patches(page.text)
    if format_of(page.path) is MARKDOWN:
        yield from spaces_in_destinations(page.text)
        yield from markdown_inside_html(page.text)


def _has_computed_id(missing: MissingAnchor) -> bool:
    return variable_part(missing.text, missing.anchor, any_id=True) is not None


def _is_for_the_repository(path: str) -> bool:
    return _FOR_THE_REPOSITORY.fullmatch(split_name(path)[0].rpartition("/")[2]) is not None


def _post_key(name: str) -> str:
    return re.sub(r"^(\d+)-0?(\d+)-0?(\d+)", r"\1-\2-\3", name)
