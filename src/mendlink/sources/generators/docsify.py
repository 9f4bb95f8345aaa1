"""Docsify fetches `a.md` in the browser for the route `#/a`. Links start at the root, and images beside the page."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from html import escape
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.formats import MARKDOWN, format_of
from mendlink.extract.patches import Patch
from mendlink.extract.positions import Lines
from mendlink.extract.slugs import numbered
from mendlink.model import Content, Occurrence
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.generators.javascript import find_object
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel, SourceText, UnsureAnchors
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.references import IMAGE, as_references, with_images_apart
from mendlink.sources.resolving.routes import Mount, PageStyle, route_from

_AS_WRITTEN = "as written"  # The role of a link that the browser follows by itself.
_SCRIPT = re.compile(r"(?is)<script\b([^<>]{0,1000})>(.*?)(?:</script|\Z)")
_KEYS = {"name", "repo", "loadSidebar", "loadNavbar", "coverpage", "relativePath", "basePath", "alias", "homepage"}
_WITH_OPTION = re.compile(r"""\]\(\s*+([^\s()]{1,1000}+)\s++["'][^()\n]{0,200}?:(include|ignore|disabled)\b""")
_OPTION = re.compile(r"(?:^|\s):([\w-]++)(?!:)=?([\w%-]*+)")
_COVER_COLOR = re.compile(r"!\[color\]\([^\n]{0,200}\)")
_PUNCTUATION = re.compile(r"""[\u2000-\u206f\u2e00-\u2e7f\\'!"#$%&()*+,./:;<=>?@\[\]^`{|}~]""")
_EMOJI = re.compile(r"[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]")
_MENUS = {"loadSidebar": "_sidebar.md", "loadNavbar": "_navbar.md", "coverpage": "_coverpage.md"}
_WILDCARD = re.compile(r"(?:\(.*\)|\[.*\]|\\\w)[?*+]*|\\?.[?*+]+")


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    html = project.text(config_file)
    scripts = _SCRIPT.findall(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", html)) if "docsify" in html else []
    if not any("docsify" in tag or "$docsify" in code for tag, code in scripts):
        return None
    names = (name for tag, _ in scripts for name in re.findall(r"""src=["']([\w./-]+)""", tag) if ".min." not in name)
    codes = [*(code for _, code in scripts), *(project.text(project.path(name)) for name in names)]
    code = next((code[start.start() :] for code in codes if (start := re.search(r"\$docsify\s*=[^=]", code))), "")
    config = project.read_config(config_file, lambda *_: find_object(code, _KEYS))
    is_version_5 = re.search(r"docsify@(?:[5-9]|rc)|/dist/docsify\.", html) is not None
    return _Docsify(project, config, is_version_5=is_version_5).site


class _Docsify:
    def __init__(self, project: ProjectFiles, config: ConfigTable, *, is_version_5: bool) -> None:
        self.project, self.files, self._config, self._is_version_5 = project, project.files, config, is_version_5
        base, self._ending = config.text("basePath"), config.text("ext", ".md")
        is_local = self.files.is_folder(project.path(base)) and project.holds(project.path(base))
        self.sources = project.path(base) if is_local else project.root
        self._menus = tuple("/" + config.text(key, name) for key, name in _MENUS.items())
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            page_style=PageStyle("", "README", (self._ending,)),
            static=[Mount(project.root)],
            owns=lambda path: is_within(path, self.sources) and format_of(path) is MARKDOWN and "/.github/" not in path,
            parse=self._parse,
            includes=_includes,
            heading_ids=self._heading_ids,
            rewrites_raw_html=True,
            expand=self._expand,
            lookup=self._page,
            lookup_reference=self._file,
            paths_to=self._paths_to,
            has_hash_routes=True,
            unsure_anchors=[UnsureAnchors(evidence.MARKUP.named("Vue"), markup=r"^#+ .*\{\{")],
            unknown_plugins=lambda: [] if is_local else [f"pages from {base}"],
        )

    def _parse(self, page: SourceText) -> Content:
        options, lines = dict(_WITH_OPTION.findall(page.text)), Lines(page.text)

        def is_as_written(link: Occurrence) -> bool:
            is_tag = page.text.startswith("<", lines.offset(link.line, link.column))
            is_raw = is_tag and not re.match(r"\?|#(?!/)", link.written)
            return (is_raw or options.get(link.written) in ("ignore", "disabled")) and _is_local(link.written)

        def is_included(link: Occurrence) -> bool:
            return options.get(link.written) == "include" and _is_local(link.written)

        content = page.parse(Patch(*color.span(), "") for color in _COVER_COLOR.finditer(page.text))
        content = as_references(with_images_apart(content, page.text), _AS_WRITTEN, is_as_written)
        return as_references(content, IMAGE, is_included)

    # Links

    def _expand(self, source: str, written: str) -> str | Location:
        address, is_route, route = written.partition("#/")
        if is_route and address.removesuffix("index.html") == self.site.address:
            return self._route(source, "/" + route)
        return self._route(source, written) if _is_local(written) else written

    def _route(self, source: str, written: str) -> Location:
        link, _, query = written.replace("#", "?id=", 1).partition("?")
        location = self._page(source, unquote(link, errors="replace")) if link else found(source)
        anchor = given[1] if (given := re.search(r"(?:^|&)id=([^&]*)", query)) else ""
        # Docsify puts the query of a link in lower case.
        is_exact = location.page is not None and anchor in self.site.anchors(location.page)
        return location._replace(fragment=anchor if is_exact else anchor.encode().lower().decode())

    def _page(self, source: str, link: str) -> Location:
        is_relative = self._config.flag("relativePath")
        route = route_from("/" + relative(source, self.sources) if is_relative else "/", link)
        name = route + "README" if route.endswith("/") else route
        name += "" if name.endswith((self._ending, ".html")) else self._ending
        if name == f"/README{self._ending}":
            name = self._config.text("homepage") or name
        if not _is_local(name):
            return Location(name, None)
        file, (top, _, rest) = join(self.sources, name), name[1:].partition("/")
        # Without `relativePath`, `..` is left for the browser, which stops only at the root of the host.
        if not is_relative and not is_within(above := join(self.sources, link), self.sources):
            tried = (file, above, above + self._ending)
            if (self.site.address is None or self.site.prefix != "/") and (there := self.files.first_file(tried)):
                prefix = evidence.OUTSIDE_PREFIX.named(self.site.prefix)
                return Location(there, prefix if self.site.address else evidence.NO_ADDRESS)
        if self.files.is_file(file):
            return found(file)
        if top in self._config.texts("fallbackLanguages") and self.files.is_file(default := join(self.sources, rest)):
            return found(default)
        spellings = (route, route.removesuffix(".md"), link)
        if any(fnmatchcase(each, pattern) for pattern in self._rules for each in spellings):
            return Location(file, evidence.REWRITTEN.named("A rule in index.html"))
        return self._missing(source, link, file)

    @cached_property
    def _rules(self) -> list[str]:
        """The regular expressions of aliases and virtual routes, each widened to a pattern that is safe to match."""
        config = self._config
        expressions = [*config.table("alias"), *config.table("routes"), *config.texts("noCompileLinks")]
        return [_WILDCARD.sub("*", each[:300].strip("^$")).replace("\\", "") for each in expressions]

    def _file(self, source: str, written: str, role: str) -> Location:
        address, is_route, route = written.partition("#/")
        if is_route and role == _AS_WRITTEN and address.removesuffix("index.html") in ("", "./", self.site.prefix):
            return self._route(source, "/" + route)
        link, root = unquote(re.split("[?#]", written)[0], errors="replace"), self.project.root
        # Even an image that starts with `/` is looked for beside the page.
        is_beside = role == IMAGE or (self._config.text("routerMode") == "history" and not link.startswith("/"))
        file = join(parent(source), link) if is_beside else join(root, link.removeprefix(self.site.prefix))
        if not is_within(file, root) or (not is_beside and link.startswith("/") and self._may_be_prefixed(link)):
            return Location(file, evidence.NO_ADDRESS)
        if self.files.is_file(file) or (not is_beside and self.files.is_file(join(file, "index.html"))):
            return Location(file, evidence.FILE_FOUND)
        return self._missing(source, link, file)

    def _may_be_prefixed(self, link: str) -> bool:
        whole, rest = self.project.path(link), self.project.path(link[1:].partition("/")[2])
        return not self.site.address and not self.files.is_file(whole) and self.files.is_file(rest)

    def _missing(self, source: str, link: str, file: str) -> Location:
        if doubt := self.project.why_absent(file):
            return Location(file, doubt)
        if self.site.build_scripts.mention_file(file) or self.site.build_scripts.mention_folder_of(file):
            return Location(file, evidence.BUILD_SCRIPT)
        on_github = join(self.project.top if link.startswith("/") else parent(source), link)
        if not self.files.is_file(on_github) and not self.files.is_folder(on_github):
            return Location(file)
        is_listed = source.endswith(self._menus) or source in self._listed
        return Location(
            file, evidence.ONLY_ON_GITHUB.named(self.files.shown(on_github)) if is_listed else evidence.RIGHT_ON_GITHUB
        )

    @cached_property
    def _listed(self) -> set[str]:
        """The pages that are surely read through Docsify. The README of the repository is also read on GitHub."""
        menus = (page for page in self.site.routes.of_file if page.endswith(self._menus))
        names = [link.written for menu in menus for link in (self.project.content(menu) or Content()).occurrences]
        paths = (join(self.sources, unquote(re.split("[?#]", name)[0])) for name in ["/", *names])
        listed = {path + ending for path in paths for ending in ("", self._ending, "/README.md")}
        return listed - {join(self.project.top, "README.md")}

    def _paths_to(self, file: str, old: str, role: str) -> Iterator[str]:
        if role or not is_within(file, self.sources) or (self._config.flag("relativePath") and not old.startswith("/")):
            return
        name = relative(file, self.sources)
        if not old.endswith(self._ending):
            name = re.sub(r"(^|/)README$", r"\1", name.removesuffix(self._ending))
        # In a site at the top of its repository, a path from `/` works on GitHub too.
        is_rooted = old.startswith("/") or not name or (self.sources == self.project.top and old.startswith("."))
        yield "/" + name if is_rooted else name

    # Anchors

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from numbered(self._slug(heading.text) for heading in content.headings if not heading.html)
        yield from (heading.id for heading in content.headings if heading.id)

    def _slug(self, text: str) -> str:
        own = dict(_OPTION.findall(text)).get("id")
        text = own or re.sub(r"\{docsify-ignore(?:-all)?\}", "", _OPTION.sub("", text))
        # Version 4 starts from the heading's HTML, so that `&` leaves "amp" behind.
        text = _EMOJI.sub("", text.strip()) if self._is_version_5 else escape(text.strip()).replace("#x27", "#39")
        slug = re.sub(r"\s", "-", _PUNCTUATION.sub("", text.encode().lower().decode()))
        return re.sub(r"^(?=[0-9])", "_", slug if self._is_version_5 else re.sub("-+", "-", slug))


def _is_local(written: str) -> bool:
    return not urls.scheme_of(written) and not written.startswith("//") and not urls.is_placeholder(written)


def _includes(path: str, text: str) -> Iterator[str]:
    links = (link for link in outside_code(_WITH_OPTION, text) if link[2] == "include" and link[1].endswith(".md"))
    return (join(parent(path), unquote(link[1])) for link in links)
