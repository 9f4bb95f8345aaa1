"""Hugo leaves links to the browser, but for `ref`, `relref` and those that a render hook looks up."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self

from mendlink.extract.dates import language_of
from mendlink.extract.formats import HTML, MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import numbered
from mendlink.model import Content, Reason, Target
from mendlink.sources.files import file_url, is_within, join, parent, relative
from mendlink.sources.generators.generated import THEME_FILES, GeneratedSite, mentions
from mendlink.sources.generators.hosts import host_redirects
from mendlink.sources.generators.hugo import shortcodes
from mendlink.sources.generators.hugo.content import Page, Pages
from mendlink.sources.generators.hugo.layout import Layout, config_files, merged_config
from mendlink.sources.generators.routes import Routes, is_page_like
from mendlink.sources.project import FOUND, Place
from mendlink.sources.redirects import Redirects, paths_in_redirects_file

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

_ACTION = re.compile(r"\{\{(?:[^}]|\}(?!\})){0,2000}+\}\}")
_MAKES_NO_ANCHORS = {"ref", "relref", "figure", "highlight", "param", "youtube", "vimeo", "gist", "tweet", "x", "qr"}
_MAKES_NO_ANCHORS |= {"instagram", "img", "image", "icon", "button", "badge", "video", "toc", "children"}
_MAKES_ANCHORS = re.compile(r"\b(?:id|name)=|<h\d|(?m:^#+ )|\.Content|RenderShortcodes|[rR]eadFile|partial")


class Hugo(GeneratedSite):
    kind = "hugo"
    name = "Hugo"

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        paths, listing = config_files(workspace.files, folder), workspace.files.listing(folder)
        if not paths or folder.endswith(("/_default", "/config/production")) or "theme.toml" in listing.files:
            return None
        if not any("/hugo." in path[len(folder) :] for path in paths):
            # Many programs have a config.toml; Zola's even has a content folder beside it.
            has_content = any(name.startswith("content") for name in listing.folders)
            is_laid_out = (
                not listing.folders.isdisjoint({"layouts", "archetypes", "themes"})
                or "/config/" in paths[0][len(folder) :]
            )
            text = workspace.files.read(paths[0], 2**30)[:100_000] if has_content or is_laid_out else b""
            if b"base_url" in text or not (
                (has_content and is_laid_out) or re.search(rb"(?im)^\W*baseurl\W*[=:]", text)
            ):
                return None
        return cls(workspace, folder, paths[0])

    def configure(self) -> None:
        self._config = config = merged_config(config_files(self.files, self.root), self.read_config)
        self._layout = Layout(self.files, self.root, config)
        self.sources = self._layout.content[0].folder
        self.front_matter = cache(self.front_matter)  # type: ignore[method-assign]
        self._parser = config.table("markup", "goldmark", "parser")
        self.publish_at(self._layout.languages[self._layout.default_language].text("baseURL"))

    def owns(self, path: str) -> bool:
        layout = self._layout
        if any(is_within(path, mount.folder) for mount in layout.content):
            return True
        if format_of(path) is MARKDOWN:
            return is_within(path, join(self.root, "archetypes"))
        others = [
            join(self.root, "themes"),
            *layout.templates,
            *(mount.folder for mount in layout.static + layout.assets),
        ]
        return any(is_within(path, folder) for folder in others)

    def language_of(self, path: str) -> str | None:
        suffix = path.rpartition(".")[0].rpartition(".")[2].lower()
        mounts = (mount for mount in self._layout.content if is_within(path, mount.folder))
        mount = max(mounts, key=lambda mount: len(mount.folder), default=None)
        if mount is None or self._config.table("languages").values:
            return mount and language_of(
                suffix if suffix in self._layout.languages else mount.language or self._layout.default_language
            )
        return language_of(
            self._config.text("locale")
            or self._config.text("languageCode")
            or self._config.text("defaultContentLanguage")
        )

    # Routes

    @cached_property
    def _content(self) -> Pages:
        return Pages(self.tree, self._layout, self._config, self.front_matter)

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
    def redirects(self) -> Redirects:
        # Sites on Netlify often write their rules in a template.
        texts = [self.tree.text(path) for path in self._templates.values() if "redir" in path.rpartition("/")[2]]
        rules = paths_in_redirects_file(_ACTION.sub("x", "\n".join(texts)))
        return host_redirects(self.tree, [self.root, self.tree.top, *self.static_folders()], rules)

    def route_maker(self, path: str, at: str) -> str | None:
        folder, _, name = at.rpartition("/")
        inner = re.sub(rf"^/(?:{'|'.join(map(re.escape, self._layout.languages))})/", "/", at)[1:]
        if re.search(r"/page/\d+/?$", at) and self.routes.find(at.rpartition("/page/")[0] + "/"):
            return "Pagination may make this page"
        formats = self._config.table("outputFormats")
        outputs = {"index", "sitemap", "robots", *(formats.table(each).text("baseName") for each in formats)}
        if not is_page_like(at) and name.partition(".")[0] in outputs and self.routes.find(folder + "/"):
            return "It may be another output format of a page"
        if any(
            self.files.is_file(join(mount.folder, inner.removeprefix(mount.target))) for mount in self._layout.assets
        ):
            return "It is among the assets, which are published only if a template uses them"
        if at.endswith(THEME_FILES) and (self._layout.missing_themes or path not in self.routes.of_file):
            return "The theme or a template may make this file"
        if (
            self._layout.missing_themes
            and not is_page_like(at)
            and any(is_within(path, each) for each in self._layout.templates)
        ):
            return "The theme may have this file"
        if any(inner.startswith(target) for target in self._layout.imported):
            return "A module is mounted here"
        return self._adapter_at(inner)

    def _adapter_at(self, name: str) -> str | None:
        for folder, file in self._content.adapted:
            top = name[len(folder) :].strip("/").partition("/")[0]
            # An adapter may add anything, but seldom to a folder that has pages of its own.
            if is_within("/" + name, "/" + folder) and not self.files.is_folder(join(parent(file), top)):
                return f"The content adapter {self.files.shown(file)} may make this page"
        return None

    # Links

    def patches(self, path: str, text: str) -> Iterable[Patch]:
        if any(is_within(path, mount.folder) for mount in self._layout.content):
            return shortcodes.patches(text)
        return (Patch(*action.span()) for action in _ACTION.finditer(text)) if format_of(path) is HTML else ()

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        if call := shortcodes.SHORTCODE.search(written):
            given = shortcodes.arguments(call[3])
            if call[2] in ("ref", "relref") and "{{" not in written[call.end() :]:
                name, _, fragment = given.get("path", given.get("0", "")).partition("#")
                rest, _, later_fragment = written[call.end() :].partition("#")
                if not rest.strip("/") and written[: call.start()] in ("", "/"):
                    return self.target(self._referred(path, name, given.get("lang", "")), fragment or later_fragment)
        return super().resolve(path, written, base)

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
        return (
            self.generated(file, maker)
            if maker
            else self.missing(file, f"No page of the site goes by the name {name}.")
        )

    def _page_named(self, path: str, name: str, language: str = "") -> Page | None:
        here = self._content.by_file.get(path)
        language = language.lower() or (here.language if here else self._layout.default_language)
        return self._content.named(name, here, language)

    def _place_of_page(self, page: Page) -> Place:
        return self.found(page.file) if page.file else Place(file_url(join(self.sources, page.folder)), FOUND)

    def locate(self, path: str, link: str) -> Place:
        if link.startswith("/") and self._config.flag("canonifyURLs") | self._config.flag("relativeURLs"):
            link = link if link.startswith(self.prefix) else self.prefix + link[1:]
        place = self.by_address(path, link)
        if format_of(path) is not MARKDOWN or (place.finding and place.finding.reason is Reason.OK):
            return place
        if self._hooks and f'"{link}"' in self._hooks:
            return self.generated(join(parent(path), link), "The site's render hook has a rule for this destination")
        is_looked_up = self._has_embedded_hooks or re.search(r"GetPage|\b(?:rel)?ref\b|\.Get\b|\.md", self._hooks)
        if is_looked_up or self._hooks or self._layout.missing_themes:
            if hooked := self._hooked(path, link):
                return (
                    hooked
                    if is_looked_up
                    else self.generated(
                        join(parent(path), link), "It works if the theme has a render hook that looks links up"
                    )
                )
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
    def _templates(self) -> dict[str, str]:
        """By their names within `layouts`; the site's own overrule the theme's."""
        return {relative(path, top): path for top in reversed(self._layout.templates) for path in self.tree.walk(top)}

    @cached_property
    def _hooks(self) -> str:
        names = [name for name in self._templates if re.search(r"/render-(?:link|image)\.", name)]
        text = "\n".join(self.tree.text(self._templates[name]) for name in names)
        partials = [
            path
            for name, path in self._templates.items()
            if "partials/" in name and mentions(text, name.partition("partials/")[2].partition(".")[0])
        ]
        return "\n".join([text, *map(self.tree.text, partials)]).strip()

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
            texts += re.findall(r"(?m)^(\S.*)\n+: ", self.tree.text(page))
        yield from numbered(map(self._slug, texts))
        # The typographer may have made dashes of `--` by then.
        yield from numbered(self._slug(re.sub("---?", "–", text)) for text in texts)

    def _slug(self, text: str) -> str:
        style = self._parser.text("autoIDType") or self._parser.text("autoHeadingIDType")
        if style == "blackfriday":
            return re.sub(r"[\W_]+", "-", text).strip("-").lower()
        if style == "github-ascii":
            text = unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()
        return re.sub(r"[^\w -]", "", text.strip()).replace(" ", "-").lower() or "heading"

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        calls = list(shortcodes.SHORTCODE.finditer(text))
        closed = {call[2] for call in calls if call[1]}
        for name in sorted({call[2] for call in calls} - {"ref", "relref"}):
            template = self._shortcodes.get(name)
            if template and _MAKES_ANCHORS.search(self.tree.text(template)):
                # One that wraps content takes its id from what it is given.
                given = (re.sub(r"\W+", "", call[3].lower()) for call in calls if call[2] == name)
                if name not in closed or any(
                    re.sub(r"\W+", "", anchor.rpartition("-")[2].lower()) in each for each in given
                ):
                    return f"The shortcode {name} may add #{anchor}"
            elif not template and name not in closed and name not in _MAKES_NO_ANCHORS:
                return f"The shortcode {name} may add #{anchor}"
        if re.search(r"(?m)^#+ .*\{\{[<%]", text):
            return "A heading of the page holds a shortcode"
        content = self.workspace.content(page)
        if "layout" in self.front_matter(page) or not (content and (content.headings or content.occurrences)):
            return f"The page's template may add #{anchor}"
        return f"A template may add #{anchor}" if anchor in self._template_ids else None

    @cached_property
    def _shortcodes(self) -> dict[str, str]:
        named = {name.partition("shortcodes/")[2].partition(".")[0]: path for name, path in self._templates.items()}
        return {name: path for name, path in named.items() if name}

    @cached_property
    def _template_ids(self) -> set[str]:
        texts = (self.tree.text(path) for name, path in self._templates.items() if "shortcodes/" not in name)
        return {found for text in texts for found in re.findall(r"\bid=[\"']?([\w:.-]+)", text)}
