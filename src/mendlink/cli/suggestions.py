"""Suggestions as `mendlink suggest` prints them."""

from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

import click
import msgspec

from mendlink.report.phrases import clipped
from mendlink.report.text import counted, printable
from mendlink.suggest.pages import Suggestion
from mendlink.suggest.suggester import Suggester

_MAX_SHOWN = 200
_MAX_TITLE = 60
_MAX_PADDING = 48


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
