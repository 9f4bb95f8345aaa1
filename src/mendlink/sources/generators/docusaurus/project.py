"""Docusaurus rewrites links to Markdown files and to assets, and puts its base before any link that starts with `/`."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN, MDX, Format
from mendlink.extract.readers.fences import Code
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content, Reason, Target
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators import DOCUSAURUS_CONFIGS
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.docusaurus.javascript import find_object
from mendlink.sources.generators.docusaurus.sections import Section, find_sections, plugins_of
from mendlink.sources.generators.generated import CHANGES_LINKS, GeneratedSite
from mendlink.sources.generators.routes import Made, Routes, is_page_like, route
from mendlink.sources.generators.templates import mentions
from mendlink.sources.project import Place

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace


_CONFIG_KEYS = {"title", "url", "baseUrl", "presets", "plugins", "themeConfig", "tagline", "onBrokenLinks"}
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs")
_IMPORT = re.compile(r"^import\s+([\w\s,{}*]{1,500}?)\s+from\s+[\"']([^\"'\n]+)", re.M)
_MAKES_ANCHORS = re.compile(r"\bid=|Markdown|\.mdx?[\"']")
_LINK_PLUGIN = re.compile(r"[rR]emarkPlugins:\s*\[[^;]{0,500}?[lL]ink")
_MARKDOWN_PLUGIN = re.compile(r"(?i)\b(?:remark|rehype)(?!Plugins)[\w/-]{1,100}")
_OWN_PARSER = re.compile(r"\b(?:parseFrontMatter|maintainCase|numberPrefixParser(?!:\s*(?:false|true)))\b")
_BLOG_LISTING = re.compile(r"tags(?:/.*)?|authors(?:/.*)?|archive/?|page/\d+/?|(?:rss|atom)\.xml|feed\.json")


class Docusaurus(GeneratedSite):
    kind = "docusaurus"
    name = "Docusaurus"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        config = next((name for name in DOCUSAURUS_CONFIGS if name in workspace.files.listing(folder).files), None)
        return cls(workspace, folder, join(folder, config)) if config else None

    def configure(self) -> None:
        self._config = config = self.read_config(self.config_file, lambda _, text: find_object(text, _CONFIG_KEYS))
        self._sections = list(find_sections(self.files, self.tree, self.root, config))
        self.sources = next((each.folder for each in self._sections if each.kind == "docs"), self.root)
        self._static = [join(self.root, name) for name in config.texts("staticDirectories") or ["static"]]
        self._plugins = [*plugins_of(config, "plugins"), *plugins_of(config, "themes")]
        self._redirects = next(
            (options for name, options in self._plugins if "client-redirects" in name), ConfigTable()
        )
        self.language = language_of(config.table("i18n").text("defaultLocale"))
        self.publish_at(config.text("url"), config.text("baseUrl", "/"))

    def _section_of(self, path: str) -> Section | None:
        sections = (section for section in self._sections if is_within(path, section.folder))
        return max(sections, key=lambda section: len(section.folder), default=None)

    def owns(self, path: str) -> bool:
        if is_within(path, join(self.root, "build")):
            return False
        if section := self._section_of(path):
            name = relative(path, section.folder)
            return section.publishes(name) or "/_" in "/" + name or not name.endswith((".md", ".mdx"))
        return not path.endswith(".md") and any(
            is_within(path, each) for each in (*self._static, join(self.root, "src"))
        )

    def language_of(self, path: str) -> str | None:
        section = self._section_of(path)
        return language_of(section and section.locale) or self.language

    def extract(self, path: str, text: str, format: Format) -> Content:
        is_mdx = format is MARKDOWN and self._config.table("markdown").text("format", "mdx") == "mdx"
        return super().extract(path, text, MDX if is_mdx else format)

    # Routes

    def find_routes(self, routes: Routes) -> None:
        for section in self._sections:
            for path in self.tree.walk(section.folder):
                name = relative(path, section.folder)
                if section.publishes(name) and self._section_of(path) is section:
                    is_script = name.endswith(_SCRIPTS)
                    front = ConfigTable() if is_script else self.front_matter(path)
                    is_draft = front.flag("draft") or section.is_retired
                    made = Made.FILE if is_script else Made.DRAFT if is_draft else Made.PAGE
                    routes.add(self._with_slash(section.route_of(name, front)), made, path)
            if section.kind == "blog" and self.files.is_folder(section.folder):
                routes.add(route(section.start, "/"), Made.LISTING, section.folder)
        for rule in self._redirects.tables("redirects"):
            for old in rule.texts("from"):
                routes.add(route(old, "/"), Made.REDIRECT, self.config_file)

    def _with_slash(self, at: str) -> str:
        slash = self._config.get("trailingSlash")
        return route(at, "/") if slash is True else at.rstrip("/") or "/" if slash is False else at

    def static_folders(self) -> list[str]:
        return self._static

    def at_address(self, path: str, full: str) -> Place:
        # A page is a folder with an index, whatever its route; unless slashes are off, when it is `x.html`.
        endings = [f".{ending}" for ending in self._redirects.texts("fromExtensions")]
        endings += [".html"] if self._config.get("trailingSlash") is False else []
        bare = next((full.removesuffix(each) for each in ("/index.html", "/", *endings) if full.endswith(each)), full)
        at = "/" + bare[len(self.prefix) :]
        if full.startswith(self.prefix) and self.routes.find(at):
            return super().at_address(path, self.prefix + at[1:])
        top, _, rest = full[len(self.prefix) :].partition("/")
        if full.startswith(self.prefix) and top in self._locales and not self.static_file(at):
            # What is not translated is published in the default language.
            place = self.at_address(path, self.prefix + rest) if rest.partition("/")[0] not in self._locales else None
            if place:
                return place if any(each.locale == top for each in self._sections) else place._replace(page=None)
        return super().at_address(path, full)

    @cached_property
    def _locales(self) -> set[str]:
        return {*self._config.table("i18n").texts("locales"), *(each.locale for each in self._sections)} - {""}

    def route_maker(self, path: str, at: str) -> str | None:
        for section in self._sections:
            rest = at.removeprefix(section.start).lstrip("/") if is_within(at, section.start) else None
            if rest is None:
                continue
            if (section.kind == "blog" and _BLOG_LISTING.fullmatch(rest)) or re.match("tags(?:/|$)", rest):
                return "Docusaurus may make this list"
            if section.kind == "docs" and self._is_category(rest.rstrip("/")):
                return "It may be the generated index of a category"
            if section.kind == "docs" and (
                maker := self.tree.why_absent(join(section.folder, rest.rstrip("/") + ".md"))
            ):
                return maker
        last = at.rstrip("/").rpartition("/")[2].removesuffix(".html")
        if "createRedirects" in self._redirects and last in self._last_names:
            return "createRedirects may send the reader on from here"
        if at.rstrip("/") in ("/search", "/opensearch.xml") or at.startswith("/llms"):
            return "The theme or a plugin may make this"
        top = at.split("/")[1]
        if self.is_unknown_top(at) and mentions(self._plugin_code, top):
            return "A plugin may make this"
        if any(re.search("typedoc|openapi|redoc|graphql|remote-content", name) for name, _ in self._plugins) and (
            self.is_unknown_top(at) or "/api" in at
        ):
            return "A plugin may make this page"
        return None

    @cached_property
    def _last_names(self) -> set[str]:
        return {at.rstrip("/").rpartition("/")[2] for at, _ in self.routes}

    @cached_property
    def _plugin_code(self) -> str:
        """The options of other plugins, and the code of the project's own."""
        options = [
            str(options.values) for name, options in self._plugins if not re.search("content-|client-redirects", name)
        ]
        code = [self.tree.texts(join(self.root, name), _SCRIPTS) for name in ("plugins", "src/plugins")]
        config = self.tree.text(self.config_file)
        return "\n".join([*options, *code, config if "addRoute" in config else ""])

    def _is_category(self, name: str) -> bool:
        if not name.startswith("category/"):
            return re.search(rf"slug\W+{re.escape(name)}/?[\"'\s]", self._sidebars) is not None
        return re.sub(r"[\W_]|-\d$", "", name.removeprefix("category/")) in re.sub(r"[\W_]", "", self._sidebars.lower())

    @cached_property
    def _sidebars(self) -> str:
        paths = [
            path for section in self._sections for path in self.tree.walk(section.folder) if "/_category_." in path
        ]
        paths += [join(self.root, name) for name in self.files.listing(self.root).files if "sidebar" in name.lower()]
        paths += [join(self.root, section.options.text("sidebarPath")) for section in self._sections]
        paths += self.tree.walk(join(self.root, "versioned_sidebars"))
        texts = ((path, self.tree.text(path)) for path in dict.fromkeys(paths))
        return "\n".join(f"{parent(path)} {text}" for path, text in texts if "generated-index" in text)

    def unknown_plugins(self) -> Iterator[str]:
        config = self.tree.text(self.config_file)
        names = [name for name, _ in self._plugins if "client-redirects" not in name]
        yield from filter(CHANGES_LINKS.search, [*names, *_MARKDOWN_PLUGIN.findall(config)])
        yield from _OWN_PARSER.findall(config)

    # Links

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        if written.startswith("pathname://"):
            link, _, fragment = written.removeprefix("pathname://").partition("#")
            return self.target(self.by_address(path, self._with_base(path, link.partition("?")[0])), fragment)
        return super().resolve(path, written, base)

    def _with_base(self, path: str, link: str) -> str:
        section = self._section_of(path)
        base = self.prefix + (f"{section.locale}/" if section and section.locale else "")
        has_base = (link + "/").startswith(self.prefix if self.prefix != "/" else base)
        return base + link[1:] if link.startswith("/") and not has_base else link

    def locate(self, path: str, link: str) -> Place:
        section = self._section_of(path)
        if section is None and link.startswith("@site/"):
            asset = join(self.root, link.removeprefix("@site/"))
            return self.found(asset) if self.files.is_file(asset) else self.missing(asset)
        if section is None or not path.endswith((".md", ".mdx")):
            return self.by_address(path, self._with_base(path, link) if path.endswith(".css") else link)
        tried = list(self._candidates(path, section, link))
        if not link.endswith((".md", ".mdx")):
            file = next(filter(self.files.is_file, tried), None) if not is_page_like(link) else None
            if file or link.startswith("@site/"):
                return self.found(file) if file else self.missing(tried[0])
            return self.by_address(path, self._with_base(path, link))
        if file := next((each for each in tried if each in self.routes.of_file), None):
            is_hidden = self.is_draft(file) and not self.is_draft(path)
            return self.missing(file, f"{self.files.shown(file)} is a draft.") if is_hidden else self.found(file)
        place = self.by_address(path, self._with_base(path, link))
        if place.finding and place.finding.reason is Reason.OK and place.url.endswith(link.rpartition("/")[2]):
            return place
        if maker := self.tree.why_absent(tried[0]) or self._link_rewriter(tried[0]):
            return self.generated(tried[0], maker)
        if self.files.is_file(tried[0]):
            return self.missing(tried[0], f"{self.files.shown(tried[0])} is not a page of the site.")
        return self.missing(tried[0])

    def _link_rewriter(self, file: str) -> str | None:
        if not self.files.is_folder(parent(file)) and _LINK_PLUGIN.search(self.tree.text(self.config_file)):
            return "It leads out of the docs, and a remark plugin may rewrite it"
        return None

    def _candidates(self, path: str, section: Section, link: str) -> Iterator[str]:
        if link.startswith("@site/"):
            yield join(self.root, link.removeprefix("@site/"))
            return
        is_page = link.endswith((".md", ".mdx"))
        folders = [] if link.startswith("/") else [parent(path)]
        if folders and section.original:
            folders.append(join(section.original, relative(parent(path), section.folder)))
        if not link.startswith(("./", "../")):
            folders += filter(None, [section.folder, section.original, self.root]) if is_page else ()
        yield from (join(folder, link) for folder in folders or self._static)

    # Anchors

    def includes(self, path: str, text: str) -> Iterator[str]:
        return (file for _, file in self._imports(path, text) if file.endswith((".md", ".mdx")))

    def _imports(self, path: str, text: str) -> Iterator[tuple[str, str]]:
        """The names that are imported, and the project's file that they come from; empty for a package."""
        code = Code(text) if "mdx-code-block" not in text else ()
        for found in _IMPORT.finditer(text):
            if found.start() not in code:
                name = found[2].removeprefix("@site/")
                folder = self.root if name != found[2] else parent(path) if name.startswith(".") else None
                yield found[1], join(folder, name) if folder else ""

    def heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        headings = [heading for heading in content.headings if not heading.id and not heading.html]
        for texts in ([each.text for each in headings], [each.text.strip() for each in headings]):
            slugs = numbered(github_slug(text.replace("\u200b", "")) for text in texts)
            # The theme shows no id on a heading of the first level.
            yield from (slug for slug, heading in zip(slugs, headings, strict=True) if heading.level > 1)

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        code = Code(text) if "mdx-code-block" not in text else ()
        used = {found[1] for found in re.finditer(r"<([A-Z]\w*)", text) if found.start() not in code}
        used -= {"Tabs", "TabItem", "Link", "Admonition", "CodeBlock", "Details", "Head"}
        for names, file in self._imports(page, text):
            imported = used.intersection(re.findall(r"\w+", names))
            source = (
                "\n".join(
                    [*(self.tree.text(file + ending) for ending in ("", *_SCRIPTS)), self.tree.texts(file, _SCRIPTS)]
                )
                if file and imported
                else ""
            )
            if not file or file.endswith((".md", ".mdx")) or (source.strip() and not _MAKES_ANCHORS.search(source)):
                used -= imported
        return f"The component {min(used)} may add #{anchor}" if used else None
