"""Jekyll leaves links to the browser, but for those written with Liquid and those that GitHub Pages rewrites."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.dates import language_of
from mendlink.extract.formats import HTML, MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content, Reason, Target
from mendlink.sources.build_signs import pages_workflows
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators import JEKYLL_CONFIGS, MKDOCS_CONFIGS
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.dialects import markdown_inside_html, spaces_in_destinations
from mendlink.sources.generators.generated import GeneratedSite
from mendlink.sources.generators.jekyll import liquid
from mendlink.sources.generators.jekyll.catalogue import Catalogue
from mendlink.sources.generators.jekyll.permalinks import split_name
from mendlink.sources.generators.routes import Routes, route
from mendlink.sources.generators.templates import variable_part
from mendlink.sources.other_sites import generator_in
from mendlink.sources.project import Place
from mendlink.sources.repository import Repository

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

MAX_LAYOUTS_A_PAGE = 20

_STARTS_AT_THE_SITE = re.compile(r"\{\{-?\s*site\.(?:base|github\.)?url\b")
_COMPUTED_HEADING = re.compile(r"^[ \t]*#+ .*\{[{%]|markdownify", re.M)
_FOR_THE_REPOSITORY = re.compile(
    r"(?i)readme|contributing|licen[cs]e|copying|code_of_conduct|(?:issue|pull_request)_template"
)


class Jekyll(GeneratedSite):
    kind = "jekyll"
    name = "Jekyll"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        listing = workspace.files.listing(folder)
        # Jupyter Book and Hexo have a _config.yml too, as has each of Hexo's themes.
        if "_toc.yml" in listing.files or "scaffolds" in listing.folders or {"layout", "source"} <= listing.folders:
            return None
        if {"source", "themes"} <= listing.folders and "package.json" in listing.files:
            return None
        # GitHub Pages leaves one behind in projects that have since moved to another generator.
        above = workspace.files.listing(parent(folder)).files
        is_left_over = not listing.files.isdisjoint({".nojekyll", "conf.py"}) or not above.isdisjoint(MKDOCS_CONFIGS)
        if is_left_over and listing.folders.isdisjoint({"_posts", "_layouts", "_includes", "_data"}):
            return None
        if config := next((name for name in JEKYLL_CONFIGS if name in listing.files), None):
            return cls(workspace, folder, join(folder, config))
        if {"_posts", "_layouts"} <= listing.folders and above.isdisjoint(JEKYLL_CONFIGS):
            return cls(workspace, folder, join(folder, "_posts"))
        return None

    def configure(self) -> None:
        self._config = config = (
            self.read_config(self.config_file) if self.files.is_file(self.config_file) else ConfigTable()
        )
        self._site = Catalogue(self.files, self.tree, self.root, config, self.front_matter)
        self.sources, self._plugins = self._site.sources, self._site.plugins
        self._unescaped: dict[str, dict[str, str]] = {}
        self.language = language_of(config.text("lang") or config.text("locale") or config.text("language"))
        url, base = config.text("url"), config.text("baseurl")
        if "://" in base:
            self.publish_at(base)
        else:
            self.publish_at(url, base.strip("/"))

    def owns(self, path: str) -> bool:
        if not is_within(path, self.sources) or is_within(path, self._site.built):
            return False
        if relative(path, self.sources).startswith(("_layouts/", "_includes/", "_drafts/")):
            return True
        if self._site.is_left_out(path):
            return False
        if self._site.has_front_matter(path):
            return True
        if format_of(path) is MARKDOWN:
            return self._site.is_rendered(path) and not _is_for_the_repository(path)
        return not path.endswith((".rst", ".ipynb", ".mdx"))

    # Routes

    def find_routes(self, routes: Routes) -> None:
        self._site.add_to(routes)

    def static_folders(self) -> list[str]:
        return [self.sources]

    def static_file(self, at: str) -> str | None:
        file = super().static_file(at) or self._escaped_file(at)
        return file if file and self._site.is_static(file) else None

    def _escaped_file(self, at: str) -> str | None:
        """Jekyll publishes a file called `a%20b.png` as `a b.png`."""
        file = self.sources
        for name in at.split("/")[1:]:
            if file not in self._unescaped:
                listing = self.files.listing(file)
                self._unescaped[file] = {unquote(real): real for real in listing.files | listing.folders}
            if name not in self._unescaped[file]:
                return None
            file = join(file, self._unescaped[file][name])
        return file if self.files.is_file(file) else None

    def route_maker(self, path: str, at: str) -> str | None:
        if at.rstrip("/") in self._site.in_other_zones:
            return "A post has this address if the site is built in its author's time zone, which `timezone` can say"
        is_theme_file = self.is_theme_file(path, at) or (path not in self.routes.of_file and at.startswith("/assets/"))
        return self._plugins.route_maker(at, is_unknown=self.is_unknown_top(at), is_theme_file=is_theme_file)

    def unknown_plugins(self) -> Iterator[str]:
        yield from self._plugins.unknown()
        if not self.files.listing(self.sources).folders.isdisjoint({"_posts", "_layouts", "_includes"}):
            return
        # A bare _config.yml may be left over from GitHub Pages, while something else builds the site.
        found = (generator_in(self.files, folder) for folder in (self.root, self.tree.top))
        yield from (f"the config of {generator.name}" for generator in found if generator)
        workflows = dict(pages_workflows(self.files, self.tree.top))
        if not any("jekyll" in text.lower() for text in workflows.values()):
            yield from (f"{name}, which does not run it" for name in workflows)

    # Links

    def patches(self, path: str, text: str) -> Iterator[Patch]:
        if format_of(path) in (MARKDOWN, HTML):
            yield from liquid.patches(text)
        if format_of(path) is MARKDOWN:
            yield from spaces_in_destinations(text)
            yield from markdown_inside_html(text)

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        if tag := liquid.LINK_TAG.search(written):
            place = self._post(tag[2]) if tag[1] == "post_url" else self._linked(path, tag[2])
            return self.target(place, written[tag.end() :].partition("#")[2])
        rendered = self._rendered(path, written)
        if _STARTS_AT_THE_SITE.match(written):
            rendered = re.sub(r"^/+|^$", "/", rendered)
        return super().resolve(path, rendered, base and self._rendered(path, base))

    def _rendered(self, path: str, text: str) -> str:
        filters = dict.fromkeys(("relative_url", "absolute_url"), self._with_prefix)
        return liquid.render(text, lambda name: self._variable(path, name), filters)

    def _with_prefix(self, link: str) -> str:
        return link if urls.scheme_of(link) or link.startswith("//") else self.prefix + link.lstrip("/")

    def _variable(self, path: str, name: str) -> str | None:
        # Together these make the site's address, whichever of them holds its path.
        is_in_url = self._config.text("url").rstrip("/").count("/") > 2 and not self._config.text("baseurl").strip("/")
        slash = "/" if self._config.text(name.removeprefix("site.")).endswith("/") else ""
        if name in ("site.github.url", "site.url" if is_in_url else "site.baseurl"):
            return self.prefix.rstrip("/") + slash
        if name in ("site.url", "site.baseurl"):
            return slash
        if name == "page.url":
            return self.routes.of_file.get(path)
        holder, *keys = name.split(".")
        values = {"site": self._config, "page": self.front_matter(path)}.get(holder)
        return values.table(*keys[:-1]).text(keys[-1]) or None if values and keys else None

    def _post(self, name: str) -> Place:
        folder, _, post = name.strip("/").rpartition("/")
        for path in self._posts.get(_post_key(post), []):
            if folder.replace("_posts", "").strip("/") in parent(path).replace("/_posts", ""):
                return self.found(path)
        return self.missing(join(self._site.collections_folder, f"_posts/{name}"), f"There is no post {name}.")

    def _linked(self, path: str, name: str) -> Place:
        tried = [join(self.sources, name), join(self._site.collections_folder, name)]
        if file := next(filter(self.files.is_file, tried), None):
            return self.found(file)
        maker = self.tree.why_absent(tried[0]) or self.route_maker(path, route(name))
        return self.generated(tried[0], maker) if maker else self.missing(tried[0])

    @cached_property
    def _posts(self) -> dict[str, list[str]]:
        posts: dict[str, list[str]] = {}
        for path in self.routes.of_file:
            if "/_posts/" in path:
                posts.setdefault(_post_key(split_name(path)[0].rpartition("/")[2]), []).append(path)
        return posts

    def locate(self, path: str, link: str) -> Place:
        if format_of(path) is not MARKDOWN or not self._plugins.has("jekyll-relative-links"):
            return self.by_address(path, link)
        file = join(self.sources if link.startswith("/") else parent(path), link)
        collection = self._site.filed(path).collection
        is_rewritten = not collection or self._config.table("relative_links").flag("collections")
        is_static = is_within(file, self.sources) and self.files.is_file(file) and self._site.is_static(file)
        if is_rewritten and (is_static or file in self.routes.of_file):
            return self.found(file)
        place = self.by_address(path, link)
        if collection or self._site.has_front_matter(path) or (place.finding and place.finding.reason is Reason.OK):
            return place
        # Without front matter it may well be written for the repository alone.
        in_repository = self._repository.locate(path, link)
        return place if in_repository.finding and in_repository.finding.reason is Reason.MISSING_FILE else in_repository

    @cached_property
    def _repository(self) -> Repository:
        return Repository(self.workspace, self.tree.top)

    # Anchors

    def includes(self, path: str, text: str) -> Iterator[str]:
        shared = join(self.sources, self._config.text("includes_dir", "_includes"))
        for tag in liquid.INCLUDE_TAG.finditer(liquid.without_raw(text)):
            yield join(parent(path) if tag[1] == "_relative" else shared, tag[2])

    def heading_ids(self, page: str, content: Content) -> Iterable[str]:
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

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        if variable_part(text, anchor, any_id=True) is not None or _COMPUTED_HEADING.search(text):
            return f"Liquid in the page may add #{anchor}"
        if tag := self._plugins.tag_with_ids(text):
            return f"The tag {tag} may add #{anchor}"
        content = self.workspace.content(page)
        is_bare = content is None or not (content.headings or content.occurrences)
        layout = self._site.settings_of(page).text("layout")
        for _ in range(MAX_LAYOUTS_A_PAGE):
            file = join(self.sources, f"{self._config.text('layouts_dir', '_layouts')}/{layout}.html")
            if not self.files.is_file(file):
                return f"The theme's layout may add #{anchor}" if layout and is_bare else None
            if variable_part("\n".join(self.with_includes(file).values()), anchor, any_id=is_bare) is not None:
                return f"{self.files.shown(file)} may add #{anchor}"
            layout = self.front_matter(file).text("layout")
        return None


def _is_for_the_repository(path: str) -> bool:
    return _FOR_THE_REPOSITORY.fullmatch(split_name(path)[0].rpartition("/")[2]) is not None


def _post_key(name: str) -> str:
    return re.sub(r"^(\d+)-0?(\d+)-0?(\d+)", r"\1-\2-\3", name)
