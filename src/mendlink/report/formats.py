"""The report formats. To add one, write a module with `render(report, *, everything)` and give it a row here."""

import importlib
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from mendlink.model import MendlinkError, Report


class Renderer(Protocol):
    def __call__(self, report: Report, *, everything: bool) -> Iterable[str]: ...


class ReportFormat(NamedTuple):
    module: str
    endings: tuple[str, ...] = ()  # Of the file names that ask for it.


DEFAULT = "terminal"
FORMATS = {
    "terminal": ReportFormat("mendlink.report.terminal"),
    "json": ReportFormat("mendlink.report.json", (".json",)),
    "csv": ReportFormat("mendlink.report.csv", (".csv",)),
    "markdown": ReportFormat("mendlink.report.markdown", (".md", ".markdown")),
    "html": ReportFormat("mendlink.report.html", (".html", ".htm")),
    "junit": ReportFormat("mendlink.report.junit", (".xml",)),
    "sarif": ReportFormat("mendlink.report.sarif", (".sarif", ".sarif.json")),
    "github": ReportFormat("mendlink.report.github"),
}
_OTHER_NAMES = {"md": "markdown", "text": "terminal"}


def format_named(written: str) -> str:
    """The table's name for a format as a user wrote it."""
    name = written.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in FORMATS:
        raise MendlinkError(f"unknown format {written!r}; choose from {', '.join(FORMATS)}")
    return name


def format_of_file(path: str) -> str | None:
    """The format that a file's name asks for; the longest ending decides."""
    endings = {ending: name for name, row in FORMATS.items() for ending in row.endings if path.lower().endswith(ending)}
    return endings[max(endings, key=len)] if endings else None


def renderer(name: str) -> Renderer:
    """A format's `render`, imported on demand to keep start-up fast."""
    render: Renderer = importlib.import_module(FORMATS[format_named(name)].module).render
    return render
