"""Hexo: a post is where `permalink` says, any other `a.md` is at `/a.html`, and links are left to the browser."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from html import escape
from itertools import accumulate
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import numbered
from mendlink.model import Content, Kind
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.generators.hexo.posts import slugize
from mendlink.sources.generators.hexo.site_files import (
    MARKDOWN_ENDINGS,
    TEMPLATE_ENDINGS,
    HexoFiles,
    lacks_opening_mark,
)
from mendlink.sources.generators.jekyll import liquid
from mendlink.sources.generators.yaml_menus import menu_entries
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import (
    MissingAnchor,
    MissingRoute,
    SiteModel,
    SourceText,
    UnsureAnchors,
    UnsureRoutes,
)
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.references import IMAGE, TAG, NamedLink, parse_with_named_links, with_images_apart
from mendlink.sources.resolving.routes import Mount
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import letters, mentions, variable_part

_TAG = re.compile(r"\{%\s*+(post_link|asset_img|asset_link|raw|endraw)\b((?:[^%\n]|%(?!\})){0,1000}+)%\}")
_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")
_FEEDS = r"(?:^/(?:atom|rss2?|feed|search|content|\w*sitemap)\.(?:xml|json|txt)|^/robots\.txt|^/manifest\.json)$"
_KNOWN_GENERATORS = "index|archive|tag|category|feed|sitemap|search|alias|json-content|baidu|seo|robots"
_LISTS = {"archive_dir": "archives", "tag_dir": "tags", "category_dir": "categories"}
_CHANGES_LINKS = "permalink|backlink|obsidian|link2|md-?link"
_OTHER_RENDERER = re.compile("renderer-.*(?:markdown|pandoc|kramed|mark(?!ed$))")
_INCLUDES = r"\{%\s*(?:include|md|markdown)\s"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    manifest, folders = project.text(project.path("package.json")), project.files.listing(project.root).folders
    is_hexo = "scaffolds" in folders or ('"hexo"' in manifest and "layout" not in folders)  # A theme has a config too.
    return _Hexo(project, project.read_config(config_file), manifest).site if is_hexo else None


class _Hexo:
    def __init__(self, project: ProjectFiles, config: ConfigTable, manifest: str) -> None:
        self.project, self.files, self._config = project, project.files, config
        # The major version of each plugin, by its name after "hexo-".
        self._plugins = dict(re.findall(r'"(?:@[\w-]+/)?hexo-([\w-]+)"\s*:\s*"\W?=?(\d{0,3})', manifest))
        self._site_files = files = HexoFiles(project, config, has_aliases="generator-alias" in self._plugins)
        self.sources, self._theme = files.sources, files.theme
        self._marked = int(self._plugins.get("renderer-marked") or 7)
        lists = tuple(f"/{config.text(key, default)}/" for key, default in _LISTS.items())
        pagination = rf"/{re.escape(config.text('pagination_dir', 'page'))}/\d+/?$"
        self._menus = [path for path in [project.path(f"_config.{config.text('theme')}.yml")] if project.text(path)]
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            url=config.text("url") if not re.search(r"//(?:example|yoursite)\.com", config.text("url")) else "",
            base_path=config.text("root").strip("/"),
            language=language_of(next(iter(config.texts("language")), None)),
            find_routes=files.routes,
            static=[Mount(self.sources), Mount(join(self._theme, "source"))],
            is_static=files.is_static,
            owns=self._owns,
            config_documents=self._menus,
            parse=self._parse,
            heading_ids=self._heading_ids,
            rewrites_raw_html=True,  # Neither kind of link is rewritten.
            expand=lambda source, link: self.site.prefix + link[1:] if source in self._menus else link,
            lookup_reference=self._lookup_reference,
            paths_to=self._names_of,
            unsure_routes=[
                UnsureRoutes(evidence.GENERATOR.named("Hexo"), when=lambda m: self._is_list(m, lists)),
                UnsureRoutes(evidence.PAGINATION, pattern=pagination),
                UnsureRoutes(evidence.SOME_PLUGIN, pattern=_FEEDS),
                UnsureRoutes(evidence.THEME, when=self._may_be_in_the_theme),
                UnsureRoutes(evidence.OWN_CODE, when=self._may_be_generated),
                self._other_address,
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.MARKUP.named("a tag"), markup=_INCLUDES),
                UnsureAnchors(evidence.MARKUP.named("tabs"), when=_may_be_a_tab),
                UnsureAnchors(evidence.GENERATOR.named("Hexo"), r"more$|fn(?:ref)?[:_-]?\d"),
                self._other_anchor,
            ],
            unknown_plugins=lambda: (f"hexo-{name}" for name in self._plugins if re.search(_CHANGES_LINKS, name)),
        )

    def _owns(self, path: str) -> bool:
        if is_within(path, self.sources):
            return path in self.site.routes.of_file or self._site_files.is_static(path) or "/_drafts/" in path
        others = (self.project.path("scaffolds"), join(self._theme, "source"), *self._menus)
        return any(is_within(path, other) for other in others)

    def _parse(self, page: SourceText) -> Content:
        if is_within(page.path, self.project.path("scaffolds")):
            return Content()  # The front matter of a scaffold is not YAML until it is filled in.
        if page.path in self._menus:
            return menu_entries(page, _link_in_menu)
        if page.format is not MARKDOWN:
            return page.parse()
        marks = outside_code(_TAG, page.text)
        is_raw = accumulate(marks, lambda was, mark: {"raw": True, "endraw": False}.get(mark[1], was), initial=False)
        tags = (_as_link(mark) for mark, raw in zip(marks, is_raw, strict=False) if not raw)
        opening = [Patch(0, 0, "---\n")] if lacks_opening_mark(page.text) else []
        content = parse_with_named_links(page, filter(None, tags), [*opening, *liquid.patches(page.text)])
        return with_images_apart(content, page.text)

    # Routes

    def _is_list(self, missing: MissingRoute, starts: tuple[str, ...]) -> bool:
        languages = [f"/{language}" for language in self._config.texts("language")]
        routes = [missing.route + "/", *(missing.route.removeprefix(start) + "/" for start in languages)]
        return missing.is_page and any(route.startswith(starts) for route in routes)

    def _may_be_in_the_theme(self, missing: MissingRoute) -> bool:
        """One that is installed as a package is not among the sources."""
        is_absent = not self.files.listing(self._theme).folders
        is_image = missing.top in ("img", "images") and missing.has_unknown_top
        return is_absent and not missing.is_page and (missing.is_theme_file or is_image)

    @cached_property
    def _scripts(self) -> str:
        return "".join(self.project.texts(join(root, "scripts"), (".js",)) for root in (self.project.root, self._theme))

    def _may_be_generated(self, missing: MissingRoute) -> bool:
        has_plugin = any(
            re.match(f"generator-(?!{_KNOWN_GENERATORS})", name) or name == missing.top for name in self._plugins
        )
        is_named = "generator.register" in self._scripts and mentions(self._scripts, missing.top)
        return missing.has_unknown_top and (has_plugin or is_named)

    def _other_address(self, missing: MissingRoute) -> Explanation | None:
        route = missing.route.removesuffix("index.html")
        route += "/" if missing.is_page and not route.endswith(("/", ".html")) else ""
        if route in self._in_other_zones:
            return evidence.TIME_ZONE
        page = route if missing.is_page else parent(route) + "/"
        post = next((path for pattern, path in self._uncertain.items() if fnmatchcase(page, pattern)), None)
        return evidence.UNKNOWN_PERMALINK.named(self.files.shown(post)) if post else None

    @cached_property
    def _in_other_zones(self) -> set[str]:
        return {route for each in self._site_files.posts.values() for route in each.in_other_zones}

    @cached_property
    def _uncertain(self) -> dict[str, str]:
        return {each.route: path for path, each in self._site_files.posts.items() if "*" in each.route}

    # Links

    def _lookup_reference(self, source: str, written: str, role: str) -> Location:
        if role == IMAGE:
            return self._image(source, unquote(re.split("[?#]", written)[0], errors="replace"))
        name, _, fragment = written.partition("#")
        if path := self._site_files.posts_by_name.get(name):
            return found(path)._replace(fragment=fragment)
        if re.search(r"\.[a-zA-Z]\w{1,4}$", name) and not name.endswith(MARKDOWN_ENDINGS):
            asset = join(source.rpartition(".")[0], name)
            absent = self.project.why_absent(asset) or evidence.NO_FILE
            return Location(asset, evidence.FILE_FOUND if self.files.is_file(asset) else absent)
        file = join(self.sources, f"_posts/{name.removesuffix('.md')}.md")
        return Location(file, self.project.why_absent(file) or evidence.NO_SUCH_NAME.named(f"post {name}"))

    def _names_of(self, file: str, old: str, role: str) -> Iterator[str]:
        if role == TAG:
            yield post.slug if (post := self._site_files.posts.get(file)) else file.rpartition("/")[2]

    def _image(self, source: str, link: str) -> Location:
        """Since version 4, hexo-renderer-marked starts every image at the site's root."""
        is_marked = "renderer-marked" in self._plugins
        options = self._config.table("marked") if is_marked else self._config.table("markdown", "images")
        assets = (
            join(source.rpartition(".")[0], link),
            join(parent(source), link),
            join(source.rpartition(".")[0], link.rpartition("/")[2]),
        )
        is_rooted = options.flag("prependRoot", is_marked and self._marked >= 4) or options.flag("prepend_root")
        if (options.flag("postAsset") or options.flag("post_asset")) and self.files.is_file(assets[0]):
            return Location(assets[0], evidence.FILE_FOUND)
        rooted = self.site.prefix + link.lstrip("/")
        location = as_browser(self.site, source, rooted if is_rooted else link)
        plugin = next((name for name in self._plugins if re.search("asset|image|img", name)), None)
        if location.is_missing and plugin and (file := self.files.first_file(assets)):
            return Location(file, evidence.REWRITTEN.named(f"hexo-{plugin}"))
        return location

    # Anchors

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        marked, markdown_it = self._config.table("marked"), self._config.table("markdown", "anchors")
        case = marked.text("modifyAnchors") or markdown_it.text("case")
        # Older versions of the renderer curl quotes first, and the oldest leave "lt" behind for `<`.
        changes: list[Callable[[str], str]] = [
            str,
            *[_curled] * (self._marked < 7),
            *[_curled_and_escaped] * (self._marked < 5),
        ]
        for change in changes:
            yield from numbered(slugize(change(heading.text), case) for heading in content.headings if not heading.html)

    def _other_anchor(self, missing: MissingAnchor) -> Explanation | None:
        renderer = next(filter(_OTHER_RENDERER.match, self._plugins), None)
        wanted = {letters(missing.anchor), letters(re.sub(r"-\d+$", "", missing.anchor))}
        if renderer and not wanted.isdisjoint(missing.once(self._loose_anchors, missing.page)):
            return evidence.OTHER_SLUGS.named(f"hexo-{renderer}")
        if variable_part(self._layouts, missing.anchor, any_id=missing.is_bare) is not None:
            return evidence.TEMPLATE
        return evidence.THEME if missing.is_bare and not self._layouts else None

    def _loose_anchors(self, page: str) -> set[str]:
        declared = [heading.id for heading in (self.project.content(page) or Content()).headings if heading.id]
        return set(map(letters, [*self.site.anchors(page), *declared]))

    @cached_property
    def _layouts(self) -> str:
        return self.project.texts(join(self._theme, "layout"), TEMPLATE_ENDINGS)


def _as_link(tag: re.Match[str]) -> NamedLink | None:
    words = ["".join(each) for each in _ARGUMENT.findall(tag[2])]
    # Classes may come before an image's name.
    names = [word for word in words if "." in word] if tag[1] == "asset_img" else words
    if not names or not names[0] or urls.scheme_of(names[0]) in ("http", "https"):
        return None
    return NamedLink(*tag.span(), TAG, names[0], kind=Kind.EMBED if tag[1] == "asset_img" else Kind.LINK)


def _may_be_a_tab(missing: MissingAnchor) -> bool:
    return letters(re.sub(r"-\d+$", "", missing.anchor)) in missing.once(_tabs_in, missing.text)


def _tabs_in(text: str) -> set[str]:
    return set(map(letters, re.findall(r"\{%\s*(?:sub)*tabs\s+([^,%\n]{1,200})", text)))


def _curled(text: str) -> str:
    text = re.sub(r'(^|[\s(\[])"', r"\1“", re.sub(r"(^|[\s(\[])'", r"\1‘", text))
    return text.replace("---", "—").replace("--", "–").replace("...", "…").replace("'", "’").replace('"', "”")


def _curled_and_escaped(text: str) -> str:
    return escape(_curled(text), quote=False)


def _link_in_menu(keys: list[str], value: str) -> str | None:
    """Most themes write an entry as `/about/`, or as `/about/ || icon`. Submenus differ from theme to theme."""
    return value.partition("||")[0].strip() if keys[:-1] == ["menu"] and re.match("/(?!/)", value) else None
