"""How a host is treated as a whole: its robots.txt is obeyed, and one that never answers is not waited for."""

import math
from collections import Counter
from functools import partial

from mendlink import urls
from mendlink.engine.driver import Driver
from mendlink.judge.exchange import ANY_TYPE, Reply, Request, Steps
from mendlink.judge.host import HostState
from mendlink.judge.redirects import follow
from mendlink.judge.robots import MAX_ROBOTS_BYTES, Robots
from mendlink.model import Finding, Reason, Verdict
from mendlink.net.gateway import Gateway
from mendlink.net.pacer import Lane

A_FEW_LINKS = 5
LINKS_TO_GIVE_UP = 3
_ROBOTS_SECONDS = 10.0


class HostPolicy:
    """`hosts` maps an origin to what is known of it, and is added to."""

    def __init__(self, gateway: Gateway, hosts: dict[str, HostState]) -> None:
        self._gateway, self.hosts = gateway, hosts
        self.driver = Driver(gateway, self._observe)
        self._robots_pending: Counter[Lane] = Counter()
        self._failing_hosts: set[str] = set()

    def add_link(self, origin: str, lane: Lane, trusted: bool) -> HostState:
        """Counts one more link on the host."""
        host = self.hosts.get(origin) or self.hosts.setdefault(origin, HostState())
        host.links += 1
        if host.links == (A_FEW_LINKS + 1 if host.crawl_delay is None else 1):
            self._apply_robots(origin, lane, host, trusted)
        return host

    def _apply_robots(self, origin: str, lane: Lane, host: HostState, trusted: bool) -> None:
        if host.crawl_delay is not None:
            self._slow_to(origin, host.crawl_delay)
        else:
            self._robots_pending[lane] += 1
            self._gateway.pacer.limit_jobs(lane, 0)
            self.driver.advance(self.robots(origin, trusted), partial(self._after_robots, lane))

    def robots(self, origin: str, trusted: bool) -> Steps[Robots]:
        """Reads the rules and slows to their delay. They are not kept: only a crawl needs them again."""
        timeout = min(_ROBOTS_SECONDS, self._gateway.settings.timeout)
        url = f"{origin}/robots.txt"
        request = Request(url, "GET", trusted, (), MAX_ROBOTS_BYTES, ANY_TYPE, timeout=timeout, signed_in=True)
        reply = (yield from follow(request)).reply
        robots = Robots(reply)
        if 200 <= reply.status < 500:
            self.hosts.setdefault(origin, HostState()).crawl_delay = robots.crawl_delay
            self._slow_to(origin, robots.crawl_delay)
        return robots

    def after_link(self, origin: str, host: HostState, finding: Finding, trusted: bool) -> None:
        """Gives a host up once enough of its links have used up their retries with no answer."""
        if host.failed_links < LINKS_TO_GIVE_UP or host.given_up:
            return
        host.failed_links = 0
        if finding.reason is Reason.RATE_LIMITED or not host.answered:
            self._give_up(origin, host, finding)
        else:
            # It did answer earlier, so perhaps only those pages hang. Its other links are still checked.
            self.driver.advance(self._try_home(origin, host, finding, trusted), lambda _: None)

    def _after_robots(self, lane: Lane, _: object) -> None:
        self._robots_pending[lane] -= 1
        if not self._robots_pending[lane]:
            del self._robots_pending[lane]
            self._set_max_jobs(lane, math.inf)

    def _slow_to(self, origin: str, delay: float) -> None:
        lane = self._gateway.lane(origin + "/")
        if delay > lane.interval and self._gateway.overrides(origin + "/").interval is None:
            self._gateway.pacer.set_interval(lane, delay)
            self._gateway.on_delay(lane.host, delay)

    def _try_home(self, origin: str, host: HostState, finding: Finding, trusted: bool) -> Steps[None]:
        reply: Reply = yield Request(origin + "/", "GET", trusted, limit=0)
        if not reply.status:
            self._give_up(origin, host, finding)

    def _give_up(self, origin: str, host: HostState, finding: Finding) -> None:
        if finding.verdict is Verdict.UNREACHABLE or finding.reason is Reason.RATE_LIMITED:
            host.given_up = Finding(finding.reason, finding.detail, finding.status, issuer=finding.issuer)
        self._recover(origin, host)

    def _observe(self, url: str, reply: Reply) -> None:
        origin = urls.origin_of(url)
        host = self.hosts.get(origin) or self.hosts.setdefault(origin, HostState())
        if not host.links and reply.status:
            # Only redirects lead here, and its robots.txt counts all the same.
            host.hops += 1
            if host.hops == A_FEW_LINKS + 1:
                self._apply_robots(origin, self._gateway.lane(url), host, trusted=reply.private)
        if reply.status and reply.status != 429:
            host.answered = True
            if host.failed_requests:
                self._recover(origin, host)
        elif reply.status or (reply.failure and reply.failure.verdict is Verdict.UNREACHABLE):
            host.failed_requests += 1
            if host.failed_requests >= LINKS_TO_GIVE_UP and not host.given_up:
                # Let the links under way use up their retries before any more are begun.
                self._failing_hosts.add(origin)
                self._set_max_jobs(self._gateway.lane(url), LINKS_TO_GIVE_UP)

    def _recover(self, origin: str, host: HostState) -> None:
        host.failed_requests = host.failed_links = 0
        if origin in self._failing_hosts:
            self._failing_hosts.remove(origin)
            self._set_max_jobs(self._gateway.lane(origin + "/"), math.inf)

    def _set_max_jobs(self, lane: Lane, max_jobs: float) -> None:
        if lane not in self._robots_pending:
            self._gateway.pacer.limit_jobs(lane, max_jobs)
