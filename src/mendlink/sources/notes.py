"""Telling what was detected and what was not read, in a few lines however large the project is."""

from collections.abc import Iterator, Sequence

from mendlink.model import Note
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.workspace import Workspace

_NAMED = 3
_PROJECTS_NAMED = 10


def notes_on(workspace: Workspace, sites: Sequence[SiteModel]) -> Iterator[Note]:
    if workspace.settings.built:
        sites = []  # No rules were assumed.
    else:
        yield from workspace.unknown_builds.notes()
    yield from (Note(_describe(site)) for site in sites[:_PROJECTS_NAMED])
    if others := [workspace.files.shown(site.project.root) for site in sites[_PROJECTS_NAMED:]]:
        yield Note(f"More projects were found, each read by its own rules: {_some(others)}.")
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


def _describe(site: SiteModel) -> str:
    folder, published = site.files.shown_folder(site.sources), f", published at {site.address}" if site.address else ""
    if site.generator:
        return f"Found {site.generator} ({site.files.shown(site.config_file)}): its rules apply to {folder}{published}."
    if site.kind == "site":
        return f"HTML and CSS are read as a built site, where / is {folder}{published}."
    if site.sources == site.files.repository_of(site.files.working_folder) != site.files.working_folder:
        folder = "the top of the repository"
    return f"Local links are read as in a repository on GitHub, where / is {folder}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
