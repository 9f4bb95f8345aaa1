"""Whether a visitor is signed in, and whether a response is private. No I/O.

Links are checked as an anonymous visitor, so one that is dead for us may work for somebody who is signed in.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from mendlink.heal.messages import ResponseHead, VisitorRequest
from mendlink.judge.exchange import forbids_sharing

MAX_COOKIES = 200  # A request with more is taken to be signed in.

_SIGN_IN_HEADERS = frozenset(
    {"authorization", "proxy-authorization", "x-api-key", "x-auth-token", "cf-access-jwt-assertion"}
    | {"remote-user", "x-remote-user", "x-forwarded-user", "x-forwarded-email", "x-forwarded-access-token"}
    | {"x-auth-request-user", "x-auth-request-email", "x-authentik-username", "x-webauth-user", "tailscale-user-login"}
    | {"x-goog-iap-jwt-assertion", "x-amzn-oidc-identity", "x-ms-client-principal", "x-pomerium-jwt-assertion"}
    | {"cf-access-authenticated-user-email", "ssl-client-cert"}
)
# Cookies that any visitor gets: analytics, advertising, consent, load balancers, bot filters and CSRF protection.
# web/static/heal.js has this pattern and the next.
_ANONYMOUS_COOKIE = re.compile(
    r"^(?:_ga|_gid|_gat|_gac|_gcl|_fbp|_fbc|_pk|_clck|_clsk|_ym|_pin|_ttp|_tt|_rdt|_scid|_vwo|_vis_opt|_dd_s|_parsely"
    r"|_shopify_[sy]|_sp|_cs|_mkto_trk|ajs|amp|mp|ph|sbjs|tk|ai|s_(?:cc|sq|vi|fid|ecid)|amcvs?|utag|fpid|fplc|nmstat)"
    r"(?:$|[_.])|^(?:__utm|_hj|_uet|__hs|hubspotutk|__gads|__gpi|__eoi|__qca|_cb$|_chartbeat|mtm_|optimizely"
    r"|__stripe_|intercom-(?:id|device)|optanon|cookieyes|cookielaw|cmplz|borlabs|didomi|_iub|usprivacy|fcnec|klaro"
    r"|cc_cookie|tarteaucitron|__cf|_cfuvid|cf_clearance|awsalb(?:tg)?(?:cors)?$|awselb|arraffinity|bigipserver"
    r"|incap_ses|visid_incap|ak_bmsc|bm_s[vz]|_abck|datadome|wordpress_test_cookie)"
    r"|consent|gdpr|cookie.?(?:notice|banner|policy|pref|control)|[cx]srf|antiforgery|user.?(?:lang|locale|theme)",
    re.I,
)
_SIGN_IN_COOKIE = re.compile(
    r"sess|auth|token|jwt|log(?:ged)?.?in|signed.?in|remember|identity|user|member|account|admin|staff|passw|postpass"
    r"|(?:^|[^a-z])(?:s?sid|uid|sso)(?:$|[^a-z])",
    re.I,
)
_SHORTEST_SECRET = 16


def has_credentials(request: VisitorRequest) -> bool:
    """The strict test, for what is stored and shown to others: any cookie counts."""
    return "cookie" in request.headers or not _SIGN_IN_HEADERS.isdisjoint(request.headers)


def is_signed_in(request: VisitorRequest, anonymous_cookies: Sequence[str]) -> bool:
    if not _SIGN_IN_HEADERS.isdisjoint(request.headers):
        return True
    # HTTP/2 sends a header for each cookie, and servers join those with commas.
    cookies = re.split(r";|,(?=\s*[\w.-]+=)", request.headers.get("cookie", ""), maxsplit=MAX_COOKIES)
    return len(cookies) > MAX_COOKIES or any(_may_sign_in(cookie, anonymous_cookies) for cookie in cookies)


def is_private(head: ResponseHead, anonymous_cookies: Sequence[str]) -> bool:
    """Whether the response is for this visitor alone, or starts a session."""
    cookies = (value.partition(";")[0] for name, value in head.headers if name.lower() == "set-cookie")
    is_unshared = forbids_sharing(head.get("cache-control"))
    return is_unshared or any(_may_sign_in(cookie, anonymous_cookies) for cookie in cookies)


def _may_sign_in(cookie: str, anonymous_cookies: Sequence[str]) -> bool:
    """A cookie with an unknown name may do so if its value is long enough to be a secret; `theme=dark` is not."""
    name, _, value = cookie.strip().partition("=")
    if not value or _ANONYMOUS_COOKIE.search(name) or any(fnmatchcase(name, each) for each in anonymous_cookies):
        return False
    return len(value) >= _SHORTEST_SECRET or _SIGN_IN_COOKIE.search(name) is not None
