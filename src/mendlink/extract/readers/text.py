"""Plain text: a list of URLs, or prose with URLs in it."""

from mendlink.extract.bare_urls import find_urls, whole_url
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import with_line_feeds
from mendlink.extract.spans import Escaping, LinkSyntax, Span, percent_encoding
from mendlink.extract.words import OPENING_LENGTH, opening
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content, Kind, Occurrence
from mendlink.urls.typos import with_scheme_corrected

# XML names its namespaces and document types by URLs that nobody follows.
_IDENTIFIER = lazy_regex(r"(?:xmlns(?::[\w.-]+)?=|[sS]chemaLocation=|//EN[\"']\s+|SYSTEM\s+)[\"']$")
_STARTS_WITH_URL = lazy_regex(r"\n[ \t]*+(?i:https?)://")
_SAMPLE_LENGTH = 20_000


def extract_text(text: str, source: str) -> Content:
    text = with_line_feeds(text)
    occurrences = _in_list(text, source) if is_list(text) else _in_prose(text, source)
    return IgnoredLines(text).applied_to(Content(occurrences, text=opening(text[: 2 * OPENING_LENGTH])))


def locate(span: Span, start: int, written: str) -> LinkSyntax:
    return LinkSyntax(span.part(start, start + len(written), Escaping(percent_encoding(' <>"|'))))


def is_list(text: str) -> bool:
    """Whether most lines hold a URL and nothing else, comments aside."""
    sample = text[:_SAMPLE_LENGTH]
    if not _STARTS_WITH_URL.search("\n" + sample):
        return False
    lines = [line for line in map(str.strip, sample.splitlines()) if line and line[0] != "#"]
    return 2 * sum(whole_url(line) is not None for line in lines if "://" in line) > len(lines)


def _in_list(text: str, source: str) -> list[Occurrence]:
    found, entry = [], Kind.ENTRY
    for number, line in enumerate(text.split("\n"), 1):
        if url := whole_url(line):
            found.append(Occurrence(source, number, line.index(url[0]) + 1, url, "", entry))
        elif len(words := line.split()) == 1 and "/" in line and with_scheme_corrected(line):
            found.append(Occurrence(source, number, line.index(words[0]) + 1, words[0], "", entry))
        elif not line.lstrip().startswith("#"):
            found += [Occurrence(source, number, at + 1, url, "", entry) for at, url in find_urls(line)]
    return found


def _in_prose(text: str, source: str) -> list[Occurrence]:
    found = []
    line, line_start, counted = 1, 0, 0
    for at, url in find_urls(text):
        if text[at - 1 : at] in ("'", '"') and _IDENTIFIER.search(text, max(0, at - 100), at):
            continue
        if ends := text.count("\n", counted, at):
            line, line_start = line + ends, text.rfind("\n", counted, at) + 1
        counted = at
        alone = at - line_start < 80 and text[line_start : at + len(url) + 80].partition("\n")[0].strip() == url
        found.append(Occurrence(source, line, at - line_start + 1, url, "", Kind.ENTRY if alone else Kind.LINK))
    return found
