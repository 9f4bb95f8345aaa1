"""Files, folders and standard input, as documents with their links resolved."""

import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from mendlink.extract.formats import SNIFFED_BYTES, extension_of, format_of, is_export, is_feed, sniff
from mendlink.model import Note, Problem, Scanned
from mendlink.settings.check import CheckSettings
from mendlink.sources.counting import FineLinks, load_counting
from mendlink.sources.files import join
from mendlink.sources.notes import notes_on
from mendlink.sources.parallel import load_all
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.workspace import BINARY, Workspace

STDIN = "-"
STDIN_SOURCE = "stdin"

ScanResults = Iterator[Scanned | Note | Problem]


def scan(
    inputs: Sequence[str],
    settings: CheckSettings,
    *,
    with_text: bool = False,
    keep: Callable[[Workspace], None] = lambda _: None,
    count: Callable[[FineLinks], None] | None = None,
) -> ScanResults:
    """Each document once, in a stable order; `with_text` keeps its opening words. `keep` is handed the workspace.

    With `count`, documents may lack links that are fine, and it is handed those instead; see `counting`.
    """
    pipes = [name for name in dict.fromkeys(inputs) if name != STDIN and _is_pipe(name)]
    files = [name for name in inputs if name != STDIN and name not in pipes]
    built = None
    if settings.built:
        from mendlink.sources.built_output.workspace import BuiltWorkspace

        built = BuiltWorkspace(files, settings, with_text=with_text)
    workspace = built or Workspace(files, settings, with_text=with_text)
    keep(workspace)
    yield from workspace.problems
    paths, exports = _split_off_exports(workspace)
    sites: dict[SiteModel, None] = {}
    fine_links: FineLinks = {}
    if count and not built and len(paths) > 1:  # Counting reads a site's first page twice.
        fine_links = load_counting(workspace, paths)
    else:
        workspace.contents.update(load_all(paths, workspace.load))
    yield from built.trace_links() if built else ()
    for path in paths:
        yield from _scan_file(workspace, path, workspace.files.shown(path), sites)
    if count:
        count(fine_links)
    yield from built.beyond_the_inputs() if built else ()
    for path in exports:
        try:
            with _open(path) as file:
                yield from _scan_export(workspace, file.read(SNIFFED_BYTES), file, path, workspace.files.shown(path))
        except OSError as error:
            yield Problem(workspace.files.shown(path), f"cannot be read: {error.strerror or error}", fatal=True)
    for name in pipes:
        try:
            with open(name, "rb") as pipe:
                yield from _scan_stream(workspace, pipe, name, sites)
        except OSError as error:
            yield Problem(name, f"cannot be read: {error.strerror}", fatal=True)
    if STDIN in inputs and sys.stdin is None:
        yield Problem(STDIN_SOURCE, "cannot be read: it is closed", fatal=True)
    elif STDIN in inputs:
        yield from _scan_stream(workspace, sys.stdin.buffer, STDIN_SOURCE, sites)
    yield from built.notes() if built else ()
    yield from notes_on(workspace, list(sites))


def _is_pipe(name: str) -> bool:
    try:
        return stat.S_ISFIFO(os.stat(name).st_mode)
    except (OSError, ValueError):
        return False


def _split_off_exports(workspace: Workspace) -> tuple[list[str], list[str]]:
    """The files to read whole and those to stream. Where the name does not say which a file is, its start does."""
    paths, exports = [], []
    for path in workspace.paths:
        if format_of(path) or path in workspace.configs:
            paths.append(path)
            continue
        try:
            with _open(path) as file:
                head = file.read(SNIFFED_BYTES)
        except (OSError, EOFError, zlib.error):
            paths.append(path)  # Reading it will fail too, and tell why.
            continue
        if is_export(head):
            exports.append(path)
        elif is_feed(head) or path in workspace.named_files or path in workspace.walker.also_read:
            paths.append(path)
        else:
            workspace.walker.other_formats[extension_of(path)] += 1
    return paths, exports


def _open(path: str) -> IO[bytes]:
    if extension_of(path) != ".gz":
        return open(path, "rb")
    import gzip

    return gzip.open(path)  # type: ignore[return-value]


def _scan_file(workspace: Workspace, path: str, source: str, sites: dict[SiteModel, None]) -> ScanResults:
    content = workspace.contents[path]
    is_named = path in workspace.named_files
    # macOS keeps a file's attributes in a binary one beside it, `._NAME`.
    if content == BINARY and not is_named and (not format_of(path) or path.rpartition("/")[2].startswith("._")):
        workspace.walker.leave_out(path, "binary files")
    elif isinstance(content, str):
        advice = "; if it is text, save it as UTF-8 without NUL bytes" * (content == BINARY)
        yield Problem(source, f"cannot be read: {content}{advice}", fatal=is_named)
    else:
        # With no link before the fault, nothing was read.
        fatal = is_named and content.cut_short
        yield from (Problem(source, each, fatal, cut_short=bool(content.occurrences)) for each in content.problems)
        scanned = workspace.reported(path, content, source)
        site = workspace.site_of(path)
        # How local links are read is no news for a list of web links.
        if site not in sites and (site.generator or any(each.url.startswith("file:") for each in scanned.targets)):
            sites[site] = None
        yield scanned


def _scan_export(workspace: Workspace, head: bytes, rest: IO[bytes], path: str, source: str) -> ScanResults:
    from mendlink.sources.exports import scan_export

    is_named = not path or path in workspace.named_files
    base_url, with_text = workspace.settings.base_url, workspace.with_text
    return scan_export(head, rest, path, source, base_url, with_text=with_text, is_named=is_named)


def _scan_stream(workspace: Workspace, stream: IO[bytes], source: str, sites: dict[SiteModel, None]) -> ScanResults:
    """Standard input or a pipe. Its local links are those of a file in the working folder."""
    head = stream.read(SNIFFED_BYTES)
    if is_export(head):
        yield from _scan_export(workspace, head, stream, "", source)
        return
    data = bytearray(head + stream.read(2**20))
    format = sniff(bytes(data))
    while len(data) <= format.max_bytes and (chunk := stream.read(2**20)):
        data += chunk
    extension = "" if head.startswith(b"\x1f\x8b") else format.extensions[0]
    path = join(workspace.files.working_folder, f"<{source.rpartition('/')[2]}>{extension}")
    workspace.add_stream(path, source, bytes(data))
    yield from _scan_file(workspace, path, source, sites)
