"""MkDocs rewrites a link that names a source file, and leaves any other to the browser."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from mendlink.extract.dates import first_date, language_of
from mendlink.extract.formats import MARKDOWN, Format, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import github_slug
from mendlink.model import Content, Reason
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators import MKDOCS_CONFIGS
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.generated import CHANGES_LINKS, GeneratedSite
from mendlink.sources.generators.mkdocs import markup
from mendlink.sources.generators.mkdocs.nav import nav_entries
from mendlink.sources.generators.mkdocs.zensical import as_mkdocs_config
from mendlink.sources.generators.routes import Made, Routes, is_page_like, route
from mendlink.sources.generators.templates import mentions
from mendlink.sources.project import Place
from mendlink.sources.walk import ExclusionRules, parse_rules

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

MAX_INHERITED_CONFIGS = 10

_FINDS_BY_NAME = {"autolinks", "ezlinks", "roamlinks", "obsidian-bridge"}
_ADDS_FOLDERS = {"monorepo", "multirepo", "api-autonav", "mkdocs-autoapi", "mkapi", "mkdoxy", "gallery", "simple"}
_ADDS_FOLDERS |= {"projects", "coverage", "typedoc"}
_ADDS_FILES = {"rss": "feed_", "llmstxt": "llms", "print-site": "print_page", "with-pdf": ".pdf", "social": "/social/"}
_MODELLED = {"redirects", "pymdownx.magiclink", "htmlproofer", *_FINDS_BY_NAME}
_SETS_ADDRESSES = re.compile(r"\.(?:url|dest_uri|dest_path)\s*=[^=]|slugify")
_API_BLOCK = re.compile(r"^[ \t]*(?::::[ \t]*[\w.-]*\w|::[\w.]+::|!!\w+ .*!!)|^```.*\bexec=", re.M)


class MkDocs(GeneratedSite):
    kind = "mkdocs"
    name = "MkDocs"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        config = next((name for name in MKDOCS_CONFIGS if name in workspace.files.listing(folder).files), None)
        return cls(workspace, folder, join(folder, config)) if config else None

    def configure(self) -> None:
        config, self._inherited = self._read_configs()
        self._config = config
        self.sources = join(self.root, config.text("docs_dir", "docs"))
        self._built = join(self.root, config.text("site_dir", "site"))
        self._plugins = {name.removeprefix("material/"): on for name, on in config.named("plugins").items()}
        extensions = config.named("markdown_extensions").items()
        self._extensions = {name.removeprefix("markdown.extensions."): options for name, options in extensions}
        self._slugs = markup.Slugs(self._extensions)
        theme = config.table("theme")
        self._theme = join(self.root, theme.text("custom_dir")) if theme.text("custom_dir") else None
        self.language = language_of(theme.text("language") or theme.text("locale"))
        i18n = self._plugin("i18n")
        self._locales = [each.text("locale") for each in i18n.tables("languages")]
        defaults = (each.text("locale") for each in i18n.tables("languages") if each.flag("default"))
        self._default_locale = next(defaults, "")
        self.publish_at(config.text("site_url"))
        on_read_the_docs = any(self.files.is_file(join(self.tree.top, f".readthedocs.{e}")) for e in ("yml", "yaml"))
        self.is_versioned = "mike" in self._plugins or "version" in config.table("extra") or on_read_the_docs

    def _read_configs(self) -> tuple[ConfigTable, list[str]]:
        if self.config_file.endswith(".toml"):
            return as_mkdocs_config(self.read_config(self.config_file)), []
        paths = [self.config_file]
        config = latest = self.read_config(self.config_file)
        while latest.text("INHERIT") and len(paths) <= MAX_INHERITED_CONFIGS:
            paths.append(join(parent(paths[-1]), latest.text("INHERIT")))
            latest = self.read_config(paths[-1])
            config = config.over(latest)
        return config, paths[1:]

    def _plugin(self, name: str) -> ConfigTable:
        return self._plugins.get(name, ConfigTable())

    def owns(self, path: str) -> bool:
        if path == self.config_file:
            return True
        in_docs = is_within(path, self.sources) and not is_within(path, self._built)
        return in_docs or (self._theme is not None and is_within(path, self._theme))

    def static_folders(self) -> list[str]:
        return [self.sources, *filter(None, [self._theme])]

    def static_file(self, at: str) -> str | None:
        file = super().static_file(at)
        if file is None or self._is_page(file) or self._is_excluded(file):
            return None
        return None if file.endswith(".html") and not is_within(file, self.sources) else file

    def _is_page(self, path: str) -> bool:
        has_notebooks = "mkdocs-jupyter" in self._plugins or "mknotebooks" in self._plugins
        return format_of(path) is MARKDOWN or (has_notebooks and path.endswith(".ipynb"))

    def _is_excluded(self, path: str) -> bool:
        return bool(self._exclusions.verdict(path, False))

    @cached_property
    def _exclusions(self) -> ExclusionRules:
        lines = [".*", "/templates/", *self._config.text("exclude_docs").splitlines()]
        lines += self._config.text("draft_docs").splitlines()
        lines += ["/" + glob for glob in self._plugin("exclude").texts("glob")]
        return parse_rules(self.sources, lines)

    def find_routes(self, routes: Routes) -> None:
        for path in filter(self._is_page, self.tree.walk(self.sources, lambda path: path == self._built)):
            if not self._is_excluded(path):
                locale, name = self._localised(path)
                start = "" if locale == self._default_locale else locale
                routes.add(route(start, self._post_route(path, name) or self._route(name)), Made.PAGE, path)
        for old in self._plugin("redirects").table("redirect_maps"):
            routes.add(self._route(old), Made.REDIRECT, self.config_file)

    def _route(self, name: str) -> str:
        folder, _, stem = name.rpartition(".")[0].rpartition("/")
        is_index = stem == "index" or (
            stem == "README" and not self.files.is_file(join(self.sources, folder + "/index.md"))
        )
        if self._config.flag("use_directory_urls", True):
            return route(folder, "" if is_index else stem, "/")
        return route(folder, ("index" if is_index else stem) + ".html")

    def _post_route(self, path: str, name: str) -> str | None:
        """The address of a post in Material's blog."""
        blog = self._plugin("blog")
        folder = blog.text("blog_dir", "blog")
        posts = route(blog.text("post_dir", "{blog}/posts").replace("{blog}", folder), "/")
        if "blog" not in self._plugins or not route(name).startswith(posts):
            return None
        front, content = self.front_matter(path), self.workspace.content(path)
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

    def language_of(self, path: str) -> str | None:
        return language_of(self._localised(path)[0]) or self.language

    def configs_with_links(self) -> list[str]:
        return [self.config_file] if "nav" in self._config else []

    def extract(self, path: str, text: str, format: Format) -> Content:
        if path != self.config_file:
            return super().extract(path, text, format)
        # Without a `nav` the config may be broken, which is reported already.
        return Content(list(nav_entries(text, self.files.shown(path))) if "nav" in self._config else [])

    def patches(self, path: str, text: str) -> Iterable[Patch]:
        return markup.patches(text) if format_of(path) is MARKDOWN else ()

    def includes(self, path: str, text: str) -> Iterator[str]:
        snippets = self._extensions.get("pymdownx.snippets", ConfigTable())
        bases = [
            *(join(self.root, base) for base in snippets.texts("base_path")),
            self.root,
            parent(path),
            self.sources,
        ]
        for name in markup.included_names(text):
            tried = [join(base, name) for base in bases]
            yield next(filter(self.files.is_file, tried), tried[0])

    def locate(self, path: str, link: str) -> Place:
        if path == self.config_file:
            return self._locate_in_nav(join(self.sources, link))
        from_docs = self._config.table("validation").over(self._config.table("validation", "links"))
        if not self._is_page(path) or (link[0] == "/" and from_docs.text("absolute_links") != "relative_to_docs"):
            return self.by_address(path, link)
        file = join(self.sources if link[0] == "/" else parent(path), link)
        if source := next(filter(self._is_published, self._candidates(path, file)), None):
            return self.found(source)
        if self.files.is_file(file) and path in self.routes.of_file and not is_page_like(file):
            where = "excluded from" if is_within(file, self.sources) else "outside"
            detail = f"{self.files.shown(file)} is {where} the docs folder, so it is not published."
            place = self.by_address(path, link)
            return place if place.finding and place.finding.reason is Reason.OK else self.missing(file, detail)
        if not self._is_page(file) or path not in self.routes.of_file:
            return self.by_address(path, link)
        return self._missing_page(path, file)

    def _locate_in_nav(self, file: str) -> Place:
        source = next(filter(self._is_published, self._candidates(self.config_file, file)), None)
        return self.found(source) if source else self._missing_page(self.config_file, file)

    def _missing_page(self, path: str, file: str) -> Place:
        maker = self.route_maker(path, route(relative(file, self.sources))) if is_within(file, self.sources) else None
        maker = maker or self.tree.why_absent(file)
        if not maker and self.builds.name_a_folder_of(file):
            maker = "A build script of the project names its folder"
        return self.generated(file, maker) if maker else self.missing(file)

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
        paths = list(self.tree.walk(self.sources))
        return {
            name: path
            for path in paths
            for name in (path.rpartition("/")[2], path.rpartition("/")[2].removesuffix(".md"))
        }

    def _is_published(self, file: str) -> bool:
        return self.files.is_file(file) and self.owns(file) and not self._is_excluded(file)

    @cached_property
    def _scripts(self) -> str:
        names = self._config.texts("hooks") + self._plugin("gen-files").texts("scripts")
        if "macros" in self._plugins:
            names.append(self._plugin("macros").text("module_name", "main") + ".py")
        return "\n".join(self.tree.text(join(self.root, name)) for name in names)

    def route_maker(self, path: str, at: str) -> str | None:
        top, _, rest = at[1:].partition("/")
        stem = at.rstrip("/").rpartition("/")[2].partition(".")[0]
        if self.is_theme_file(path, at) or at in ("/search.html", "/objects.inv", "/assets/images/favicon.png"):
            return "The theme or a plugin may have this file"
        if top in self._locales and (self.routes.find("/" + rest) or self.static_file("/" + rest)):
            return "The i18n plugin may fill this in from the default language"
        makes_files = re.search(r"gen_files|on_files|on_pre_build|on_post_build|on_config", self._scripts)
        if makes_files and (
            mentions(self._scripts, stem) or (self.is_unknown_top(at) and mentions(self._scripts, top))
        ):
            return "A hook or a script of the project may make this"
        if "gen-files" in self._plugins and rest and mentions(self._scripts, top):
            return "A script of gen-files may make this"
        if "blog" in self._plugins and re.search(r"/(?:archive|category|author|page)/", at) and is_page_like(at):
            return "The blog plugin may make this page"
        for name in self._plugins:
            if (name in _ADDS_FOLDERS and self.is_unknown_top(at)) or _ADDS_FILES.get(name, "\0") in at:
                return f"The plugin {name} may make this"
        for config in self._inherited:
            # Translations that inherit a config are usually built over a copy of its docs.
            other = join(parent(config), self._config.text("docs_dir", "docs") + at)
            if not is_within(other, self.sources) and (self.files.is_file(other) or self.files.is_file(other + ".md")):
                return f"A build step may copy it from {self.files.shown(other)}"
        return None

    def unknown_plugins(self) -> Iterator[str]:
        names = (name for name in (*self._plugins, *self._extensions) if name not in _MODELLED)
        yield from filter(CHANGES_LINKS.search, names)
        if _SETS_ADDRESSES.search(self._scripts):
            yield "a hook that sets addresses or ids"

    def heading_ids(self, page: str, content: Content) -> Iterable[str]:
        return self._slugs.of_page(content)

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        if not self._slugs.is_known:
            return "The project has its own function for the ids of headings"
        if _API_BLOCK.search(text):
            return f"A plugin fills in part of the page, and may add #{anchor}"
        is_templated = self._scripts or not {"macros", "markdownextradata"}.isdisjoint(self._plugins)
        if is_templated and re.search(r"(?m)^(?:#.*)?\{[{%]", text):
            return f"A macro or a hook may add #{anchor}"
        if self._scripts and any(f"<!-- {mark}" in self._scripts for mark in re.findall(r"<!-- (\w+:)", text)):
            return f"A hook rewrites comments in the page, and may add #{anchor}"
        if anchor.startswith("tag:") or self._slugs.is_of_a_tab(text, anchor) or "template" in self.front_matter(page):
            return f"The theme or an extension may add #{anchor}"
        return None
