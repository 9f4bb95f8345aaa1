"""Jekyll leaves links to the browser, but for those written with Liquid and those that GitHub Pages rewrites."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Self

from mendlink.extract.dates import language_of
from mendlink.extract.formats import HTML, MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import github_slug, numbered
from mendlink.judge import urls
from mendlink.model import Content, Target
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.generators import JEKYLL_CONFIGS
from mendlink.sources.generators.config import Options
from mendlink.sources.generators.dialects import markdown_inside_html, spaces_in_destinations
from mendlink.sources.generators.generated import GeneratedSite
from mendlink.sources.generators.jekyll import liquid
from mendlink.sources.generators.jekyll.permalinks import MARKUP, POST_NAME, Permalinks, split_name
from mendlink.sources.generators.jekyll.plugins import Plugins
from mendlink.sources.generators.routes import Made, Routes, route
from mendlink.sources.project import Place

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

MAX_LAYOUTS_A_PAGE = 20

_ALWAYS_EXCLUDED = ["Gemfile", "Gemfile.lock", "node_modules", "vendor/bundle", "vendor/cache", "vendor/gems"]
_FOR_THE_REPOSITORY = re.compile(
    r"(?i)readme|contributing|licen[cs]e|copying|code_of_conduct|(?:issue|pull_request)_template"
)
_STARTS_WITH_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n")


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
        if config := next((name for name in JEKYLL_CONFIGS if name in listing.files), None):
            return cls(workspace, folder, join(folder, config))
        is_configured_above = not workspace.files.listing(parent(folder)).files.isdisjoint(JEKYLL_CONFIGS)
        if {"_posts", "_layouts"} <= listing.folders and not is_configured_above:
            return cls(workspace, folder, join(folder, "_posts"))
        return None

    def configure(self) -> None:
        config = self.read_config(self.config_file) if self.files.is_file(self.config_file) else Options()
        self._config = config
        self.sources = join(self.root, config.text("source", "."))
        self._built = join(self.root, config.text("destination", "_site"))
        self._permalinks = Permalinks(config)
        self._plugins = Plugins(config, self.tree, self.root, self.sources)
        self._collections_folder = join(self.sources, config.text("collections_dir"))
        self._collections = {"posts": Options(), **config.named("collections")}
        self._excluded = [
            pattern.removeprefix("./").strip("/") for pattern in config.texts("exclude") + _ALWAYS_EXCLUDED
        ]
        self._has_front_matter: dict[str, bool] = {}
        self._in_other_zones: set[str] = set()
        self.language = language_of(config.text("lang") or config.text("locale") or config.text("language"))
        domain = "".join(self.tree.text(join(self.sources, "CNAME")).split()[:1])
        url = config.text("url") or (f"https://{domain}" if domain else "")
        self.publish_at(url, config.text("baseurl").strip("/") if "://" not in config.text("baseurl") else "")

    # Which files are what

    def owns(self, path: str) -> bool:
        if not is_within(path, self.sources) or is_within(path, self._built):
            return False
        if not {"_layouts", "_includes", "_drafts"}.isdisjoint(relative(path, self.sources).split("/")[:1]):
            return True
        if self._is_left_out(path):
            return False
        if format_of(path) is MARKDOWN:
            return self._is_rendered(path) and (self._is_template(path) or not _is_for_the_repository(path))
        return self._is_template(path) or not path.endswith((".rst", ".ipynb", ".mdx"))

    def _is_left_out(self, path: str) -> bool:
        inner = (each for each in ancestors(path) if is_within(each, self.sources) and each != self.sources)
        return any(map(self._is_skipped, inner))

    def _is_skipped(self, path: str) -> bool:
        name, inner = path.rpartition("/")[2], relative(path, self.sources)
        if any(fnmatchcase(each, kept.strip("/")) for kept in self._config.texts("include") for each in (name, inner)):
            return False
        if name[0] in "._#" or name.endswith("~"):
            is_collection = parent(path) == self._collections_folder and name[1:] in self._collections
            return not (name[0] == "_" and (is_collection or name == "_posts")) and path != self._collections_folder
        return path == self._built or any(fnmatchcase(inner, pattern) for pattern in self._excluded)

    def _is_template(self, path: str) -> bool:
        if path not in self._has_front_matter:
            self._has_front_matter[path] = _STARTS_WITH_FRONT_MATTER.match(self.tree.start_of(path)) is not None
        return self._has_front_matter[path]

    def _is_rendered(self, path: str) -> bool:
        if self._is_template(path) or self._collection_of(path)[0] == "posts":
            return True
        return path.endswith(MARKUP) and self._plugins.has("jekyll-optional-front-matter")

    def _collection_of(self, path: str) -> tuple[str, str, list[str]]:
        """The collection, if any; the file's name in it; and the folders above `_posts`."""
        is_collected = is_within(path, self._collections_folder)
        names = relative(path, self._collections_folder if is_collected else self.sources).split("/")
        if "_posts" in names:
            at = names.index("_posts")
            return "posts", "/".join(names[at + 1 :]), names[:at]
        if names[0].startswith("_") and names[0][1:] in self._collections:
            return names[0][1:], "/".join(names[1:]), []
        return "", relative(path, self.sources), []

    def _settings_of(self, path: str) -> Options:
        """The front matter, over the `defaults` whose scope the file is in; the longest path counts most."""
        collection, values = self._collection_of(path)[0], Options()
        inner = relative(
            path, self._collections_folder if collection and is_within(path, self._collections_folder) else self.sources
        )
        for default in sorted(self._config.tables("defaults"), key=lambda each: len(each.table("scope").text("path"))):
            scope = default.table("scope")
            if scope.text("type") in ("", collection or "pages") and fnmatchcase(
                inner, scope.text("path").strip("./") + "*"
            ):
                values = default.table("values").over(values)
        return self.front_matter(path).over(values)

    # Routes

    def find_routes(self, routes: Routes) -> None:
        for path in self.tree.walk(self.sources, self._is_skipped):
            collection, name, folders = self._collection_of(path)
            options = self._collections.get(collection, Options())
            if collection not in ("", "posts") and not options.flag("output"):
                continue
            if collection == "posts" and not POST_NAME.match(name.rpartition("/")[2]):
                continue
            if not self._is_rendered(path):
                if collection:
                    start = (
                        options.text("permalink", "/:collection/").replace(":collection", collection).partition(":")[0]
                    )
                    routes.add(route(start, name), Made.FILE, path)
                continue
            front = self._settings_of(path)
            if collection:
                at, *others = self._permalinks.of_document(collection, options.text("permalink"), name, front, folders)
                self._in_other_zones.update(other.rstrip("/") for other in others)
            else:
                at = self._permalinks.of_page(name, front)
            self._add(routes, at, path, front)
        for at in self._plugins.routes():
            routes.add(at, Made.LISTING, self.config_file)

    def _add(self, routes: Routes, at: str, path: str, front: Options) -> None:
        if not front.flag("published", True) and not self._config.flag("unpublished"):
            routes.add(at, Made.DRAFT, path)
            return
        is_html = split_name(path)[1] in (".html", ".htm")
        if is_html and not at.endswith(("/", ".html", ".htm")):
            at += ".html"
        if "redirect_to" in front:
            routes.add(at, Made.REDIRECT, path)
        else:
            routes.add(at, Made.PAGE if is_html else Made.FILE, path)
        if (
            re.search(r"(?i)/readme\.\w+$", path)
            and self._plugins.has("jekyll-readme-index")
            and "permalink" not in front
        ):
            folder = route(relative(parent(path), self.sources), "/")
            if not any(name.startswith("index.") for name in self.files.listing(parent(path)).files):
                routes.add(folder, Made.PAGE, path)
        for old in front.texts("redirect_from") + front.texts("alias"):
            routes.add(route(old), Made.REDIRECT, path)

    def static_folders(self) -> list[str]:
        return [self.sources]

    def static_file(self, at: str) -> str | None:
        file = super().static_file(at)
        return (
            None
            if file is None or self._is_left_out(file) or self._collection_of(file)[0] or self._is_template(file)
            else file
        )

    def route_maker(self, path: str, at: str) -> str | None:
        if at.rstrip("/") in self._in_other_zones:
            return (
                "The post has this address if the site is built in its author's time zone; `timezone` would settle it"
            )
        return self._plugins.route_maker(
            at, is_unknown=self.is_unknown_top(at), from_template=path not in self.routes.of_file
        )

    # Links

    def patches(self, path: str, text: str) -> Iterator[Patch]:
        if format_of(path) in (MARKDOWN, HTML):
            yield from liquid.patches(text)
        if format_of(path) is MARKDOWN:
            yield from spaces_in_destinations(text)
            yield from markdown_inside_html(text)

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        if "{" not in written:
            return super().resolve(path, written, base)
        if tag := liquid.LINK_TAG.search(written):
            return self.target(self._linked(tag[1], tag[2]), written[tag.end() :].partition("#")[2])
        filters = {"relative_url": self._with_prefix, "absolute_url": self._with_prefix, "strip": str.strip}
        rendered = liquid.render(written, lambda name: self._variable(path, name), filters)
        # `{{ site.baseurl }}/a` is `//a` where baseurl is `/`, which Jekyll's manual warns of; sites set it when they build.
        return super().resolve(path, rendered or "/", base)

    def _with_prefix(self, link: str) -> str:
        return link if urls.scheme_of(link) or link.startswith("//") else self.prefix + link.lstrip("/")

    def _variable(self, path: str, name: str) -> str | None:
        if name in ("site.baseurl", "site.github.url"):
            return self.prefix.rstrip("/")
        if name == "site.url":
            has_path = (
                urls.path_of(urls.serialise(self._config.text("url")) or "https://a/") != "/"
                if "://" in self._config.text("url")
                else False
            )
            return self.prefix.rstrip("/") if has_path and not self._config.text("baseurl") else ""
        holder, *keys = name.split(".")
        if holder not in ("site", "page") or not keys or (holder == "page" and path not in self.routes.of_file):
            return None
        if keys == ["url"]:
            return self.routes.of_file[path]
        return (self._config if holder == "site" else self.front_matter(path)).table(*keys[:-1]).text(keys[-1]) or None

    def _linked(self, tag: str, name: str) -> Place:
        if tag == "post_url":
            folder, _, post = name.strip("/").rpartition("/")
            for path in self._posts.get(_post_key(post), []):
                if folder.removeprefix("_posts").strip("/") in parent(path).replace("/_posts", ""):
                    return self.found(path)
            return self.missing(join(self._collections_folder, f"_posts/{name}"), f"There is no post {name}.")
        tried = [join(self.sources, name), join(self._collections_folder, name)]
        if file := next(filter(self.files.is_file, tried), None):
            return self.found(file)
        maker = self.tree.why_absent(tried[0]) or self._plugins.route_maker(
            route(name), is_unknown=False, from_template=False
        )
        return self.generated(tried[0], maker) if maker else self.missing(tried[0])

    @cached_property
    def _posts(self) -> dict[str, list[str]]:
        posts: dict[str, list[str]] = {}
        for path in self.routes.of_file:
            if "/_posts/" in path:
                posts.setdefault(_post_key(split_name(path)[0].rpartition("/")[2]), []).append(path)
        return posts

    def locate(self, path: str, link: str) -> Place:
        file = join(self.sources if link.startswith("/") else parent(path), link)
        if format_of(path) is MARKDOWN and self._plugins.has("jekyll-relative-links"):
            is_rewritten = not self._collection_of(path)[0] or self._config.table("relative_links").flag("collections")
            if is_rewritten and (
                file in self.routes.of_file or self.static_file("/" + relative(file, self.sources)) == file
            ):
                return self.found(file)
            # Without front matter it may well be written for the repository alone.
            if not self._is_template(path) and not self._collection_of(path)[0]:
                place = self.workspace.project_of(join(self.tree.top, ".github/README.md")).locate(path, link)
                if (
                    place.page
                    or self.files.is_file(file)
                    or self.files.is_folder(file)
                    or not is_within(file, self.tree.top)
                ):
                    return place
        return self.by_address(path, link)

    # Anchors

    def includes(self, path: str, text: str) -> Iterator[str]:
        for tag in liquid.INCLUDE_TAG.finditer(re.sub(r"(?s)\{%-? raw.{0,20000}?endraw", "", text)):
            folder = (
                parent(path)
                if tag[1] == "_relative"
                else join(self.sources, self._config.text("includes_dir", "_includes"))
            )
            yield join(folder, tag[2])

    def heading_ids(self, page: str, content: Content) -> Iterable[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        texts = [heading.text.strip() for heading in content.headings if not heading.id and not heading.html]
        if any("{" in text for text in texts):
            texts = [
                re.sub(r"\s*\{:[^{}]*\}$", "", liquid.render(text, lambda name: self._variable(page, name), {}))
                for text in texts
            ]
        yield from numbered(map(github_slug, texts))
        # kramdown has made dashes of `--` by then.
        yield from numbered(github_slug(re.sub("---?", "", text)) for text in texts)
        is_gfm = self._config.table("kramdown").text("input", "GFM").upper() == "GFM"
        if not is_gfm or self._config.text("markdown", "kramdown").lower() != "kramdown":
            plain = (re.sub(r"^[^a-zA-Z]+|[^a-zA-Z0-9 -]", "", text) for text in texts)
            yield from numbered(text.replace(" ", "-").lower() or "section" for text in plain)

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        if liquid.may_make_id(text, anchor, any_id=True) or re.search(r"(?m)^[ \t]*#+ .*\{[{%]|markdownify", text):
            return f"Liquid in the page may add #{anchor}"
        if tag := self._plugins.tag_with_ids(text):
            return f"The tag {tag} may add #{anchor}"
        content = self.workspace.content(page)
        is_bare = content is None or not (content.headings or content.occurrences)
        layout = self._settings_of(page).text("layout")
        for _ in range(MAX_LAYOUTS_A_PAGE):
            file = join(self.sources, f"{self._config.text('layouts_dir', '_layouts')}/{layout}.html")
            if not self.files.is_file(file):
                return f"The theme's layout may add #{anchor}" if layout and is_bare else None
            if liquid.may_make_id("\n".join(self.with_includes(file).values()), anchor, any_id=is_bare):
                return f"{self.files.shown(file)} may add #{anchor}"
            layout = self.front_matter(file).text("layout")
        return None


def _is_for_the_repository(path: str) -> bool:
    return _FOR_THE_REPOSITORY.fullmatch(split_name(path)[0].rpartition("/")[2]) is not None


def _post_key(name: str) -> str:
    return re.sub(r"^(\d+)-0?(\d+)-0?(\d+)", r"\1-\2-\3", name)
