"""What a page in the browser may ask for, and which of that it cannot do without."""

import re
from enum import Enum, auto

import msgspec

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.exchange import Reply
from mendlink.judge.walls import is_challenge, wall_of
from mendlink.urls.routes import with_route_as_path

_NEEDED_TO_DRAW = frozenset({"Document", "Script", "Stylesheet", "XHR", "Fetch", "Preflight"})
_WORKER = re.compile(r"\.(?:[cm]?js|wasm)$")  # Chromium gives their requests the type "Other", as it does an icon's.
_CHALLENGE_SCRIPT = re.compile(
    r"(?i)captcha|turnstile|/challenge-platform/|//challenges\.|awswaf\.com|\.within\.website/"
)
_STATISTICS = re.compile(
    r"(?i)analytics|telemetry|sentry|doubleclick|datadog|\b(?:collect|track(?:ing)?|beacon|rum|metrics|stats?|vitals|pixel"
    r"|matomo|piwik|plausible|posthog|segment|amplitude|mixpanel|hotjar|clarity|ads?|logs?)\b|/api/event$"
)
_GRAPHQL_QUERY = re.compile(r"\s*(?:query\b|fragment\b|\{)")
_GRAPHQL_CHANGE = re.compile(r"\b(?:mutation|subscription)\b")


class Need(Enum):
    """Whether a page may look missing only for the lack of something."""

    NEEDED = auto()
    PERHAPS = auto()


def may_be_sent(url: str, kind: str, method: str, body: str) -> bool:
    """`kind` is Chromium's type of resource. Only what reads is sent, and of POSTs only GraphQL's queries show that."""
    if kind not in _NEEDED_TO_DRAW and not (kind == "Other" and _WORKER.search(urls.path_of(url))):
        return False
    if kind != "Document" and _CHALLENGE_SCRIPT.search(url.partition("?")[0]):
        return False
    return method in ("GET", "HEAD", "OPTIONS") or (method == "POST" and kind != "Document" and _only_queries(body))


def may_run_scripts(reply: Reply, page: Page) -> bool:
    """A challenge would solve itself, and an unknown one may hide behind any refusal. Static hosts serve an
    application's routes with status 404."""
    is_shown = reply.status in (200, 203, 404, 410) and "attachment" not in (reply.header("content-disposition") or "")
    return is_shown and not wall_of(reply, page) and not is_challenge(page)


def need_of(url: str, kind: str, method: str, page_url: str) -> Need | None:
    """`kind` is Playwright's type of resource, or `frame`."""
    if not urls.has_web_scheme(url) or kind not in ("xhr", "fetch", "eventsource", "script", "frame"):
        return None
    if kind != "frame" and method == "GET" and urls.site_of(url) == urls.site_of(page_url):
        return Need.NEEDED
    if _STATISTICS.search(url.partition("?")[0]):
        return None
    return Need.PERHAPS if kind in ("script", "frame") else Need.NEEDED


def need_when_answered(status: int, url: str, page_url: str) -> Need | None:
    """What a page lacks after this answer to a request that it needed. Unlike a refusal, a 404 is an answer."""
    if status < 400 or status in (400, 404, 410, 422):
        return None
    # Applications ask who is signed in, and carry on if nobody is.
    name = urls.path_of(with_route_as_path(page_url)).rstrip("/").rpartition("/")[2]
    return Need.PERHAPS if status in (401, 403) and name not in url else Need.NEEDED


def _only_queries(body: str) -> bool:
    try:
        sent = msgspec.json.decode(body)
    except (msgspec.DecodeError, RecursionError):
        return False
    queries = [
        each.get("query") if isinstance(each, dict) else None for each in (sent if isinstance(sent, list) else [sent])
    ]
    return bool(queries) and all(
        isinstance(query, str) and _GRAPHQL_QUERY.match(query) and not _GRAPHQL_CHANGE.search(query)
        for query in queries
    )
