"""A fetched page or stylesheet, as a document with its links resolved."""

from mendlink import urls
from mendlink.extract.decoding import CSS_DECLARATION, decode
from mendlink.extract.readers.css import extract_css
from mendlink.extract.readers.html import says_noindex
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.judge.exchange import forbids_sharing
from mendlink.judge.redirects import FinalResponse
from mendlink.model import Content, Document, Finding, Occurrence, Reason, Scanned, Target
from mendlink.urls.sessions import without_session_id

_IGNORED = Finding(Reason.IGNORED, "An inline comment says to ignore it.")


def scan_response(response: FinalResponse, *, own: bool) -> tuple[Scanned, Content]:
    """For a page that was asked for `with_links`, or a stylesheet."""
    url, reply = response.url, response.reply
    if response.page and response.page.content:
        content = response.page.content
    else:
        content = extract_css(decode(reply.body, CSS_DECLARATION, reply.charset).text, url)
    base = urls.join(url, content.base or "")
    base = base if base and urls.is_web(base) else url
    targets = targets_of(content.occurrences, base)
    targets += [Target(target.url, _IGNORED) for target in targets_of(content.ignored, base)]
    language = content.language or (reply.header("content-language") or "").partition(",")[0] or None
    noindex = content.noindex or any(map(says_noindex, reply.headers("x-robots-tag")))
    noindex = noindex or any(map(forbids_sharing, reply.headers("cache-control")))
    canonical = content.canonical and urls.join(base, content.canonical)
    address = url if reply.is_html else None
    document = Document(url, address, content.title, content.date, language, own, content.text, noindex, canonical)
    return Scanned(document, content.occurrences + content.ignored, targets), content


def targets_of(occurrences: list[Occurrence], base: str) -> list[Target]:
    known: dict[str, Target] = {}
    for written in {occurrence.written for occurrence in occurrences}:
        target = urls.resolve(written, base)
        if target.finding is None and "=" in target.url:
            target = Target(without_session_id(target.url, likely_too=urls.host_of(base) == urls.host_of(target.url)))
        known[written] = target
    return with_controls_skipped(occurrences, [known[occurrence.written] for occurrence in occurrences])
