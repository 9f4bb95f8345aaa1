"""One more question to a host, where its answer decides what a failure rests on. Each is asked once a host."""

from msgspec import structs

from mendlink import urls
from mendlink.judge.detectors import judge
from mendlink.judge.detectors.default_page import looks_like_a_post
from mendlink.judge.detectors.parked import is_domain_market
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Steps
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import sections
from mendlink.judge.soft404.probes import Prober
from mendlink.judge.url_pattern import UrlPattern
from mendlink.model import SITE_IS_GONE, Basis, Finding, Reason


def _site_is_gone(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    """If the home page works, this is a post that only has the title of such a page."""
    home_url = urls.origin_of(response.url) + "/"
    home = None if sections.is_home(response.url) else (yield from prober.whole_page(home_url))
    is_a_post = home and judge(Observation(home_url, home)).reason is Reason.OK
    return response.finding(Reason.OK) if is_a_post and looks_like_a_post(url, response) else finding


def _server_error(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    """Some hosts answer every request of a checker with a server error, so it is proof only if the home page works."""
    is_alone = not sections.is_home(response.url) and (yield from prober.home(urls.origin_of(response.url))).succeeded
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


def _script_only(url: str, response: FinalResponse, finding: Finding, prober: Prober) -> Steps[Finding]:
    """Where made-up addresses get a 404, the shell is a page of its own, as it is in a built folder."""
    # Only the script can tell whether a query names something. And `prober.host` knows nothing of other hosts.
    if not prober.settings.soft_404 or "?" in response.url or urls.origin_of(url) != urls.origin_of(response.url):
        return finding
    section, honest = sections.path_section(response.url), prober.host.hard_404_sections
    is_probed = yield from prober.may_probe(section)
    if is_probed:
        yield from prober.probe(section)
    return response.finding(Reason.OK) if (section.pattern in honest if is_probed else honest) else finding


SECOND_LOOKS = dict.fromkeys(SITE_IS_GONE, _site_is_gone) | {
    Reason.PARKED: _parked,
    Reason.SERVER_ERROR: _server_error,
    Reason.SCRIPT_ONLY: _script_only,
}
