"""One URL, from its first request to its verdict."""

from collections.abc import Callable, Container, Set
from urllib.parse import unquote

from msgspec import Struct, structs

from mendlink.judge import statuses
from mendlink.judge.actions.sign_in import NOT_SIGNED_IN, SignIn
from mendlink.judge.actions.turned_away import may_be_walled
from mendlink.judge.exchange import GLANCE_BYTES, PAGE_BYTES, Pause, Reply, Request, Steps
from mendlink.judge.host import HostState
from mendlink.judge.redirects import FinalResponse, follow
from mendlink.judge.second_look import with_rest_of_host
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.detector import Soft404Detector
from mendlink.judge.soft404.probes import Prober
from mendlink.model import Finding, Reason, Verdict
from mendlink.settings.check import CheckSettings
from mendlink.urls.fragments import has_anchor
from mendlink.urls.sign_in import looks_like_sign_in

STUB_BYTES = 1024

# An empty shell is only condemned on proof that it is the site's error page.
_SEEMS_THERE = (Reason.OK, Reason.SCRIPT_ONLY)
_NEED_A_SECOND_LOOK = (Reason.PARKED, Reason.SERVER_ERROR, Reason.TLS_UNTRUSTED)


class CheckRequest(Struct, gc=False):
    """A URL without its fragment, and what is wanted of it.

    `anchors` asks for its ids, and `body` for the whole page or stylesheet.
    """

    url: str
    trusted: bool
    anchors: bool = False
    body: bool = False


class CheckResult(Struct, frozen=True, gc=False):
    """What was found at a URL. `ids` is None where no fragment can fail. `blind` says why ids may have gone unseen."""

    finding: Finding
    ids: Set[str] | None = None
    blind: str = ""
    response: FinalResponse | None = None
    signed_in: bool = False

    def finding_for(self, anchor: str | None) -> Finding:
        if anchor is None or self.ids is None or has_anchor(self.ids, anchor):
            return self.finding
        name = unquote(anchor)[:200]
        if self.blind:
            detail = f"The page is there, but #{name} was not seen: {self.blind}."
            return structs.replace(self.finding, reason=Reason.UNSEEN_ANCHOR, detail=detail)
        detail = f"The page is there, but has no #{name}."
        return structs.replace(self.finding, reason=Reason.MISSING_ANCHOR, detail=detail)


class CheckContext(Struct, frozen=True):
    """What visits need to know beyond their own URL."""

    settings: CheckSettings
    accepted: Callable[[str], Container[int]]
    known: Callable[[str], Reply | None] | None = None
    github_token: str | None = None
    sign_in: Callable[[str], SignIn] = lambda _: SignIn.NO_CREDENTIALS


def check_url(check: CheckRequest, host: HostState, rules: CheckContext) -> Steps[CheckResult]:
    when = rules.sign_in(check.url)
    return _look(check, host, rules) if when is SignIn.NO_CREDENTIALS else _visit_own(check, host, rules, when)


def _visit_own(check: CheckRequest, host: HostState, rules: CheckContext, when: SignIn) -> Steps[CheckResult]:
    """A visitor is not shown the links that act, and could do no harm by following them."""
    if when is not SignIn.AT_ONCE:
        seen = yield from _look(check, host, structs.replace(rules, known=None), for_walls=True)
        if not may_be_walled(check.url, seen.finding, seen.response):
            return seen
        if when is SignIn.NEVER:
            return seen if seen.finding.verdict is Verdict.SKIPPED else CheckResult(NOT_SIGNED_IN)
    return structs.replace((yield from _look(check, host, rules, signed_in=True)), signed_in=True)


def _look(
    check: CheckRequest, host: HostState, rules: CheckContext, *, signed_in: bool = False, for_walls: bool = False
) -> Steps[CheckResult]:
    """`for_walls` reads the page in any case, since a sign-in form may come with status 200."""
    settings, url = rules.settings, check.url
    whole = check.anchors or check.body
    at_once = whole or for_walls or (settings.soft_404 and sections.is_home(url))
    limit = PAGE_BYTES if whole else GLANCE_BYTES
    types = ("text/css",) if check.body else ()
    last = not settings.soft_404 and not check.body
    request = Request(
        url, "GET" if at_once else "HEAD", check.trusted, (), limit, types, not whole, last, signed_in=signed_in
    )
    response, finding = yield from fetch_with_retries(request, host, rules)

    if settings.soft_404 and finding.reason in _SEEMS_THERE and response.reply.reads_as_page:
        head_failed = not at_once and response.method == "GET"
        inquiry = Soft404Detector(
            url, Prober(host, check.trusted, settings, "GET" if head_failed else "HEAD", signed_in)
        )
        if not at_once and response.method == "HEAD" and _may_be_hollow(response):
            response, finding = yield from _read(request, host, rules)
        if finding.reason in _SEEMS_THERE and (yield from inquiry.needs_page(response)) and response.method == "HEAD":
            response, finding = yield from _read(request, host, rules)
        if finding.reason in _SEEMS_THERE:
            fault = yield from inquiry.decide(response)
            if fault and (finding.reason is Reason.OK or fault.verdict is Verdict.BROKEN):
                finding = fault
    if finding.reason in _NEED_A_SECOND_LOOK:
        finding = yield from with_rest_of_host(
            url, response, finding, Prober(host, check.trusted, settings, "GET", signed_in)
        )
    if not whole:
        return CheckResult(finding, response=response if for_walls else None)
    return _with_ids(response, finding)


def fetch_with_retries(request: Request, host: HostState, rules: CheckContext) -> Steps[tuple[FinalResponse, Finding]]:
    """Asks until the answer can be believed: with GET if HEAD fails, and again while the failure may pass."""
    url, settings, retries = request.url, rules.settings, 0
    while True:
        response = yield from follow(request, rules.known)
        finding = statuses.judge(url, response, rules.accepted(response.url))
        reason = finding.reason
        if reason is Reason.OK or reason is Reason.BLOCKED_ADDRESS or reason is Reason.ACCEPTED_STATUS:
            return response, finding
        if request.method == "HEAD" and reason not in (Reason.RATE_LIMITED, Reason.POSSIBLE_ACTION):
            request = structs.replace(request, method="GET")
            continue
        may_pass = (
            reason.verdict is Verdict.UNREACHABLE or reason is Reason.OUR_FAULT or response.reply.status in (408, 429)
        )
        if not may_pass or reason is Reason.BOT_WALL or host.given_up:
            return response, finding
        if retries == settings.retries:
            host.exhausted += host.setbacks > 0
            return response, finding
        yield Pause(settings.retry_wait * 2**retries)
        retries += 1


def _may_be_hollow(response: FinalResponse) -> bool:
    """Tiny HTML may be a stub that redirects, a home page may be parked, and a sign-in page may be a wall."""
    if not response.reply.is_html:
        return False
    if 0 < (response.reply.length or 0) <= STUB_BYTES or sections.names_a_picture(response.url):
        return True
    return bool(response.redirects) and (sections.is_home(response.url) or looks_like_sign_in(response.url))


def _read(request: Request, host: HostState, rules: CheckContext) -> Steps[tuple[FinalResponse, Finding]]:
    """GET overrules HEAD, so no earlier answer may stand in for it."""
    return fetch_with_retries(structs.replace(request, method="GET"), host, structs.replace(rules, known=None))


def _with_ids(response: FinalResponse, finding: Finding) -> CheckResult:
    page = response.page
    if page is None or not response.reply.is_html or response.own_fragment or finding.reason is not Reason.OK:
        return CheckResult(finding, response=response)
    if not response.reply.media_type and not response.reply.body.lstrip().startswith(b"<"):
        return CheckResult(finding, response=response)
    blind = ""
    if response.reply.cut_off:
        blind = f"the page was cut off after {len(response.reply.body):,} bytes"
    elif page.scripts and (page.empty_app_root or (not page.heading and page.has_fewer_words_than(15))):
        blind = "a script may build the page"
    elif page.refresh:
        blind = "the page sends readers on after a while"
    return CheckResult(finding, page.ids, blind, response)
