"""What a link in a file means, which depends on where the file will be read.

A kind of project is a subclass. It must say `describe` and `locate`; the other hooks have defaults. A site generator
also says `detect` and `owns`, and has a row in `generators.GENERATORS`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self
from urllib.parse import quote, unquote

from mendlink import urls
from mendlink.extract.formats import CSS, HTML, MARKDOWN, MDX, NOTEBOOK, RST, Format, format_of
from mendlink.extract.patches import Patch, extract_patched
from mendlink.extract.slugs import github_slug, numbered
from mendlink.model import Content, Finding, Occurrence, Reason, Target
from mendlink.sources.bundlers import Bundlers
from mendlink.sources.files import file_url, is_within, join, parent
from mendlink.urls.fragments import anchor_of, has_anchor

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

ADVICE = "; check the built site."
FOUND = Finding(Reason.OK, "The file is there.")
_ANCHOR_FOUND = Finding(Reason.OK, "The file and the anchor are there.")
_HAS_ANCHORS = (HTML, MARKDOWN, MDX, NOTEBOOK, RST)
_PLAIN = re.compile(r"(?!//)[\w./-]{0,2000}+(?:#[\w.:-]{0,2000}+)?")
_IN_FRAGMENT = "!#$%&'()*+,/:;=?@[\\]^{|}"
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*")


class Place(NamedTuple):
    """Where a link leads, but for its fragment.

    `page` is the document that a fragment is looked for in. Without a `finding` the place is on the web.
    """

    url: str
    finding: Finding | None
    page: str | None = None

    @property
    def is_missing(self) -> bool:
        return self.finding is not None and self.finding.reason is Reason.MISSING_FILE


class _Page(dict[str, Target]):
    """The targets that lead to the anchors of one page, each made when it is first asked for."""

    def __init__(self, url: str, anchors: frozenset[str]) -> None:
        self.url, self.anchors = url, anchors

    def __missing__(self, anchor: str) -> Target:
        target = self[anchor] = Target(_with_fragment(self.url, anchor), _ANCHOR_FOUND)
        return target


class _Memory(NamedTuple):
    """What the documents of one scope share."""

    targets: dict[str, Target]  # By destination.
    pages: dict[str, _Page | None]  # By destination without its fragment.


class Project:
    """Paths are those of `sources.files`. Hooks that get a `path` get that of the document with the link."""

    kind: ClassVar[str]

    def __init__(self, workspace: "Workspace", root: str, address: str | None = None) -> None:
        """`address` is where the site is published, according to its config; the `base_url` setting overrules it."""
        self.workspace, self.files, self.settings = workspace, workspace.files, workspace.settings
        self.root = root
        self.bundlers = Bundlers(self.files, root)
        address = urls.serialise(self.settings.base_url or address or "")
        is_web = address is not None and urls.has_web_scheme(address)
        self.address = re.split("[?#]", address)[0].rstrip("/") + "/" if address and is_web else None
        self.prefix = unquote(urls.path_of(self.address)) if self.address else "/"  # The path that the site is under.
        self._memories: defaultdict[tuple[str, str | None], _Memory] = defaultdict(lambda: _Memory({}, {}))
        self._places: dict[tuple[str, str], Place] = {}
        self._pages: dict[str, _Page] = {}
        self._shared: dict[Target, Target] = {}
        self._found: dict[str, Place] = {}
        self._anchors: dict[str, frozenset[str]] = {}

    # Hooks: finding the project

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        """The project whose config is in exactly this folder. Raise ValueError, with the cause, if it is broken."""
        return None

    def owns(self, path: str) -> bool:
        """Whether this project's rules are the ones for a file. It may be outside `root`."""
        return is_within(path, self.root)

    def configs_with_links(self) -> list[str]:
        """Files that are documents to this project alone, and which its `extract` reads."""
        return []

    def describe(self) -> str:
        """One sentence that says what was detected and assumed."""
        raise NotImplementedError

    def unknown_rules(self) -> str | None:
        """A few words on what may change a generator's routes or heading ids in ways that are not modelled."""
        return None

    # Hooks: reading a document. They may run in another process, so only what they return is kept.

    def patches(self, path: str, text: str) -> Iterable[Patch]:
        """What the generator's preprocessor does to the text before it is parsed."""
        return ()

    def extract(self, path: str, text: str, format: Format) -> Content:
        source = self.files.shown(path)
        return extract_patched(text, self.patches(path, text), lambda patched: format.extract(patched, source))

    def anchors_in(self, page: str, content: Content) -> Iterable[str]:
        """The anchors that a document has where this project is read."""
        plain = [heading.text for heading in content.headings if not heading.id and not heading.html]
        explicit = [heading.id for heading in content.headings if heading.id]
        return [*content.ids, *explicit, *numbered(map(github_slug, plain))]

    def url_of(self, path: str) -> str | None:
        """Where a document is published, if that is known."""
        return None

    def pages(self) -> dict[str, str]:
        """The file of each page by its unescaped path on the site's host, where a generator decides those."""
        return {}

    def pages_that_include(self, path: str) -> list[str]:
        return []

    # Hooks: resolving a link

    def locate(self, path: str, link: str) -> Place:
        """Where a local link leads. It is relative or starts with `/`, has no query or fragment, and is unescaped."""
        raise NotImplementedError

    def locate_published(self, path: str, route: str) -> Place:
        """Where an absolute link to the site's own address leads. `route` is its unescaped path, `prefix` included."""
        return self.locate(path, route)

    def scope(self, path: str) -> str:
        """Documents with the same scope share the results of `locate`."""
        return path

    def references(self, path: str, content: Content) -> Iterable[tuple[Occurrence, Target]]:
        """Those of `content.references` that are links in this project, and where they lead."""
        return ()

    def missing_anchor(self, page: str, anchor: str) -> Finding:
        """The finding for an anchor that `anchors` lacks. A generator knows when something else may have made it."""
        shown = self.files.shown(page)
        content = self.workspace.content(page)
        if content is None:
            return Finding(Reason.UNSEEN_ANCHOR, f"{shown} could not be read to look for #{anchor}.")
        if content.dynamic:
            return Finding(Reason.UNSEEN_ANCHOR, f"{shown} redirects or is built by a script, which may add #{anchor}.")
        return Finding(Reason.MISSING_ANCHOR, f"{shown} has no anchor #{anchor}.")

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        """Where a destination leads. Override it for destinations that only the generator understands."""
        if base or not _PLAIN.fullmatch(written):
            return self._resolve_unusual(path, written, base)
        link, _, fragment = written.partition("#")
        return self.target(self._place(path, link), fragment)

    # What callers and hooks use

    def targets(self, path: str, links: Sequence[str], base: str | None = None) -> list[Target]:
        """`resolve` for all the links of a document, each worked out once a scope."""
        known, pages = self._memories[self.scope(path), base]
        own = []  # Where these lead depends on the document, and not just on its scope.
        for written in filterfalse(known.__contains__, links):
            # Most links of a large site lead to one more anchor of a page that an earlier link has found.
            link, _, fragment = written.partition("#")
            page = pages.get(link)
            if page is not None and fragment in page.anchors:
                known[written] = page[fragment]
            else:
                known[written] = target = self.resolve(path, written, base)
                if page is None and target.finding is _ANCHOR_FOUND and link[:1] not in ("?", " "):
                    pages[link] = self._pages.get(target.url.partition("#")[0])
            if link[:1] in "? ":
                own.append(written)
        found = list(map(known.__getitem__, links))
        for written in own:
            del known[written]
        pages.pop("", None)
        return found

    def anchors(self, page: str) -> frozenset[str]:
        """The anchors of a document, which is read for the purpose if it is not among the inputs."""
        anchors = self._anchors.get(page)
        if anchors is None:
            content = self.workspace.content(page)
            anchors = self._anchors[page] = frozenset(self.anchors_in(page, content) if content else ())
        return anchors

    def target(self, place: Place, fragment: str = "") -> Target:
        """A place with a fragment as it is written, which is looked for among the page's anchors."""
        url, finding, page = place
        if fragment and page and self.settings.anchors:
            if url not in self._pages:
                self._pages[url] = _Page(url, self.anchors(page))
            if fragment in self.anchors(page):
                return self._pages[url][fragment]
            finding = self._look_harder(page, fragment)
        target = Target(_with_fragment(url, fragment), finding)
        return self._shared.setdefault(target, target)

    def found(self, file: str) -> Place:
        place = self._found.get(file)
        if place is None:
            place = self._found[file] = Place(file_url(file), FOUND, file if format_of(file) in _HAS_ANCHORS else None)
        return place

    def missing(self, file: str, detail: str | None = None) -> Place:
        return Place(file_url(file), Finding(Reason.MISSING_FILE, detail or self._why_missing(file)))

    def unverified(self, file: str, detail: str, reason: Reason = Reason.GENERATED) -> Place:
        return Place(file_url(file), Finding(reason, detail))

    def generated(self, file: str, maker: str) -> Place:
        """`maker` is half a sentence on what may make the file."""
        return self.unverified(file, maker + ADVICE)

    def route_of(self, page_route: str, link: str) -> str:
        """The path of the URL that a link leads to from the page at `page_route`, worked out as a browser would."""
        route = link if link.startswith("/") else page_route[: page_route.rfind("/") + 1] + link
        if "/." not in route and "//" not in route:
            return route
        is_folder = route.endswith(("/", "/.", "/.."))
        return ("/" + posixpath.normpath(route).lstrip("/")).rstrip("/") + ("/" if is_folder else "") or "/"

    def beyond_site(self, route: str) -> Place | None:
        """The place on the web of a route that is not under `prefix`; None for a route that is."""
        if (route + "/").startswith(self.prefix):
            return None
        if self.address is None:
            detail = f"It leads out of the site, which is under {self.prefix}."
            return self.unverified(route, detail, Reason.OUTSIDE_PROJECT)
        return Place(urls.origin_of(self.address) + quote(route, safe="/!$&'()*+,;=:@"), None)

    def _place(self, path: str, link: str) -> Place:
        if not link:
            return self.found(path)
        key = (self.scope(path), link)
        place = self._places.get(key)
        if place is None:
            place = Place(link, urls.IS_HIDDEN_EMAIL) if urls.is_hidden_email(link) else self.locate(path, link)
            is_import = place.finding is not FOUND and place.is_missing and format_of(path) is CSS
            if is_import and (maker := self.bundlers.import_in(path, link)):
                place = self.generated(join(parent(path), link), maker)
            self._places[key] = place
        return place

    def _resolve_unusual(self, path: str, written: str, base: str | None) -> Target:
        if urls.has_web_scheme(written):
            return self._resolve_absolute(path, urls.resolve(written))
        if _is_absolute(written):
            # `//host` takes the scheme of the page.
            page = (base if base and urls.scheme_of(base) else self.address) if written[:1] == "/" else None
            return self._resolve_absolute(path, urls.resolve(written, page if page and page[:4] == "http" else None))
        if urls.is_placeholder(written) or len(written) > urls.MAX_URL_LENGTH:
            return urls.resolve(written)
        if base and urls.is_placeholder(base):
            return Target(written, Finding(Reason.PLACEHOLDER, "The page's base address is a template placeholder."))
        if base and _is_absolute(base):
            return self._resolve_absolute(path, urls.resolve(written, urls.resolve(base).url))
        link, _, fragment = re.sub(r"[\t\r\n]", "", written.strip()).partition("#")
        link, mark, query = link.partition("?")
        if format_of(path) is HTML:
            link = link.replace("\\", "/")
        if base and not link.startswith("/"):
            link = _under_base(re.split("[?#]", base)[0], link)
        place = self._place(path, unquote(link, errors="replace"))
        return self.target(place if place.finding else Place(place.url + mark + query, None), fragment)

    def _resolve_absolute(self, path: str, target: Target) -> Target:
        if self.address is None or target.finding:
            return target
        # A site's own pages link to it with either scheme.
        address, _, fragment = target.url.partition("#")
        if not (address.partition("?")[0].partition(":")[2] + "/").startswith(self.address.partition(":")[2]):
            return target
        place = self.locate_published(path, unquote(urls.path_of(address), errors="replace"))
        return self.target(place, fragment) if place.finding else target

    def _look_harder(self, page: str, fragment: str) -> Finding:
        name, anchors = fragment.partition(":~:")[0], self.anchors(page)
        # The forge's prefix is not in the sources, but a link may have it.
        if has_anchor(anchors, name) or has_anchor(anchors, name.removeprefix("user-content-")):
            return _ANCHOR_FOUND
        return FOUND if anchor_of(fragment) is None else self.missing_anchor(page, unquote(name, errors="replace"))

    def _why_missing(self, file: str) -> str:
        listing, name = self.files.listing(parent(file)), file.rpartition("/")[2]
        if name in listing.links and name not in listing.files | listing.folders:
            return f"{self.files.shown(file)} is a symbolic link that leads nowhere."
        if twin := self.files.in_other_case(file):
            return f"There is no {self.files.shown(file)}, only {self.files.shown(twin)}, and letter case matters."
        return f"There is no {self.files.shown(file)}."


def _with_fragment(url: str, fragment: str) -> str:
    if _PLAIN_FRAGMENT.fullmatch(fragment):
        return f"{url}#{fragment}" if fragment else url
    return f"{url}#{quote(fragment, safe=_IN_FRAGMENT, errors='replace')}"


def _under_base(base: str, link: str) -> str:
    """A relative link as it would have to be written on a page without this <base>."""
    if base.rpartition("/")[2] in (".", ".."):
        base += "/"
    return base[: base.rfind("/") + 1] + link if link else base


def _is_absolute(written: str) -> bool:
    return urls.scheme_of(written) is not None or written.lstrip().startswith("//")
