"""Sites whose pages mislead a checker, and where to ask instead. One row of `QUIRKS` each."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self
from urllib.parse import quote

from msgspec import structs

from mendlink.extract.decoding import decode
from mendlink.judge.check import CheckContext, CheckRequest, CheckResult, check_url, fetch_with_retries
from mendlink.judge.exchange import ANY_TYPE, PAGE_BYTES, Request, Steps
from mendlink.judge.host import HostState
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Reason


class Quirk(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    check: Callable[[re.Match[str], CheckRequest, HostState, CheckContext], Steps[CheckResult]]


def _youtube(found: re.Match[str], check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    watch = quote(f"https://www.youtube.com/watch?v={found[1]}", safe="")
    response, finding = yield from fetch_with_retries(
        Request(f"https://www.youtube.com/oembed?format=json&url={watch}"), host, context
    )
    if finding.reason is not Reason.BOT_WALL:
        # The refusal has been seen to come with status 200.
        match 403 if response.reply.body.strip() == b"Forbidden" else response.reply.status:
            case 401:  # The owner only forbids embedding.
                finding = response.finding(Reason.OK)
            case 403:
                finding = response.finding(Reason.LOGIN_WALL, "YouTube says that the video is private.")
            case 400 | 404:
                finding = response.finding(Reason.VIDEO_REMOVED, "YouTube has no such video, though its page says 200.")
    return CheckResult(structs.replace(finding, redirects=()))


def _vimeo(found: re.Match[str], check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    """Its oEmbed alone is no evidence: it may know a video whose page is 404, and not a private one that plays."""
    _, finding = yield from fetch_with_retries(Request(check.url, "HEAD"), host, context)
    is_missing = finding.reason in (Reason.NOT_FOUND, Reason.GONE)
    if not is_missing and finding.reason not in (Reason.OK, Reason.SCRIPT_ONLY):
        return CheckResult(finding)
    # The link goes as it is: an unlisted video is found only with the hash that it carries.
    request = Request(f"https://vimeo.com/api/oembed.json?url={quote(check.url, safe='')}")
    _, oembed = yield from fetch_with_retries(request, host, context)
    if oembed.reason is Reason.NOT_FOUND and is_missing:
        finding = structs.replace(finding, reason=Reason.VIDEO_REMOVED, detail="Vimeo has no such public video.")
    elif oembed.reason is Reason.NOT_FOUND:
        detail = "The page is there, but Vimeo knows no such public video; it may be private or removed."
        finding = structs.replace(finding, reason=Reason.POSSIBLE_SOFT_404, detail=detail)
    elif oembed.reason is Reason.OK and not is_missing:
        finding = structs.replace(finding, reason=Reason.OK, detail="")
    return CheckResult(finding)


def _github(found: re.Match[str], check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    repository, rest = found[1].removesuffix(".git"), found[2] or ""
    if check.anchors and (file := re.fullmatch(r"/blob/([^?]+\.(?:md|markdown))", rest, re.IGNORECASE)):
        raw = yield from _github_markdown(f"https://raw.githubusercontent.com/{repository}/{file[1]}", host, context)
        if raw:
            return raw
    is_root = rest in ("", "/") and not check.anchors and not check.body
    if context.github_token and is_root and (known := (yield from _github_repository(repository, host, context))):
        return known
    seen = yield from check_url(check, host, context)
    if seen.finding.reason is Reason.NOT_FOUND and _FOR_COLLABORATORS.match(rest):
        _, home = yield from fetch_with_retries(Request(f"https://github.com/{repository}", "HEAD"), host, context)
        if home.reason is not Reason.NOT_FOUND:
            detail = "GitHub shows this page only to the repository's collaborators."
            return CheckResult(structs.replace(seen.finding, reason=Reason.LOGIN_WALL, detail=detail))
    if context.github_token and not is_root and seen.finding.reason is Reason.NOT_FOUND:
        known = yield from _github_repository(repository, host, context)
        if known and known.response and re.search(rb'"private":\s*true', known.response.reply.body):
            detail = "The repository is private, and its pages are shown only to those who sign in."
            return CheckResult(structs.replace(seen.finding, reason=Reason.LOGIN_WALL, detail=detail))
    if seen.ids is None or seen.response is None:
        return seen
    # A rendered file reaches the browser inside JSON, and comments and diffs are fetched by scripts.
    embedded = re.findall(rb'user-content-[^"\\\s<>]+', seen.response.reply.body)
    ids = {*seen.ids, *(decode(name).text for name in embedded), "readme"}
    rendered = embedded and re.fullmatch(r"/?|/(?:blob|tree|wiki)(?:/.*)?|/?\?.*", rest)
    return structs.replace(
        seen, ids=_AnyCase(ids), unseen_because=seen.unseen_because if rendered else "GitHub adds anchors by script"
    )


def _github_other(_: re.Match[str], check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    """Profiles and gists show rendered Markdown too."""
    seen = yield from check_url(check, host, context)
    return seen if seen.ids is None else structs.replace(seen, ids=_AnyCase(seen.ids))


def _github_markdown(raw_url: str, host: HostState, context: CheckContext) -> Steps[CheckResult | None]:
    from mendlink.extract.readers.markdown import extract_markdown
    from mendlink.extract.slugs import github_anchors

    request = Request(raw_url, headers=_github_headers(context), limit=PAGE_BYTES, other_types=ANY_TYPE)
    response, finding = yield from fetch_with_retries(request, host, context)
    if finding.reason is not Reason.OK or response.reply.cut_off:
        return None
    content = extract_markdown(decode(response.reply.body).text, raw_url)
    return CheckResult(structs.replace(finding, redirects=()), _AnyCase({*github_anchors(content), "readme"}))


def _github_repository(repository: str, host: HostState, context: CheckContext) -> Steps[CheckResult | None]:
    """What the API says, if it is to be believed; a bad token or a spent quota leaves it to the page."""
    request = Request(
        f"https://api.github.com/repos/{repository}", headers=_github_headers(context), other_types=ANY_TYPE
    )
    response, finding = yield from fetch_with_retries(request, host, context)
    if finding.reason is Reason.NOT_FOUND:
        finding = response.finding(Reason.NOT_FOUND, "GitHub has no such repository, or hides it from GITHUB_TOKEN.")
    elif finding.reason is not Reason.OK:
        return None
    return CheckResult(structs.replace(finding, redirects=()), response=response)


def _github_headers(context: CheckContext) -> tuple[str, ...]:
    return (f"Authorization: Bearer {context.github_token}",) if context.github_token else ()


class _AnyCase(frozenset[str]):
    """GitHub puts a document's ids into lower case, and its script does the same to the fragment."""

    def __new__(cls, ids: Iterable[str]) -> Self:
        return super().__new__(cls, map(str.lower, ids))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())


_FOR_COLLABORATORS = lazy_regex(r"/(?:stargazers|watchers)(?:[/?]|$)")  # Others get 404, since July 2026.
_NOT_AN_OWNER = "about|advisories|apps|collections|enterprise|features|login|marketplace|orgs|security|settings|site"
_NOT_AN_OWNER += (
    "|sponsors|topics|trending|users|user-attachments|contact|solutions|resources|customer-stories|codespaces"
)
QUIRKS = (
    Quirk(
        "YouTube",
        lazy_regex(
            r"https?://(?:(?:www\.|m\.)?youtube(?:-nocookie)?\.com/(?:watch/?\?(?:.*&)?v=|embed/|shorts/|live/|v/)"
            r"|youtu\.be/)(?!videoseries|live_stream)([\w-]+)"
        ),
        _youtube,
    ),
    Quirk("Vimeo", lazy_regex(r"https?://(?:(?:www\.)?vimeo\.com|player\.vimeo\.com/video)/\d+(?:[/?]|$)"), _vimeo),
    Quirk(
        "GitHub",
        lazy_regex(rf"https?://(?:www\.)?github\.com/(?!(?:{_NOT_AN_OWNER})/)([\w-]+/[\w.-]+)([/?].*)?$"),
        _github,
    ),
    Quirk("GitHub's other pages", lazy_regex(r"https?://(?:www\.|gist\.)?github\.com/"), _github_other),
)
_ANY = lazy_regex("|".join(quirk.pattern.pattern for quirk in QUIRKS))


def steps_for(check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    """The way to check this URL: its site's own, else the usual one."""
    if _ANY.match(check.url):
        for quirk in QUIRKS:
            if found := quirk.pattern.match(check.url):
                return quirk.check(found, check, host, context)
    return check_url(check, host, context)
