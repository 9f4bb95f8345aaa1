"""Zola: `content/a/b.md` is at `/a/b/`, and a link that starts with `@/` names a file in `content`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from anyascii import anyascii

from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN
from mendlink.extract.patches import Patch
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.dialects import is_alone_on_its_line
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import (
    MissingAnchor,
    MissingRoute,
    SiteModel,
    SourceText,
    UnsureRoutes,
    slugged_headings,
)
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import variable_part

_DATE = re.compile(r"^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))?\s?[_-](?=.)")
_SHORTCODE = re.compile(r"\{[{%]-?\s*+(\w++)(?:\((?:[^{}%]|%(?!\})){0,5000}+|\s*+-?)[}%]\}")
_GENERATED = r"^/(?:processed_images/|robots\.txt$|search_index\.|elasticlunr\.|(?:giallo|syntax)[\w-]*\.css$)"
# Zola's tables and ours agree on the Latin letters only.
_OTHER_SCRIPT = re.compile(r"[^\x00-\xa0\xc0-\u017f\u2010-\u2027]+")
_LEAST_LIKENESS = 60  # Percent.


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    is_zola = re.search(r"(?m)^base_url *=", project.text(config_file))
    return _Zola(project, project.read_config(config_file)).site if is_zola else None


class _Zola:
    def __init__(self, project: ProjectFiles, config: ConfigTable) -> None:
        self.project, self._config, self.content = project, config, project.path("content")
        themes = [project.path(f"themes/{name}") for name in config.texts("theme")]
        self._roots = [project.root, *themes]
        self._slugify, self._languages = config.table("slugify"), set(config.table("languages"))
        self._languages.discard(default := config.text("default_language", "en"))
        self._transliterated: dict[str, list[str]] = {}  # The names whose slugs are uncertain, by their folder.
        feeds = ["atom.xml", "rss.xml", *config.texts("feed_filenames"), *config.texts("feed_filename")]
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.content,
            url=config.text("base_url"),
            language=language_of(default),
            find_routes=self._routes,
            static=[Mount(join(root, "static")) for root in self._roots],
            owns=self._owns,
            parse=lambda page: page.parse(_patches(page)),
            language_of=lambda path: language_of(self._name_and_language(path)[1]),
            heading_ids=self._heading_ids,
            lookup=self._lookup,
            unsure_routes=[
                UnsureRoutes(evidence.GENERATOR.named("Zola"), pattern=_GENERATED),
                UnsureRoutes(evidence.GENERATOR.named("Zola"), when=lambda m: m.route.rpartition("/")[2] in feeds),
                UnsureRoutes(evidence.PAGINATION, pattern=r"/\d{1,4}/?$", when=self._is_pagination),
                UnsureRoutes(
                    evidence.THEME, when=lambda m: self._lacks_its_theme and not m.is_page and m.is_theme_file
                ),
                self._transliterated_route,
            ],
            unsure_anchors=[self._in_a_template, self._transliterated_anchor],
        )
        self._lacks_its_theme = any(not project.files.listing(theme).files for theme in themes)

    def _owns(self, path: str) -> bool:
        folders = (join(root, name) for root in self._roots for name in ("static", "templates"))
        return any(is_within(path, folder) for folder in (self.content, *folders))

    # Routes

    def _routes(self) -> Iterator[Route]:
        ignored = self._config.texts("ignored_content")
        files = [path for path in self.project.walk(self.content) if not any(fnmatchcase(path, g) for g in ignored)]
        pages = [path for path in files if path.endswith(".md")]
        drafts = [parent(path) for path in pages if path.endswith("/_index.md") and self._flag(path, "draft")]
        bundles: dict[str, list[str]] = {}
        for path in pages:
            front, route = self.project.front_matter(path), self._route(path)
            is_hidden = front.flag("draft") or not front.flag("render", True) or any(is_within(path, f) for f in drafts)
            yield Route(route, RouteKind.DRAFT if is_hidden else RouteKind.PAGE, path)
            if self._name_and_language(path)[0] in ("index", "_index"):
                bundles.setdefault(parent(path), []).append(route)
            for alias in front.texts("aliases"):
                yield Route(join_route(alias, "" if alias.endswith(".html") else "/"), RouteKind.REDIRECT)
            language = self._name_and_language(path)[1]
            for name in front.table("taxonomies"):
                start = join_route(language, self._config.text("taxonomy_root"), self._slug(name, "taxonomies"))
                yield Route(start + "/", RouteKind.LIST)
                for term in front.table("taxonomies").texts(name):
                    self._note_transliterated(term, start, "taxonomies")
                    yield Route(join_route(start, self._slug(term, "taxonomies"), "/"), RouteKind.LIST)
        for path in (path for path in files if not path.endswith(".md")):
            folder = parent(path)
            while is_within(folder, self.content):
                yield from (
                    Route(route + relative(path, folder), RouteKind.FILE, path) for route in bundles.get(folder, ())
                )
                folder = parent(folder)
        yield from (Route(join_route(language, "/"), RouteKind.LIST) for language in ("", *self._languages))
        for sass in (join(root, "sass") for root in self._roots):
            for path in self.project.walk(sass):
                yield Route("/" + relative(path, sass).rpartition(".")[0] + ".css", RouteKind.FILE, path)

    def _flag(self, path: str, key: str) -> bool:
        return self.project.front_matter(path).flag(key)

    def _name_and_language(self, path: str) -> tuple[str, str]:
        stem = path.rpartition("/")[2].removesuffix(".md")
        name, _, language = stem.partition(".")
        return (name, language) if language in self._languages else (stem, "")

    def _route(self, path: str) -> str:
        (name, language), folder = self._name_and_language(path), relative(parent(path), self.content)
        front = self.project.front_matter(path)
        if name == "_index" or (name == "index" and not folder):
            return join_route(language, folder, "/")
        if "path" in front:
            return join_route(front.text("path").strip(), "/")
        if name == "index":
            folder, _, name = folder.rpartition("/")
        name = front.text("slug") or (name if self._slugify.flag("paths_keep_dates") else _DATE.sub("", name))
        self._note_transliterated(name, join_route(language, folder), "paths")
        return join_route(language, folder, self._slug(name, "paths"), "/")

    def _slug(self, text: str, of: str) -> str:
        strategy = self._slugify.text(of, "on")
        if strategy == "on":
            return _slug(text)
        if of == "anchors":
            return re.sub(r"[ \t\n]", "_", text)
        return re.sub(r'[<>:"/\\|?*]', "", text.rstrip(" .")) if strategy == "safe" else text

    def _note_transliterated(self, name: str, folder: str, of: str) -> None:
        if self._slugify.text(of, "on") == "on" and _OTHER_SCRIPT.search(name):
            self._transliterated.setdefault(folder.rstrip("/"), []).append(name)

    def _transliterated_route(self, missing: MissingRoute) -> Explanation | None:
        folder, _, slug = missing.route.rstrip("/").rpartition("/")
        name = next((name for name in self._transliterated.get(folder, ()) if _may_be_slug(slug, name)), None)
        return evidence.TRANSLITERATED.named(name) if name else None

    def _is_pagination(self, missing: MissingRoute) -> bool:
        start = missing.route.rstrip("/").rpartition("/")[0]
        return any(self.site.routes.find(each + "/") for each in (start, start.rpartition("/")[0]) if "/" in start)

    def _lookup(self, source: str, link: str) -> Location:
        if not link.startswith("@/"):
            return as_browser(self.site, source, link)
        file = f"{self.content}/{link[2:]}"  # Zola does not normalise it.
        if file in self.site.routes.of_file:
            is_hidden = self._flag(file, "draft") and not self.site.routes.is_draft(source)
            return Location(file, evidence.DRAFT) if is_hidden else found(file)
        file = join(self.content, link[2:])
        if self.project.files.is_file(file) and not file.endswith(".md"):
            return Location(file, evidence.REWRITTEN.named("A later version of Zola"))
        return Location(file, self.project.why_absent(file) or evidence.NO_FILE)

    # Anchors

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from slugged_headings(lambda text: self._slug(re.sub(r"\s*\{\.[^{}]*\}$", "", text), "anchors"))(
            page, content
        )
        notes = [name.removeprefix("fn:") for name in content.ids if name.startswith("fn:")]
        yield from (form.format(name) for name in notes for form in ("{}", "fr-{}-1"))
        yield "continue-reading"

    @cached_property
    def _templates(self) -> str:
        return "\n".join(self.project.texts(join(root, "templates"), (".html", ".md")) for root in self._roots)

    def _in_a_template(self, missing: MissingAnchor) -> Explanation | None:
        for name in missing.once(_shortcodes_in, missing.text):
            paths = (join(root, f"templates/shortcodes/{name}.{end}") for root in self._roots for end in ("html", "md"))
            code = "".join(map(self.project.text, paths))
            is_open = not code or re.search(r"load_data|get_page|\| *markdown|(?m:^#+ )|include ", code)
            if is_open or variable_part(code, missing.anchor, any_id=True) is not None:
                return evidence.MARKUP.named(f"the shortcode {name}")
        is_filled = missing.is_bare or "template" in missing.once(self.project.front_matter, missing.page)
        if variable_part(self._templates, missing.anchor, any_id=missing.is_bare) is not None:
            return evidence.TEMPLATE
        return evidence.THEME if is_filled and self._lacks_its_theme else None

    def _transliterated_anchor(self, missing: MissingAnchor) -> Explanation | None:
        if self._slugify.text("anchors", "on") != "on":
            return None
        texts = missing.once(self._headings_in_other_scripts, missing.page)
        text = next((text for text in texts if _may_be_slug(missing.anchor, text)), None)
        return evidence.TRANSLITERATED.named(text) if text else None

    def _headings_in_other_scripts(self, page: str) -> list[str]:
        headings = (self.project.content(page) or Content()).headings
        return [each.text for each in headings if not each.id and _OTHER_SCRIPT.search(each.text)]


def _patches(page: SourceText) -> Iterator[Patch]:
    for call in _SHORTCODE.finditer(page.text) if page.format is MARKDOWN else ():
        yield Patch(*call.span(), "" if is_alone_on_its_line(call) else None)


def _slug(text: str) -> str:
    # Each Chinese character becomes a word.
    words = re.sub(r"[\u3400-\u9fff]", r"\g<0> ", text)
    return re.sub(r"[^a-z0-9]+", "-", anyascii(words).lower()).strip("-")


def _shortcodes_in(text: str) -> list[str]:
    return sorted({call[1] for call in _SHORTCODE.finditer(text) if "(" in call[0]})


def _may_be_slug(name: str, text: str) -> bool:
    """Whether it has the text's Latin parts, and is like our own spelling of the rest."""
    from rapidfuzz.fuzz import ratio

    pattern = "*".join(map(_slug, _OTHER_SCRIPT.split(text)))
    return name == _slug(name) and fnmatchcase(name, pattern) and ratio(name, _slug(text)) >= _LEAST_LIKENESS
