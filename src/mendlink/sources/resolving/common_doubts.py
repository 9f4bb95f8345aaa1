"""What may supply a route that a site's sources lack, whatever its generator: the host, or a step of the build."""

from mendlink.sources.files import join
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingRoute, SiteModel
from mendlink.sources.resolving.routes import RouteKind

_DEFAULT_VERSIONS = ("latest", "stable")


def common_doubt(missing: MissingRoute) -> Explanation | None:
    site = missing.site
    if not site.generator:
        return None
    if site.project.config_errors and missing.is_page:
        return evidence.BROKEN_CONFIG
    if missing.route in ("/sitemap.xml", "/404.html"):
        return evidence.GENERATOR.named(site.generator)
    return doubt_of_the_host(missing) or _build(missing) or _unknown_prefix(missing) or _absent_source(missing)


def _has(site: SiteModel, path: str) -> bool:
    route = site.routes.find(path)
    return (route is not None and route.kind is not RouteKind.DRAFT) or site.static_file(path) is not None


def doubt_of_the_host(missing: MissingRoute) -> Explanation | None:
    site, _, route = missing
    on_netlify = any(site.files.is_file(join(each, "netlify.toml")) for each in (site.project.root, site.project.top))
    spellings = (route.rstrip("/") or "/", route.lower(), site.routes.in_other_case(route))
    if on_netlify and any(_has(site, other) for other in spellings):
        return evidence.LENIENT_HOST
    for version in _DEFAULT_VERSIONS:
        for versioned in f"/{version}{route}", f"/{missing.top}/{version}/{missing.rest}":
            if _has(site, versioned):
                return evidence.HOST_REDIRECT.named(versioned)
    return None


def _build(missing: MissingRoute) -> Explanation | None:
    site, source, route = missing
    if source not in site.routes.of_file and site.static_route(source) is None and missing.is_theme_file:
        return evidence.BUILT_ASSET
    scripts, is_unknown = site.build_scripts, missing.has_unknown_top
    file = join(site.sources, route + "index" if route.endswith("/") else route)
    in_output = is_unknown and scripts.mention_output_folder(missing.top)
    if in_output or scripts.mention_file(route) or scripts.mention_folder_of(file):
        return evidence.BUILD_SCRIPT
    for folder in scripts.moved_out_of(site.sources) if is_unknown else ():
        if any(_has(site, f"/{folder}/{name}") for name in (missing.rest, route[1:]) if name):
            return evidence.COPIED.named(site.files.shown(join(site.sources, folder)))
    return None


def _unknown_prefix(missing: MissingRoute) -> Explanation | None:
    site, top, rest = missing.site, missing.top, missing.rest
    is_unplaced = site.address is None and site.prefix == "/" and missing.has_unknown_top
    if is_unplaced and (rest or top == site.project.top.rpartition("/")[2]) and _has(site, "/" + rest):
        return evidence.OTHER_PREFIX.named(top)
    return None


def _absent_source(missing: MissingRoute) -> Explanation | None:
    site, _, route = missing
    name = route.rstrip("/").removesuffix(".html") + ".md" if missing.is_page else route
    in_static = route.rstrip("/") + "/index" if missing.is_page else route
    tried = [*(each.file_at(name) for each in site.content), *(each.file_at(in_static) for each in site.static)]
    return next(filter(None, map(site.project.why_absent, filter(None, tried))), None)
