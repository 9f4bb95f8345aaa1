"""`--changed-only`: the documents in which a change may have broken a link.

An edit to a page breaks links elsewhere only by taking anchors away, and a new file only by taking over a name. Such a
link spells out that anchor or name, so the other documents are searched for it without being parsed. Any other change,
such as a deleted file, new front matter or a config, may break a link anywhere.
"""

import os
import re
from collections import Counter
from string import ascii_lowercase

from mendlink.extract.formats import ASCIIDOC, MARKDOWN, MAX_DOCUMENT_BYTES, MDX, RST, format_of
from mendlink.hosting.configs import CONFIGS
from mendlink.model import MendlinkError, Note
from mendlink.sources.files import is_within, join, parent
from mendlink.sources.generator_table import GENERATORS
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.signs.folders import MANIFESTS
from mendlink.sources.workspace import ParsedFile, Workspace
from mendlink.urls.media import Media, media_of
from mendlink.vcs.changes import Changes, read_blob

MAX_CHANGES = 200  # Each costs a run of git, so past this it is quicker to read everything.

_PROSE = (MARKDOWN, MDX, RST)
_AFFECT_ALL = {*CONFIGS, "CNAME", ".gitignore", ".gitmodules", ".gitattributes", ".nojekyll"}
# After a change to one of these, a generator may no longer be recognised, so that it has no folder to be in.
_AFFECT_ALL |= {*MANIFESTS, *(config for generator in GENERATORS for config in generator.configs)}
_DEFINED_LABEL = re.compile(r"\[([^\[\]]{1,999})\]:")
_OF_THE_FOLDER = ("index", "_index", "readme")
_NOT_LETTERS = bytes(set(range(256)) - set(ascii_lowercase.encode()))


def keep_affected(workspace: Workspace, top: str, changes: Changes) -> Note:
    """Takes the documents that the changes cannot have affected out of the workspace's inputs."""
    if len(changes.names) > MAX_CHANGES:
        return Note(f"All documents were read, because more than {MAX_CHANGES} files have changed.")
    wanted: set[bytes] = set()
    for name in sorted(changes.names):
        if (at_risk := _names_at_risk(workspace, top, name, changes)) is None:
            shown = workspace.files.shown(join(top, name))
            return Note(f"All documents were read, because the change to {shown} may affect any of them.")
        wanted.update(map(_sure_letters, at_risk))
    changed, count = {join(top, name) for name in changes.names}, len(workspace.paths)
    workspace.paths = [
        path
        for path in workspace.paths
        if path in changed or _is_linked(workspace, path, changed) or (wanted and _mentions(workspace, path, wanted))
    ]
    return Note(f"Only the documents that the changes may affect were read: {len(workspace.paths):,} of {count:,}.")


def _names_at_risk(workspace: Workspace, top: str, name: str, changes: Changes) -> list[str] | None:
    """The anchors and names whose links the change to one file may have broken. None if it may have broken any."""
    path = join(top, name)
    if not os.path.isfile(path) or os.path.islink(path) or name.rpartition("/")[2] in _AFFECT_ALL:
        return None
    is_prose = format_of(path) in _PROSE
    if not (_is_a_page(workspace, path) if is_prose else _is_only_a_target(workspace, path)):
        return None
    if name not in changes.was_there:
        return _names_of(workspace, path)
    if name not in changes.blobs:
        return None
    try:
        return _lost_anchors(workspace, path, read_blob(top, changes.blobs[name])) if is_prose else []
    except (MendlinkError, OSError, ValueError):
        return None


def _is_a_page(workspace: Workspace, path: str) -> bool:
    """And not a menu or a layout, by which a generator makes other pages, and which it does not publish."""
    site = workspace.site_of(path)
    is_published = not site.generator or (path in site.routes.of_file and not site.routes.is_draft(path))
    return is_published and path not in workspace.configs


def _is_only_a_target(workspace: Workspace, path: str) -> bool:
    """Whether links depend on nothing but that it exists, as with an image or with the code that the manual is for."""
    if media_of(path) in (Media.IMAGE, Media.DOWNLOAD):
        return True
    if format_of(path) or any(_may_read(site, path) for site in workspace.generated_sites):
        return False
    # AsciiDoc includes files without a generator, and may spell their names with attributes.
    return not any(format_of(each) is ASCIIDOC for each in workspace.paths)


def _may_read(site: SiteModel, path: str) -> bool:
    """A generator's pages, further configs and included files may all be outside the folder of its config."""
    folders = [site.project.root, *(mount.folder for mount in site.content)]
    is_in_a_folder = any(is_within(path, folder) for folder in folders)
    return is_in_a_folder or path in site.project.configs_read or path in site.including_pages


def _names_of(workspace: Workspace, path: str) -> list[str] | None:
    """A link can reach the page of a folder as `../`, without any name."""
    stem, site = os.path.splitext(path.rpartition("/")[2])[0], workspace.site_of(path)
    if stem.lower() in _OF_THE_FOLDER:
        return None
    route = site.routes.of_file.get(path) if format_of(path) in _PROSE else None
    return [stem, route.removesuffix(".html").rstrip("/").rpartition("/")[2]] if route else [stem]


def _lost_anchors(workspace: Workspace, path: str, old_data: bytes) -> list[str] | None:
    site = workspace.site_of(path)
    old, new = workspace.read(path, old_data), workspace.read(path)
    # A generator may make a page's address of its title.
    has_new_title = old.content.title != new.content.title
    if site.generator and (has_new_title or old.content.front_matter != new.content.front_matter):
        return None
    if site.includes and set(site.includes(path, old.decoded.text)) - set(site.includes(path, new.decoded.text)):
        return None

    def anchors(page: ParsedFile) -> Counter[str]:
        # Other pages that include this one may number or spell its headings in their own way, and use its definitions.
        content, defined = page.content, _DEFINED_LABEL.findall(page.decoded.text) if site.includes else []
        headings = (heading.text for heading in content.headings)
        return Counter([*content.ids, *content.labels, *site.heading_ids(path, content), *headings, *defined])

    return list(anchors(old) - anchors(new))


def _sure_letters(name: str) -> bytes:
    """The longest run of letters that a link has however it escapes the name, and whatever parts its words."""
    pieces = re.split(r"[^A-Za-z0-9 _-]", name)
    return max((_letters(piece.encode()) for piece in pieces), key=len)


def _letters(data: bytes) -> bytes:
    return data.lower().translate(None, _NOT_LETTERS)


def _mentions(workspace: Workspace, path: str, wanted: set[bytes]) -> bool:
    try:
        letters = _letters(workspace.files.read(path, MAX_DOCUMENT_BYTES))
    except (OSError, ValueError):
        return True
    return path.endswith(".gz") or any(each in letters for each in wanted)


def _is_linked(workspace: Workspace, path: str, changed: set[str]) -> bool:
    """Whether it is another name for a file that has changed."""
    is_link = path.rpartition("/")[2] in workspace.files.listing(parent(path)).links
    return is_link and os.path.realpath(path).replace(os.sep, "/") in changed
