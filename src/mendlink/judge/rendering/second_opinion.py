"""One URL, checked with plain requests and then, where they leave a doubt, in a browser."""

from functools import partial

from msgspec import structs

from mendlink import urls
from mendlink.judge.check import CheckContext, CheckRequest, CheckResult, with_ids
from mendlink.judge.exchange import Once, Steps
from mendlink.judge.host import HostState
from mendlink.judge.quirks import steps_for
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.rendering.doubts import BEFORE_CONNECTING, is_in_doubt
from mendlink.judge.rendering.drawn_page import DrawnPage, draw
from mendlink.judge.rendering.view import BrowserView
from mendlink.judge.rendering.weighing import weigh
from mendlink.judge.soft404.probes import Prober
from mendlink.model import Finding, Reason, Verdict
from mendlink.urls.fragments import anchor_of, has_anchor
from mendlink.urls.routes import route_prefix

_NO_ANCHOR = (Reason.MISSING_ANCHOR, Reason.UNSEEN_ANCHOR)


def check_with_browser(check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    url, is_fragment, _ = check.url.partition("#")
    if not is_fragment:
        return (yield from _check_page(check, host, context))
    page = CheckRequest(url, check.trusted)
    base: CheckResult = check.base or (yield Once(("base", url), partial(_check_page, page, host, context)))
    return (yield from (_check_route if route_prefix(check.url) else _check_anchor)(check, base, context))


def _check_page(check: CheckRequest, host: HostState, context: CheckContext) -> Steps[CheckResult]:
    settings = context.settings
    plain = yield from steps_for(check, host, context)
    finding, response = plain.finding, plain.response
    if response is None:
        return plain
    page = response.page
    scripts, is_docsify = bool(page and page.scripts and response.succeeded), bool(page and page.is_docsify)
    result = structs.replace(plain, response=response if check.body else None, scripts=scripts, is_docsify=is_docsify)
    for_links = check.body and settings.render == "all" and scripts and finding.basis is None
    if not for_links and not (yield from _needs_browser(check, finding, response, host, context)):
        return structs.replace(result, finding=_as_seen_before(finding, check.previous))
    check = structs.replace(check, body=check.body and settings.render == "all")
    seen = yield from draw(check, context, signed_in=plain.signed_in, probe=finding.reason is not Reason.OK)
    finding = weigh(finding, seen)
    if seen.unsettled or finding.reason is not Reason.OK or seen.finding.reason is not Reason.OK:
        return structs.replace(result, finding=finding, ids=result.ids if finding.reason is Reason.OK else None)
    drawn = _with_drawn_ids(finding, seen, is_docsify=is_docsify)
    return drawn if check.body else structs.replace(drawn, response=result.response)


def _needs_browser(
    check: CheckRequest, finding: Finding, response: FinalResponse, host: HostState, context: CheckContext
) -> Steps[bool]:
    if is_in_doubt(finding, response):
        return True
    if finding.basis is None or finding.reason in BEFORE_CONNECTING:
        return False
    if context.settings.leads_to_mending:
        return not _has_been_seen(finding, check.previous)
    if finding.reason is not Reason.NOT_FOUND:
        return False
    # Some hosts answer 404 to all but browsers. One look at the home page tells.
    prober, origin = Prober(host, check.trusted, context.settings, "GET", False), urls.origin_of(response.url)
    if (yield from prober.home(origin)).reply.status != 404:
        return False
    return (yield from structs.replace(prober, load=BrowserView()).home(origin)).succeeded


def _has_been_seen(finding: Finding, previous: Finding | None) -> bool:
    return previous is not None and previous.rendered and previous.reason is finding.reason and bool(finding.basis)


def _as_seen_before(finding: Finding, previous: Finding | None) -> Finding:
    """A browser is asked when a link begins to fail, and not again while it fails in the same way."""
    if previous is None or not _has_been_seen(finding, previous):
        return finding
    return structs.replace(finding, rendered=True, second_sign=finding.second_sign or previous.second_sign)


def _check_route(check: CheckRequest, base: CheckResult, context: CheckContext) -> Steps[CheckResult]:
    seen = yield from draw(check, context, signed_in=base.signed_in)
    finding = weigh(Finding(Reason.SCRIPT_ONLY, "Only a script knows this route.", base.finding.status), seen)
    if finding.reason is not Reason.OK:
        return CheckResult(finding)
    return _with_drawn_ids(finding, seen, is_docsify=base.is_docsify)


def _check_anchor(check: CheckRequest, base: CheckResult, context: CheckContext) -> Steps[CheckResult]:
    """A script may add the anchor to every page, or only when it is asked for, or act on it without any id."""
    url, _, fragment = check.url.partition("#")
    anchor = anchor_of(fragment) or ""
    if base.drawn_text is None:
        base = yield Once(("drawn", url), partial(_draw_for_anchors, url, check.trusted, base, context))
    finding = structs.replace(base.finding_for(anchor), rendered=True)
    if finding.reason not in _NO_ANCHOR or base.drawn_text is None:
        return CheckResult(finding)
    seen = yield from draw(check, context, signed_in=base.signed_in, probe=False)
    page = seen.response.page
    if page and has_anchor(page.ids, anchor):
        return CheckResult(base.finding)
    if seen.unsettled or seen.drawing.is_scrolled or seen.text_checksum != base.drawn_text:
        doubt = seen.unsettled or "a browser scrolls or draws the page in another way for it, so a script may handle it"
        finding = structs.replace(base, unseen_because=doubt).finding_for(anchor)
    return CheckResult(structs.replace(finding, screenshot=seen.drawing.screenshot))


def _draw_for_anchors(url: str, trusted: bool, plain: CheckResult, context: CheckContext) -> Steps[CheckResult]:
    seen = yield from draw(CheckRequest(url, trusted), context, signed_in=plain.signed_in, probe=False)
    if seen.finding.reason is Reason.OUR_FAULT:
        return CheckResult(seen.finding)
    if seen.unsettled or seen.finding.verdict is not Verdict.OK:
        why = seen.unsettled or seen.finding.reason.label
        return structs.replace(plain, unseen_because=f"a browser could not draw the page ({why})")
    return _with_drawn_ids(structs.replace(plain.finding, rendered=True), seen, keeps_page=False)


def _with_drawn_ids(
    finding: Finding, seen: DrawnPage, *, is_docsify: bool = False, keeps_page: bool = True
) -> CheckResult:
    result, lacks = with_ids(seen.response, finding), seen.drawing.lacks
    return structs.replace(
        result,
        unseen_because=f"in a browser, the page did not get {lacks}" if lacks else result.unseen_because,
        response=result.response if keeps_page else None,
        signed_in=seen.signed_in,
        scripts=True,
        is_docsify=is_docsify,
        drawn_text=seen.text_checksum,
    )
