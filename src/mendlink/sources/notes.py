"""Telling what was detected and what was not read, in a few lines however large the project is."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mendlink.model import Note
from mendlink.sources.generator_table import EDITORS
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.unread import unread_parts
from mendlink.sources.workspace import Workspace

_NAMED = 3
_PROJECTS_NAMED = 10


def notes_on(workspace: Workspace, sites: Sequence[SiteModel]) -> Iterator[Note]:
    if workspace.settings.built:
        sites = []  # No rules were assumed.
    else:
        yield from workspace.unknown_builds.notes()
        yield from _generators_without_rules(workspace)
    sites = sorted(sites, key=lambda site: not site.generator)
    has_generator = any(site.generator for site in sites)
    yield from (Note(_describe(site, is_the_rest=has_generator)) for site in sites[:_PROJECTS_NAMED])
    if others := [workspace.files.shown(site.project.root) for site in sites[_PROJECTS_NAMED:]]:
        yield Note(f"More projects were found, each read by its own rules: {_some(others)}.")
    yield from _unread_wikilinks(workspace)
    yield from workspace.canonical_addresses.notes()
    yield from workspace.own_repositories.notes()
    walker = workspace.walker
    shown = workspace.files.shown
    parts = [f"{reason} ({_some(list(map(shown, paths)))})" for reason, paths in walker.left_out.items()]
    if count := walker.other_formats.total():
        extensions = [extension for extension, _ in walker.other_formats.most_common()]
        what = "file in another format" if count == 1 else "files in other formats"
        parts.insert(0, f"{count:,} {what} ({_some(extensions)})")
    if parts:
        yield Note(f"Not read: {'; '.join(parts)}.")


def _generators_without_rules(workspace: Workspace) -> Iterator[Note]:
    if not (found := unread_parts(workspace)):
        return
    places = _some([f"{workspace.files.shown_folder(each.sign.folder)} ({each.sign.what})" for each in found])
    files = sum((each.files for each in found), Counter[str]())
    syntax = sorted({mark for each in found for mark in each.syntax})
    unread = [*filter(None, [_counted(files)]), *([f"the syntax {_some(syntax)}"] if syntax else [])]
    yield Note(
        f"mendlink has no rules for the {'generators' if found[1:] else 'generator'} in {places}, so verdicts on local"
        " links there are inferred; checking the built site settles them."
        + (f" Not read there: {'; '.join(unread)}." if unread else ""),
        caveat=True,
    )


def _counted(extensions: Counter[str]) -> str:
    count, names = extensions.total(), [extension for extension, _ in extensions.most_common()]
    return f"{count:,} file{'s' * (count != 1)} ({_some(names)})" if count else ""


def _unread_wikilinks(workspace: Workspace) -> Iterator[Note]:
    for vault in (site for site in workspace.generated_sites if site.kind in EDITORS):
        others = (path for path in workspace.paths if vault.is_owner_of(path))
        taken = (path for path in others if workspace.site_of(path).kind not in EDITORS)
        if path := next((path for path in taken if "[[" in workspace.files.text(path)), None):
            yield Note(
                f"Wikilinks in {workspace.files.shown_folder(vault.sources)} were not read, because the rules of"
                f" {workspace.site_of(path).generator} apply there; --project {vault.kind} checks them.",
                caveat=True,
            )


def _describe(site: SiteModel, *, is_the_rest: bool) -> str:
    mounts = [mount.folder for mount in site.content if site.files.is_folder(mount.folder)]
    folder = _some([*map(site.files.shown_folder, dict.fromkeys(mounts or [site.sources]))])
    published = f", published at {site.address}" if site.address else ""
    if site.kind == "described":
        return f"The generator setting applies to {folder}{published}."
    if site.generator:
        return f"Found {site.generator} ({site.files.shown(site.config_file)}): its rules apply to {folder}{published}."
    if site.kind == "site":
        return f"{'Other ' * is_the_rest}HTML and CSS are read as a built site, where / is {folder}{published}."
    if site.sources == site.files.repository_of(site.files.working_folder) != site.files.working_folder:
        folder = "the top of the repository"
    links = "Other local links" if is_the_rest else "Local links"
    return f"{links} are read as in a repository on GitHub, where / is {folder}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
