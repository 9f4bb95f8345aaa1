"""The files that `fix` works on: as they were when they were read, their dates, and their revisions."""

import datetime as dt
import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache, partial

from mendlink.atomic_write import ChangedMeanwhile
from mendlink.extract.decoding import decode
from mendlink.extract.formats import MAX_LIST_BYTES, format_of, is_editable
from mendlink.extract.positions import Lines
from mendlink.model import Content, Occurrence, Problem
from mendlink.repair.edit.editor import Editor
from mendlink.repair.edit.rewriting import Rewritten, rewrite
from mendlink.repair.legal_texts import LegalBlocks, is_legal_file
from mendlink.repair.local.search import LocalTargets, is_broken_locally
from mendlink.repair.plan import Action, Case, Change, Decision, Leftover, Obstacle, Revision
from mendlink.sources.files import absolute
from mendlink.sources.workspace import Workspace

CREDENTIALS = re.compile(r"\s*(?:\w+:)?//[^/?#]*@")


class EditableFiles:
    """Make it as soon as the files are read: what is decided about a file holds only while that stays the same."""

    are_own = True

    def __init__(self, workspace: Workspace, targets: LocalTargets) -> None:
        self._workspace, self._targets = workspace, targets
        self.problems: list[Problem] = []
        self._paths: dict[str, str] = {}
        self._digests: dict[str, bytes] = {}
        self._dates: dict[str, dt.datetime | None] = {}
        self._lines = lru_cache(maxsize=32)(self._read_lines)
        self._editor = lru_cache(maxsize=32)(self._make_editor)
        self._secret_places = cache(self._find_secret_places)
        self._legal_blocks = cache(self._find_legal_blocks)
        for path in workspace.paths:
            content = workspace.contents.get(path)
            has_links = isinstance(content, Content) and bool(content.occurrences or content.references)
            if has_links and is_editable(path) and os.path.isfile(path):
                self._paths[workspace.files.shown(path)] = path
                self._digests[path] = _digest(self._read(path))

    def path_of(self, source: str) -> str | None:
        """That of a source which can be edited."""
        return self._paths.get(source)

    def why_not_editable(self, occurrence: Occurrence) -> str | None:
        return self._targets.why_not_editable(occurrence)

    def holds_credentials(self, case: Case) -> bool:
        """A report leaves them out, so only the document can tell."""
        return (case.occurrence.line, case.occurrence.column) in self._secret_places(case.path or "")

    def is_legal_text(self, case: Case) -> bool:
        """Whether the link is in a licence file, or in a licence that its file quotes."""
        at = case.occurrence
        if case.path is None:
            return is_legal_file(at.source)
        blocks = self._legal_blocks(case.path, at.source)
        return blocks is None or blocks.hold(at.line, at.column)

    def attribute_of(self, case: Case, name: str) -> str:
        """What the link says beside its destination and text, such as its `title`."""
        editor = self._editor(case.path or "")
        return editor.attribute(case.occurrence, name) if editor else ""

    def date_of(self, case: Case) -> dt.datetime | None:
        """The document's own date, else that of the commit that added the link."""
        path, at = case.path or "", case.occurrence
        if path not in self._dates:
            content = self._workspace.content(path) or Content()
            self._dates[path] = self._workspace.scanned(path, Content(date=content.date)).document.date
        if self._dates[path] or not (history := self._targets.history(path)):
            return self._dates[path]
        lines = self._lines(path)
        start = lines.offset(at.line, 1) if lines.text else 0
        end = lines.text.find("\n", start)
        return history.added_on(path, at.written, lines.text[start : end if end >= 0 else None], at.line)

    def local_remedy(self, case: Case, text: str = "") -> Decision | None:
        """None unless the link is local and broken. `text` is searched for in place of the link's own."""
        if not (path := case.path) or not is_broken_locally(case.link):
            return None
        search = partial(self._targets.guess, path, case.occurrence, case.link.url, case.link.reason)
        guess = search(text)
        if not guess.reason and (title := self.attribute_of(case, "title")):
            by_title = search(title)
            guess = by_title if by_title.reason else guess
        if guess.candidates and _is_elsewhere(path):
            why = "its file is a symbolic link, so it is read from two folders"
            return Leftover(case, Obstacle.NOT_EDITABLE, why, guess.candidates)
        if guess.reason:
            return Change(case, Action.LOCAL, guess.candidates[0], guess.reason)
        if guess.candidates:
            return Leftover(case, Obstacle.AMBIGUOUS, "no candidate is evident", guess.candidates)
        return Leftover(case, Obstacle.NO_REMEDY, "nothing like it was found")

    def revise(self, changes: Iterable[Change]) -> tuple[list[Revision], list[Leftover]]:
        by_file: dict[str, dict[str, list[Change]]] = {}
        for change in changes:
            path = change.case.path or ""
            by_file.setdefault(absolute(os.path.realpath(path)), {}).setdefault(path, []).append(change)
        revisions, leftovers = [], []
        for real, names in by_file.items():
            # A file with two names is edited once.
            path = real if real in names else next(iter(names))
            revision, refused = self._revise(path, real, names[path])
            revisions += [revision] if revision else []
            leftovers += refused
        return revisions, leftovers

    def _revise(self, path: str, real: str, changes: list[Change]) -> tuple[Revision | None, list[Leftover]]:
        old = self._read(path)
        if _digest(old) != self._digests[path]:
            message = f"left alone: {ChangedMeanwhile().strerror}"
            self.problems.append(Problem(self._workspace.files.shown(path), message, incomplete=False))
            return None, [
                Leftover(change.case, Obstacle.NOT_EDITABLE, "its file changed meanwhile") for change in changes
            ]
        new = rewrite(old, [change.edit for change in changes], partial(self._workspace.read, path))
        return revision_of(path, _from_here(real), old, new, changes)

    def _find_secret_places(self, path: str) -> set[tuple[int, int]]:
        links = (self._workspace.content(path) or Content()).occurrences
        return {(link.line, link.column) for link in links if CREDENTIALS.match(link.written)}

    def _find_legal_blocks(self, path: str, source: str) -> LegalBlocks | None:
        """None if the whole file is legal text."""
        # Of the real path only the last folder counts: a whole project may be kept under one called `licenses`.
        real = os.path.realpath(path).split(os.sep)[-2:]
        is_inside = not source.startswith("..") and not os.path.isabs(source)
        if is_legal_file("/".join(real)) or is_legal_file(source if is_inside else os.path.basename(source)):
            return None
        return LegalBlocks(self._lines(path).text or decode(self._read(path)).text)

    def _read(self, path: str) -> bytes:
        try:
            return self._workspace.files.read(path, MAX_LIST_BYTES)
        except (OSError, ValueError):
            return b""

    def _make_editor(self, path: str) -> Editor | None:
        text, format = self._lines(path).text, format_of(path)
        return Editor(text, format) if text and format else None

    def _read_lines(self, path: str) -> Lines:
        data, format = self._read(path), format_of(path)
        is_same = format and _digest(data) == self._digests[path]
        return Lines(format.decode(data).text if format and is_same else "")


def revision_of(
    path: str, name: str, old: bytes, new: Rewritten, changes: list[Change]
) -> tuple[Revision | None, list[Leftover]]:
    """Of the changes that were made, and those that were refused."""
    made = [change for change in changes if change.case.occurrence not in new.refused]
    refused = [change.by_hand(why) for change in changes if (why := new.refused.get(change.case.occurrence))]
    return Revision(path, name, old, new, made) if made else None, refused


def _is_elsewhere(path: str) -> bool:
    return os.path.islink(path) and os.path.dirname(os.path.realpath(path)) != os.path.realpath(os.path.dirname(path))


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def _from_here(real: str) -> str:
    try:
        return os.path.relpath(real, os.path.realpath(os.curdir)).replace(os.sep, "/")
    except ValueError:  # On another drive.
        return real
