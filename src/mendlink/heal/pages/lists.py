"""A site's pages, from a file of JSON lines, a sitemap, a feed or a plain list."""

import re
from collections.abc import Iterator

import msgspec

from mendlink.extract.decoding import decode
from mendlink.extract.readers.sitemap import read_sitemap
from mendlink.extract.readers.xml import gunzip
from mendlink.model import MendlinkError
from mendlink.suggest.address import MAX_PATH_LENGTH, path_of
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.pages import SitePage, is_own_path
from mendlink.suggest.suggester import MAX_PAGES

MAX_LIST_BYTES = 256 * 2**20

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


class _Record(msgspec.Struct):
    path: str | None = None
    url: str | None = None
    title: str | None = None
    text: str | None = None
    language: str | None = None


def read_pages(name: str) -> list[SitePage]:
    """The format is told from the content, and the file may be gzipped."""
    try:
        with open(name, "rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
        if len(data) > MAX_LIST_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_LIST_BYTES >> 20} MB")
        pages = []
        for page in _pages_in(gunzip(data, MAX_LIST_BYTES), name):
            pages.append(page)
            if len(pages) > MAX_PAGES:
                raise ValueError(f"it has more than the limit of {MAX_PAGES:,} pages")
    except OSError as error:
        raise MendlinkError(f"{name}: cannot read the pages: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MendlinkError(f"{name}: cannot read the pages: {error}") from None
    return pages


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither empty nor comments. Unlike `splitlines`, this leaves a JSON string's U+2028 alone."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        if (line := found[0].strip()) and not line.startswith("#"):
            yield number, line


def _pages_in(data: bytes, name: str) -> Iterator[SitePage]:
    text = decode(data).text
    start = text.lstrip()[:1]
    if start == "<":
        sitemap = read_sitemap(data, name)
        if sitemap.sitemaps and not sitemap.pages:
            raise ValueError(f"it is a sitemap index; give --pages the sitemaps that it names: {sitemap.sitemaps[0]}")
        yield from (_page(_Record(entry.written, title=entry.text)) for entry in sitemap.pages)
    elif start == "[":
        yield from map(_page, msgspec.json.decode(text, type=list[_Record]))
    else:
        for number, line in numbered_lines(text):
            try:
                yield _page(msgspec.json.decode(line, type=_Record) if start == "{" else _Record(line))
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None


def _page(record: _Record) -> SitePage:
    written = record.path or record.url
    if not written:
        raise ValueError('a page needs a "path" or a "url"')
    path = path_of(written).partition("#")[0]
    if not is_own_path(path):
        raise ValueError(f"{written[:80]!r} is neither a URL nor a path that starts with one /")
    if len(path) > MAX_PATH_LENGTH:
        raise ValueError(f"{written[:80]!r}… is longer than the limit of {MAX_PATH_LENGTH:,} characters")
    return SitePage(path, record.title or "", (record.text or "")[:MAX_TEXT_LENGTH], record.language)
