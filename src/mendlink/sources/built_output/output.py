"""The output folder of a build, read and judged as a site."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import (
    CSS,
    HTML,
    MAX_DOCUMENT_BYTES,
    SITEMAP,
    SNIFFED_BYTES,
    SVG,
    TEXT,
    format_of,
    is_feed,
)
from mendlink.model import Basis, Content, Finding, MendlinkError, Occurrence, Problem, Reason, Scanned, Target
from mendlink.settings.check import CheckSettings
from mendlink.sources.built_output.address import published_at
from mendlink.sources.built_output.wording import LinkedText
from mendlink.sources.files import Files, absolute, file_url
from mendlink.sources.parallel import load_all
from mendlink.sources.resolving.common_doubts import doubt_of_the_host
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingRoute, escaped
from mendlink.sources.resolving.routes import Mount
from mendlink.sources.workspace import Workspace


class BuiltLink(NamedTuple):
    page: str
    occurrence: Occurrence
    target: Target

    @property
    def fails(self) -> bool:
        return fails(self.target)


def fails(target: Target) -> bool:
    finding = target.finding
    return finding is not None and finding.reason is not Reason.OK and finding.basis is not None


def is_fine(target: Target | None) -> bool:
    return target is not None and target.finding is not None and target.finding.reason is Reason.OK


def text_in(files: Files, path: str) -> str:
    """As its links' positions count it. Empty if it cannot be read."""
    try:
        return (format_of(path) or TEXT).decode(files.read(path, MAX_DOCUMENT_BYTES)).text
    except (OSError, ValueError):
        return ""


def modified_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


class Output:
    """`configured` is the site's address or path, if a generator's config has it. Raises `MendlinkError`."""

    def __init__(self, folder: str, settings: CheckSettings, configured: str) -> None:
        self.folder = absolute(folder)
        own = replace(settings, project="site", root_dir=self.folder, built=None, also_read=(), tracked_only=False)
        self.workspace = workspace = Workspace([folder], own)
        paths = list(filter(_is_served_with_links, workspace.paths))
        if not any(format_of(path) is HTML for path in paths):
            raise MendlinkError(f"built: there is no HTML page in {folder}; build the site, and name its output folder")
        loaded = load_all(paths, workspace.load)
        workspace.contents.update(loaded)
        self.contents = {path: content for path, content in loaded.items() if isinstance(content, Content)}
        self.problems = workspace.problems + [
            Problem(workspace.files.shown(path), f"cannot be read: {cause}")
            for path, cause in loaded.items()
            if isinstance(cause, str)
        ]
        self.site = workspace.site_of(f"{self.folder}/index.html")
        if not settings.base_url:
            self.site.url = published_at(self.site, self.contents, configured)
            if urls.has_web_scheme(self.site.url):  # A preview's `localhost` is its address too.
                self.site.address = urls.origin_of(self.site.url) + escaped(self.site.prefix)
        self.site.unsure_routes = [*self.site.unsure_routes, _forgiven_by_the_host]
        self.site.built_from.append(Mount(self.folder))
        self.built_at = max(map(modified_at, paths))

    def scanned(self, page: str) -> Scanned:
        return self.workspace.scanned(page, self.contents[page])

    def text_of(self, page: str, links: Iterable[Occurrence]) -> LinkedText:
        return LinkedText(text_in(self.workspace.files, page), list(links), is_html=format_of(page) is HTML)

    def as_local(self, link: BuiltLink) -> BuiltLink:
        """For a link that its source writes as a local one, and so means for this site."""
        written, target, address = link.occurrence.written, link.target, self.site.address
        if lacking := self._without_base_path(link):
            return link._replace(target=lacking)
        if address and target.finding is None and target.url.startswith(address):
            written = target.url.removeprefix(urls.origin_of(address))
        elif target.finding and target.finding.reason is Reason.PLACEHOLDER and not urls.scheme_of(written):
            written = quote(written, safe="/#?%")  # The build did not fill it in, so a browser asks for it as it is.
        else:
            return link
        return link._replace(target=self.workspace.resolve(link.page, written))

    def _without_base_path(self, link: BuiltLink) -> Target | None:
        """It is only an inference, since the host may have the same path beside the site."""
        written, prefix = link.occurrence.written, self.site.prefix
        path = re.split("[?#]", written)[0]
        if not re.match("/[^/]", path) or (path + "/").startswith(prefix) or not self.site.static_file(unquote(path)):
            return None
        detail = f"It lacks the site's base path; the site has {prefix}{path[1:]}."
        return Target(file_url(path), Finding(Reason.MISSING_FILE, detail, rests_on=Basis.INFERENCE))


def _forgiven_by_the_host(missing: MissingRoute) -> Explanation | None:
    doubt = doubt_of_the_host(missing)
    return doubt and doubt._replace(reason=Reason.NOT_BUILT)


def _is_served_with_links(path: str) -> bool:
    if format_of(path) or not path.endswith(".xml"):
        return format_of(path) in (HTML, CSS, SVG, SITEMAP)
    with suppress(OSError), open(path, "rb") as file:
        return is_feed(file.read(SNIFFED_BYTES))
    return False
