"""Where reports go: pairs `--format` with `--output`, and writes them."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mendlink.model import MendlinkError, Report
from mendlink.report.formats import DEFAULT, FORMATS, format_named, format_of_file, renderer
from mendlink.report.text import printable

STDOUT = "-"
_MEANT_FOR_STDOUT = (DEFAULT, "github")


class Output(NamedTuple):
    format: str
    path: str = STDOUT


def plan_outputs(formats: Sequence[str], outputs: Sequence[str]) -> list[Output]:
    """The reports to write, checked now so that no run is wasted on a mistake.

    A file gets the format that its name asks for. Files whose names say nothing take the other formats, in order.
    The format left over goes to stdout; if there is none, the terminal report does.
    """
    spare = [format_named(name) for written in formats for name in written.split(",")]
    paths = list(dict.fromkeys(STDOUT if path == "/dev/stdout" else os.path.expanduser(path) for path in outputs))
    _check_destinations([path for path in paths if path != STDOUT])

    chosen = {path: name for path in paths if (name := format_of_file(path))}
    unclaimed = []
    for path, name in chosen.items():
        if name in spare:
            spare.remove(name)
        else:
            unclaimed.append(path)
    for path in unclaimed:
        if chosen[path] == "json" and "sarif" in spare:  # SARIF is JSON too, and often so named.
            chosen[path] = spare.pop(spare.index("sarif"))

    unnamed = [path for path in paths if path not in chosen]
    if len(spare) > len(unnamed):
        spare.sort(key=lambda name: name in _MEANT_FOR_STDOUT)
    for path in unnamed:
        chosen[path] = spare.pop(0) if spare else _plain_text(path)

    for_stdout = list(dict.fromkeys([chosen.pop(STDOUT), *spare] if STDOUT in chosen else spare)) or [DEFAULT]
    if len(for_stdout) > 1:
        raise MendlinkError(f"{' and '.join(for_stdout)} cannot share stdout; give all but one an --output FILE")
    # Files come first: a reader that closes the pipe early must not cost them.
    return [*(Output(chosen[path], path) for path in paths if path != STDOUT), Output(for_stdout[0])]


def write_reports(report: Report, outputs: list[Output], *, everything: bool) -> None:
    """Write every report that can be written, and only then complain of those that could not."""
    if not any(output.path == STDOUT and output.format in _MEANT_FOR_STDOUT for output in outputs):
        # Stdout is going to a program, and a person must still learn why the exit code is 2.
        for problem in report.problems:
            level = "error" if problem.fatal else "warning"
            print(printable(f"mendlink: {level}: {problem.source}: {problem.message}"), file=sys.stderr)
    failures = []
    for output in outputs:
        try:
            _write(report, output, everything)
        except MendlinkError as error:
            failures.append(str(error))
    if failures:
        raise MendlinkError("; ".join(failures))


def _plain_text(path: str) -> str:
    if path in (STDOUT, os.devnull) or path.lower().endswith((".txt", ".log")):
        return DEFAULT
    endings = ", ".join(row.endings[0] for row in FORMATS.values() if row.endings)
    raise MendlinkError(f"{path}: cannot tell the format from the name; add --format, or end it in {endings} or .txt")


def _check_destinations(paths: list[str]) -> None:
    for path in paths:
        folder = os.path.dirname(path) or os.curdir
        if not path or os.path.isdir(path):
            raise MendlinkError(f"{path!r} is not a file's name; --output needs one, as in report.html")
        if not os.path.isdir(folder):
            raise MendlinkError(f"{path}: cannot write the report: there is no folder {folder}")
        if not os.access(path if os.path.exists(path) else folder, os.W_OK):
            raise MendlinkError(f"{path}: cannot write the report: permission denied")


def _write(report: Report, output: Output, everything: bool) -> None:
    if output.path == STDOUT and sys.stdout is None:
        raise MendlinkError("cannot write the report: standard output is closed")
    if output == Output(DEFAULT):
        from mendlink.report import terminal

        sys.stdout.writelines(terminal.render(report, everything=everything, color=_wants_color()))
        sys.stdout.flush()
        return
    pieces = renderer(output.format)(report, everything=everything)
    if output.path == STDOUT:
        # These formats are UTF-8 with their own line ends, whatever the console's habits are.
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_encoded(pieces))
        sys.stdout.buffer.flush()
    else:
        _save(output.path, pieces)
    if output.format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        from mendlink.report.github import step_summary

        taken = os.path.getsize(summary) if os.path.isfile(summary) else 0
        _save(summary, step_summary(report, everything=everything, taken=taken), append=True)


def _encoded(pieces: Iterable[str]) -> Iterable[bytes]:
    return (piece.encode(errors="backslashreplace") for piece in pieces)


def _save(path: str, pieces: Iterable[str], *, append: bool = False) -> None:
    from mendlink.atomic_write import replace_file

    try:
        if append:
            with open(path, "ab") as file:
                file.writelines(_encoded(pieces))
        else:
            replace_file(path, _encoded(pieces))
    except OSError as error:
        raise MendlinkError(f"{path}: cannot write the report: {error.strerror}") from None


def _wants_color() -> bool:
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
