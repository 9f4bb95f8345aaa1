"""An entry's content with links replaced, by the same verified splices as a file's. No I/O."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mendlink.extract.decoding import Decoded
from mendlink.extract.splices import Splice
from mendlink.model import Occurrence
from mendlink.repair.edit.editor import Edit
from mendlink.repair.edit.rewriting import Rewritten, rewrite
from mendlink.sources.cms.documents import scan_entry
from mendlink.sources.cms.interface import Entry
from mendlink.sources.workspace import ParsedFile


class Replaced(NamedTuple):
    """`replaced` are the links that changed in some place, and `refused` says why a link stays in some place."""

    content: str
    replaced: set[str]
    refused: dict[str, str]
    splices: list[Splice[bytes]]


def replace_links(entry: Entry, replacements: Mapping[str, str]) -> Replaced:
    """The keys are URLs as `scan_entry` resolves them, with any fragment. The values are written as they are."""
    scanned = scan_entry(entry)
    links = {at: to.url for at, to in zip(scanned.occurrences, scanned.targets, strict=True) if to.url in replacements}
    new = rewrite_entry(entry, [Edit(at, replacements[url]) for at, url in links.items()])
    replaced = {url for at, url in links.items() if at not in new.refused}
    return Replaced(new.data.decode(), replaced, {links[at]: why for at, why in new.refused.items()}, new.splices)


def rewrite_entry(entry: Entry, edits: Sequence[Edit]) -> Rewritten:
    """The result is in UTF-8."""

    def read(data: bytes) -> ParsedFile:
        text = data.decode()
        return ParsedFile(entry.format, Decoded(text), entry.format.extract(text, entry.name))

    refused = {edit.occurrence: why for edit in edits if (why := why_not_editable(entry, edit.occurrence))}
    new = rewrite(entry.content.encode(), [edit for edit in edits if edit.occurrence not in refused], read)
    return new._replace(refused=new.refused | refused)


def why_not_editable(entry: Entry, occurrence: Occurrence) -> str:
    return entry.read_only if occurrence.line else "it is the address that the comment's author gave"
