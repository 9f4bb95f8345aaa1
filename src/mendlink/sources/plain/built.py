"""Files as a static web server serves them."""

from collections.abc import Callable
from functools import cache, partial

from mendlink.hosting.static_files import files_tried
from mendlink.sources import folder_names
from mendlink.sources.files import Files, ancestors, is_within, join, parent, relative
from mendlink.sources.plain.site_guesses import SiteGuesses
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, route_from
from mendlink.sources.resolving.routing import at_path

_TEMPLATE_FOLDERS = folder_names.TEMPLATES | {"partials", "overrides", "views"}
_COPIED_FOLDERS = {*folder_names.STATIC, "src"}


def built_site(project: ProjectFiles) -> SiteModel:
    """The project's root is the folder that `/` stands for."""
    site = SiteModel(project=project, kind="site", sources=project.root, static=[Mount(project.root)], scope=_scope)
    # What is at a path does not depend on the page with the link, and many pages link to the same paths.
    site.lookup = partial(_lookup, site, cache(partial(at_path, site, "")))
    return site


def _scope(path: str) -> str:
    # Only in a stylesheet can a link name a package.
    return parent(path) + "/*.css" if path.endswith((".css", ".CSS")) else parent(path)


def _lookup(site: SiteModel, find: Callable[[str], Location], source: str, link: str) -> Location:
    if not link.startswith("/") and not is_within(source, site.sources):
        return _on_disk(site.files, parent(source), link) or Location(join(parent(source), link))
    location = find(route_from(site.prefix + relative(source, site.sources), link))
    is_root_known = site.project.settings.root_dir or site.address
    return location if is_root_known or not location.is_missing else _with_other_root(site, source, link) or location


def _on_disk(files: Files, folder: str, link: str) -> Location | None:
    tried = files_tried(join(folder, link) + "/" * link.endswith("/"))
    return next(map(found, filter(files.is_file, tried)), None)


def _with_other_root(site: SiteModel, source: str, link: str) -> Location | None:
    """What can be said for a link that is missing only if the guess of the root is right."""
    files, beside = site.files, join(parent(source), link)
    is_source = site.project.settings.project != "site" and site.project.why_absent(source) is None
    if is_source and (doubt := site.project.bundlers.doubt_about_copy(source)):
        return Location(beside, doubt)
    if not link.startswith("/") and not is_within(beside, site.sources):
        return _on_disk(files, parent(source), link)  # The folder given may be a part of the site.
    checkout = files.repository_of(parent(source))
    if checkout is None:
        return None
    # A page that git ignores is the output of a build, to which nothing more will be added.
    if site.project.why_absent(source) is None and (doubt := _added_by_a_build(site.project, source, link)):
        return Location(beside, doubt)
    if not _TEMPLATE_FOLDERS.isdisjoint(relative(parent(source), checkout).split("/")):
        return Location(beside, evidence.PARTIAL)
    for folder in ancestors(parent(source)) if link.startswith("/") and not site.static_file("/") else ():
        if is_within(folder, checkout) and _on_disk(files, folder, link):
            return Location(join(folder, link), evidence.OTHER_ROOT.named(files.shown(folder)))
    return None


def _added_by_a_build(project: ProjectFiles, source: str, link: str) -> Explanation | None:
    is_copied = not _COPIED_FOLDERS.isdisjoint(relative(parent(source), project.root).split("/"))
    if is_copied and project.settings.project != "site" and (generator := SiteGuesses(project).generator_of(source)):
        return evidence.ADDRESS_IN_A_SITE.named(generator)
    file = join(project.root if link.startswith("/") else parent(source), link)
    return project.bundlers.doubt_about_address(source, link) or project.why_absent(file)
