"""One more question to a host, where its answer decides what a failure rests on. Each is asked once a host."""

from msgspec import structs

from mendlink import urls
from mendlink.judge.detectors import judge
from mendlink.judge.detectors.default_page import may_be_a_post
from mendlink.judge.detectors.parked import is_domain_market
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Steps
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.probes import Prober
from mendlink.judge.url_pattern import UrlPattern
from mendlink.model import Basis, Finding, Reason


def with_rest_of_host(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    origin = urls.origin_of(response.url)
    if finding.reason is Reason.PARKED:
        return (yield from _parked(url, response, finding, prober))
    if finding.reason is Reason.DEFAULT_PAGE:
        # Beside a living home page it is a post that is named after the default page.
        home = None if sections.is_home(response.url) else (yield from prober.whole_page(origin + "/"))
        is_a_post = home and judge(Observation(origin + "/", home)).reason is Reason.OK
        return response.finding(Reason.OK) if is_a_post and may_be_a_post(url, response) else finding
    if finding.reason is Reason.TLS_UNTRUSTED:
        return structs.replace(finding, issuer=response.reply.issuer)
    # Some hosts answer every request of a checker with a server error.
    is_alone = not sections.is_home(response.url) and (yield from prober.home(origin)).succeeded
    return structs.replace(finding, rests_on=Basis.PROOF) if is_alone else finding


def _parked(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    """A domain is parked as a whole, so a page that only speaks of it is known by the living site around it."""
    is_sent_to_market = is_domain_market(response.url)
    page = url if is_sent_to_market else response.url
    origin, is_home = urls.origin_of(page), sections.is_home(page)
    other = yield from prober.whole_page(UrlPattern(origin, "/{}").made_up(1)[0] if is_home else origin + "/")
    reason = judge(Observation(origin + "/", other)).reason
    if reason is Reason.PARKED:
        which = "A made-up address" if is_home else "The home page"
        return structs.replace(finding, second_sign=f"{which} is parked too.")
    return response.finding(Reason.OK) if reason is Reason.OK and not is_home and not is_sent_to_market else finding
