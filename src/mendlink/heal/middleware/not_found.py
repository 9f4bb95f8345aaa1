"""What a visitor gets when the site has said 404, and when they then click a suggestion. No I/O but for a template."""

import os
from urllib.parse import unquote

from mendlink.heal.messages import Header, ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware.snapshot import Observations, SiteSnapshot
from mendlink.heal.middleware.validators import BODY_HEADERS
from mendlink.heal.not_found.clicks import Click, VisitorIdentifier, read_click
from mendlink.heal.not_found.learning import ClickEvent, NotFoundEvent
from mendlink.heal.redirects.table import with_query
from mendlink.heal.site_address import as_location, page_key
from mendlink.model import MendlinkError
from mendlink.model.errors import missing_extra
from mendlink.settings.heal import HealSettings
from mendlink.suggest.address import MAX_PATH_LENGTH, other_parameters
from mendlink.suggest.pages import Candidate
from mendlink.suggest.requests import is_page_request
from mendlink.urls.queries import is_secret, parameters

REDIRECT_SECONDS = 3600

_BUILT_IN = os.path.join(os.path.dirname(__file__), "templates", "not_found.html")
_POLICY = (
    "Content-Security-Policy",
    "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'self'",
)
_NOT_STORED = ("Cache-Control", "no-store")
# The site's other headers stay, such as its cookies and Strict-Transport-Security.
_REPLACED_HEADERS = BODY_HEADERS.union(
    {"content-disposition", "trailer", "etag", "last-modified", "refresh", "expires", "age", "pragma"},
    {"surrogate-control", "cdn-cache-control", "x-accel-expires", "x-accel-redirect"},
)


class NotFoundHandler:
    def __init__(self, settings: HealSettings, snapshot: SiteSnapshot) -> None:
        self._snapshot, self._visitors = snapshot, VisitorIdentifier(settings.trusted_proxies)
        self._template = _Template(settings.not_found_template)

    def answer(
        self, request: VisitorRequest, head: ResponseHead, observations: Observations, now: float, is_signed_in: bool
    ) -> ResponsePart | None:
        """None leaves the site's own. For a visitor who is signed in, nothing is guessed or recorded."""
        snapshot, key = self._snapshot, page_key(request.target)
        if len(key) > MAX_PATH_LENGTH:
            return None

        def is_there(page: str) -> bool:
            page = page_key(page)
            sent_to = page_key(with_query(page, request.query))
            loops = observations.leads_back(page, key) or observations.leads_back(sent_to, key)
            return page not in observations.gone and not loops

        # Editors see what is recorded, and a query may hold a visitor's token or e-mail address.
        is_recorded = not (request.is_a_sweep or is_signed_in or any(map(is_secret, parameters(key))))
        rule = snapshot.redirects.rule_for(key)
        target = snapshot.redirects.destination(request.target, lambda page: observations.is_live(page, snapshot))
        if rule and target and is_there(target):
            if not request.is_a_sweep and not is_signed_in:
                observations.events.append(NotFoundEvent(page_key(rule.path)))
            caching = ("Cache-Control", f"max-age={REDIRECT_SECONDS}")
            return _redirect(head.changed(caching, without=("set-cookie",)), 301, target)
        accept = request.headers.get("accept")
        is_an_api = "json" in head.media_type and "html" not in (accept or "")
        if (
            request.is_a_sweep
            or is_signed_in
            or is_an_api
            or not is_page_request(request.target, "GET", accept, snapshot.catalogue.sections)
        ):
            return None
        suggestion = snapshot.catalogue.suggest(key, request.headers.get("accept-language", "")[:200])
        candidates = tuple(candidate for candidate in suggestion.candidates if is_there(candidate.path))
        sure = suggestion.redirect
        sure = sure if sure and is_there(sure) and snapshot.redirects.allows_guess(key) else None
        visitor = self._visitors.tag(snapshot.secret, request, key) if candidates and is_recorded and not sure else ""
        if is_recorded:
            observations.events.append(NotFoundEvent(key, candidates, sure, visitor))
        if sure:
            # A query that named the old page means nothing to the new one.
            query = "" if len(other_parameters(key)) < len(parameters(key)) else request.query
            return _redirect(head.changed(_NOT_STORED), 302, with_query(sure, query))
        if not snapshot.catalogue.pages:
            return None
        body = self._page(request, key, candidates, visitor, now)
        added = [("Content-Type", "text/html; charset=utf-8"), ("Content-Length", str(len(body))), _NOT_STORED]
        head = head.changed(*added, *self._template.headers, without=_REPLACED_HEADERS)
        return ResponsePart(head, b"" if request.method == "HEAD" else body, True)

    def follow(self, request: VisitorRequest, observations: Observations, now: float) -> ResponsePart | None:
        """For a request to `clicks.ROUTE`. None if the link is not one of ours."""
        secret = self._snapshot.secret
        click = read_click(secret, request.query)
        if click is None:
            return None
        if click.counts_for(self._visitors.tag(secret, request, click.path), now):
            is_vote = not self._snapshot.catalogue.is_neighbour(click.path, click.to)
            observations.events.append(ClickEvent(click.path, click.to, click.visitor, is_vote))
        return _redirect(ResponseHead(302, [_NOT_STORED]), 302, click.to)

    def _page(
        self, request: VisitorRequest, key: str, candidates: tuple[Candidate, ...], visitor: str, now: float
    ) -> bytes:
        suggestions = [
            {
                "url": Click(key, page.path, visitor, str(int(now))).link(self._snapshot.secret, request.root),
                "path": unquote(page.path),
                "title": page.title,
                "score": page.score,
            }
            for page in candidates
        ]
        text = self._template.render(path=unquote(key), suggestions=suggestions, home=request.root + "/")
        return text.encode(errors="replace")


class _Template:
    """The site's own may extend and include others in its folder, and keeps the site's Content-Security-Policy."""

    def __init__(self, path: str | None) -> None:
        try:
            import jinja2
        except ImportError:
            raise missing_extra("healing a site", "server") from None
        self.headers: list[Header] = [] if path else [_POLICY]
        folder, name = os.path.split(os.path.abspath(path or _BUILT_IN))
        loader = jinja2.FileSystemLoader(folder, encoding="utf-8-sig")
        environment = jinja2.Environment(loader=loader, autoescape=True, auto_reload=False, trim_blocks=True)
        try:
            self.render = environment.get_template(name).render
        except jinja2.TemplateNotFound:
            raise MendlinkError(f"not_found_template: there is no file {path}") from None
        except jinja2.TemplateSyntaxError as error:
            raise MendlinkError(f"not_found_template: {path}, line {error.lineno}: {error.message}") from None
        except (OSError, UnicodeError) as error:
            raise MendlinkError(f"not_found_template: {path} cannot be read as UTF-8 text: {error}") from None


def _redirect(head: ResponseHead, status: int, target: str) -> ResponsePart:
    added = ("Location", as_location(target)), ("Content-Length", "0")
    return ResponsePart(head.changed(*added, without=_REPLACED_HEADERS, status=status), b"", True)
