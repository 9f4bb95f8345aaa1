"""MkDocs rewrites a link that names a source file, and leaves any other to the browser."""

import re
from collections.abc import Iterator
from functools import cached_property

from mendlink import urls
from mendlink.extract.dates import first_date, language_of
from mendlink.extract.formats import MARKDOWN, format_of
from mendlink.extract.slugs import github_slug
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.mkdocs import markup
from mendlink.sources.generators.mkdocs.zensical import as_mkdocs_config
from mendlink.sources.generators.yaml_menus import menu_entries
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import (
    AnchorRule,
    MissingAnchor,
    MissingRoute,
    RouteRule,
    SiteModel,
    SourceText,
    UnsureAnchors,
    UnsureRoutes,
)
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, PageStyle, Route, RouteKind, is_page_like, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import CHANGES_LINKS, mentions
from mendlink.sources.walk import ExclusionRules, parse_rules

MAX_INHERITED_CONFIGS = 10

_FINDS_BY_NAME = {"autolinks", "ezlinks", "roamlinks", "obsidian-bridge"}
_ADDS_FOLDERS = {"monorepo", "multirepo", "api-autonav", "mkdocs-autoapi", "mkapi", "mkdoxy", "gallery", "simple"}
_ADDS_FOLDERS |= {"projects", "coverage", "typedoc"}
_ADDS_FILES = {"rss": "feed_", "llmstxt": "llms", "print-site": "print_page", "with-pdf": ".pdf", "social": "/social/"}
_MODELLED = {"redirects", "pymdownx.magiclink", "htmlproofer", *_FINDS_BY_NAME}
_SETS_ADDRESSES = re.compile(r"\.(?:url|dest_uri|dest_path)\s*=[^=]|slugify")
_API_BLOCK = r"^[ \t]*(?::::[ \t]*[\w.-]*\w|::[\w.]+::|!!\w+ .*!!)|^```.*\bexec="


def site_model(project: ProjectFiles, config_file: str) -> SiteModel:
    return _MkDocs(project, config_file).site


def _read_configs(project: ProjectFiles, path: str) -> tuple[ConfigTable, list[str]]:
    """The settings, and the files that they inherit from."""
    config = latest = project.read_config(path)
    if path.endswith(".toml"):
        return as_mkdocs_config(config), []
    paths = [path]
    while latest.text("INHERIT") and len(paths) <= MAX_INHERITED_CONFIGS:
        paths.append(join(parent(paths[-1]), latest.text("INHERIT")))
        latest = project.read_config(paths[-1])
        config = config.over(latest)
    return config, paths[1:]


class _MkDocs:
    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        self.project, self.files, self.config_file = project, project.files, config_file
        config, self._inherited = _read_configs(project, config_file)
        self._config, theme = config, config.table("theme")
        self.sources = project.path(config.text("docs_dir", "docs"))
        self._built = project.path(config.text("site_dir", "site"))
        self._theme = project.path(theme.text("custom_dir")) if theme.text("custom_dir") else None
        self._plugins = {name.removeprefix("material/"): on for name, on in config.named("plugins").items()}
        extensions = config.named("markdown_extensions").items()
        self._extensions = {name.removeprefix("markdown.extensions."): options for name, options in extensions}
        self._slugs = markup.TocSlugs(self._extensions)
        languages = self._plugin("i18n").tables("languages")
        self._locales = [each.text("locale") for each in languages]
        self._default_locale = next((each.text("locale") for each in languages if each.flag("default")), "")
        on_read_the_docs = any(self.files.is_file(join(project.top, f".readthedocs.{e}")) for e in ("yml", "yaml"))
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            url=config.text("site_url"),
            language=language_of(theme.text("language") or theme.text("locale")),
            find_routes=self._routes,
            static=[Mount(folder) for folder in (self.sources, self._theme) if folder],
            is_static=self._is_static,
            has_other_versions="mike" in self._plugins or "version" in config.table("extra") or on_read_the_docs,
            owns=self._owns,
            config_documents=[config_file] if "nav" in config else [],
            parse=self._parse,
            language_of=lambda path: language_of(self._localised(path)[0]),
            includes=self._includes,
            heading_ids=lambda _, content: self._slugs.of_page(content),
            defines_labels=self._defines_labels(),
            lookup=self._lookup,
            unsure_routes=list(self._unsure_routes()),
            unsure_anchors=list(self._unsure_anchors()),
            unknown_plugins=self._unknown_plugins,
        )

    def _plugin(self, name: str) -> ConfigTable:
        return self._plugins.get(name, ConfigTable())

    def _defines_labels(self) -> bool:
        appends = "auto_append" in self._extensions.get("pymdownx.snippets", ConfigTable())
        return appends or not {"mkdocstrings", "autorefs"}.isdisjoint(self._plugins)

    def _owns(self, path: str) -> bool:
        if path == self.config_file:
            return True
        in_docs = is_within(path, self.sources) and not is_within(path, self._built)
        return in_docs or (self._theme is not None and is_within(path, self._theme))

    def _is_static(self, file: str) -> bool:
        is_template = file.endswith(".html") and not is_within(file, self.sources)
        return not (is_template or self._is_page(file) or self._is_excluded(file))

    def _is_page(self, path: str) -> bool:
        has_notebooks = "mkdocs-jupyter" in self._plugins or "mknotebooks" in self._plugins
        return format_of(path) is MARKDOWN or (has_notebooks and path.endswith(".ipynb"))

    def _is_excluded(self, path: str) -> bool:
        return bool(self._exclusions.ignores(path, False))

    @cached_property
    def _exclusions(self) -> ExclusionRules:
        lines = [".*", "/templates/", *self._config.text("exclude_docs").splitlines()]
        lines += self._config.text("draft_docs").splitlines()
        lines += ["/" + glob for glob in self._plugin("exclude").texts("glob")]
        return parse_rules(self.sources, lines)

    def _routes(self) -> Iterator[Route]:
        for path in filter(self._is_page, self.project.walk(self.sources, lambda path: path == self._built)):
            if not self._is_excluded(path):
                locale, name = self._localised(path)
                start = "" if locale == self._default_locale else locale
                yield Route(join_route(start, self._post_route(path, name) or self._route(name)), RouteKind.PAGE, path)
        for old in self._plugin("redirects").table("redirect_maps"):
            yield Route(self._route(old), RouteKind.REDIRECT)

    def _route(self, name: str) -> str:
        has_index = self.files.is_file(join(self.sources, name.rpartition("/")[0] + "/index.md"))
        suffix = "/" if self._config.flag("use_directory_urls", True) else ".html"
        return PageStyle(suffix, "index" if has_index else "index|README").route(name)

    def _post_route(self, path: str, name: str) -> str | None:
        """The address of a post in Material's blog."""
        blog = self._plugin("blog")
        folder = blog.text("blog_dir", "blog")
        posts = join_route(blog.text("post_dir", "{blog}/posts").replace("{blog}", folder), "/")
        if "blog" not in self._plugins or not join_route(name).startswith(posts):
            return None
        front, content = self.project.front_matter(path), self.project.content(path)
        date = first_date([front.text("date"), front.table("date").text("created")])
        if date is None or content is None:
            return None
        shape = blog.text("post_url_date_format", "yyyy/MM/dd")
        parts = {
            "date": shape.replace("yyyy", f"{date:%Y}").replace("MM", f"{date:%m}").replace("dd", f"{date:%d}"),
            "slug": front.text("slug") or github_slug(content.title.strip()),
            "file": name.rpartition("/")[2].rpartition(".")[0],
            "categories": "".join(map(github_slug, front.texts("categories")[:1])),
        }
        address = re.sub(r"\{(\w+)\}", lambda key: parts.get(key[1], ""), blog.text("post_url_format", "{date}/{slug}"))
        return self._route(f"{folder}/{address}.md")

    def _localised(self, path: str) -> tuple[str, str]:
        """The locale of a file under the i18n plugin, and its name without it."""
        name = relative(path, self.sources)
        for locale in self._locales:
            if name.startswith(locale + "/") and self._plugin("i18n").text("docs_structure") == "folder":
                return locale, name.removeprefix(locale + "/")
            if name.rpartition(".")[0].endswith("." + locale):
                return locale, ".".join(name.rsplit(f".{locale}.", 1))
        return self._default_locale, name

    def _parse(self, page: SourceText) -> Content:
        if page.path != self.config_file:
            return page.parse(markup.patches(page.text) if format_of(page.path) is MARKDOWN else ())
        # Without a `nav` the config may be broken, which is reported already.
        return menu_entries(page, _page_in_nav) if "nav" in self._config else Content()

    def _includes(self, path: str, text: str) -> Iterator[str]:
        snippets = self._extensions.get("pymdownx.snippets", ConfigTable())
        bases = [*map(self.project.path, snippets.texts("base_path")), self.project.root, parent(path), self.sources]
        for name in markup.included_names(text):
            tried = [join(base, name) for base in bases]
            yield self.files.first_file(tried) or tried[0]

    def _lookup(self, path: str, link: str) -> Location:
        if path == self.config_file:
            file = join(self.sources, link)
            return self._source_at(path, file) or self._missing_page(path, file)
        from_docs = self._config.table("validation").over(self._config.table("validation", "links"))
        if not self._is_page(path) or (link[0] == "/" and from_docs.text("absolute_links") != "relative_to_docs"):
            return as_browser(self.site, path, link)
        file = self.site.file_named(path, link)
        if location := self._source_at(path, file):
            return location
        if self.files.is_file(file) and path in self.site.routes.of_file and not is_page_like(file):
            why = evidence.EXCLUDED if is_within(file, self.sources) else evidence.OUTSIDE_SOURCES
            return location if (location := as_browser(self.site, path, link)).is_ok else Location(file, why)
        if not self._is_page(file) or path not in self.site.routes.of_file:
            return as_browser(self.site, path, link)
        return self._missing_page(path, file)

    def _source_at(self, path: str, file: str) -> Location | None:
        return next(map(found, filter(self._is_published, self._candidates(path, file))), None)

    def _missing_page(self, path: str, file: str) -> Location:
        doubt = is_within(file, self.sources) and self.site.doubt_about(path, "/" + relative(file, self.sources))
        doubt = doubt or self.project.why_absent(file)
        if not doubt and self.site.build_scripts.mention_folder_of(file):
            doubt = evidence.BUILD_SCRIPT
        return Location(file, doubt or evidence.NO_FILE)

    def _candidates(self, path: str, file: str) -> Iterator[str]:
        if self._locales and is_within(file, self.sources):
            name = self._localised(file)[1]
            stem, _, extension = name.rpartition(".")
            for locale in (self._localised(path)[0], self._default_locale):
                yield from (join(self.sources, f"{stem}.{locale}.{extension}"), join(self.sources, f"{locale}/{name}"))
        yield file
        if self._theme and is_within(file, self.sources) and not self._is_page(file):
            yield join(self._theme, relative(file, self.sources))
        if not _FINDS_BY_NAME.isdisjoint(self._plugins):
            yield self._by_name.get(file.rpartition("/")[2], file)

    @cached_property
    def _by_name(self) -> dict[str, str]:
        names = ((path.rpartition("/")[2], path) for path in self.project.walk(self.sources))
        return {spelling: path for name, path in names for spelling in (name, name.removesuffix(".md"))}

    def _is_published(self, file: str) -> bool:
        return self.files.is_file(file) and self._owns(file) and not self._is_excluded(file)

    @cached_property
    def _scripts(self) -> str:
        names = self._config.texts("hooks") + self._plugin("gen-files").texts("scripts")
        if "macros" in self._plugins:
            names.append(self._plugin("macros").text("module_name", "main") + ".py")
        return "\n".join(self.project.text(self.project.path(name)) for name in names)

    def _unsure_routes(self) -> Iterator[RouteRule]:
        yield UnsureRoutes(evidence.THEME, pattern=r"^/(?:search\.html|objects\.inv|assets/images/favicon\.png)$")
        yield UnsureRoutes(evidence.THEME, when=lambda missing: missing.is_theme_file)
        yield UnsureRoutes(evidence.TRANSLATION, when=self._is_untranslated)
        yield UnsureRoutes(evidence.OWN_CODE, when=self._is_named_by_a_script)
        if "blog" in self._plugins:
            lists = "/(?:archive|category|author|page)/"
            yield UnsureRoutes(evidence.PLUGIN.named("blog"), pattern=lists, when=lambda missing: missing.is_page)
        for name in self._plugins:
            if name in _ADDS_FOLDERS:
                yield UnsureRoutes(evidence.PLUGIN.named(name), when=lambda missing: missing.has_unknown_top)
            if name in _ADDS_FILES:
                yield UnsureRoutes(evidence.PLUGIN.named(name), pattern=re.escape(_ADDS_FILES[name]))
        yield self._in_inherited_docs

    def _is_untranslated(self, missing: MissingRoute) -> bool:
        original = "/" + missing.rest
        return missing.top in self._locales and bool(self.site.routes.find(original) or self.site.static_file(original))

    def _is_named_by_a_script(self, missing: MissingRoute) -> bool:
        stem = missing.route.rstrip("/").rpartition("/")[2].partition(".")[0]
        names_top = mentions(self._scripts, missing.top)
        if "gen-files" in self._plugins and missing.rest and names_top:
            return True
        makes_files = re.search(r"gen_files|on_files|on_pre_build|on_post_build|on_config", self._scripts)
        return bool(makes_files) and (mentions(self._scripts, stem) or (names_top and missing.has_unknown_top))

    def _in_inherited_docs(self, missing: MissingRoute) -> Explanation | None:
        """Translations that inherit a config are usually built over a copy of its docs."""
        for config in self._inherited:
            other = join(parent(config), self._config.text("docs_dir", "docs") + missing.route)
            if not is_within(other, self.sources) and (self.files.is_file(other) or self.files.is_file(other + ".md")):
                return evidence.COPIED.named(self.files.shown(other))
        return None

    def _unknown_plugins(self) -> Iterator[str]:
        names = (name for name in (*self._plugins, *self._extensions) if name not in _MODELLED)
        yield from filter(CHANGES_LINKS.search, names)
        if _SETS_ADDRESSES.search(self._scripts):
            yield "a hook that sets addresses or ids"

    def _unsure_anchors(self) -> Iterator[AnchorRule]:
        if not self._slugs.is_known:
            yield UnsureAnchors(evidence.OWN_SLUGS)
        yield UnsureAnchors(evidence.SOME_PLUGIN, markup=_API_BLOCK)
        has_macros = not {"macros", "markdownextradata"}.isdisjoint(self._plugins)
        yield UnsureAnchors(evidence.OWN_CODE, markup=r"^(?:#.*)?\{[{%]", when=lambda _: has_macros or self._scripts)
        yield UnsureAnchors(evidence.OWN_CODE, when=self._has_comments_for_a_hook)
        yield UnsureAnchors(evidence.PLUGIN.named("tags"), "tag:")
        yield UnsureAnchors(evidence.MARKUP.named("tabs"), when=self._is_of_a_tab)
        yield UnsureAnchors(evidence.TEMPLATE, when=lambda m: "template" in m.once(self.project.front_matter, m.page))

    def _has_comments_for_a_hook(self, missing: MissingAnchor) -> bool:
        return any(mark in self._scripts for mark in missing.once(_comment_marks, missing.text))

    def _is_of_a_tab(self, missing: MissingAnchor) -> bool:
        return any(slug in missing.anchor for slug in missing.once(self._slugs.of_tabs, missing.text))


def _page_in_nav(keys: list[str], value: str) -> str | None:
    """Entries that name no Markdown file are addresses, or marks for a plugin."""
    is_file = value.endswith(".md") and set(value).isdisjoint("*|") and not urls.scheme_of(value)
    return value if keys[:1] == ["nav"] and is_file and not value.startswith("/") else None


def _comment_marks(text: str) -> set[str]:
    return set(re.findall(r"<!-- \w+:", text))
