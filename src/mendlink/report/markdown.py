"""Markdown for an issue, a pull request or a step summary."""

import re
from collections.abc import Iterator, Mapping

from mendlink.model import EditScreen, Link, Report
from mendlink.report import phrases
from mendlink.report.grouping import Cause, by_cause, first_places, listed_for_reading
from mendlink.report.places import place, shown
from mendlink.report.text import counted, printable

_MARKUP = re.compile(r"[\\`*_\[\]~|$<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Escaping does not stop GitHub from turning these into links, mentions, issue references or emoji; code does.
_LIVE_WORD = re.compile(r"[@#]|://|www\.|:\w+:", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")
_PLAIN_URL = re.compile(r"https?://[\w.~:/?#@!$&'()*+,;=%-]+", re.ASCII)


def render(report: Report, *, everything: bool) -> Iterator[str]:
    """Each piece is a whole block or list item, so the text may be cut between any two."""
    links, excuses = listed_for_reading(report, everything)
    causes = by_cause(links)
    yield f"# {phrases.headline(report)}\n\n{phrases.tally(report)}\n"
    if report.interrupted:
        yield f"\n**{phrases.INTERRUPTED}**\n"
    if causes:
        yield "\n| Cause | Verdict | Links | Failing |\n|---|---|--:|--:|\n" + "".join(map(_table_row, causes))
    yield from _section("Problems", [f"{_code(at.source)}: {_prose(at.message)}" for at in report.problems])
    for cause in causes:
        yield f"\n## {cause.title[0].upper()}{cause.title[1:]}: {counted(len(cause.links), 'link')}\n\n"
        for link in cause.links:
            yield from _item(link, everything, report.edit_screens)
    excused = [f"{count:,} × {_prose(excuse)}" for excuse, count in excuses.most_common()]
    yield from _section(f"Excused: {counted(excuses.total(), 'link')}, which `--all` lists", excused)
    yield from _section("Pages that only a sitemap names", [_address(url) for url in report.orphans])
    yield from _section("Notes", [_prose(note) for note in report.notes])


def _table_row(cause: Cause) -> str:
    failing = sum(link.fails for link in cause.links)
    return f"| {cause.title} | {cause.reason.verdict} | {len(cause.links):,} | {failing:,} |\n"


def _section(title: str, items: list[str]) -> Iterator[str]:
    if items:
        yield f"\n## {title}\n\n"
        yield from (f"- {item}\n" for item in items)


def _item(link: Link, everything: bool, edit_screens: Mapping[str, EditScreen]) -> Iterator[str]:
    evidence = _prose(" ".join(phrases.evidence(link)))
    yield f"- {_address(link.url)}" + (f"  \n  {evidence}\n" if evidence else "\n")
    places = first_places(link, everything)
    for occurrence in places:
        text = f" “{_prose(occurrence.text)}”" if occurrence.text.strip() else ""
        if screen := edit_screens.get(occurrence.source):
            text += f", in “{_prose(screen.title)}”: {_address(screen.url)}"
        yield f"  - {_code(place(occurrence))}{text}\n"
    if rest := link.occurrences[len(places) :]:
        yield f"  - {phrases.more_places(rest)}\n"


def _address(url: str) -> str:
    return f"<{url}>" if _PLAIN_URL.fullmatch(url) else _code(shown(url))


def _prose(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\\2", " ".join(map(_word, printable(text).split())))


def _word(word: str) -> str:
    if not _LIVE_WORD.search(word):
        return _escaped(word)
    bare = word.rstrip(".,;?")
    return _code(bare) + word[len(bare) :]


def _code(text: str) -> str:
    text = printable(text)
    if text.strip() and "`" not in text and "<" not in text:
        return f"`{text}`"
    # Character references are inert in every dialect, which cannot be said of longer fences.
    return "<code>" + re.sub(r"[^\w /-]|_", lambda found: f"&#{ord(found[0])};", text) + "</code>"


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)
