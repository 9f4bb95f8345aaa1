"""What `mendlink suggest` reads, and how it prints suggestions."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

import click
import msgspec

from mendlink.extract.decoding import decode
from mendlink.heal.pages.access_log import NotFoundCounter
from mendlink.heal.pages.lists import numbered_lines
from mendlink.model import MendlinkError
from mendlink.report.phrases import clipped
from mendlink.report.text import counted, printable
from mendlink.suggest.pages import Suggestion
from mendlink.suggest.suggester import Suggester

MAX_STDIN_BYTES = 16 * 2**20
_MAX_SHOWN = 200
_MAX_TITLE = 60
_MAX_PADDING = 48


def read_paths(arguments: tuple[str, ...]) -> list[str]:
    paths = []
    for argument in arguments:
        if argument != "-":
            paths.append(argument)
            continue
        data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
        if len(data) > MAX_STDIN_BYTES:
            raise MendlinkError(f"stdin holds more than the limit of {MAX_STDIN_BYTES >> 20} MB of paths")
        lines = [line for _, line in numbered_lines(decode(data).text)]
        if not lines:
            raise MendlinkError("there is no path on stdin")
        if '] "' in lines[0] or data.startswith(b"\x1f\x8b"):
            raise MendlinkError("stdin looks like an access log, not a list of paths; use --log -")
        paths += lines
    return paths


def most_missed(logs: tuple[str, ...], suggester: Suggester, top: int) -> tuple[dict[str, int], bool]:
    """The most frequent missing paths with their counts, and whether a log could not be read."""
    if not logs:
        return {}, False
    missing = NotFoundCounter(suggester.sections)
    problems = [problem for name in logs for problem in missing.read(name)]
    for problem in problems:
        click.echo(printable(f"mendlink: {problem.source}: {problem.message}"), err=True)
    hits = dict(missing.hits.most_common(top))
    summary = f"{counted(missing.hits.total(), 'request')} for {counted(len(missing.hits), 'missing page')}"
    cut = f" Showing the {top:,} most frequent; --top shows more." if len(hits) < len(missing.hits) else ""
    click.echo(f"{summary}; left out {missing.left_out:,} for assets, APIs and probes.{cut}", err=True)
    return hits, any(problem.fatal for problem in problems)


def as_json(suggestions: Iterable[Suggestion], hits: Mapping[str, int]) -> dict[str, object]:
    rows = [
        msgspec.to_builtins(suggestion) | ({"hits": hits[suggestion.path]} if suggestion.path in hits else {})
        for suggestion in suggestions
    ]
    return {"version": 1, "suggestions": rows}


def as_text(suggestions: Iterable[Suggestion], hits: Mapping[str, int], suggester: Suggester) -> Iterator[str]:
    """Lines with colour codes, which `click.echo` removes where they do not belong."""
    total = sure = 0
    for suggestion in suggestions:
        total += 1
        sure += suggestion.redirect is not None
        requests = f"  ({counted(hits[suggestion.path], 'request')})" if suggestion.path in hits else ""
        yield click.style(_shown(suggestion.path), bold=True) + requests
        if suggestion.path in suggester:
            yield "  is itself among the pages"
        elif not suggestion.candidates:
            yield "  no page is like it"
        else:
            yield from _candidate_lines(suggestion)
        yield ""
    yield f"{counted(total, 'path')} against {counted(len(suggester), 'page')}: {sure:,} sure enough to redirect."


def _candidate_lines(suggestion: Suggestion) -> Iterator[str]:
    candidates = suggestion.candidates[: 1 if suggestion.redirect else None]
    label = click.style("redirect", fg="green") if suggestion.redirect else click.style("maybe   ", fg="yellow")
    width = min(max(len(_shown(candidate.path)) for candidate in candidates), _MAX_PADDING)
    for candidate in candidates:
        title = click.style(printable(clipped(candidate.title, _MAX_TITLE)), dim=True) if candidate.title else ""
        yield f"  {label} {candidate.score:4.0%}  {_shown(candidate.path):{width}}  {title}".rstrip()


def _shown(path: str) -> str:
    return printable(clipped(unquote(path), _MAX_SHOWN))
