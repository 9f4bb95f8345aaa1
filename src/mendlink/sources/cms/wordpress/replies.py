"""Reading a reply of the REST API, and saying what is wrong with one. No I/O."""

import html
import json
import re
from itertools import islice
from typing import Any

import msgspec

from mendlink import urls
from mendlink.extract.words import link_text
from mendlink.judge.exchange import Reply
from mendlink.judge.walls import wall_of
from mendlink.model import Reason
from mendlink.sources.cms.interface import CmsError

MAX_REPLY_BYTES = 64 << 20

_JSON_START = re.compile(r'(?:\A|(?<=[\n>\ufeff]))[ \t]*+(?=\[\{"|\{"|\[\])')
_AFTER_JSON = re.compile(r"[ \t]*+(?:\Z|[\r\n]|<[!a-z])")
_MOST_STARTS = 20
NEW_PASSWORD = "make an application password under Users > Profile, and give it as user:password"
_ABOUT_SIGNING_IN = {
    "incorrect_password": f"the password is wrong, or is the one for the login page; {NEW_PASSWORD}",
    "invalid_username": "WordPress knows no such user; wordpress_auth starts with the name that you log in with",
    "invalid_email": "WordPress knows no such user; wordpress_auth starts with the name that you log in with",
    "application_passwords_disabled": "application passwords are turned off; a security plugin may have a switch",
    "application_passwords_disabled_for_user": "application passwords are turned off for this account; use another",
}
DROPS_HEADER = (
    "the web server drops the Authorization header, which Tools > Site Health reports "
    "(for Apache, save Settings > Permalinks once, or set `CGIPassAuth On`)"
)


class RestError(CmsError):
    """`code` is WordPress's own, if it was WordPress that answered. `status` is 0 without a usable reply."""

    def __init__(self, message: str, status: int = 0, code: str = "") -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def is_refusal(self) -> bool:
        """Whether the request was turned down for what it asked, so that others may still succeed."""
        return self.status in (400, 401, 403, 404, 406, 410, 413) and self.code not in _ABOUT_SIGNING_IN


class NotSignedIn(RestError):
    """WordPress has answered a request with a password as it answers one without."""

    def __init__(self, code: str) -> None:
        causes = f"either wordpress_auth has a wrong name or application password, or {DROPS_HEADER}"
        super().__init__(f"WordPress did not sign you in: {causes}", 401, code)


def json_in(body: bytes) -> tuple[Any, bool]:
    """The value, or None, and whether PHP printed something before it."""
    try:
        return msgspec.json.decode(body), False
    except (ValueError, RecursionError):
        text = body.decode(errors="replace")
    for start in islice(_JSON_START.finditer(text), _MOST_STARTS):
        try:
            end = json.JSONDecoder().raw_decode(text, start.end())[1]
            if _AFTER_JSON.match(text, end):
                return msgspec.json.decode(text[start.end() : end]), bool(text[: start.end()].strip("\ufeff \t\r\n"))
        except (ValueError, RecursionError):
            continue
    return None, False


def error_in(reply: Reply, value: Any, *, signed_in: bool) -> RestError | None:
    """`value` is the JSON in the reply."""
    if reply.status == 429 or (reply.failure and reply.failure.reason is Reason.RATE_LIMITED):
        return RestError("the site's rate limit was reached; try again later, or with a longer --host-interval", 429)
    if reply.failure:
        return RestError(f"no answer: {reply.failure.detail or reply.failure.reason.label}")
    if isinstance(value, dict) and isinstance(value.get("code"), str) and "message" in value:
        return _from_wordpress(reply, value, signed_in)
    if reply.status < 300 and value is not None:
        return None
    if 300 <= reply.status < 400:
        place = urls.without_credentials(reply.header("location") or "").partition("?")[0][:200]
        return RestError(f"the REST API redirects to {place}; give the address that the site itself uses", reply.status)
    if wall := wall_of(reply, None):
        return RestError(f"{wall} blocks the REST API; have it let this machine through to /wp-json/", 403)
    if reply.status == 401:
        return RestError("the web server asks for a password of its own; exempt /wp-json/ from that", 401)
    if reply.status in (403, 406):
        cause = f"the REST API is blocked (HTTP {reply.status}); allow /wp-json/ in the firewall or security plugin"
        return RestError(cause, reply.status)
    if reply.status >= 500:
        return RestError(f"the server failed (HTTP {reply.status}); its error log should say why", reply.status)
    if reply.cut_off:
        return RestError(f"the REST API's reply broke off, or is over the limit of {MAX_REPLY_BYTES >> 20} MB", 500)
    cause = "no WordPress REST API answers here; check the address, and that no plugin turns the API off"
    return RestError(cause, reply.status)


def plain(markup: str) -> str:
    return link_text(html.unescape(re.sub(r"<[^<>]*>", "", markup)))


def _from_wordpress(reply: Reply, error: dict[str, Any], signed_in: bool) -> RestError:
    # Once PHP has printed a warning, it can no longer send a status.
    stated = error["data"].get("status") if isinstance(error.get("data"), dict) else None
    status, code = stated if isinstance(stated, int) else reply.status, error["code"]
    words = f"“{plain(str(error['message']))}”"
    if code in _ABOUT_SIGNING_IN:
        message = _ABOUT_SIGNING_IN[code]
    elif status == 401 and signed_in:
        return NotSignedIn(code)
    elif status == 401:
        message = f"the REST API is blocked for visitors ({words}); set MENDLINK_WORDPRESS_AUTH: {NEW_PASSWORD}"
    else:
        message = f"the REST API {'refused' if status < 500 else 'failed'} (HTTP {status}): {words}"
    return RestError(message, status, code)
