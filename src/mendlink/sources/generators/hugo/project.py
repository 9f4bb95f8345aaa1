"""Hugo leaves links to the browser, but for `ref`, `relref` and those that a render hook looks up."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink.extract.dates import language_of
from mendlink.extract.formats import HTML, MARKDOWN, Format, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import numbered
from mendlink.model import Content, Reason, Target
from mendlink.sources.files import file_url, is_within, join, parent, relative
from mendlink.sources.generators.generated import GeneratedSite
from mendlink.sources.generators.hosts import HostRules
from mendlink.sources.generators.hugo import shortcodes
from mendlink.sources.generators.hugo.content import HugoPage, HugoPages
from mendlink.sources.generators.hugo.layout import Layout, Mount, config_files, merged_config
from mendlink.sources.generators.hugo.templates import ACTION, Templates
from mendlink.sources.generators.routes import Routes, is_page_like
from mendlink.sources.generators.templates import variable_part
from mendlink.sources.generators.tree import Tree
from mendlink.sources.project import FOUND, Place

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace


class Hugo(GeneratedSite):
    kind = "hugo"
    name = "Hugo"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        paths, listing = config_files(workspace.files, folder), workspace.files.listing(folder)
        if not paths or folder.endswith(("/_default", "/config/production")) or "theme.toml" in listing.files:
            return None
        if any(relative(path, folder).startswith(("hugo.", "config/_default/")) for path in paths):
            return cls(workspace, folder, paths[0])
        # Many programs have a config.toml; Zola's even has a content folder beside it.
        has_content = any(name.startswith("content") for name in listing.folders)
        has_layouts = not listing.folders.isdisjoint({"layouts", "archetypes", "themes"})
        text = Tree(workspace.files, folder).text(paths[0]) if has_content or has_layouts else ""
        is_hugo = re.search(r"(?im)^\W?\s*\W?baseurl\W*[=:]", text) or (
            has_content and has_layouts and "base_url" not in text
        )
        return cls(workspace, folder, paths[0]) if is_hugo else None

    def configure(self) -> None:
        self._config = config = merged_config(config_files(self.files, self.root), self.read_config)
        self._layout = Layout(self.files, self.root, config)
        self.sources = self._layout.content[0].folder
        self._parser = config.table("markup", "goldmark", "parser")
        self.publish_at(self._layout.languages[self._layout.default_language].text("baseURL"))

    def owns(self, path: str) -> bool:
        if self._mount_of(path) or is_within(path, join(self.root, "content")):
            return True
        if any(is_within(path, join(top, "archetypes")) for top in (self.root, *self._layout.themes)):
            return True
        folders = [mount.folder for mount in self._layout.static + self._layout.assets] + self._layout.templates
        is_inside = any(is_within(path, folder) for folder in [*folders, join(self.root, "themes")])
        return is_inside and (format_of(path) is not MARKDOWN or "/archetypes/" in path or self._is_template(path))

    def _is_template(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._layout.templates)

    def _mount_of(self, path: str) -> Mount | None:
        mounts = (mount for mount in self._layout.content if is_within(path, mount.folder))
        return max(mounts, key=lambda mount: len(mount.folder), default=None)

    def extract(self, path: str, text: str, format: Format) -> Content:
        content = super().extract(path, text, format)
        # The front matter of an archetype is a template, and need not be valid until it is filled in.
        return content if self._mount_of(path) else replace(content, problems=[])

    def language_of(self, path: str) -> str | None:
        if (mount := self._mount_of(path)) is None:
            return None
        suffix = path.rpartition(".")[0].rpartition(".")[2].lower()
        key = suffix if suffix in self._layout.languages else mount.language or self._layout.default_language
        options = self._config.table("languages", key) if "languages" in self._config else self._config
        is_given = "languages" in self._config or "defaultContentLanguage" in self._config
        return language_of(options.text("locale") or options.text("languageCode") or (key if is_given else None))

    # Routes

    @cached_property
    def _content(self) -> HugoPages:
        return HugoPages(self.tree, self._layout, self._config, cache(self.front_matter))

    def find_routes(self, routes: Routes) -> None:
        self._content.add_to(routes)

    def static_folders(self) -> list[str]:
        return [mount.folder for mount in self._layout.static if not mount.target]

    def static_file(self, at: str) -> str | None:
        for mount in self._layout.static:
            file = join(mount.folder, at.removeprefix("/" + mount.target))
            if mount.target and is_within(at, "/" + mount.target) and self.files.is_file(file):
                return file
        return super().static_file(at)

    @cached_property
    def redirects(self) -> HostRules:
        return HostRules(self.tree, [self.root, self.tree.top, *self.static_folders()], self._templates.redirects())

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self.tree, self._layout.templates)

    def route_maker(self, path: str, at: str) -> str | None:
        folder, _, name = at.rpartition("/")
        top, _, rest = at[1:].partition("/")
        inner = rest if top in self._layout.languages else at[1:]
        if re.search(r"/page/\d+/?$", at) and self.routes.find(at.rpartition("/page/")[0] + "/"):
            return "Pagination may make this page"
        if (entry := self.routes.find(at)) and entry.file and self._content.is_only_a_link(entry.file):
            return "The page has an address but is not rendered, as is usual where the host redirects it"
        formats = self._config.table("outputFormats")
        outputs = {"index", "sitemap", "robots", *(formats.table(each).text("baseName") for each in formats)}
        is_output = name.partition(".")[0] in outputs and not is_page_like(at) and (formats or not at.endswith(".md"))
        if is_output and self.routes.find(folder + "/"):
            return "It may be another output format of a page"
        assets = (join(mount.folder, inner.removeprefix(mount.target)) for mount in self._layout.assets)
        if any(map(self.files.is_file, assets)):
            return "It is among the assets, which are published only if a template uses them"
        in_template = self._is_template(path)
        if self._layout.missing_themes and (self.is_theme_file(path, at) or (in_template and not is_page_like(at))):
            return "The theme may have this file"
        if any(inner.startswith(target) if target else self.is_unknown_top(at) for target in self._layout.imported):
            return "A module is mounted here"
        return self._adapter_at(inner)

    def _adapter_at(self, name: str) -> str | None:
        for folder, file in self._content.adapted:
            top = name[len(folder) :].strip("/").partition("/")[0]
            # An adapter may add anything, but seldom to a folder that has pages of its own.
            if is_within("/" + name, "/" + folder) and not self.files.is_folder(join(parent(file), top)):
                return f"The content adapter {self.files.shown(file)} may make this page"
        return None

    def unknown_plugins(self) -> Iterator[str]:
        if (handler := self._config.table("markup").text("defaultMarkdownHandler", "goldmark")).lower() != "goldmark":
            yield handler
        for folder in self._layout.templates:
            for name in ("_markup/render-heading.html", "_default/_markup/render-heading.html"):
                hook = self.tree.text(join(folder, name))
                if hook and re.search(
                    r"anchorize|urlize|\.Anchor *\| *(?:replace|lower)|replace\w* [^}]*\.Anchor", hook
                ):
                    yield "a render hook that makes its own heading ids"

    # Links

    def patches(self, path: str, text: str) -> Iterable[Patch]:
        if self._mount_of(path):
            return shortcodes.patches(text)
        has_actions = format_of(path) is HTML or (format_of(path) is MARKDOWN and self._is_template(path))
        return (Patch(*action.span()) for action in ACTION.finditer(text)) if has_actions else ()

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        written = shortcodes.SHORTCODE.sub(lambda call: self._parameter(path, call), written)
        if call := shortcodes.SHORTCODE.search(written):
            given = shortcodes.arguments(call[3])
            if call[2] in ("ref", "relref") and "{{" not in written[call.end() :]:
                name, _, fragment = given.get("path", given.get("0", "")).partition("#")
                rest, _, later_fragment = written[call.end() :].partition("#")
                if not rest.strip("/") and written[: call.start()] in ("", "/"):
                    return self.target(
                        self._referred(path, unquote(name), given.get("lang", "")), fragment or later_fragment
                    )
        return super().resolve(path, written, base)

    def _parameter(self, path: str, call: re.Match[str]) -> str:
        """The value of a `param` shortcode; any other stays as it is."""
        page = self._content.by_file.get(path)
        if call[2] != "param" or page is None:
            return call[0]
        *tables, key = shortcodes.arguments(call[3]).get("0", "").split(".")
        front = self._content.with_cascade(page)
        values = front.table("params").over(front).over(self._config.table("params"))
        return values.table(*tables).text(key, call[0])

    def _referred(self, path: str, name: str, language: str) -> Place:
        if not name:
            return self.found(path)
        if page := self._page_named(path, name, language):
            if self.is_draft(page.file) and not self.is_draft(path) and self.front_matter(page.file).flag("draft"):
                return self.missing(page.file, f"{self.files.shown(page.file)} is a draft.")
            return self._place_of_page(page)
        file = join(self.sources, name)
        here = self._content.by_file.get(path)
        is_listing = name.strip("/").partition("/")[0] in self._content.taxonomies(here.language if here else "")
        maker = "Hugo may make this list" if is_listing else self.route_maker(path, "/" + name.strip("/").lower())
        maker = maker or self.tree.why_absent(file)
        return self.generated(file, maker) if maker else self.missing(file, f"No page goes by the name {name}.")

    def _page_named(self, path: str, name: str, language: str = "") -> HugoPage | None:
        here = self._content.by_file.get(path)
        language = language.lower() or (here.language if here else self._layout.default_language)
        return self._content.named(name, here, language)

    def _place_of_page(self, page: HugoPage) -> Place:
        return self.found(page.file) if page.file else Place(file_url(join(self.sources, page.folder)), FOUND)

    def locate(self, path: str, link: str) -> Place:
        if link.startswith("/") and (self._config.flag("canonifyURLs") or self._config.flag("relativeURLs")):
            link = link if link.startswith(self.prefix) else self.prefix + link[1:]
        place, hooks = self.by_address(path, link), self._templates.link_hooks
        if format_of(path) is not MARKDOWN:
            return place
        is_looked_up = self._has_embedded_hooks or self._templates.hooks_look_pages_up
        if is_looked_up and (hooked := self._hooked(path, link)):
            return hooked
        if place.finding and place.finding.reason is Reason.OK:
            return place
        if f'"{link}"' in hooks or ((hooks or self._layout.missing_themes) and self._hooked(path, link)):
            return self.generated(join(parent(path), link), "A render hook of the site or its theme may rewrite it")
        beside = join(
            self.sources if link.startswith("/") else parent(path), link.rstrip("/").removesuffix(".md") + ".md"
        )
        if (
            (is_looked_up or hooks)
            and is_page_like(link.removesuffix(".md"))
            and (maker := self.tree.why_absent(beside))
        ):
            return self.generated(beside, maker)
        return place

    def _hooked(self, path: str, link: str) -> Place | None:
        """What the usual render hooks find: a page by its name, a file of the bundle, an asset."""
        if (page := self._page_named(path, link)) and not self.is_draft(page.file):
            return self._place_of_page(page)
        tried = [join(mount.folder, link) for mount in self._layout.assets]
        if is_within(beside := join(parent(path), link), parent(path)) and "index." in path.rpartition("/")[2]:
            tried.append(beside)
        if link.startswith("/") and self.prefix != "/" and (file := self.static_file(link)):
            tried.append(file)
        return next((self.found(file) for file in tried if self.files.is_file(file)), None)

    @cached_property
    def _has_embedded_hooks(self) -> bool:
        hooks = [self._config.table("markup", "goldmark", "renderHooks", kind) for kind in ("link", "image")]
        is_on = any(hook.flag("enableDefault") or hook.text("useEmbedded") in ("always", "fallback") for hook in hooks)
        return is_on or (len(self._layout.languages) > 1 and hooks[0].text("useEmbedded") != "never")

    # Anchors

    def heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        texts = [
            re.sub(r"\{ ?(?:\.|\w+=)[^{}]*\}\s*$", "", h.text) for h in content.headings if not h.id and not h.html
        ]
        if self._parser.flag("autoDefinitionTermID"):
            texts += re.findall(r"(?m)^([^:\s].*+)\s++(?<=\n): ", "\n".join(self.with_includes(page).values()))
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

    def includes(self, path: str, text: str) -> Iterator[str]:
        for call in shortcodes.SHORTCODE.finditer(text):
            if not call[1] and self._templates.includes_a_file(call[2]):
                name = next(iter(shortcodes.arguments(call[3]).values()), call[2])
                page = self._page_named(path, name)
                tried = [join(folder, name) for folder in (parent(path), self.sources, self.root)]
                yield page.file if page and page.file else next(filter(self.files.is_file, tried), tried[0])

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        if name := self._templates.shortcode_with(anchor, text):
            return f"The shortcode {name} may add #{anchor}"
        if re.search(r"(?m)^#+ .*\{\{[<%]", text):
            return "A heading of the page holds a shortcode"
        content = self.workspace.content(page)
        is_bare = content is None or not (content.headings or content.occurrences)
        has_own_layout = "layout" in self.front_matter(page)
        if is_bare or variable_part(self._templates.layouts, anchor, any_id=has_own_layout) is not None:
            return f"A template may add #{anchor}"
        return None
