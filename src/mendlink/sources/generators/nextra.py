"""Nextra 2 to 4 publish Markdown in a Next.js application, and drop `.md` and `.mdx` from links."""

import re
from collections.abc import Iterator

from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import join, parent
from mendlink.sources.generators.bundled.components import MARKDOWN_ENDINGS
from mendlink.sources.generators.bundled.modules import SCRIPTS, Modules
from mendlink.sources.generators.bundled.navigation import Entry, tables_in
from mendlink.sources.generators.bundled.next_js import NextSite
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, SiteModel, UnsureAnchors
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount
from mendlink.sources.resolving.templates import letters

_META = re.compile(r"/_meta(?:\.(?!global)[\w-]+)?\.(?:json|[jt]sx?)$")
_TITLES = re.compile(r"<summary>(.{0,300})|\bitems=\{([^{}]{0,1000})", re.S)
_KEY, _HREF = "key in ", "href"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    is_nextra = re.search(r"""["']nextra["']""", project.text(config_file))
    return _Nextra(project, config_file).site if is_nextra else None


class _Nextra(NextSite):
    plain_components = "Bleed Button Callout Card Cards FileTree Image Link Steps Tab Table Tabs"

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        super().__init__(project, config_file)
        start = re.search(r"""contentDirBasePath: *["'`]([^"'`]*)""", self.code)
        # Version 4 has no theme in its config, and no `pages`.
        has_pages = self.files.is_folder(self.pages) and ("theme" in self.code or not self.files.is_folder(self.app))
        content = self.pages if has_pages else self.folder("content")
        self.content = [Mount(content if self.files.is_folder(content) else self.app, start[1] if start else "")]
        i18n = self.next.table("i18n")
        self.locales = sorted(i18n.texts("locales"), key=lambda locale: locale != i18n.text("defaultLocale"))
        paths = (path for folder in {content, self.app} for path in project.walk(folder))
        self.next_model(
            sorted(filter(_META.search, paths)),
            heading_ids=self._heading_ids,
            unsure_anchors=[UnsureAnchors(evidence.MARKUP.named("tabs or details"), when=_is_a_title)],
        )

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        """The first level gets none, and even an id that is declared is made a slug."""
        return numbered(
            github_slug(each.id or each.text) for each in content.headings if each.level > 1 and not each.html
        )

    def entries(self, modules: Modules, file: str) -> Iterator[Entry]:
        meta = ConfigTable(modules.exported(file)).values
        for key, value in meta.items():
            options = ConfigTable(value)
            is_page = isinstance(value, str) or (
                options and "href" not in options and options.text("type") in ("", "page", "doc")
            )
            if is_page and key != "*" and not key.startswith("-") and options.text("display") != "hidden":
                yield Entry(_KEY + parent(file), key, options.text("title") or value)
        yield from (Entry(_HREF, item.get("href"), item.get("title")) for item in tables_in(meta))

    def link(self, source: str, link: str, role: str) -> Location:
        if role.startswith(_KEY):
            return self._named(role.removeprefix(_KEY), link)
        if role == _HREF and not link.startswith("/"):
            return Location(source, evidence.PARTIAL)
        return super().link(source, link if role else re.sub(r"\.mdx?$", "", link), role)

    def _named(self, folder: str, key: str) -> Location:
        stem = join(folder, key)
        others = [stem + ending for ending in SCRIPTS]
        others += [
            join(folder if key == "index" else stem, "page" + ending) for ending in (*MARKDOWN_ENDINGS, *SCRIPTS)
        ]
        if "/" not in key and (file := self.page_or_folder(stem, *others)):
            return found(file)
        # The pages of `app`, and those of a dynamic route, are in the same menu.
        is_in_app = key == "index" or any(route.endswith(f"/{key}") for route, _ in self.own_pages)
        is_dynamic = any("[" in name for name in self.files.listing(folder).files)
        is_elsewhere = is_dynamic or (is_in_app and self.files.is_folder(self.app))
        return self.not_listed(stem, evidence.GENERATOR.named("Next.js") if is_elsewhere else None)


def _is_a_title(missing: MissingAnchor) -> bool:
    wanted = letters(missing.anchor.rstrip("0123456789"))
    return any(wanted in titles for titles in missing.once(_titles_in, missing.text))


def _titles_in(text: str) -> set[str]:
    return {letters("".join(titles)) for titles in _TITLES.findall(text)}
