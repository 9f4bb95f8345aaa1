"""A fetched page or stylesheet, as a document with its links resolved."""

import re
from functools import lru_cache

from msgspec import structs

from mendlink import urls
from mendlink.extract.decoding import CSS_DECLARATION, decode
from mendlink.extract.readers.css import extract_css
from mendlink.extract.readers.html import says_nofollow, says_noindex
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.judge.exchange import forbids_sharing
from mendlink.judge.redirects import FinalResponse
from mendlink.model import Content, Document, Finding, Occurrence, Reason, Scanned, Target
from mendlink.urls.sessions import without_session_id

_IGNORED = Finding(Reason.IGNORED, "An inline comment says to ignore it.")
# Where such a link leads depends only on its page's folder, and the pages of a folder share most of their links.
_PATH = re.compile(r"[\w./][\w./#-]{0,300}")
_resolve_in_folder = lru_cache(maxsize=8192)(urls.resolve)


def scan_response(response: FinalResponse, *, own: bool) -> tuple[Scanned, Content]:
    """For a page that was asked for `with_links`, or a stylesheet."""
    url, reply = response.url, response.reply
    if response.page and response.page.content:
        content = response.page.content
    else:
        content = extract_css(decode(reply.body, CSS_DECLARATION, reply.charset).text, url)
    base = urls.join(url, content.base or "")
    base = base if base and urls.is_web(base) else url
    encoding = response.page.encoding if response.page else "utf-8"
    targets = targets_of(content.occurrences, base, encoding)
    targets += [Target(target.url, _IGNORED) for target in targets_of(content.ignored, base, encoding)]
    language = content.language or (reply.header("content-language") or "").partition(",")[0] or None
    noindex = content.noindex or any(map(says_noindex, reply.headers("x-robots-tag")))
    is_unlisted = noindex or any(map(forbids_sharing, reply.headers("cache-control")))
    nofollow = content.nofollow_page or any(map(says_nofollow, reply.headers("x-robots-tag")))
    content = structs.replace(content, noindex=noindex, nofollow_page=nofollow)
    canonical = content.canonical and urls.join(base, urls.encode_query(content.canonical, encoding))
    address = without_session_id(url) if reply.is_html else None
    document = Document(url, address, content.title, content.date, language, own, content.text, is_unlisted, canonical)
    return Scanned(document, content.occurrences + content.ignored, targets), content


def targets_of(occurrences: list[Occurrence], base: str, encoding: str = "utf-8") -> list[Target]:
    distinct = {occurrence.written for occurrence in occurrences}
    folder = re.split("[?#]", base)[0].rpartition("/")[0] + "/"
    known = {
        written: _resolve_in_folder(written, folder)
        if _PATH.fullmatch(written)
        else urls.resolve(written, base, encoding)
        for written in distinct
    }
    return with_controls_skipped(occurrences, [known[occurrence.written] for occurrence in occurrences])
