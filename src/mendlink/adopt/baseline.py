"""The baseline: links that were failing when it was written, and so do not fail a run."""

import json
import os
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from mendlink.adopt.excuses import excused, with_new_places
from mendlink.atomic_write import replace_file
from mendlink.extract.decoding import decode_strictly
from mendlink.model import Link, MendlinkError, Occurrence, Report
from mendlink.report.grouping import is_fine
from mendlink.report.places import Checkout, shown
from mendlink.report.text import counted, printable
from mendlink.urls import is_web, without_credentials

VERSION = 1
MAX_BYTES = 256 << 20
_EXAMPLES_IN_NOTE = 3

# Each link, and the files that hold it. Without lines, reasons or dates, it changes only when the breakage does.
Entries = dict[str, list[str]]


class _Versioned(msgspec.Struct):
    version: int


class _File(msgspec.Struct):
    links: Entries


def apply_baseline(report: Report, path: str) -> Report:
    """The report with the baseline's links excused, and a note on the entries that are no longer needed."""
    entries, checkout = read_baseline(path), Checkout()
    links, needed = [], set()
    for link in report.links:
        if not is_fine(link) and (key := _key(link, checkout)) in entries:
            needed.add(key)
            link = _excused_unless_spread(link, set(entries[key]), checkout) if link.fails else link
        links.append(link)
    notes = report.notes
    if (spare := sorted(entries.keys() - needed)) and not report.unfinished:
        examples = ", ".join(spare[:_EXAMPLES_IN_NOTE]) + (", …" if len(spare) > _EXAMPLES_IN_NOTE else "")
        notes += (
            f"No longer needed in the baseline {path}, if this run covered the whole site: "
            f"{counted(len(spare), 'link')} ({examples}). --write-baseline brings it up to date.",
        )
    return replace(report, links=tuple(links), notes=notes)


def write_baseline(report: Report, path: str) -> int:
    """Records the failing links, excused or not, and counts them. An entry that this run could not verify is kept."""
    if report.unfinished:
        raise MendlinkError(f"{path}: the baseline was not written, because the check is incomplete")
    # Reading first also stops a mistyped path from overwriting a file that is no baseline.
    is_blank = not os.path.exists(path) or (os.path.isfile(path) and os.path.getsize(path) == 0)
    before = {} if is_blank else read_baseline(path)
    checkout = Checkout()
    files: dict[str, set[str]] = {}
    for link in report.links:
        if not is_fine(link):
            key = _key(link, checkout)
            if link.fails or link.excuse or key in before:
                files.setdefault(key, set()).update(_files(link.occurrences, checkout))
    entries = {key: sorted(files[key]) for key in sorted(files)}
    text = json.dumps({"version": VERSION, "links": entries}, indent=2, ensure_ascii=False) + "\n"
    try:
        replace_file(path, [text.encode()])
    except OSError as error:
        raise MendlinkError(f"{path}: cannot write the baseline: {error.strerror}") from None
    return len(entries)


def read_baseline(path: str) -> Entries:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise MendlinkError(f"{path}: a baseline may hold at most {MAX_BYTES >> 20} MB")
            data = json.loads(decode_strictly(file.read(MAX_BYTES)))
        if (version := msgspec.convert(data, _Versioned).version) != VERSION:
            raise MendlinkError(
                f"{path}: this mendlink reads baselines of version {VERSION}, not {version}; upgrade it"
            )
        return msgspec.convert(data, _File).links
    except FileNotFoundError:
        raise MendlinkError(f"{path}: there is no such baseline; add --write-baseline to make it") from None
    except OSError as error:
        raise MendlinkError(f"{path}: cannot read the baseline: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MendlinkError(f"{path}: not a baseline ({error}); correct it, or write one to a new file") from None


def _key(link: Link, checkout: Checkout) -> str:
    return printable(without_credentials(shown(link.url, checkout.top)))


def _files(occurrences: Iterable[Occurrence], checkout: Checkout) -> set[str]:
    """Pages of a crawled site are left out: each new one would repeat the dead links of the site's template."""
    return {printable(checkout.name(source)) for source in {at.source for at in occurrences} if not is_web(source)}


def _excused_unless_spread(link: Link, known: set[str], checkout: Checkout) -> Link:
    """A known link may move from file to file, but to spread it to more files is new breakage."""
    if known and len(_files(link.occurrences, checkout)) > len(known):
        return with_new_places(link, [at for at in link.occurrences if _files([at], checkout) - known])
    return excused(link, "It is in the baseline.")
