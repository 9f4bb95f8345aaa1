"""Which findings a browser could settle."""

from mendlink import urls
from mendlink.judge.mending import FailureEvidence
from mendlink.judge.redirects import FinalResponse
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Basis, Finding, Reason
from mendlink.urls.media import may_be_a_page
from mendlink.urls.routes import route_page

# These fail before a byte is sent. The browser connects by our resolver and sockets, and would only repeat them.
BEFORE_CONNECTING = (Reason.DNS, Reason.REFUSED)

_UNDECIDED = (Reason.SCRIPT_ONLY, Reason.UNSEEN_ANCHOR, Reason.POSSIBLE_SOFT_404)
_STUB_WORDS = 60
_SETS_LOCATION = lazy_regex(rb"\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign|reload)\s*\(")


def browser_could_settle(url: str, found: FailureEvidence) -> bool:
    """As far as a link's finding tells."""
    if not urls.is_web(url):
        return False
    is_unseen_route = found.reason is Reason.OK and route_page(url) is not None
    return is_unseen_route or found.reason in _UNDECIDED or _may_fail_only_us(found)


def is_in_doubt(finding: Finding, response: FinalResponse) -> bool:
    page = response.page
    if _may_fail_only_us(finding):
        return True
    if page is None or not page.scripts:
        return False
    if finding.reason is Reason.SOFT_404:  # It may be a gate that a script opens.
        is_like_a_gate = bool(response.redirects) or page.has_fewer_words_than(_STUB_WORDS)
        return is_like_a_gate and not finding.second_sign and may_be_a_page(response.url)
    if finding.reason is Reason.NOT_FOUND and page.script_only:
        return may_be_a_page(response.url)
    may_redirect = page.has_fewer_words_than(_STUB_WORDS) and _SETS_LOCATION.search(response.reply.body) is not None
    return finding.reason in _UNDECIDED or (finding.reason is Reason.OK and may_redirect)


def _may_fail_only_us(found: FailureEvidence) -> bool:
    return found.basis is Basis.VANTAGE and found.reason not in BEFORE_CONNECTING
