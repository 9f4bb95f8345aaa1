"""The verdict on a page as a browser draws it."""

import re
import zlib

from msgspec import Struct, structs

from mendlink import urls
from mendlink.judge.actions.sign_in import SignIn
from mendlink.judge.actions.turned_away import may_be_walled
from mendlink.judge.check import CheckContext, CheckRequest
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation, finding_of
from mendlink.judge.exchange import Drawing, Render, Request, Steps
from mendlink.judge.host import HostState
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.rendering.view import BrowserView
from mendlink.judge.soft404.detector import Soft404Detector
from mendlink.judge.soft404.probes import Prober
from mendlink.judge.walls import is_challenge
from mendlink.model import Finding, Reason
from mendlink.urls.routes import route_prefix, with_route_as_path


class DrawnPage(Struct, frozen=True):
    """`unsettled` says why the `finding` is not to be believed, if it is not."""

    finding: Finding
    response: FinalResponse
    drawing: Drawing
    signed_in: bool
    unsettled: str = ""

    @property
    def text_checksum(self) -> int | None:
        """Without digits, since clocks and counters differ between any two loads."""
        page = self.response.page
        return zlib.crc32(re.sub(r"\d", "", "\n".join(page.blocks)).encode()) if page and page.rendered else None


def draw(check: CheckRequest, context: CheckContext, *, signed_in: bool, probe: bool = True) -> Steps[DrawnPage]:
    """Without `probe`, made-up routes are asked for only if a script sends the reader on."""
    seen = yield from _draw(check, context, signed_in, probe)
    may_sign_in = not signed_in and context.sign_in(with_route_as_path(check.url)) is SignIn.IF_WALLED
    if may_sign_in and may_be_walled(with_route_as_path(check.url), seen.finding, seen.response):
        return (yield from _draw(check, context, True, probe))
    return seen


def _draw(check: CheckRequest, context: CheckContext, signed_in: bool, probe: bool) -> Steps[DrawnPage]:
    view, url = BrowserView(route_prefix(check.url)), with_route_as_path(check.url).partition("#")[0]
    request = Request(url, "GET", check.trusted, signed_in=signed_in, with_links=check.body, with_text=check.with_text)
    drawing: Drawing = yield Render(structs.replace(request, url=check.url), context.settings.keeps_screenshots)
    response = view.response_of(drawing, request)
    finding = judge(Observation(url, response, context.accepted(response.url)))
    page, unsettled = response.page, drawing.unsettled
    if page and is_challenge(page) and finding.reason is not Reason.BOT_WALL:
        finding = response.finding(Reason.BOT_WALL, "It asks for proof of being no robot; a reader may well get in.")
    elif finding.reason is Reason.SCRIPT_ONLY:
        unsettled = unsettled or "the page stays empty"
    elif finding.reason is Reason.OK and page and not unsettled:
        is_status_unclear = response.reply.status != drawing.reply.status
        if is_status_unclear or (context.settings.soft_404 and (probe or response.redirects)):
            host = context.hosts_in_browser.setdefault((view, urls.origin_of(url), signed_in), HostState())
            prober = Prober(host, check.trusted, context.settings, "GET", signed_in, view)
            finding = yield from _unless_not_found_view(url, response, finding, prober)
    if finding.reason is Reason.SOFT_404 and drawing.data_is_missing and not finding.second_sign:
        finding = structs.replace(finding, second_sign="The page's request for its data is answered with 404.")
    lacks = drawing.lacks or ("" if finding.second_sign else drawing.may_lack)
    if lacks and (finding.reason in (Reason.SOFT_404, Reason.POSSIBLE_SOFT_404) or unsettled):
        unsettled = f"the page did not get {lacks}"
    if view.prefix:
        finding, response = _with_real_addresses(finding, response, view, drawing)
    return DrawnPage(finding, response, drawing, signed_in, unsettled)


def _unless_not_found_view(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    detector = Soft404Detector(url, prober)
    yield from detector.needs_page(response)
    evidence = yield from detector.decide(response)
    return finding_of(evidence, response) if evidence else finding


def _with_real_addresses(
    finding: Finding, response: FinalResponse, view: BrowserView, drawing: Drawing
) -> tuple[Finding, FinalResponse]:
    """The detectors have seen routes as paths."""
    hops, detail = drawing.redirects if response.redirects else (), finding.detail
    if hops:
        detail = detail.replace(response.redirects[-1].url, hops[-1].url)
    url = view.address_of(response.url) if route_prefix(drawing.url) == view.prefix else response.url
    return structs.replace(finding, detail=detail, redirects=hops), structs.replace(response, url=url, redirects=hops)
