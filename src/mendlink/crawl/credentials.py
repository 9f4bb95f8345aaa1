"""Before a crawl: which origins get the seed's credentials, and whether the whole site is behind a login."""

from mendlink.crawl.pages import scan_reply
from mendlink.crawl.scope import may_be_a_page
from mendlink.judge import statuses, urls
from mendlink.judge.actions import signs_in
from mendlink.judge.exchange import Request, Steps
from mendlink.judge.redirects import Arrival, follow
from mendlink.judge.sign_in import SignIn, may_be_walled
from mendlink.net.access import Access


def hand_over_credentials(seed: str, headers: tuple[str, ...], access: Access) -> Steps[None]:
    access.set_headers(seed, headers)
    if not access.all_headers(seed):
        return
    arrival = yield from _ask_seed(seed, headers, access)
    if access.sign_in(seed) is SignIn.IF_WALLED and _shows_nothing(seed, arrival):
        access.note_walled(seed)
        yield from _ask_seed(seed, headers, access)


def _ask_seed(seed: str, headers: tuple[str, ...], access: Access) -> Steps[Arrival]:
    """The twin that the seed redirects to needs the headers too, unless that would send them in the clear."""
    arrival = yield from follow(Request(seed, trusted=True))
    for hop in arrival.redirects:
        if urls.site_of(hop.url) == urls.site_of(seed) and (hop.url.startswith("https") or seed.startswith("http:")):
            access.set_headers(hop.url, headers)
    return arrival


def _shows_nothing(seed: str, arrival: Arrival) -> bool:
    """Whether a visitor is turned away, or is offered no other page than one to sign in."""
    if may_be_walled(seed, statuses.judge(seed, arrival), arrival):
        return True
    if arrival.page is None:
        return False
    scanned, _ = scan_reply(arrival.url, arrival.reply, own=False, with_text=False)
    links = {target.url.partition("#")[0] for target in scanned.targets if not target.finding} - {seed, arrival.url}
    return not any(
        urls.site_of(url) == urls.site_of(seed) and may_be_a_page(url) and not signs_in(url) for url in links
    )
