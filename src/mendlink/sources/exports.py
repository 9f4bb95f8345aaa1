"""Streaming an export: each post is a document, and its links are web links."""

import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO

import webencodings

from mendlink import urls
from mendlink.extract.decoding import XML_DECLARATION, decode
from mendlink.extract.formats import xml_root
from mendlink.extract.readers.exports import Export, StackExchange
from mendlink.extract.readers.xml import CHUNK_BYTES, without_leading_space
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.model import Note, Problem, Scanned, Target
from mendlink.sources.cms.wordpress.export import WordPressExport
from mendlink.sources.resolving.evidence import NO_EXPORT_ADDRESS

# The dumps unpack into folders that are named for their sites.
_SITE_FOLDER = re.compile(
    r"(?:^|/)((?:[a-z0-9-]+\.)*(?:stackexchange|stackoverflow|superuser|serverfault|askubuntu|stackapps)\.com"
    r"|(?:meta\.)?mathoverflow\.net)(?:-Posts)?/[^/]*$"
)


def scan_export(
    head: bytes, rest: IO[bytes], path: str, source: str, base_url: str | None, *, with_text: bool, is_named: bool
) -> Iterator[Scanned | Note | Problem]:
    """`head` is what was read of the stream to see that it is an export."""
    opening = decode(head, XML_DECLARATION)
    site = _SITE_FOLDER.search(path)
    address = base_url.rstrip("/") + "/" if base_url else f"https://{site[1]}/" if site else None
    kind: type[Export] = StackExchange if xml_root(opening.text) == "posts" else WordPressExport
    export = kind(source, address, with_text=with_text)
    chunks = chain([head], iter(lambda: rest.read(CHUNK_BYTES), b""))
    text, _ = webencodings.iter_decode(chunks, webencodings.lookup(opening.encoding) or "utf-8")
    count = 0
    try:
        for document, content in export.posts(without_leading_space(text)):
            count += 1
            base = urls.serialise(document.url) if document.url else None
            targets = [_target(link.written, base) for link in content.occurrences]
            yield Scanned(document, content.occurrences, with_controls_skipped(content.occurrences, targets))
    except (ValueError, OSError, EOFError, zlib.error) as error:
        yield Problem(
            source,
            f"was read only as far as post {count - export.comments:,}: {error}",
            fatal=is_named or not count,
            cut_short=count > 0,
        )
    entries = "entry was" if export.left_out == 1 else "entries were"
    others = f"; {export.left_out:,} other {entries} left out" if export.left_out else ""
    posts = count - export.comments
    comments = f" and {export.comments:,} comment{'s' * (export.comments != 1)}" if export.comments else ""
    read = f"{posts:,} published post{'s' * (posts != 1)}{comments}{others}"
    yield Note(f"{source} is read as {export.name}: {read}. {export.advice}".rstrip())


def _target(written: str, base: str | None) -> Target:
    if base is None and urls.scheme_of(written) is None and not written.startswith("//"):
        return Target(written, NO_EXPORT_ADDRESS.finding())
    return urls.resolve(written, base)
