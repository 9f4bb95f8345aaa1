"""Before a crawl: which origins get the seed's credentials, and whether the whole site is behind a login."""

from mendlink import urls
from mendlink.crawl.pages import scan_response
from mendlink.judge.actions.action_urls import signs_in
from mendlink.judge.actions.sign_in import SignIn
from mendlink.judge.actions.turned_away import may_be_walled
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Request, Steps
from mendlink.judge.redirects import FinalResponse, follow
from mendlink.net.access import Access
from mendlink.urls.media import may_be_a_page


def hand_over_credentials(seed: str, headers: tuple[str, ...], access: Access) -> Steps[None]:
    access.set_headers(seed, headers)
    if not access.all_headers(seed):
        return
    response = yield from _ask_seed(seed, headers, access)
    if access.sign_in(seed) is SignIn.IF_WALLED and _shows_nothing(seed, response):
        access.note_walled(seed)
        yield from _ask_seed(seed, headers, access)


def _ask_seed(seed: str, headers: tuple[str, ...], access: Access) -> Steps[FinalResponse]:
    """The twin that the seed redirects to needs the headers too, unless that would send them in the clear."""
    response = yield from follow(Request(seed, trusted=True, with_links=True))
    for hop in response.redirects:
        if urls.site_of(hop.url) == urls.site_of(seed) and (urls.is_https(hop.url) or not urls.is_https(seed)):
            access.set_headers(hop.url, headers)
    return response


def _shows_nothing(seed: str, response: FinalResponse) -> bool:
    """Whether a visitor is turned away, or is offered no other page than one to sign in."""
    if may_be_walled(seed, judge(Observation(seed, response)), response):
        return True
    if response.page is None:
        return False
    scanned, _ = scan_response(response, own=False)
    links = {target.url.partition("#")[0] for target in scanned.targets if not target.finding} - {seed, response.url}
    return not any(
        urls.site_of(url) == urls.site_of(seed) and may_be_a_page(url) and not signs_in(url) for url in links
    )
