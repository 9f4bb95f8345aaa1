"""One URL, from its first request to its verdict."""

from collections.abc import Callable, Container, Set
from urllib.parse import unquote

from msgspec import Struct, structs

from mendlink.judge import siblings, statuses
from mendlink.judge.anchors import has_anchor
from mendlink.judge.exchange import GLANCE_BYTES, PAGE_BYTES, Pause, Reply, Request, Steps
from mendlink.judge.host import Host
from mendlink.judge.probes import Prober
from mendlink.judge.redirects import Arrival, follow
from mendlink.judge.second_look import with_rest_of_host
from mendlink.judge.sign_in import NOT_SIGNED_IN, SignIn, may_be_walled
from mendlink.judge.soft404 import Inquiry
from mendlink.judge.walls import looks_like_sign_in
from mendlink.model import Finding, Reason, Verdict
from mendlink.settings.check import CheckSettings

STUB_BYTES = 1024

# An empty shell is only condemned on proof that it is the site's error page.
_SEEMS_THERE = (Reason.OK, Reason.SCRIPT_ONLY)
_NEED_A_SECOND_LOOK = (Reason.PARKED, Reason.SERVER_ERROR, Reason.TLS_UNTRUSTED)


class Ask(Struct, gc=False):
    """A URL without its fragment, and what is wanted of it.

    `anchors` asks for its ids, and `body` for the whole page or stylesheet.
    """

    url: str
    trusted: bool
    anchors: bool = False
    body: bool = False


class Visit(Struct, frozen=True, gc=False):
    """What was found at a URL. `ids` is None where no fragment can fail. `blind` says why ids may have gone unseen."""

    finding: Finding
    ids: Set[str] | None = None
    blind: str = ""
    arrival: Arrival | None = None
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


class Rules(Struct, frozen=True):
    """What visits need to know beyond their own URL."""

    settings: CheckSettings
    accepted: Callable[[str], Container[int]]
    known: Callable[[str], Reply | None] | None = None
    github_token: str | None = None
    sign_in: Callable[[str], SignIn] = lambda _: SignIn.NO_CREDENTIALS


def visit(ask: Ask, host: Host, rules: Rules) -> Steps[Visit]:
    when = rules.sign_in(ask.url)
    return _look(ask, host, rules) if when is SignIn.NO_CREDENTIALS else _visit_own(ask, host, rules, when)


def _visit_own(ask: Ask, host: Host, rules: Rules, when: SignIn) -> Steps[Visit]:
    """A visitor is not shown the links that act, and could do no harm by following them."""
    if when is not SignIn.AT_ONCE:
        seen = yield from _look(ask, host, structs.replace(rules, known=None), for_walls=True)
        if not may_be_walled(ask.url, seen.finding, seen.arrival):
            return seen
        if when is SignIn.NEVER:
            return seen if seen.finding.verdict is Verdict.SKIPPED else Visit(NOT_SIGNED_IN)
    return structs.replace((yield from _look(ask, host, rules, signed_in=True)), signed_in=True)


def _look(ask: Ask, host: Host, rules: Rules, *, signed_in: bool = False, for_walls: bool = False) -> Steps[Visit]:
    """`for_walls` reads the page in any case, since a sign-in form may come with status 200."""
    settings, url = rules.settings, ask.url
    whole = ask.anchors or ask.body
    at_once = whole or for_walls or (settings.soft_404 and siblings.is_home(url))
    limit = PAGE_BYTES if whole else GLANCE_BYTES
    types = ("text/css",) if ask.body else ()
    last = not settings.soft_404 and not ask.body
    request = Request(
        url, "GET" if at_once else "HEAD", ask.trusted, (), limit, types, not whole, last, signed_in=signed_in
    )
    arrival, finding = yield from persist(request, host, rules)

    if settings.soft_404 and finding.reason in _SEEMS_THERE and arrival.reply.reads_as_page:
        head_failed = not at_once and arrival.method == "GET"
        inquiry = Inquiry(url, Prober(host, ask.trusted, settings, "GET" if head_failed else "HEAD", signed_in))
        if not at_once and arrival.method == "HEAD" and _may_be_hollow(arrival):
            arrival, finding = yield from _read(request, host, rules)
        if finding.reason in _SEEMS_THERE and (yield from inquiry.needs_page(arrival)) and arrival.method == "HEAD":
            arrival, finding = yield from _read(request, host, rules)
        if finding.reason in _SEEMS_THERE:
            fault = yield from inquiry.decide(arrival)
            if fault and (finding.reason is Reason.OK or fault.verdict is Verdict.BROKEN):
                finding = fault
    if finding.reason in _NEED_A_SECOND_LOOK:
        finding = yield from with_rest_of_host(
            url, arrival, finding, Prober(host, ask.trusted, settings, "GET", signed_in)
        )
    if not whole:
        return Visit(finding, arrival=arrival if for_walls else None)
    return _with_ids(arrival, finding)


def persist(request: Request, host: Host, rules: Rules) -> Steps[tuple[Arrival, Finding]]:
    """Asks until the answer can be believed: with GET if HEAD fails, and again while the failure may pass."""
    url, settings, retries = request.url, rules.settings, 0
    while True:
        arrival = yield from follow(request, rules.known)
        finding = statuses.judge(url, arrival, rules.accepted(arrival.url))
        reason = finding.reason
        if reason is Reason.OK or reason is Reason.BLOCKED_ADDRESS or reason is Reason.ACCEPTED_STATUS:
            return arrival, finding
        if request.method == "HEAD" and reason not in (Reason.RATE_LIMITED, Reason.POSSIBLE_ACTION):
            request = structs.replace(request, method="GET")
            continue
        may_pass = (
            reason.verdict is Verdict.UNREACHABLE or reason is Reason.OUR_FAULT or arrival.reply.status in (408, 429)
        )
        if not may_pass or reason is Reason.BOT_WALL or host.given_up:
            return arrival, finding
        if retries == settings.retries:
            host.exhausted += host.setbacks > 0
            return arrival, finding
        yield Pause(settings.retry_wait * 2**retries)
        retries += 1


def _may_be_hollow(arrival: Arrival) -> bool:
    """Tiny HTML may be a stub that redirects, a home page may be parked, and a sign-in page may be a wall."""
    if not arrival.reply.is_html:
        return False
    if 0 < (arrival.reply.length or 0) <= STUB_BYTES or siblings.names_a_picture(arrival.url):
        return True
    return bool(arrival.redirects) and (siblings.is_home(arrival.url) or looks_like_sign_in(arrival.url))


def _read(request: Request, host: Host, rules: Rules) -> Steps[tuple[Arrival, Finding]]:
    """GET overrules HEAD, so no earlier answer may stand in for it."""
    return persist(structs.replace(request, method="GET"), host, structs.replace(rules, known=None))


def _with_ids(arrival: Arrival, finding: Finding) -> Visit:
    page = arrival.page
    if page is None or not arrival.reply.is_html or arrival.own_fragment or finding.reason is not Reason.OK:
        return Visit(finding, arrival=arrival)
    if not arrival.reply.media_type and not arrival.reply.body.lstrip().startswith(b"<"):
        return Visit(finding, arrival=arrival)
    blind = ""
    if arrival.reply.cut_off:
        blind = f"the page was cut off after {len(arrival.reply.body):,} bytes"
    elif page.scripts and (page.empty_app_root or (not page.heading and page.has_fewer_words_than(15))):
        blind = "a script may build the page"
    elif page.refresh:
        blind = "the page sends readers on after a while"
    return Visit(finding, page.ids, blind, arrival)
