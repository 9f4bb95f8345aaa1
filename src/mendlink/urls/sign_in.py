"""The addresses of sign-in pages."""

import re

from mendlink.lazy_regex import lazy_regex
from mendlink.urls.parsing import host_of, path_of

_SIGN_IN = lazy_regex(
    r"[/.](log[-_]?(in|on)|sign[-_]?(in|on)|wp-login|servicelogin|sso|saml2?|oauth2?|auth|authwall|authorize"
    r"|authenticate|sessions?/new|anmelden|connexion)\b",
    re.IGNORECASE,
)


def looks_like_sign_in(url: str) -> bool:
    return _SIGN_IN.search(f"/{host_of(url).partition('.')[0]}{path_of(url)}") is not None
