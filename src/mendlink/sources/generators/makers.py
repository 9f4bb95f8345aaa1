"""What may supply a route that a site's sources lack, whatever its generator: the host, or a step of the build."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mendlink.sources.files import join
from mendlink.sources.generators.routes import is_page_like

if TYPE_CHECKING:
    from mendlink.sources.generators.generated import GeneratedSite

_DEFAULT_VERSIONS = ("latest", "stable")


def any_maker(site: "GeneratedSite", path: str, at: str) -> str | None:
    """Half a sentence, for a link in the document at `path`."""
    if site.config_problems and is_page_like(at):
        return "The config could not be read, and it decides the addresses of pages"
    if at in ("/sitemap.xml", "/404.html"):
        return f"{site.name} may make this file"
    return _host(site, at) or _build(site, path, at) or _unknown_address(site, at) or _absent_source(site, at)


def _host(site: "GeneratedSite", at: str) -> str | None:
    on_netlify = any(site.files.is_file(join(folder, "netlify.toml")) for folder in (site.root, site.tree.top))
    spellings = (at.rstrip("/") or "/", at.lower(), site.routes.in_other_case(at))
    if on_netlify and any(site.served("", other) for other in spellings):
        return "Netlify forgives a final slash and letter case, as other hosts do not"
    if versioned := next((other for other in _with_a_version(at) if site.served("", other)), None):
        return f"The host may send the reader on to {versioned}"
    return None


def _with_a_version(at: str) -> Iterator[str]:
    top, _, rest = at[1:].partition("/")
    for version in _DEFAULT_VERSIONS:
        yield from (f"/{version}{at}", f"/{top}/{version}/{rest}")


def _build(site: "GeneratedSite", path: str, at: str) -> str | None:
    is_template = path not in site.routes.of_file and site.static_route(path) is None
    if is_template and site.is_theme_file(path, at):
        return "A template asks for it, and a build step may make it"
    top, _, rest = at[1:].partition("/")
    is_unknown = site.is_unknown_top(at)
    if site.builds.name_the_file(at) or (is_unknown and site.builds.fill_the_folder(top)):
        return "A build script of the project names it"
    if site.builds.name_a_folder_of(join(site.sources, at.rstrip("/") + "/index" if at.endswith("/") else at)):
        return "A build script of the project names its folder"
    for folder in site.builds.moved_out_of(site.sources) if is_unknown else ():
        if any(site.served("", f"/{folder}/{name}") for name in (rest, at[1:]) if name):
            return f"A build script moves {site.files.shown(join(site.sources, folder))}, which has such a page"
    return None


def _unknown_address(site: "GeneratedSite", at: str) -> str | None:
    top, _, rest = at[1:].partition("/")
    is_unplaced = site.address is None and site.prefix == "/" and site.is_unknown_top(at)
    if is_unplaced and (rest or top == site.tree.top.rpartition("/")[2]) and site.served("", "/" + rest):
        return f"It is right if the site is published under /{top}/, which --base-url can say"
    return None


def _absent_source(site: "GeneratedSite", at: str) -> str | None:
    name = at.rstrip("/").removesuffix(".html") + ".md" if is_page_like(at) else at
    in_static = at if name == at else at.rstrip("/") + "/index"
    tried = [join(site.sources, name), *(join(folder, in_static) for folder in site.static_folders())]
    return next(filter(None, map(site.tree.why_absent, tried)), None)
