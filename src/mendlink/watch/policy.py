"""What one site's settings make of a link: whether it is checked, with whom, when next, and how it stands. No I/O."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mendlink import urls
from mendlink.engine.collector import LOCAL_EXAMPLE
from mendlink.engine.url_filter import UrlFilter
from mendlink.judge.actions.action_urls import why_it_may_act
from mendlink.judge.mending import with_history
from mendlink.model import Finding, Reason, Standing, Target, Verdict
from mendlink.net.gateway import override_for
from mendlink.settings.service import ServiceSettings
from mendlink.store.records import Ignore, Site, SiteLink, State
from mendlink.store.tables.cache import key_of
from mendlink.urls.media import names_a_file
from mendlink.urls.sessions import without_session_id
from mendlink.watch.ignores import IgnoreList

if TYPE_CHECKING:
    from mendlink.extract.main_content import MainContent

OUTBOUND_OFF = Finding(Reason.OFFLINE, "Outbound checking is off for this site.")
_TRANSIENT = (Reason.RATE_LIMITED, Reason.OUR_FAULT, Reason.BLOCKED_ADDRESS)
_BY_STANDING = {Standing.DEAD: State.DEAD, Standing.FAILING: State.FAILING}
_STRICTNESS_SETTINGS = ("anchors", "soft_404", "soft_404_threshold", "render", "drift")


class Policy:
    """It holds for one `revision` of the site. `settings` are those in force for it."""

    def __init__(self, site: Site, ignores: Iterable[Ignore], service: ServiceSettings) -> None:
        self.site, self.settings = site, site.settings.over(service)
        self.seeds = [source for source in site.sources if urls.is_web(source)]
        self.own_urls = site.own_urls
        self.url_filter = UrlFilter(self.settings.exclude)
        self.url_filter.real_hosts.update(map(urls.host_of, self.own_urls))
        self._own = {urls.site_of(url) for url in self.own_urls}
        self._crawled = set(map(urls.site_of, self.seeds))
        self._ignores = IgnoreList(ignores)
        self._checks_differently = any(
            getattr(self.settings, key) != getattr(service, key) for key in _STRICTNESS_SETTINGS
        )
        # A sweep takes what would be due within this time, so that a daily link is not missed by a few minutes.
        self.slack = min(self.settings.healthy_every, self.settings.failing_every) / 7

    def is_own(self, url: str) -> bool:
        return bool(self._own) and urls.site_of(url) in self._own

    def is_crawled(self, name: str) -> bool:
        """Whether a sweep reads the document of this name by crawling."""
        return urls.is_web(name) and urls.site_of(name) in self._crawled

    def is_hidden_by_outage(self, link: SiteLink, found: Finding, now: float, *, in_outage: bool) -> bool:
        """Whether the finding tells of trouble on the site's own server, and not of the link."""
        if in_outage:
            return self.is_own(link.url)
        # No sweep may have noticed the trouble yet.
        is_trouble = found.verdict in (Verdict.UNREACHABLE, Verdict.UNVERIFIED)
        is_trouble |= found.reason is Reason.SOFT_404 and link.reason in (Reason.NOT_FOUND, Reason.GONE)
        was_broken = link.finding is not None and link.finding.verdict is Verdict.BROKEN
        is_recent = now - (link.checked_at or 0) < self.settings.accept_after
        return is_trouble and was_broken and is_recent and self.is_own(link.url)

    def may_ask(self, url: str) -> bool:
        return self.site.outbound or self.is_own(url)

    def wants(self, url: str) -> bool:
        """Whether a link that is in the queue is still to be checked."""
        return self.may_ask(url) and not self.ignored(urls.without_credentials(url))

    def watches_drift(self, url: str) -> bool:
        """Whether the link's page is read at each check, to be compared with its fingerprint."""
        if not self.settings.drift or not urls.is_web(url):
            return False
        return not (self.is_own(url) or names_a_file(url) or why_it_may_act(url, signed_in=False))

    def has_credentials(self, url: str) -> bool:
        return (self.site.signs_in and self.is_own(url)) or bool(override_for(self.site.settings.hosts, url).headers)

    def unreadable_credentials(self, url: str) -> Finding | None:
        """Without its credentials a private page may answer 404, so it is not asked for at all."""
        site, override = self.site, override_for(self.site.settings.hosts, url)
        lacking = (
            site.settings.hosts[name.removeprefix("hosts ")] for name in site.unreadable if name.startswith("hosts ")
        )
        if (site.lacks_sign_in and self.is_own(url)) or any(host is override for host in lacking):
            return Finding(Reason.OUR_FAULT, site.warning_of_unreadable or "")
        return None

    def ignored(self, url: str) -> Finding | None:
        return self._ignores.finding_of(url) or self.url_filter.excluded(url)

    def apply(self, link: SiteLink, now: float) -> SiteLink:
        """The link as the site's settings and people's decisions have it now."""
        if link.drift and not self.watches_drift(link.url):
            link = without_drift(link)
        skip = self.ignored(link.url)
        if skip is None and not link.local:
            skip = self.url_filter.finding_of(Target(link.url)) if self.may_ask(link.url) else OUTBOUND_OFF
        if skip or link.local or link.state is State.UNCITED:
            return self._with_derived_fields(replace(link, skip=skip, subject=None, due_at=None, lendable=False), now)
        subject = self._subject_of(link)
        if subject != link.subject:
            link = replace(link, skip=None, subject=subject, due_at=now, lendable=False)
        return self._with_derived_fields(link, now)

    def replan(self, link: SiteLink, now: float) -> SiteLink:
        """`apply`, for when the time to its next check may have changed as well."""
        link = self.apply(link, now)
        if link.due_at is None or link.due_at <= now or link.checked_at is None:
            return link
        return replace(link, due_at=self._next_due(link, link.checked_at))

    def after(
        self, link: SiteLink, found: Finding, now: float, *, reused: bool = False, content: "MainContent | None" = None
    ) -> SiteLink:
        """The link once a check has found this, and read this `content`."""
        finding = found if found.reason is Reason.OK or link.local else self._with_site_overrides(link, found)
        finding = self._ignored_on_the_way(found) or finding
        history = link.history.after(finding.verdict, now, self.settings.confirm_after)
        if content and finding.verdict is Verdict.OK and self.watches_drift(link.url):
            from mendlink.watch.fingerprints import compared  # Commands that check nothing start without it.

            link = compared(link, finding, content, now)
        # Only the sight of the cited page ends a drift; a bot wall or a rate limit does not.
        if link.drift and not history.failures and finding.verdict in (Verdict.OK, Verdict.UNVERIFIED):
            finding = replace(finding, reason=Reason.DRIFTED, detail=link.drift.detail)
        lendable = finding is found and not reused and link.subject == link.key
        earlier = link.finding
        if earlier and earlier.second_sign and earlier.reason is finding.reason and not finding.second_sign:
            # It came from the archive or from other links, neither of which is asked at every check.
            finding, lendable = replace(finding, second_sign=earlier.second_sign), False
        finding = with_history(finding, history.standing)
        was_withheld = link.withheld is not None
        link = self._with_derived_fields(
            replace(link, finding=finding, checked_at=now, history=history, lendable=lendable), now
        )
        if was_withheld and link.remedy_due_at and not link.withheld:
            link = replace(link, remedy_due_at=now)
        if link.subject and Reason.IGNORED in (finding.reason, earlier and earlier.reason):
            link = replace(link, subject=self._subject_of(link), lendable=False)
        return link if link.subject is None else replace(link, due_at=self._next_due(link, now))

    def _ignored_on_the_way(self, found: Finding) -> Finding | None:
        """A check that sites share follows redirects that one of them ignores."""
        for count, hop in enumerate(found.redirects, 1):
            if rule := self.ignored(hop.url):
                detail = f"It redirects to {hop.url}. {rule.detail}"
                return Finding(Reason.IGNORED, detail, redirects=found.redirects[:count])
        return None

    def _subject_of(self, link: SiteLink) -> bytes:
        is_private = (
            self._is_private(link.url)
            # Only the site's own gateway stops at a redirect that the site ignores.
            or (link.finding and self._ignored_on_the_way(link.finding))
            # What is found with a session id is not true of the address without it, whose key such a link may have.
            or without_session_id(link.url) != link.url
        )
        return key_of(f"{link.site_id} {link.key.hex()}") if is_private else link.key

    def _is_private(self, url: str) -> bool:
        """Whether it is checked in a way of the site's own, so that the result cannot be shared with others."""
        if self._checks_differently or self.is_own(url):
            return True
        override = override_for(self.site.settings.hosts, url)
        return bool(override.headers) or override.interval is not None or override.concurrency is not None

    def _with_site_overrides(self, link: SiteLink, finding: Finding) -> Finding:
        if finding.reason is Reason.REFUSED and link.example:
            return LOCAL_EXAMPLE
        end = finding.redirects[-1].url if finding.redirects else link.url
        status = finding.status or 200
        if status >= 300 and status in override_for(self.site.settings.hosts, end).accept:
            detail = f"The server answers {status}, which is accepted for this host."
            return replace(finding, reason=Reason.ACCEPTED_STATUS, detail=detail)
        return finding

    def _with_derived_fields(self, link: SiteLink, now: float) -> SiteLink:
        """Sets the state, the cause and the lookup's time, which follow from the other fields."""
        state, shown = _state_of(link), link.shown
        reason, status = (shown.reason, shown.status) if shown else (None, None)
        is_there = state is State.HEALTHY or reason is Reason.MISSING_ANCHOR
        wants_remedy = state is State.DEAD and not is_there and self._may_look_up(link)
        return replace(
            link,
            state=state,
            reason=reason,
            status=status,
            proposed=None if is_there else link.proposed,
            candidates=link.candidates if state is State.DEAD and not is_there else None,
            looked_up_at=link.looked_up_at if wants_remedy else None,
            remedy_due_at=(link.remedy_due_at or now) if wants_remedy else None,
        )

    def _may_look_up(self, link: SiteLink) -> bool:
        is_open = self.site.outbound and link.subject is not None and link.secret_url is None
        return is_open and link.replacement is None and not self.has_credentials(link.url)

    def _next_due(self, link: SiteLink, checked_at: float) -> float:
        settings = self.settings
        if link.state is State.DEAD and (link.replacement or link.proposed):
            return checked_at + settings.replaced_every
        if link.state in (State.DEAD, State.FAILING) or link.reason in _TRANSIENT:
            return checked_at + settings.failing_every
        # Each link has its own moment in the week, the same for every site; so the load is even, and checks are shared.
        period = settings.healthy_every
        moment = int.from_bytes(link.key[:4]) / 2**32 * period
        earliest = checked_at + period / 7 + self.slack
        return earliest + (moment - earliest) % period


def without_drift(link: SiteLink) -> SiteLink:
    finding = link.finding
    if finding and finding.reason is Reason.DRIFTED:
        finding = replace(finding, reason=Reason.OK, detail="")
    return replace(link, drift=None, finding=finding)


def _state_of(link: SiteLink) -> State:
    shown = link.shown
    if link.state is State.UNCITED:
        return State.UNCITED
    if shown and shown.verdict is Verdict.SKIPPED:
        return State.IGNORED if shown.reason is Reason.IGNORED else State.SKIPPED
    if link.overruled is not None:
        return State.FINE
    if shown is None:
        return State.PENDING
    if shown.reason is Reason.DRIFTED:
        return State.DRIFTED
    undecided = State.UNVERIFIED if shown.verdict is Verdict.UNVERIFIED else State.HEALTHY
    return _BY_STANDING.get(link.history.standing, undecided)
