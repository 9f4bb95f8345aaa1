"""A link that is redirected to a sign-in page, and does not point there itself."""

import re

from mendlink import urls
from mendlink.extract.page import Page
from mendlink.judge.evidence import Evidence, Observation
from mendlink.judge.gates import is_titled_as_gate
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Reason
from mendlink.urls.sign_in import looks_like_sign_in

_WAY_BACK = lazy_regex(r"[?&][\w.-]*(next|return|redir|continue|dest|service|goto|back|url|saml|from)[\w.-]*=", re.I)


class SentToSignIn(Evidence, frozen=True):
    sentence = "It redirects to a sign-in page, {address}."
    address: str


def detect(seen: Observation) -> Evidence | None:
    response = seen.response
    if not response.redirects or response.reply.status in (404, 410) or looks_like_sign_in(seen.url):
        return None
    if not _is_sign_in_page(response.url, response.page):
        return None
    return SentToSignIn(Reason.LOGIN_WALL, urls.origin_of(response.url) + urls.path_of(response.url))


def _is_sign_in_page(url: str, page: Page | None) -> bool:
    way_back = _WAY_BACK.search(url) is not None
    password = page is not None and page.password_field
    if not looks_like_sign_in(url):
        return password and (way_back or (page is not None and is_titled_as_gate(page)))
    return way_back or password or (page is not None and (page.script_only or is_titled_as_gate(page)))
