"""Links to a repository's own files on its forge, which are looked up in the work tree."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote, unquote

from mendlink.extract.formats import HTML, format_of
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Note
from mendlink.sources.files import Files, parent
from mendlink.sources.remapping.local_copy import FILE_VIEW, IN_A_FORGE, RAW_HOST, LocalCopy, file_below, without_scheme
from mendlink.sources.resolving.evidence import FILE_FOUND
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.project_files import ProjectFiles

_SHOWN_AS_TEXT = lazy_regex(r"/(?:raw|media)/|^raw\.")


class OwnRepositories:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._pattern = cache(self._make_pattern)
        self._used: dict[tuple[str, str], None] = {}

    def copy_of(self, url: str, source: str, project: ProjectFiles) -> LocalCopy | None:
        # git is asked only once a link has the right shape, since most runs have none.
        top = self._files.repository_of(parent(source)) if IN_A_FORGE.search(url) else None
        pattern = self._pattern(top) if top else None
        link = pattern.fullmatch(without_scheme(url)) if pattern else None
        path = file_below(top, link["path"] or "") if top and link else None
        if top is None or link is None or path is None or project.empty_submodule_of(path):
            return None
        self._used[top, link["branch"]] = None
        is_text = bool(format_of(path) is HTML or _SHOWN_AS_TEXT.search(link["start"]) or "plain=1" in url)
        if self._files.is_file(path):
            location = Location(path, FILE_FOUND) if is_text else found(path)
        else:
            location = Location(path, FILE_FOUND) if self._files.is_folder(path) else Location(path)
        return LocalCopy(location, top, False, branch=unquote(link["branch"]), is_text=is_text)

    def notes(self) -> Iterator[Note]:
        for top, branch in self._used:
            if remote := self._files.remote_of(top):
                yield Note(
                    f"Links to files in the branch {branch} of {remote.host}/{remote.path} are looked up in"
                    f" {self._files.shown_folder(top)}; --no-remap-repository asks the host."
                )

    def _make_pattern(self, top: str) -> re.Pattern[str] | None:
        from mendlink.vcs.remote import own_branches

        remote = self._files.remote_of(top)
        branches = own_branches(top, remote) if remote else []
        if not remote or not branches:
            return None
        path = f"(?i:{re.escape(remote.path)})"
        starts = [rf"(?:www\.)?{re.escape(remote.host)}/{path}/(?:{FILE_VIEW})"]
        if remote.host == "github.com":
            starts.append(rf"{re.escape(RAW_HOST)}/{path}/(?:refs/heads/)?")
        names = "|".join(re.escape(quote(name, safe="/+@=,", errors="replace")) for name in branches)
        return re.compile(rf"(?P<start>{'|'.join(starts)})(?P<branch>{names})(?P<path>/.*)?")
