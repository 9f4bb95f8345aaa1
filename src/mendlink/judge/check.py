"""One URL, from its first request to its verdict."""

from collections.abc import Callable, Container, Hashable, Set
from urllib.parse import unquote

from msgspec import Struct, structs

from mendlink.extract.page import Page
from mendlink.judge.actions.sign_in import NOT_SIGNED_IN, SignIn
from mendlink.judge.actions.turned_away import may_be_walled
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation, finding_of
from mendlink.judge.exchange import PAGE_BYTES, PREVIEW_BYTES, Pause, Reply, Request, Steps
from mendlink.judge.host import HostState
from mendlink.judge.redirects import FinalResponse, follow
from mendlink.judge.second_look import SECOND_LOOKS
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.detector import Soft404Detector
from mendlink.judge.soft404.probes import Prober
from mendlink.judge.viewers import is_unfilled_viewer
from mendlink.model import Finding, Reason, Verdict
from mendlink.settings.check import CheckSettings
from mendlink.urls.fragments import anchor_of, has_anchor, may_be_for_a_script
from mendlink.urls.routes import route_page, route_prefix
from mendlink.urls.sign_in import looks_like_sign_in

STUB_BYTES = 1024

# An empty shell may be a soft 404 too, if it is the site's error page.
_SEEMS_THERE = (Reason.OK, Reason.SCRIPT_ONLY)


class CheckRequest(Struct, gc=False):
    """A URL without its fragment, and what is wanted of it.

    `anchors` asks for its ids, `body` for the whole page or stylesheet, and `with_text` for a page's opening words.
    `with_main` asks for a page's main content. `previous` is what its last check found. A browser is also asked about
    URLs with a fragment; `base` is then what was found without it.
    """

    url: str
    trusted: bool
    anchors: bool = False
    body: bool = False
    with_text: bool = False
    previous: Finding | None = None
    base: "CheckResult | None" = None
    with_main: bool = False


class CheckResult(Struct, frozen=True, gc=False):
    """What was found at a URL. `ids` is None where no fragment can fail.

    `unseen_because` says why the page may have more ids than were seen. `drawn_text` is a checksum of its
    text, if a browser has drawn it. `page` is there if its main content was asked for, and has been read.
    """

    finding: Finding
    ids: Set[str] | None = None
    unseen_because: str = ""
    response: FinalResponse | None = None
    signed_in: bool = False
    scripts: bool = False
    is_docsify: bool = False
    drawn_text: int | None = None
    page: Page | None = None

    def finding_for(self, anchor: str | None) -> Finding:
        if anchor is None or self.ids is None or has_anchor(self.ids, anchor):
            return self.finding
        name = unquote(anchor)[:200]
        if why := self.unseen_because or (self.scripts and may_be_for_a_script(anchor) and "a script may handle it"):
            detail = f"The page is there, but #{name} was not seen: {why}."
            return structs.replace(self.finding, reason=Reason.UNSEEN_ANCHOR, detail=detail)
        detail = f"The page is there, but has no #{name}."
        return structs.replace(self.finding, reason=Reason.MISSING_ANCHOR, detail=detail)

    def fragment_to_render(self, link: str, settings: CheckSettings) -> str | None:
        """The URL with a fragment that a browser has to load for this link to the page."""
        if settings.render == "never" or "#" not in link or not settings.checks_anchor(link):
            return None
        if route_prefix(link):
            return route_page(link, is_docsify=self.is_docsify)
        return None if self.finding_for(anchor_of(link.partition("#")[2])) is self.finding else link


class CheckContext(Struct, frozen=True):
    """What checks need to know beyond their own URL."""

    settings: CheckSettings
    accepted: Callable[[str], Container[int]]
    known: Callable[[str], Reply | None] | None = None
    github_token: str | None = None
    sign_in: Callable[[str], SignIn] = lambda _: SignIn.NO_CREDENTIALS
    hosts_in_browser: dict[Hashable, HostState] = {}


def check_url(check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    when = context.sign_in(check.url)
    return (
        _check_as(check, host, context)
        if when is SignIn.NO_CREDENTIALS
        else _check_with_credentials(check, host, context, when)
    )


def _check_with_credentials(
    check: CheckRequest, host: HostState, context: CheckContext, when: SignIn
) -> Steps[CheckResult]:
    """A visitor is not shown the links that act, and could do no harm by following them."""
    if when is not SignIn.AT_ONCE:
        seen = yield from _check_as(check, host, structs.replace(context, known=None), signed_in=False)
        if not may_be_walled(check.url, seen.finding, seen.response):
            return seen
        if when is SignIn.NEVER:
            return seen if seen.finding.verdict is Verdict.SKIPPED else CheckResult(NOT_SIGNED_IN)
    return structs.replace((yield from _check_as(check, host, context, signed_in=True)), signed_in=True)


def _check_as(
    check: CheckRequest, host: HostState, context: CheckContext, *, signed_in: bool | None = None
) -> Steps[CheckResult]:
    settings, url, previous = context.settings, check.url, check.previous
    # The caller looks for a sign-in form, which may come with status 200, or for cause to ask a browser.
    returns_page = signed_in is False or settings.render != "never"
    whole = check.anchors or check.body
    # A HEAD that fails is asked again with GET, so a link that failed last time is spared the HEAD.
    needs_body = (
        whole or returns_page or (previous and previous.basis) or (settings.soft_404 and _is_judged_by_text(url))
    )
    request = Request(
        url,
        "GET" if needs_body or check.with_main else "HEAD",
        check.trusted,
        limit=PAGE_BYTES if whole else PREVIEW_BYTES,
        other_types=("text/css",) if check.body else (),
        hurry=not whole,
        last=not settings.soft_404 and not check.body,
        signed_in=signed_in,
        with_links=check.body,
        with_text=check.with_text,
        with_main=check.with_main,
    )
    response, finding = yield from fetch_with_retries(request, host, context, previous)
    if settings.soft_404 and finding.reason in _SEEMS_THERE and response.reply.reads_as_page:
        response, finding = yield from _unless_soft_404(request, response, finding, host, context)
    if confirm_with_host := SECOND_LOOKS.get(finding.reason):
        prober = Prober(host, check.trusted, settings, "GET", signed_in)
        finding = yield from confirm_with_host(url, response, finding, prober)
    result = with_ids(response, finding) if whole else CheckResult(finding, response=response if returns_page else None)
    return structs.replace(result, page=response.page) if check.with_main and _has_content(response) else result


def _has_content(response: FinalResponse) -> bool:
    """A page that broke off early may have shown only its template."""
    reply = response.reply
    return response.succeeded and reply.is_html and (not reply.cut_off or len(reply.body) >= PREVIEW_BYTES)


def _unless_soft_404(
    request: Request, response: FinalResponse, finding: Finding, host: HostState, context: CheckContext
) -> Steps[tuple[FinalResponse, Finding]]:
    head_failed = request.method == "HEAD" and response.method == "GET"
    prober = Prober(host, request.trusted, context.settings, "GET" if head_failed else "HEAD", request.signed_in)
    detector = Soft404Detector(request.url, prober)
    if request.method == response.method == "HEAD" and _may_not_be_the_page(response):
        response, finding = yield from _fetch_page(request, host, context)
    if finding.reason in _SEEMS_THERE and (yield from detector.needs_page(response)) and response.method == "HEAD":
        response, finding = yield from _fetch_page(request, host, context)
    if finding.reason in _SEEMS_THERE:
        evidence = yield from detector.decide(response)
        if evidence and (finding.reason is Reason.OK or evidence.reason.verdict is Verdict.BROKEN):
            finding = finding_of(evidence, response)
    return response, finding


def fetch_with_retries(
    request: Request, host: HostState, context: CheckContext, previous: Finding | None = None
) -> Steps[tuple[FinalResponse, Finding]]:
    """Asks until the answer can be believed: with GET if HEAD fails, and again while the failure may pass."""
    url, settings, retries = request.url, context.settings, 0
    while True:
        response = yield from follow(request, context.known)
        finding = judge(Observation(url, response, context.accepted(response.url), previous))
        reason = finding.reason
        if reason is Reason.OK or reason is Reason.BLOCKED_ADDRESS or reason is Reason.ACCEPTED_STATUS:
            return response, finding
        if request.method == "HEAD" and reason is not Reason.RATE_LIMITED and reason.verdict is not Verdict.SKIPPED:
            request = structs.replace(request, method="GET")
            continue
        may_pass = (
            reason.verdict is Verdict.UNREACHABLE or reason is Reason.OUR_FAULT or response.reply.status in (408, 429)
        )
        if not may_pass or reason is Reason.BOT_WALL or host.given_up:
            return response, finding
        if retries == settings.retries:
            host.failed_links += host.failed_requests > 0
            return response, finding
        yield Pause(settings.wait_before(retries))
        retries += 1


def _is_judged_by_text(url: str) -> bool:
    """A home page may be parked. A probe changes all of a query's values, so it cannot tell that one is missing."""
    return sections.is_home(url) or ("&" in url and sections.query_names_a_page(url))


def _may_not_be_the_page(response: FinalResponse) -> bool:
    """Tiny HTML may be a stub that redirects, a home page may be parked, and a sign-in page may be a wall."""
    if not response.reply.is_html:
        return False
    if 0 < (response.reply.length or 0) <= STUB_BYTES or sections.names_a_picture(response.url):
        return True
    return bool(response.redirects) and (sections.is_home(response.url) or looks_like_sign_in(response.url))


def _fetch_page(request: Request, host: HostState, context: CheckContext) -> Steps[tuple[FinalResponse, Finding]]:
    """GET overrules HEAD, so no earlier answer may stand in for it."""
    return fetch_with_retries(structs.replace(request, method="GET"), host, structs.replace(context, known=None))


def with_ids(response: FinalResponse, finding: Finding) -> CheckResult:
    page = response.page
    if page is None or not response.reply.is_html or response.own_fragment or finding.reason is not Reason.OK:
        return CheckResult(finding, response=response)
    if not response.reply.media_type and not response.reply.body.lstrip().startswith(b"<"):
        return CheckResult(finding, response=response)
    unseen_because = ""
    if response.reply.cut_off or page.cut_off:
        unseen_because = "the page was read only in part"
    elif page.drawn_by_script or page.script_only or (page.scripts and is_unfilled_viewer(response)):
        unseen_because = "a script may build the page"
    elif page.refresh:
        unseen_because = "the page sends readers on after a while"
    return CheckResult(finding, page.ids, unseen_because, response, scripts=page.scripts)
