"""When a URL is asked for with credentials: as a rule, only after a visitor has been turned away."""

from enum import Enum, auto
from urllib.parse import unquote

from mendlink.judge import siblings, urls
from mendlink.judge.actions import signs_in
from mendlink.judge.redirects import Arrival
from mendlink.judge.standing import NO_CONNECTION
from mendlink.judge.wording import is_titled_as_gate
from mendlink.model import Finding, Reason, Verdict

_FORM_PAGE_WORDS = 400  # With the site's menus.
_TEMPORARY = (200, 302, 303, 307)

NOT_SIGNED_IN = Finding(
    Reason.POSSIBLE_ACTION,
    "It was not requested with the credentials that it seems to need, because it may be an action and no page.",
)


class SignIn(Enum):
    NO_CREDENTIALS = auto()
    NEVER = auto()  # The address does not look like content.
    IF_WALLED = auto()
    AT_ONCE = auto()


def may_be_walled(url: str, finding: Finding, arrival: Arrival | None) -> bool:
    """Whether a member may get more than this visitor did. Applications hide private pages behind 404 too."""
    if finding.verdict is not Verdict.OK:
        is_about_the_host = finding.reason in NO_CONNECTION or finding.verdict is Verdict.SKIPPED
        return bool(finding.redirects) or not is_about_the_host
    if arrival is None or signs_in(url):
        return False
    page = arrival.page
    if page and (is_titled_as_gate(page) or (page.password_field and page.has_fewer_words_than(_FORM_PAGE_WORDS))):
        return True
    return any(hop.status in _TEMPORARY for hop in arrival.redirects) and _is_sent_away(url, arrival.url)


def _is_sent_away(asked: str, reached: str) -> bool:
    if siblings.same_place(asked, reached):
        return False
    to_home = siblings.is_home(reached) and not siblings.is_home(asked)
    remembers_the_way_back = f"={urls.path_of(asked)}" in unquote(reached) or asked in unquote(reached)
    return to_home or remembers_the_way_back or signs_in(reached) or urls.site_of(asked) != urls.site_of(reached)
