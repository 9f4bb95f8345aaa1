"""What an archive's replay of one capture shows: the page itself, a redirect, or an archived error. No I/O."""

import datetime as dt
import re
from email.utils import parsedate_to_datetime
from enum import StrEnum
from urllib.parse import quote, unquote

from msgspec import Struct

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.extract.page import Page, read_page
from mendlink.extract.words import count_words
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Reply
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.wording import is_titled_missing, says_missing
from mendlink.model import SITE_IS_GONE, Reason
from mendlink.repair.addresses import PERMANENT
from mendlink.repair.archive.captures import REVISIT, Capture
from mendlink.repair.same_page import is_same_page

_IN_ARCHIVE = re.compile(r"/(\d{14})(?:[a-z]{2}_)?/(https?):/+(.+)", re.I)
_ORIGINAL = re.compile(r'<([^<>]*)>[^<]*?;\s*rel="?(?:[\w ]* )?original\b', re.I)  # RFC 7089, section 2.2.1
_NOTICE = re.compile(rb"has been excluded|response at crawl time|AccessControlException", re.I)
_OUT_OF_ORDER = re.compile(
    r"(?i)\W*(?:\d{3}\W*)?(?:(?:this |web ?)?(?:account|site|blog|page) (?:has been |is )?)?"
    r"(?:suspended|deactivated|disabled|(?:temporarily |service )*unavailable|(?:down for|under) maintenance"
    r"|maintenance mode|under construction|coming soon|database error|error establishing a database connection"
    r"|internal server error|server error.*|runtime error|error|bad gateway|forbidden|access denied"
    r"|too many requests|bandwidth limit exceeded|object moved|moved permanently|redirecting)\W*"
)
_SIGN_IN = re.compile(r"(?i)\b(?:log|sign) ?(?:in|on)\b")
_APOLOGY = re.compile(r"(?i)sorry|oops|requested|looking for|\b(?:th(?:e|is|at)) (?:page|post|article|url|file)\b")
_ABOUT_ERRORS = re.compile(r"(?i)(?<!\d)404(?!\d)|not.?found|error|missing")
_GONE = (Reason.NOT_FOUND, Reason.GONE, *SITE_IS_GONE)


class ReplayKind(StrEnum):
    PAGE = "page"
    FILE = "file"
    MOVED = "moved"  # A permanent redirect.
    REDIRECTED = "redirected"  # A temporary redirect, or a page that refreshes to another.
    GONE = "gone"  # A 404 or 410, a soft 404, a parked domain or a server's default page.
    NOTHING = "nothing"  # Another error, a bot wall, or the archive's refusal to replay this capture.
    UNCLEAR = "unclear"  # The archive's own page, although its index lists the capture.


class Replay(Struct, frozen=True, omit_defaults=True):
    """`private` says that the archive is on a private address, so that what it recorded may lead to one."""

    shown: ReplayKind
    title: str = ""
    location: str = ""
    private: bool = False
    main: MainContent | None = None


def same_capture_at(url: str, asked: str, reply: Reply) -> str | None:
    """Where the archive itself redirects for the very same capture, as it does to respell a URL."""
    if reply.header("memento-datetime") or not 300 <= reply.status < 400:
        return None
    onward = urls.join(asked, _location(reply)) or ""
    was, now = _IN_ARCHIVE.search(asked), _IN_ARCHIVE.search(onward)
    is_same_time = was and now and onward[: now.end(1)] == asked[: was.end(1)]
    return onward if is_same_time and is_same_page(url, _archived_url(onward) or "") else None


def read_replay(url: str, capture: Capture, asked: str, reply: Reply) -> Replay:
    """`reply` came from `asked`, the raw form of a capture of `url`."""
    played = _played_at(reply)
    if played is None:
        return Replay(ReplayKind.NOTHING if _is_refusal(asked, reply) else ReplayKind.UNCLEAR)
    if capture.status != REVISIT and abs(played - capture.date) > dt.timedelta(days=1):
        return Replay(ReplayKind.NOTHING)  # The archive substituted another capture, which is judged separately.
    if not all(is_same_page(url, original) for original in _played_urls(asked, reply)):
        return Replay(ReplayKind.NOTHING)
    if 300 <= reply.status < 400 and (location := _live_address(url, asked, _location(reply))):
        shown = ReplayKind.MOVED if reply.status in PERMANENT else ReplayKind.REDIRECTED
        return Replay(shown, location=location, private=reply.private)
    if reply.status not in (200, 404, 410) or (reply.status == 200 and not reply.body.strip()):
        return Replay(ReplayKind.NOTHING)
    if not reply.is_html or not (reply.media_type or reply.body.lstrip().startswith(b"<")):
        return Replay(ReplayKind.FILE if reply.status == 200 else ReplayKind.GONE)
    return _read_html(url, reply)


def _read_html(url: str, reply: Reply) -> Replay:
    """A live host can be probed and a past one cannot, so wording must decide whether a 200 is the real page."""
    page = read_page(reply.body, reply.charset, reply.media_type, with_main=True)
    reason = judge(Observation(url, FinalResponse(url, "GET", reply, page=page))).reason
    if reason not in (Reason.OK, Reason.SCRIPT_ONLY):
        return Replay(ReplayKind.GONE if reason in _GONE else ReplayKind.NOTHING)
    if is_titled_missing(page):
        return Replay(ReplayKind.GONE)
    if page.refresh:
        location = urls.join(url, page.refresh[1][: urls.MAX_URL_LENGTH]) or ""
        is_web = urls.has_web_scheme(location)
        return Replay(ReplayKind.REDIRECTED, location=location) if is_web else Replay(ReplayKind.NOTHING)
    # The text of a page with large inline scripts or styles may begin after the part that was read.
    if (page.is_blank and not reply.cut_off) or _is_closed(url, page):
        return Replay(ReplayKind.NOTHING)
    if _is_soft_404(url, page):
        return Replay(ReplayKind.GONE)
    return Replay(ReplayKind.PAGE, (page.title or page.heading)[:200], main=page.main)


def _is_refusal(asked: str, reply: Reply) -> bool:
    """Whether the archive says that it will not play this capture, or offers another in its place.

    A firewall's 403, or a redirect to a page about maintenance, says nothing about the capture.
    """
    if 300 <= reply.status < 400:
        return _IN_ARCHIVE.search(urls.join(asked, _location(reply)) or "") is not None and bool(_location(reply))
    cause = (reply.header("x-archive-wayback-runtime-error") or "").encode()
    return reply.status == 451 or _NOTICE.search(cause + reply.body) is not None


def _is_closed(url: str, page: Page) -> bool:
    """Whether the page only says that the site is out of order, or asks the reader to sign in."""
    names = _names(page)
    if any(_OUT_OF_ORDER.fullmatch(name) for name in names) and page.has_fewer_words_than(300):
        return True
    return bool(page.password_field and _SIGN_IN.search(" ".join(names)) and not _SIGN_IN.search(url))


def _is_soft_404(url: str, page: Page) -> bool:
    if _ABOUT_ERRORS.search(unquote(urls.target_of(url))):
        return False
    has_an_article = sum(words for words in map(count_words, page.blocks) if words >= 30) >= 200
    if has_an_article:
        return False
    if any(says_missing(name) and count_words(name) <= 8 for name in _names(page)):
        return True
    is_bare = page.has_fewer_words_than(30)
    return any(
        count_words(block) < 30 and says_missing(block) and (is_bare or _APOLOGY.search(block)) for block in page.blocks
    )


def _names(page: Page) -> list[str]:
    return [*re.split(r" [|·•:–—›»-] ", page.title[:200]), page.heading[:200]]


def _played_at(reply: Reply) -> dt.datetime | None:
    try:
        date = parsedate_to_datetime(reply.header("memento-datetime") or "")
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=dt.UTC)


def _played_urls(asked: str, reply: Reply) -> list[str]:
    """What the archive says that it played, which may be a capture of a URL in another letter case."""
    originals = [_ascii(found) for line in reply.headers("link") for found in _ORIGINAL.findall(line)]
    places = (urls.join(asked, _ascii(line)) for line in reply.headers("content-location") if _IN_ARCHIVE.search(line))
    return originals + [original for place in places if (original := _archived_url(place or ""))]


def _location(reply: Reply) -> str:
    return _ascii(reply.header("location") or "")


def _ascii(header: str) -> str:
    return quote(header, "".join(map(chr, range(0x20, 0x7F))), "latin-1")[: urls.MAX_URL_LENGTH]


def _archived_url(address: str) -> str | None:
    """The URL that an address in an archive is a capture of."""
    inside = _IN_ARCHIVE.search(address)
    return urls.serialise(f"{inside[2]}://{inside[3]}") if inside else None


def _live_address(url: str, asked: str, location: str) -> str | None:
    """Wayback points a recorded redirect into itself, and pywb leaves it as the site sent it."""
    live = location and (_archived_url(urls.join(asked, location) or "") or urls.join(url, location))
    return live if live and urls.has_web_scheme(live) else None
