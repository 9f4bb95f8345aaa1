"""Docusaurus rewrites links to Markdown files and to assets, and puts its base before any link that starts with `/`."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN, MDX
from mendlink.extract.readers.fences import Code
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.docusaurus.content import MD_ENDINGS, ContentFolder, find_content, plugins_of
from mendlink.sources.generators.docusaurus.sidebars import Sidebars
from mendlink.sources.generators.javascript import find_object
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingRoute, RouteRule, SiteModel, SourceText, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, is_page_like, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import CHANGES_LINKS, letters, mentions

_CONFIG_KEYS = {"title", "url", "baseUrl", "presets", "plugins", "themeConfig", "tagline", "onBrokenLinks"}
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs")
# With `^` before it, the word could not be searched for as a literal, which is several times faster.
_IMPORT = re.compile(r"import(?<![^\n]import)\s+([\w\s,{}*]{1,500}?)\s+from\s+[\"']([^\"'\n]+)")
_MAKES_ANCHORS = re.compile(r"\bid=|Markdown|\.mdx?[\"']")
_LINK_PLUGIN = re.compile(r"[rR]emarkPlugins:\s*\[[^;]{0,500}?[lL]ink")
_MARKDOWN_PLUGIN = re.compile(r"(?i)\b(?:remark|rehype)(?!Plugins)[\w/-]{1,100}")
_OWN_PARSER = re.compile(r"\b(?:parseFrontMatter|maintainCase|numberPrefixParser(?!:\s*(?:false|true)))\b")
_BLOG_LISTS = r"tags(?:/.*)?|authors(?:/.*)?|archive/?|page/\d+/?|(?:rss|atom)\.xml|feed\.json"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel:
    return _Docusaurus(project, config_file).site


class _Docusaurus:
    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        self.project, self.files, self.config_file = project, project.files, config_file
        self._config = config = project.read_config(config_file, lambda _, text: find_object(text, _CONFIG_KEYS))
        self._contents = list(find_content(project, config))
        self._content_of, self._contents_around = cache(self._find_content), cache(self._find_contents_around)
        sidebars = Sidebars(project, self._contents)
        self._navigation = sidebars.navigation
        self._static = [project.path(name) for name in config.texts("staticDirectories") or ["static"]]
        self._plugins = [*plugins_of(config, "plugins"), *plugins_of(config, "themes")]
        self._redirects = next((on for name, on in self._plugins if "client-redirects" in name), ConfigTable())
        docs = [Mount(each.folder, each.start) for each in self._contents if each.kind == "docs"]
        # A page is a folder with an index, whatever its route; unless slashes are off, when it is `x.html`.
        extensions = self._redirects.texts("fromExtensions") + ["html"] * (config.get("trailingSlash") is False)
        languages = {each.locale: language_of(each.locale) for each in self._contents}
        self.site: SiteModel = SiteModel(
            project=project,
            sources=docs[0].folder if docs else project.root,
            url=config.text("url"),
            base_path=config.text("baseUrl", "/"),
            language=language_of(config.table("i18n").text("defaultLocale")),
            content=docs,
            find_routes=self._routes,
            static=[Mount(folder) for folder in self._static],
            optional_endings=("/index.html", "/", *(f".{extension}" for extension in extensions)),
            fallback_locales={*config.table("i18n").texts("locales"), *(each.locale for each in self._contents)} - {""},
            owns=self._owns,
            config_documents=self._navigation.files,
            parse=self._parse,
            language_of=lambda path: languages.get(content.locale) if (content := self._content_of(path)) else None,
            includes=lambda path, text: (file for _, file in self._imports(path, text) if file.endswith(MD_ENDINGS)),
            heading_ids=self._heading_ids,
            expand=self._expand,
            lookup=self._lookup,
            lookup_reference=lambda *link: sidebars.lookup(self.site, *link),
            unsure_routes=list(self._unsure_routes()),
            unsure_anchors=[lambda missing: missing.once(self._from_a_component, missing.page, missing.text)],
            unknown_plugins=self._unknown_plugins,
        )

    def _find_contents_around(self, folder: str) -> list[ContentFolder]:
        return [content for content in self._contents if is_within(folder, content.folder)]

    def _find_content(self, path: str) -> ContentFolder | None:
        around = self._contents_around(parent(path))
        if len(around) == 1:
            return around[0]
        # Plugins may share a folder, and take different files from it.
        return max(around, key=lambda one: (one.publishes(relative(path, one.folder)), len(one.folder)), default=None)

    def _owns(self, path: str) -> bool:
        if path in self._navigation:
            return True
        if is_within(path, self.project.path("build")):
            return False
        if content := self._content_of(path):
            name = relative(path, content.folder)
            return content.publishes(name) or "/_" in "/" + name or not name.endswith(MD_ENDINGS)
        folders = (*self._static, self.project.path("src"))
        return not path.endswith(".md") and any(is_within(path, folder) for folder in folders)

    def _parse(self, page: SourceText) -> Content:
        if page.path in self._navigation:
            return self._navigation.parse(page)
        is_mdx = page.format is MARKDOWN and self._config.table("markdown").text("format", "mdx") == "mdx"
        content = (page._replace(format=MDX) if is_mdx else page).parse()
        return replace(content, may_include=any(name.endswith(MD_ENDINGS) for _, name in _IMPORT.findall(page.text)))

    # Routes

    def _routes(self) -> Iterator[Route]:
        for content in self._contents:
            for path in self.project.walk(content.folder):
                name = relative(path, content.folder)
                if content.publishes(name) and self._content_of(path) is content:
                    is_script = name.endswith(_SCRIPTS)
                    front = ConfigTable() if is_script else self.project.front_matter(path)
                    is_draft = front.flag("draft") or content.is_retired
                    kind = RouteKind.FILE if is_script else RouteKind.DRAFT if is_draft else RouteKind.PAGE
                    yield Route(self._with_slash(content.route_of(name, front)), kind, path)
            if content.kind == "blog" and self.files.is_folder(content.folder):
                yield Route(join_route(content.start, "/"), RouteKind.LIST, content.folder)
        for rule in self._redirects.tables("redirects"):
            for old in rule.texts("from"):
                yield Route(join_route(old, "/"), RouteKind.REDIRECT)

    def _with_slash(self, at: str) -> str:
        slash = self._config.get("trailingSlash")
        return join_route(at, "/") if slash is True else at.rstrip("/") or "/" if slash is False else at

    # Doubts

    def _unsure_routes(self) -> Iterator[RouteRule]:
        for content in self._contents:
            lists = _BLOG_LISTS if content.kind == "blog" else "tags(?:/.*)?"
            pattern = f"^{re.escape(content.start.rstrip('/'))}/(?:{lists})$"
            yield UnsureRoutes(evidence.GENERATOR.named("Docusaurus"), pattern=pattern)
        yield UnsureRoutes(evidence.GENERATOR.named("A category's generated index"), when=self._is_category)
        if "createRedirects" in self._redirects:
            yield UnsureRoutes(evidence.PLUGIN.named("client-redirects"), when=self._ends_like_a_page)
        yield UnsureRoutes(evidence.SOME_PLUGIN, pattern=r"^/(?:(?:search|opensearch\.xml)/?$|llms)")
        yield UnsureRoutes(evidence.SOME_PLUGIN, when=lambda m: m.has_unknown_top and mentions(self._code, m.top))
        for name, _ in self._plugins:
            if re.search("typedoc|openapi|redoc|graphql|remote-content", name):
                yield UnsureRoutes(evidence.PLUGIN.named(name), when=lambda m: m.has_unknown_top or "/api" in m.route)

    def _ends_like_a_page(self, missing: MissingRoute) -> bool:
        return missing.route.rstrip("/").rpartition("/")[2].removesuffix(".html") in self._last_names

    @cached_property
    def _last_names(self) -> set[str]:
        return {at.rstrip("/").rpartition("/")[2] for at in self.site.routes.by_path}

    @cached_property
    def _code(self) -> str:
        """The options of other plugins, and the code of the project's own."""
        options = [str(on.values) for name, on in self._plugins if not re.search("content-|client-redirects", name)]
        code = [self.project.texts(self.project.path(name), _SCRIPTS) for name in ("plugins", "src/plugins")]
        config = self.project.text(self.config_file)
        return "\n".join([*options, *code, config if "addRoute" in config else ""])

    def _is_category(self, missing: MissingRoute) -> bool:
        starts = {mount.path for mount in self.site.content if is_within(missing.route, mount.path)}
        return any(self._has_category(relative(missing.route, start).rstrip("/")) for start in starts)

    def _has_category(self, name: str) -> bool:
        if not name.startswith("category/"):
            return re.search(rf"slug\W+{re.escape(name)}/?[\"'\s]", self._sidebars) is not None
        return re.sub(r"[\W_]|-\d$", "", name.removeprefix("category/")) in letters(self._sidebars)

    @cached_property
    def _sidebars(self) -> str:
        project = self.project
        paths = [path for each in self._contents for path in project.walk(each.folder) if "/_category_." in path]
        paths += [project.path(name) for name in self.files.listing(project.root).files if "sidebar" in name.lower()]
        paths += [self.project.path(content.options.text("sidebarPath")) for content in self._contents]
        paths += self.project.walk(self.project.path("versioned_sidebars"))
        texts = ((path, self.project.text(path)) for path in dict.fromkeys(paths))
        return "\n".join(f"{parent(path)} {text}" for path, text in texts if "generated-index" in text)

    def _unknown_plugins(self) -> Iterator[str]:
        config = self.project.text(self.config_file)
        names = [name for name, _ in self._plugins if "client-redirects" not in name]
        yield from filter(CHANGES_LINKS.search, [*names, *_MARKDOWN_PLUGIN.findall(config)])
        yield from _OWN_PARSER.findall(config)

    # Links

    def _expand(self, path: str, written: str) -> str | Location:
        if not written.startswith("pathname://"):
            return written
        link, _, fragment = written.removeprefix("pathname://").partition("#")
        return as_browser(self.site, path, self._with_base(path, link.partition("?")[0]))._replace(fragment=fragment)

    def _with_base(self, path: str, link: str) -> str:
        content = self._content_of(path)
        base = self.site.prefix + (f"{content.locale}/" if content and content.locale else "")
        has_base = (link + "/").startswith(self.site.prefix if self.site.prefix != "/" else base)
        return base + link[1:] if link.startswith("/") and not has_base else link

    def _lookup(self, path: str, link: str) -> Location:
        content = self._content_of(path)
        if content is None and link.startswith("@site/"):
            asset = self.project.path(link.removeprefix("@site/"))
            return found(asset) if self.files.is_file(asset) else Location(asset)
        if content is None or not path.endswith(MD_ENDINGS):
            return as_browser(self.site, path, self._with_base(path, link) if path.endswith(".css") else link)
        tried = list(self._candidates(path, content, link))
        if not link.endswith(MD_ENDINGS):
            file = self.files.first_file(tried) if not is_page_like(link) else None
            if file or link.startswith("@site/"):
                return found(file) if file else Location(tried[0])
            return as_browser(self.site, path, self._with_base(path, link))
        if file := next((each for each in tried if each in self.site.routes.of_file), None):
            is_hidden = self.site.routes.is_draft(file) and not self.site.routes.is_draft(path)
            return Location(file, evidence.DRAFT) if is_hidden else found(file)
        location = as_browser(self.site, path, self._with_base(path, link))
        if location.evidence is evidence.FILE_FOUND and location.path.endswith(link.rpartition("/")[2]):
            return location
        file = tried[0]
        if doubt := self.project.why_absent(file):
            return Location(file, doubt)
        if not self.files.is_folder(parent(file)) and _LINK_PLUGIN.search(self.project.text(self.config_file)):
            return Location(file, evidence.REWRITTEN.named("A remark plugin"))
        unpublished = evidence.UNPUBLISHED.named(self.files.shown(file))
        return Location(file, unpublished if self.files.is_file(file) else evidence.NO_FILE)

    def _candidates(self, path: str, content: ContentFolder, link: str) -> Iterator[str]:
        if link.startswith("@site/"):
            yield self.project.path(link.removeprefix("@site/"))
            return
        is_page = link.endswith(MD_ENDINGS)
        folders = [] if link.startswith("/") else [parent(path)]
        if folders and content.original:
            folders.append(join(content.original, relative(parent(path), content.folder)))
        if not link.startswith(("./", "../")):
            folders += filter(None, [content.folder, content.original, self.project.root]) if is_page else ()
        yield from (join(folder, link) for folder in folders or self._static)

    # Anchors

    def _imports(self, path: str, text: str) -> Iterator[tuple[str, str]]:
        """The names that are imported, and the project's file that they come from; empty for a package."""
        code = Code(text) if "mdx-code-block" not in text else ()
        for match in _IMPORT.finditer(text):
            if match.start() not in code:
                name = match[2].removeprefix("@site/")
                folder = self.project.root if name != match[2] else parent(path) if name.startswith(".") else None
                yield match[1], join(folder, name) if folder else ""

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        headings = [heading for heading in content.headings if not heading.id and not heading.html]
        as_written = [each.text for each in headings]
        stripped = [text.strip() for text in as_written]
        for texts in [as_written] if stripped == as_written else [as_written, stripped]:
            slugs = numbered(github_slug(text.replace("\u200b", "")) for text in texts)
            # The theme shows no id on a heading of the first level.
            yield from (slug for slug, heading in zip(slugs, headings, strict=True) if heading.level > 1)

    def _from_a_component(self, page: str, text: str) -> Explanation | None:
        code = Code(text) if "mdx-code-block" not in text else ()
        used = {match[1] for match in re.finditer(r"<([A-Z]\w*)", text) if match.start() not in code}
        used -= {"Tabs", "TabItem", "Link", "Admonition", "CodeBlock", "Details", "Head"}
        for names, file in self._imports(page, text):
            imported = used.intersection(re.findall(r"\w+", names))
            source = self._component_code(file) if file and imported else ""
            if not file or file.endswith(MD_ENDINGS) or (source.strip() and not _MAKES_ANCHORS.search(source)):
                used -= imported
        return evidence.MARKUP.named(f"the component {min(used)}") if used else None

    def _component_code(self, name: str) -> str:
        files = (self.project.text(name + ending) for ending in ("", *_SCRIPTS))
        return "\n".join([*files, self.project.texts(name, _SCRIPTS)])
