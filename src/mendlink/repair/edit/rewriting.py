"""A file's bytes with its edits made, verified by reading the result again. No I/O."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from mendlink.extract.spans import CannotEdit
from mendlink.extract.splices import Splice, apply_splices
from mendlink.model import Content, Kind, Occurrence
from mendlink.repair.edit.editor import Edit, Editor
from mendlink.sources.workspace import ParsedFile

# Finding the edits that break a document takes a few readings each.
MAX_READINGS = 200

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_Key = tuple[int, int, str]


class Rewritten(NamedTuple):
    """`refused` gives the reason for each occurrence whose edit is not in `data`."""

    data: bytes
    splices: list[Splice[bytes]]
    refused: dict[Occurrence, str]


def rewrite(data: bytes, edits: Sequence[Edit], read: Callable[[bytes], ParsedFile]) -> Rewritten:
    """Makes those edits that can be made exactly. `read` parses bytes as this file, or raises ValueError."""
    return _Rewriter(data, read).rewrite(edits)


class _Rewriter:
    def __init__(self, data: bytes, read: Callable[[bytes], ParsedFile]) -> None:
        self._data, self._read = data, read
        self._before = read(data)
        self._links = _links_of(self._before.content)
        self._edits: dict[_Key, Edit] = {}
        self._splices: dict[_Key, list[Splice[str]]] = {}
        self._refused: dict[_Key, str] = {}
        self._readings = 0
        self._result: tuple[bytes, list[Splice[bytes]]] = data, []

    def rewrite(self, edits: Sequence[Edit]) -> Rewritten:
        editor = Editor(self._before.decoded.text, self._before.format)
        present = set(map(_key, self._links))
        self._edits = {_key(edit.occurrence): edit for edit in edits}
        for key, edit in self._edits.items():
            try:
                if key not in present:
                    raise CannotEdit("it is no longer there")
                self._splices[key] = [
                    splice._replace(new=self._encodable(splice.new)) for splice in editor.splices(edit)
                ]
            except CannotEdit as error:
                self._refused[key] = str(error)
        self._accept([], list(self._splices))
        keys = {edit.occurrence: _key(edit.occurrence) for edit in edits}
        return Rewritten(*self._result, {at: self._refused[key] for at, key in keys.items() if key in self._refused})

    def _accept(self, accepted: list[_Key], trial: list[_Key]) -> list[_Key]:
        """Tries all the edits at once; if that fails, bisects them to leave out only those that fail."""
        if not trial:
            return accepted
        try:
            self._result = self._verified(accepted + trial)
        except CannotEdit as error:
            if len(trial) == 1 or self._readings >= MAX_READINGS:
                self._refused |= dict.fromkeys(trial, str(error))
                return accepted
            half = len(trial) // 2
            return self._accept(self._accept(accepted, trial[:half]), trial[half:])
        return accepted + trial

    def _verified(self, keys: list[_Key]) -> tuple[bytes, list[Splice[bytes]]]:
        self._readings += 1
        splices = sorted(splice for key in keys for splice in self._splices[key])
        try:
            text = apply_splices(self._before.decoded.text, splices)
        except ValueError as error:
            raise CannotEdit(str(error)) from None
        try:
            byte_splices = self._in_bytes(splices)
            data = apply_splices(self._data, byte_splices)
            after = self._read(data)
        except (ValueError, LookupError):
            raise CannotEdit("the file would not be read back as it was written") from None
        if after.decoded.text != text:
            raise CannotEdit("the file's encoding does not allow an exact change")
        changed = {key: self._edits[key].destination for key in keys}
        wanted = ((link, changed.get(_key(link), link.written)) for link in self._links)
        found = ((link, link.written) for link in _links_of(after.content))
        if _counted(wanted) != _counted(found):
            raise CannotEdit("the result would not be read as the same links")
        if _targets_of(after.content) != _targets_of(self._before.content):
            raise CannotEdit("a heading would change")
        return data, byte_splices

    def _in_bytes(self, splices: list[Splice[str]]) -> list[Splice[bytes]]:
        """The old bytes are copied, never encoded again: that would lose invalid ones, and respell others."""
        data, decoded = self._data, self._before.decoded
        text = data[len(decoded.bom) :].decode(decoded.encoding, "surrogateescape")

        def length(start: int, end: int) -> int:
            return len(text[start:end].encode(decoded.encoding, "surrogateescape"))

        found = []
        done, done_bytes = 0, len(decoded.bom)
        for start, end, new in splices:
            first = done_bytes + length(done, start)
            found.append(Splice(first, first + length(start, end), new.encode(decoded.encoding)))
            done, done_bytes = end, found[-1].end
        return found

    def _encodable(self, text: str) -> str:
        # A page in a legacy encoding has its links' paths and fragments read as UTF-8 all the same.
        try:
            text.encode(self._before.decoded.encoding)
        except (UnicodeError, LookupError):
            return _NOT_ASCII.sub(lambda found: quote(found[0], errors="replace"), text)
        return text


def _key(occurrence: Occurrence) -> _Key:
    return occurrence.line, occurrence.column, occurrence.written


def _links_of(content: Content) -> list[Occurrence]:
    return [*content.occurrences, *content.ignored, *(reference.occurrence for reference in content.references)]


def _counted(links: Iterable[tuple[Occurrence, str | None]]) -> Counter[tuple[str, bool]]:
    return Counter((_normalised(written), link.kind is Kind.EMBED) for link, written in links if written is not None)


def _normalised(written: str) -> str:
    """A place may need a character percent-encoded, which changes nothing, except to a template."""
    return written.strip() if "{{" in written or "{%" in written else unquote(written.strip())


def _targets_of(content: Content) -> tuple[list[str], list[str]]:
    return sorted(content.ids), [heading.text for heading in content.headings]
