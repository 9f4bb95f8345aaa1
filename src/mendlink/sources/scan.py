"""Files, folders and standard input, as documents with their links resolved."""

import sys
from collections.abc import Iterator, Sequence

from mendlink.extract.formats import format_of, sniff
from mendlink.model import Note, Problem, Scanned
from mendlink.settings.check import CheckSettings
from mendlink.sources.files import join
from mendlink.sources.parallel import load_all
from mendlink.sources.workspace import Workspace

STDIN = "-"
STDIN_SOURCE = "stdin"


def scan(
    inputs: Sequence[str], settings: CheckSettings, *, with_text: bool = False
) -> Iterator[Scanned | Note | Problem]:
    """Each document once, in a stable order; `with_text` keeps its opening words."""
    workspace = Workspace([name for name in inputs if name != STDIN], settings, with_text=with_text)
    yield from workspace.problems
    paths = [path for path in workspace.paths if format_of(path) or path in workspace.named_files]
    workspace.contents.update(load_all(paths, workspace.load))
    for path in paths:
        content = workspace.contents[path]
        source = workspace.files.shown(path)
        if isinstance(content, str):
            yield Problem(source, f"cannot be read: {content}", fatal=path in workspace.named_files)
            continue
        yield from (Problem(source, problem) for problem in content.problems)
        yield workspace.scanned(path, content)
    for project in dict.fromkeys(map(workspace.project_of, paths)):
        yield Note(project.describe())
    if STDIN in inputs:
        data = sys.stdin.buffer.read()
        format = sniff(data)
        path = join(workspace.files.working_folder, STDIN_SOURCE + format.extensions[0])
        workspace.contents[path] = content = format.extract(format.decode(data).text, STDIN_SOURCE)
        yield workspace.scanned(path, content, STDIN_SOURCE)
