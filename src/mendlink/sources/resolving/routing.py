"""Where a path leads in a site model: to a route, a static file or a redirect, off the site, or nowhere."""

import re
from urllib.parse import unquote

from mendlink import urls
from mendlink.model import MAX_REDIRECTS, Verdict
from mendlink.sources.files import is_within, join, parent
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.common_doubts import common_doubt
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingRoute, SiteModel, escaped
from mendlink.sources.resolving.routes import RouteKind, is_page_like, route_from

_FOLDER = r"/[A-Za-z][\w-]*(?:/|$)"
_USERS_REPOSITORY = r"(?m)\.github\.(?:io|com)(?:\.git)?$"
_NUMBERED_VERSION = r"/(?:[\w-]+/)?(?:v\d+|v?\d+(?:\.(?:\d+|x))+)(?:/|$)"
_VERSION = r"/(?:[a-z]{2}(?:[-_]\w+)?/)?(?:latest|stable|dev|devel|main|master|next|v?\d[\w.]*)(?:/|$)"


def locate(site: SiteModel, source: str, link: str) -> Location:
    """`link` is relative or starts with `/`, has no query or fragment, and is unescaped."""
    if site.lookup:
        return site.lookup(source, link)
    if site.links_to_sources and site.page_style and source in site.routes.of_file:
        is_page = link.endswith(site.page_style.extensions)
        if (file := _source_named(site, source, link, is_page)) is None:
            return as_browser(site, source, link)
        if file in site.routes.of_file or (not is_page and site.files.is_file(file)):
            return found(file)
        if is_page:
            unpublished = evidence.OUTSIDE_SOURCES if site.files.is_file(file) else evidence.NO_FILE
            return Location(file, site.project.why_absent(file) or unpublished)
    return as_browser(site, source, link)


def _source_named(site: SiteModel, source: str, link: str, is_page: bool) -> str | None:
    """A link from the root names a file by the path at which its folder is published."""
    if not link.startswith("/"):
        return site.file_named(source, link)
    mounts = sorted(site.content, key=lambda mount: -len(mount.path))
    files = list(filter(None, (mount.file_at(route_from("/", link)) for mount in mounts)))
    # Some generators also look for a page's source from the top of the folder of pages.
    files += [site.file_named(source, link)] * is_page
    return site.files.first_file(files) or next(iter(files), None)


def as_browser(site: SiteModel, source: str, link: str) -> Location:
    """Where a browser goes for a link that the generator leaves as it is."""
    if link.startswith("/"):
        return at_path(site, source, route_from("/", link))
    here, file = site.routes.of_file.get(source) or site.static_route(source), join(parent(source), link)
    if here is None:
        return found(file) if site.files.is_file(file) else Location(file, evidence.PARTIAL)
    # A browser stops at the root, so an extra folder shows whether the link climbs above it.
    if site.address is None and not route_from("/\0" + site.prefix + here[1:], link).startswith("/\0/"):
        return _served(site, source, route_from(here, link)) or Location(file, evidence.NO_ADDRESS)
    return at_path(site, source, route_from(site.prefix + here[1:], link))


def at_path(site: SiteModel, source: str, path: str, redirects_left: int = MAX_REDIRECTS) -> Location:
    """`path` starts at the root of the host."""
    if not (path + "/").startswith(site.prefix):
        return _on_the_host(site, path) or Location(path, evidence.OUTSIDE_PREFIX.named(site.prefix))
    route = "/" + path[len(site.prefix) :]
    bare = next((route.removesuffix(each) or "/" for each in site.optional_endings if route.endswith(each)), route)
    route = bare if bare != route and site.routes.find(bare) else route
    if location := _served(site, source, route):
        return location
    missing, file = MissingRoute(site, source, route), join(site.sources, route)
    if missing.top in site.fallback_locales and missing.rest.partition("/")[0] not in site.fallback_locales:
        location = at_path(site, source, site.prefix + missing.rest, redirects_left)
        # If the translations are kept elsewhere, so are their headings.
        return location if missing.top in site.routes.top_names else location._replace(page=None)
    redirected = _redirected(site, source, path, route, redirects_left)
    if redirected and (redirected.evidence is None or redirected.evidence.reason.verdict is not Verdict.BROKEN):
        return redirected
    if site.has_other_versions and re.match(_VERSION, route):
        return _on_the_host(site, path) or Location(file, evidence.OTHER_VERSION)
    if doubt := site.doubt_about(source, route) or common_doubt(missing):
        return Location(file, doubt)
    return redirected or _not_found(site, route, file)


def at_own_address(site: SiteModel, source: str, path: str) -> Location | None:
    """For the path of an absolute link to the site. None if the host may serve it from somewhere else."""
    if site.lookup_absolute:
        return site.lookup_absolute(source, path)
    location = at_path(site, source, route_from("/", path))
    missing = MissingRoute(site, source, "/" + path[len(site.prefix) :])
    tests = (_may_be_another_repository, _is_in_a_foreign_folder, _is_beside_the_site)
    is_elsewhere = location.is_missing and any(test(missing) for test in tests)
    return None if is_elsewhere or location.evidence is None else location


def _served(site: SiteModel, source: str, path: str) -> Location | None:
    route = site.routes.find(path)
    if route is None or (route.kind is RouteKind.DRAFT and not site.routes.is_draft(source)):
        file = site.static_file(path)
        return found(file) if file else None
    if route.kind in (RouteKind.PAGE, RouteKind.DRAFT):
        return found(route.file)
    if route.kind is RouteKind.FILE:
        return Location(route.file, evidence.FILE_FOUND)
    is_redirect = route.kind is RouteKind.REDIRECT
    return Location(join(site.sources, path), evidence.REDIRECTED if is_redirect else evidence.LIST_PAGE)


def _redirected(site: SiteModel, source: str, path: str, route: str, redirects_left: int) -> Location | None:
    """Where the host's rules lead. None if none applies, or if one for many paths has nothing for this one."""
    if (match := site.redirects.match(path) or site.redirects.match(route)) is None:
        return None
    (rule, target), file = match, join(site.sources, route)
    if rule.is_fallback:
        return Location(file, evidence.FALLBACK_RULE.named(rule.file))
    if site.address and (own := target.partition(":")[2]).startswith(site.address.partition(":")[2]):
        target = "/" + own.removeprefix("//").partition("/")[2]
    new_path = route_from("/", unquote(re.split("[?#]", target)[0]))
    if not target.startswith("/") or target.startswith("//") or not (new_path + "/").startswith(site.prefix):
        return Location(file, evidence.REDIRECTED)
    loop = Location(file, evidence.REDIRECT_LOOP.named(rule.file))
    end = at_path(site, source, new_path, redirects_left - 1) if redirects_left else loop
    if end.evidence is None:
        return Location(file, evidence.REDIRECTED)
    if end.evidence.reason.verdict is not Verdict.BROKEN:
        # A fragment in the target takes the place of the link's own.
        return end._replace(page=None) if "#" in target else end
    if rule.is_pattern:
        return None
    return Location(file, evidence.BAD_REDIRECT.named(new_path) if end.is_missing else end.evidence)


def _not_found(site: SiteModel, route: str, file: str) -> Location:
    if draft := site.routes.find(route):
        return Location(file, evidence.UNPUBLISHED.named(site.files.shown(draft.file)))
    if site.generator:
        nothing = evidence.NO_PAGE_AT if is_page_like(route) else evidence.NO_FILE_AT
        return Location(file, nothing.named(site.prefix + route[1:]))
    if site.files.is_file(file):
        return Location(file + "/", evidence.FILE_AS_FOLDER.named(site.files.shown(file)))
    return Location(file, evidence.NO_INDEX if site.files.is_folder(file) else evidence.NO_FILE)


def _on_the_host(site: SiteModel, path: str) -> Location | None:
    return Location(urls.origin_of(site.address) + escaped(path), None) if site.address else None


def _may_be_another_repository(missing: MissingRoute) -> bool:
    """A GitHub user's other repositories are published in folders of the user's own site."""
    site, top = missing.site, missing.site.project.top
    if site.prefix != "/" or not missing.has_unknown_top:
        return False
    # Under a domain of its own, only the name of the repository tells.
    return (site.address or "").endswith(".github.io/") or bool(
        re.match(_FOLDER, missing.route)
        and re.search(_USERS_REPOSITORY, f"{top}\n{site.project.text(top + '/.git/config')}")
    )


def _is_in_a_foreign_folder(missing: MissingRoute) -> bool:
    """A host may serve more than this site, from top-level folders that the site never had."""
    site, top = missing.site, missing.top
    if not (site.generator or site.built_from) or site.prefix != "/" or not missing.rest or not missing.has_unknown_top:
        return False
    # A year is the start of the site's own dated addresses.
    if top.isdigit() or site.redirects.match(missing.route) or top.lower() in map(str.lower, site.routes.top_names):
        return False
    if site.built_from and site.files.in_other_case(join(site.sources, top)):
        return False
    folders = (mount.file_at("/" + top) for mount in site.built_from or (*site.content, *site.static))
    return not any(map(site.project.ever_had, filter(None, folders)))


def _is_beside_the_site(missing: MissingRoute) -> bool:
    """Hosts also serve older versions of a site, and files from the top of its repository, such as an installer."""
    site, route = missing.site, missing.route
    if version := re.match(_NUMBERED_VERSION, route):
        start = version[0].rstrip("/") + "/"
        is_built = not site.generator and site.files.is_folder(join(site.sources, start))
        return not is_built and not any(known.startswith(start) for known in site.routes.by_path)
    is_top_file = route.count("/") == 1 and not missing.is_page and not route.endswith(".md")
    file = join(site.project.top, route)
    return is_top_file and not is_within(file, site.sources) and site.files.is_file(file)
