"""What a page in the browser may ask for, and which of that it cannot do without."""

import re

import msgspec

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.exchange import Reply
from mendlink.judge.walls import is_challenge, wall_of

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


def is_needed(url: str, kind: str, method: str, page_url: str) -> bool:
    """Whether the page may look missing only for the lack of this. `kind` is Playwright's type of resource."""
    if not urls.has_web_scheme(url) or kind not in ("xhr", "fetch", "eventsource", "script"):
        return False
    if method == "GET" and urls.site_of(url) == urls.site_of(page_url):
        return True
    return kind != "script" and not _STATISTICS.search(url.partition("?")[0])


def is_withheld(status: int) -> bool:
    """Unlike a 404, these do not say that a page's data is missing."""
    return status >= 400 and status not in (400, 404, 410, 422)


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
