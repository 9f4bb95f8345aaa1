"""Whether a visitor was turned away from a page that a member may see."""

from mendlink import urls
from mendlink.judge.actions.action_urls import signs_in
from mendlink.judge.gates import carries_along, is_titled_as_gate
from mendlink.judge.redirects import FinalResponse
from mendlink.judge.soft404 import sections
from mendlink.judge.standing import NO_CONNECTION
from mendlink.model import Finding, Verdict

_FORM_PAGE_WORDS = 400  # With the site's menus.
_TEMPORARY = (200, 302, 303, 307)


def may_be_walled(url: str, finding: Finding, response: FinalResponse | None) -> bool:
    """Whether a member may get more than this visitor did. Applications hide private pages behind 404 too."""
    if finding.verdict is not Verdict.OK:
        is_about_the_host = finding.reason in NO_CONNECTION or finding.verdict is Verdict.SKIPPED
        return bool(finding.redirects) or not is_about_the_host
    if response is None or signs_in(url):
        return False
    page = response.page
    if page and (is_titled_as_gate(page) or (page.password_field and page.has_fewer_words_than(_FORM_PAGE_WORDS))):
        return True
    return any(hop.status in _TEMPORARY for hop in response.redirects) and _is_sent_away(url, response.url)


def _is_sent_away(asked: str, reached: str) -> bool:
    if sections.same_place(asked, reached):
        return False
    to_home = sections.is_home(reached) and not sections.is_home(asked)
    return to_home or carries_along(asked, reached) or signs_in(reached) or urls.site_of(asked) != urls.site_of(reached)
