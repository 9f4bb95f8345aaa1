"""The page that offers suggestions: the site's own 404 page, the operator's template, or the built-in one."""

import os
from collections.abc import Callable
from typing import NamedTuple

from mendlink.extract.decoding import HTML_DECLARATION, decode
from mendlink.heal.messages import ResponseHead, ResponsePart
from mendlink.heal.middleware.codings import coding_for
from mendlink.heal.middleware.relays import CollectingRelay, PassThroughRelay, Relay, ReplacingRelay
from mendlink.heal.middleware.validators import BODY_HEADERS, DESCRIBE_BYTES
from mendlink.heal.not_found.budget import SuggestionBudget
from mendlink.heal.not_found.own_page import MAX_OWN_PAGE, with_suggestions
from mendlink.heal.rewrite.scanner import NOT_ASCII_BASED
from mendlink.model import MendlinkError
from mendlink.model.errors import missing_extra
from mendlink.settings.heal import HealSettings

NOT_STORED = ("Cache-Control", "no-store")

_CACHING = frozenset({"expires", "age", "pragma", "surrogate-control", "cdn-cache-control", "x-accel-expires"})
# The site's other headers stay, such as its cookies and Strict-Transport-Security.
REPLACED_HEADERS = BODY_HEADERS.union(
    DESCRIBE_BYTES, _CACHING, {"content-disposition", "trailer", "refresh", "x-accel-redirect"}
)
_TEMPLATES = os.path.join(os.path.dirname(__file__), "templates")
_POLICY = (
    "Content-Security-Policy",
    "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'self'",
)


class Offer(NamedTuple):
    """What a template is given."""

    path: str
    home: str
    suggestions: list[dict[str, object]]


class SuggestionPage:
    def __init__(self, settings: HealSettings, budget: SuggestionBudget) -> None:
        template, self._budget = settings.not_found_template, budget
        self._render_page = _load(template or os.path.join(_TEMPLATES, "not_found.html"))
        self._render_list = _load(os.path.join(_TEMPLATES, "suggestions.html"))
        self._policy = [] if template else [_POLICY]  # The operator's template keeps the site's.
        self._keeps_own = settings.suggest_in_page and not template

    def relay(self, head: ResponseHead, offer: Offer, *, is_head: bool) -> Relay:
        """`head` is that of the site's own 404."""
        if not (self._keeps_own and head.is_html):
            part = self._replacing(head, offer)
            return ReplacingRelay(part._replace(body=b"") if is_head else part)
        if is_head:  # The length is not known without the body.
            return PassThroughRelay(head.changed(NOT_STORED, without=DESCRIBE_BYTES | _CACHING))
        return CollectingRelay(head, lambda body: self._from_own(head, body, offer), MAX_OWN_PAGE)

    def _from_own(self, head: ResponseHead, body: bytes, offer: Offer) -> ResponsePart:
        def render(is_marked: bool) -> bytes:
            # Character references suit a page in any encoding.
            text = self._render_list(suggestions=offer.suggestions, is_marked=is_marked) if offer.suggestions else ""
            return text.encode("ascii", "xmlcharrefreplace")

        with self._budget.spending():
            coding = coding_for(head.get("content-encoding"))
            page = coding.unpack(body) if coding else b""
            if coding is None or not _may_change(head, page):
                return ResponsePart(head, body, True)
            new = with_suggestions(page, render)
            if new is None:
                return self._replacing(head, offer)
            if new == page:
                return ResponsePart(head, body, True)
            new = coding.pack(new, True)
        stale = DESCRIBE_BYTES | _CACHING | {"transfer-encoding"}
        return ResponsePart(head.changed(("Content-Length", str(len(new))), NOT_STORED, without=stale), new, True)

    def _replacing(self, head: ResponseHead, offer: Offer) -> ResponsePart:
        body = self._render_page(**offer._asdict()).encode(errors="replace")
        added = [("Content-Type", "text/html; charset=utf-8"), ("Content-Length", str(len(body))), NOT_STORED]
        return ResponsePart(head.changed(*added, *self._policy, without=REPLACED_HEADERS), body, True)


def _may_change(head: ResponseHead, page: bytes) -> bool:
    if len(page) > MAX_OWN_PAGE or "no-transform" in head.get("cache-control").lower():
        return False
    return not decode(page[:1024], HTML_DECLARATION, head.charset).encoding.startswith(NOT_ASCII_BASED)


def _load(path: str) -> Callable[..., str]:
    """A template may extend and include others in its folder."""
    try:
        import jinja2
    except ImportError:
        raise missing_extra("healing a site", "server") from None
    folder, name = os.path.split(os.path.abspath(path))
    loader = jinja2.FileSystemLoader(folder, encoding="utf-8-sig")
    environment = jinja2.Environment(loader=loader, autoescape=True, auto_reload=False, trim_blocks=True)
    try:
        return environment.get_template(name).render
    except jinja2.TemplateNotFound:
        raise MendlinkError(f"not_found_template: there is no file {path}") from None
    except jinja2.TemplateSyntaxError as error:
        raise MendlinkError(f"not_found_template: {path}, line {error.lineno}: {error.message}") from None
    except (OSError, UnicodeError) as error:
        raise MendlinkError(f"not_found_template: {path} cannot be read as UTF-8 text: {error}") from None
