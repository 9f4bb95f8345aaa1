"""Hugo leaves links to the browser, but for `ref`, `relref` and those that a render hook looks up."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink.extract.dates import language_of
from mendlink.extract.formats import ASCIIDOC, HTML, MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import numbered
from mendlink.model import Content
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.hugo import shortcodes
from mendlink.sources.generators.hugo.content import HugoPage, HugoPages
from mendlink.sources.generators.hugo.folders import HugoFolders, config_files, merged_config
from mendlink.sources.generators.hugo.templates import ACTION, HugoTemplates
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
from mendlink.sources.resolving.routes import Mount, is_page_like
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import variable_part

_ATTRIBUTES = re.compile(r"\{ ?(?:\.|\w+=)[^{}]*\}\s*$")
_OWN_HEADING_IDS = r"anchorize|urlize|\.Anchor *\| *(?:replace|lower)|replace\w* [^}]*\.Anchor"


def site_model(project: ProjectFiles, _: str) -> SiteModel | None:
    root = project.root
    paths, listing = config_files(project.files, root), project.files.listing(root)
    if not paths or root.endswith(("/_default", "/config/production")) or "theme.toml" in listing.files:
        return None
    if any(relative(path, root).startswith(("hugo.", "config/_default/")) for path in paths):
        return _Hugo(project, paths).site
    # Many programs have a config.toml; Zola's even has a content folder beside it.
    has_content = any(name.startswith("content") for name in listing.folders)
    has_layouts = not listing.folders.isdisjoint({"layouts", "archetypes", "themes"})
    text = project.text(paths[0]) if has_content or has_layouts else ""
    has_base = re.search(r"(?im)^\W?\s*\W?baseurl\W*[=:]", text)
    return _Hugo(project, paths).site if has_base or (has_content and has_layouts and "base_url" not in text) else None


class _Hugo:
    def __init__(self, project: ProjectFiles, configs: list[str]) -> None:
        self.project, self.files = project, project.files
        self._config = config = merged_config(configs, project.read_config)
        self._folders = folders = HugoFolders(self.files, project.root, config)
        self.sources = folders.content[0].folder
        self._parser = config.table("markup", "goldmark", "parser")
        self.site: SiteModel = SiteModel(
            project=project,
            config_file=configs[0],
            sources=self.sources,
            url=folders.languages[folders.default_language].text("baseURL"),
            find_routes=lambda: self._content.routes(),
            static=folders.static,
            find_redirects=lambda: self._templates.redirects(),
            owns=self._owns,
            renders_asciidoc=True,
            parse=self._parse,
            language_of=self._language_of,
            includes=self._includes,
            heading_ids=self._heading_ids,
            expand=self._expand,
            lookup=self._lookup,
            unsure_routes=[
                UnsureRoutes(evidence.PAGINATION, pattern=r"/page/\d+/?$", when=self._is_below_a_list),
                UnsureRoutes(evidence.NOT_RENDERED, when=self._is_only_a_link),
                UnsureRoutes(evidence.GENERATOR.named("Another output format"), when=self._is_an_output_format),
                UnsureRoutes(evidence.UNUSED_ASSET, when=self._is_an_asset),
                UnsureRoutes(evidence.THEME, when=self._is_in_a_missing_theme),
                UnsureRoutes(evidence.GENERATOR.named("A mounted module"), when=self._is_in_a_module),
                self._from_an_adapter,
            ],
            unsure_anchors=[
                lambda missing: self._templates.shortcode_with(missing),
                UnsureAnchors(evidence.MARKUP.named("a shortcode in a heading"), markup=r"^#+ .*\{\{[<%]"),
                UnsureAnchors(evidence.TEMPLATE, when=self._is_in_a_layout),
            ],
            unknown_plugins=self._unknown_plugins,
        )

    def _owns(self, path: str) -> bool:
        if self._mount_of(path) or is_within(path, self.project.path("content")):
            return True
        if any(is_within(path, join(top, "archetypes")) for top in (self.project.root, *self._folders.themes)):
            return True
        folders = [mount.folder for mount in self._folders.static + self._folders.assets] + self._folders.templates
        is_inside = any(is_within(path, folder) for folder in [*folders, self.project.path("themes")])
        is_prose = format_of(path) in (MARKDOWN, ASCIIDOC)
        return is_inside and (not is_prose or "/archetypes/" in path or self._is_template(path))

    def _is_template(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._folders.templates)

    def _mount_of(self, path: str) -> Mount | None:
        mounts = (mount for mount in self._folders.content if is_within(path, mount.folder))
        return max(mounts, key=lambda mount: len(mount.folder), default=None)

    def _parse(self, page: SourceText) -> Content:
        if self._mount_of(page.path):
            return page.parse(shortcodes.patches(page.text))
        format = format_of(page.path)
        has_actions = format is HTML or (format is MARKDOWN and self._is_template(page.path))
        content = page.parse((Patch(*action.span()) for action in ACTION.finditer(page.text)) if has_actions else ())
        # The front matter of an archetype is a template, and need not be valid until it is filled in.
        return replace(content, problems=[])

    def _language_of(self, path: str) -> str | None:
        if (mount := self._mount_of(path)) is None:
            return None
        suffix = path.rpartition(".")[0].rpartition(".")[2].lower()
        key = suffix if suffix in self._folders.languages else mount.language or self._folders.default_language
        options = self._config.table("languages", key) if "languages" in self._config else self._config
        is_given = "languages" in self._config or "defaultContentLanguage" in self._config
        return language_of(options.text("locale") or options.text("languageCode") or (key if is_given else None))

    @cached_property
    def _content(self) -> HugoPages:
        return HugoPages(self.project, self._folders, self._config)

    @cached_property
    def _templates(self) -> HugoTemplates:
        return HugoTemplates(self.project, self._folders.templates)

    # Doubts

    def _without_language(self, missing: MissingRoute) -> str:
        return missing.rest if missing.top in self._folders.languages else missing.route[1:]

    def _is_below_a_list(self, missing: MissingRoute) -> bool:
        return self.site.routes.find(missing.route.rpartition("/page/")[0] + "/") is not None

    def _is_only_a_link(self, missing: MissingRoute) -> bool:
        route = self.site.routes.find(missing.route)
        return route is not None and self._content.is_only_a_link(route.file)

    def _is_an_output_format(self, missing: MissingRoute) -> bool:
        (folder, _, name), formats = missing.route.rpartition("/"), self._config.table("outputFormats")
        outputs = {"index", "sitemap", "robots", *(formats.table(each).text("baseName") for each in formats)}
        is_output = name.partition(".")[0] in outputs and not missing.is_page and (formats or not name.endswith(".md"))
        return bool(is_output and self.site.routes.find(folder + "/"))

    def _is_an_asset(self, missing: MissingRoute) -> bool:
        name, mounts = self._without_language(missing), self._folders.assets
        return any(self.files.is_file(join(mount.folder, name.removeprefix(mount.path))) for mount in mounts)

    def _is_in_a_missing_theme(self, missing: MissingRoute) -> bool:
        is_for_a_template = self._is_template(missing.source) and not missing.is_page
        return bool(self._folders.missing_themes) and (missing.is_theme_file or is_for_a_template)

    def _is_in_a_module(self, missing: MissingRoute) -> bool:
        name = self._without_language(missing)
        return any(name.startswith(path) if path else missing.has_unknown_top for path in self._folders.imported)

    def _from_an_adapter(self, missing: MissingRoute) -> Explanation | None:
        name = self._without_language(missing)
        for folder, file in self._content.adapted:
            top = name[len(folder) :].strip("/").partition("/")[0]
            # An adapter may add anything, but seldom to a folder that has pages of its own.
            if is_within("/" + name, "/" + folder) and not self.files.is_folder(join(parent(file), top)):
                return evidence.GENERATOR.named(f"The content adapter {self.files.shown(file)}")
        return None

    def _is_in_a_layout(self, missing: MissingAnchor) -> bool:
        any_id = "layout" in missing.once(self.project.front_matter, missing.page)
        return missing.is_bare or variable_part(self._templates.layouts, missing.anchor, any_id=any_id) is not None

    def _unknown_plugins(self) -> Iterator[str]:
        if (handler := self._config.table("markup").text("defaultMarkdownHandler", "goldmark")).lower() != "goldmark":
            yield handler
        names = ("_markup/render-heading.html", "_default/_markup/render-heading.html")
        hooks = (self.project.text(join(folder, name)) for folder in self._folders.templates for name in names)
        if any(re.search(_OWN_HEADING_IDS, hook) for hook in hooks):
            yield "a render hook that makes its own heading ids"

    # Links

    def _expand(self, path: str, written: str) -> str | Location:
        written = shortcodes.SHORTCODE.sub(lambda call: self._parameter(path, call), written)
        if call := shortcodes.SHORTCODE.search(written):
            given = shortcodes.arguments(call[3])
            if call[2] in ("ref", "relref") and "{{" not in written[call.end() :]:
                name, _, fragment = given.get("path", given.get("0", "")).partition("#")
                rest, _, later_fragment = written[call.end() :].partition("#")
                if not rest.strip("/") and written[: call.start()] in ("", "/"):
                    location = self._referred(path, unquote(name), given.get("lang", ""))
                    return location._replace(fragment=fragment or later_fragment)
        return written

    def _parameter(self, path: str, call: re.Match[str]) -> str:
        """The value of a `param` shortcode; any other stays as it is."""
        page = self._content.by_file.get(path)
        if call[2] != "param" or page is None:
            return call[0]
        *tables, key = shortcodes.arguments(call[3]).get("0", "").split(".")
        front = self._content.with_cascade(page)
        values = front.table("params").over(front).over(self._config.table("params"))
        return values.table(*tables).text(key, call[0])

    def _referred(self, path: str, name: str, language: str) -> Location:
        if not name:
            return found(path)
        if page := self._page_named(path, name, language):
            is_draft = self.site.routes.is_draft
            if is_draft(page.file) and not is_draft(path) and self.project.front_matter(page.file).flag("draft"):
                return Location(page.file, evidence.DRAFT)
            return self._location_of(page)
        file = join(self.sources, name)
        here = self._content.by_file.get(path)
        if name.strip("/").partition("/")[0] in self._content.taxonomies(here.language if here else ""):
            return Location(file, evidence.GENERATOR.named("Hugo"))
        doubt = self.site.doubt_about(path, "/" + name.strip("/").lower()) or self.project.why_absent(file)
        return Location(file, doubt or evidence.NO_SUCH_NAME.named(f"page by the name {name}"))

    def _page_named(self, path: str, name: str, language: str = "") -> HugoPage | None:
        here = self._content.by_file.get(path)
        language = language.lower() or (here.language if here else self._folders.default_language)
        return self._content.named(name, here, language)

    def _location_of(self, page: HugoPage) -> Location:
        return found(page.file) if page.file else Location(join(self.sources, page.folder), evidence.FILE_FOUND)

    def _lookup(self, path: str, link: str) -> Location:
        if link.startswith("/") and (self._config.flag("canonifyURLs") or self._config.flag("relativeURLs")):
            link = link if link.startswith(self.site.prefix) else self.site.prefix + link[1:]
        location, hooks = as_browser(self.site, path, link), self._templates.link_hooks
        if format_of(path) is not MARKDOWN:
            return location
        is_looked_up = self._has_embedded_hooks or self._templates.hooks_look_pages_up
        if is_looked_up and (hooked := self._hooked(path, link)):
            return hooked
        if location.is_ok:
            return location
        if f'"{link}"' in hooks or ((hooks or self._folders.missing_themes) and self._hooked(path, link)):
            return Location(join(parent(path), link), evidence.REWRITTEN.named("A render hook"))
        if not (is_looked_up or hooks) or not is_page_like(link.removesuffix(".md")):
            return location
        file = self.site.file_named(path, link.rstrip("/").removesuffix(".md") + ".md")
        return Location(file, doubt) if (doubt := self.project.why_absent(file)) else location

    def _hooked(self, path: str, link: str) -> Location | None:
        """What the usual render hooks find: a page by its name, a file of the bundle, an asset."""
        if (page := self._page_named(path, link)) and not self.site.routes.is_draft(page.file):
            return self._location_of(page)
        tried = [join(mount.folder, link) for mount in self._folders.assets]
        if is_within(beside := join(parent(path), link), parent(path)) and "index." in path.rpartition("/")[2]:
            tried.append(beside)
        if link.startswith("/") and self.site.prefix != "/" and (file := self.site.static_file(link)):
            tried.append(file)
        return next((found(file) for file in tried if self.files.is_file(file)), None)

    @cached_property
    def _has_embedded_hooks(self) -> bool:
        hooks = [self._config.table("markup", "goldmark", "renderHooks", kind) for kind in ("link", "image")]
        is_on = any(hook.flag("enableDefault") or hook.text("useEmbedded") in ("always", "fallback") for hook in hooks)
        return is_on or (len(self._folders.languages) > 1 and hooks[0].text("useEmbedded") != "never")

    # Anchors

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        texts = [_ATTRIBUTES.sub("", each.text) for each in content.headings if not each.id and not each.html]
        if self._parser.flag("autoDefinitionTermID"):
            texts += re.findall(r"(?m)^([^:\s].*+)\s++(?<=\n): ", "\n".join(self.site.with_includes(page).values()))
        yield from numbered(map(self._slug, texts))
        if self._config.flag("enableEmoji"):
            yield from numbered(self._slug(re.sub(r":[\w+-]+:", "★", text)) for text in texts)
        # The typographer may have made dashes of `--` by then.
        yield from numbered(self._slug(re.sub("---?", "–", text)) for text in texts)

    def _slug(self, text: str) -> str:
        style = self._parser.text("autoIDType") or self._parser.text("autoHeadingIDType")
        if style == "blackfriday":
            return re.sub(r"[\W_]+", "-", text).strip("-").lower()
        if style == "github-ascii":
            text = unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
        return re.sub(r"[^\w -]", "", text.strip()).replace(" ", "-").lower() or "heading"

    def _includes(self, path: str, text: str) -> Iterator[str]:
        for call in shortcodes.SHORTCODE.finditer(text):
            if not call[1] and self._templates.includes_a_file(call[2]):
                name = next(iter(shortcodes.arguments(call[3]).values()), call[2])
                page = self._page_named(path, name)
                tried = [join(folder, name) for folder in (parent(path), self.sources, self.project.root)]
                yield page.file if page and page.file else self.files.first_file(tried) or tried[0]
