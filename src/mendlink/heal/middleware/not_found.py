"""What a visitor gets when the site has said 404, and when they then click a suggestion. No I/O."""

import functools
from urllib.parse import unquote

from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware.relays import Relay, ReplacingRelay
from mendlink.heal.middleware.snapshot import Observations, SiteSnapshot
from mendlink.heal.middleware.suggestion_page import NOT_STORED, REPLACED_HEADERS, Offer, SuggestionPage
from mendlink.heal.not_found.budget import SuggestionBudget
from mendlink.heal.not_found.clicks import Click, VisitorIdentifier, read_click
from mendlink.heal.not_found.learning import ClickEvent, NotFoundEvent
from mendlink.heal.redirects.table import with_query
from mendlink.heal.site_address import as_location, page_key
from mendlink.net.clock import Clock
from mendlink.settings.heal import HealSettings
from mendlink.suggest.address import MAX_PATH_LENGTH, other_parameters
from mendlink.suggest.pages import Candidate
from mendlink.suggest.requests import is_page_request
from mendlink.urls.queries import is_secret, parameters

REDIRECT_SECONDS = 3600


class NotFoundHandler:
    """Where a method gives None, the site's own answer stays."""

    def __init__(self, settings: HealSettings, snapshot: SiteSnapshot, clock: Clock) -> None:
        self._snapshot, self._visitors = snapshot, VisitorIdentifier(settings.trusted_proxies)
        self.budget = SuggestionBudget(clock)
        self._page = SuggestionPage(settings, self.budget)

    def by_rule(
        self, request: VisitorRequest, head: ResponseHead, observations: Observations, is_signed_in: bool
    ) -> Relay | None:
        snapshot, key = self._snapshot, page_key(request.target)
        if len(key) > MAX_PATH_LENGTH or (rule := snapshot.redirects.rule_for_missing(key)) is None:
            return None
        target = snapshot.redirects.destination(request.target, lambda page: observations.is_live(page, snapshot))
        if not (target and _is_there(request, observations, target)):
            return None
        if not request.is_a_sweep and not is_signed_in:
            observations.events.append(NotFoundEvent(page_key(rule.path)))
        caching = ("Cache-Control", f"max-age={REDIRECT_SECONDS}")
        return ReplacingRelay(_redirect(head.changed(caching, without=("set-cookie",)), 301, target))

    def by_suggestion(
        self, request: VisitorRequest, head: ResponseHead, observations: Observations, now: float, is_alone: bool
    ) -> Relay | None:
        """For an anonymous visitor. A request that `is_alone` keeps no other waiting, and so needs no budget."""
        if request.is_a_sweep or (self.budget.is_spent() and not is_alone):
            return None
        key, accept = page_key(request.target), request.headers.get("accept")
        is_data = "json" in head.media_type or (head.media_type.endswith("xml") and not head.is_html)
        is_an_api = is_data and "html" not in (accept or "")
        sections = self._snapshot.catalogue.sections
        if len(key) > MAX_PATH_LENGTH or is_an_api or not is_page_request(request.target, "GET", accept, sections):
            return None
        with self.budget.spending():
            return self._suggest(request, key, head, observations, now)

    def follow(self, request: VisitorRequest, observations: Observations, now: float) -> ResponsePart | None:
        """For a click on a suggestion."""
        secret = self._snapshot.secret
        click = read_click(secret, request.query)
        if click is None:
            return None
        if click.counts_for(self._visitors.tag(secret, request, click.path), now):
            is_vote = not self._snapshot.catalogue.is_neighbour(click.path, click.to)
            observations.events.append(ClickEvent(click.path, click.to, click.visitor, is_vote))
        return _redirect(ResponseHead(302, [NOT_STORED]), 302, click.to)

    def _suggest(
        self, request: VisitorRequest, key: str, head: ResponseHead, observations: Observations, now: float
    ) -> Relay | None:
        snapshot, is_there = self._snapshot, functools.partial(_is_there, request, observations)
        suggestion = snapshot.catalogue.suggest(key, request.headers.get("accept-language", "")[:200])
        candidates = tuple(candidate for candidate in suggestion.candidates if is_there(candidate.path))
        sure = suggestion.redirect
        sure = sure if sure and is_there(sure) and snapshot.redirects.allows_guess(key) else None
        # Editors see what is recorded, and a query may hold a visitor's token or e-mail address.
        is_recorded = not any(map(is_secret, parameters(key)))
        visitor = self._visitors.tag(snapshot.secret, request, key) if candidates and is_recorded and not sure else ""
        if is_recorded:
            observations.events.append(NotFoundEvent(key, candidates, sure, visitor))
        if sure:
            # A query that named the old page means nothing to the new one.
            query = "" if len(other_parameters(key)) < len(parameters(key)) else request.query
            return ReplacingRelay(_redirect(head.changed(NOT_STORED), 302, with_query(sure, query)))
        if not snapshot.catalogue.pages:
            return None
        offer = self._offer(request, key, candidates, visitor, now)
        return self._page.relay(head, offer, is_head=request.method == "HEAD")

    def _offer(
        self, request: VisitorRequest, key: str, candidates: tuple[Candidate, ...], visitor: str, now: float
    ) -> Offer:
        suggestions: list[dict[str, object]] = [
            {
                "url": Click(key, page.path, visitor, str(int(now))).link(self._snapshot.secret, request.path),
                "path": unquote(page.path),
                "title": page.title,
                "score": page.score,
            }
            for page in candidates
        ]
        return Offer(unquote(key), request.root + "/", suggestions)


def _is_there(request: VisitorRequest, observations: Observations, page: str) -> bool:
    """Whether a visitor who is sent to the page is likely to get it, and not to be sent back."""
    key, page = page_key(request.target), page_key(page)
    sent_to = page_key(with_query(page, request.query))
    loops = observations.leads_back(page, key) or observations.leads_back(sent_to, key)
    return page not in observations.gone and not loops


def _redirect(head: ResponseHead, status: int, target: str) -> ResponsePart:
    added = ("Location", as_location(target)), ("Content-Length", "0")
    return ResponsePart(head.changed(*added, without=REPLACED_HEADERS, status=status), b"", True)
