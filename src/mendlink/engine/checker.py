"""The scheduler: takes links at any time, asks for each URL once, and tells each link's finding as it comes."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Self

from msgspec import Struct, structs

from mendlink.engine.manners import Manners
from mendlink.judge import urls
from mendlink.judge.anchors import anchor_of
from mendlink.judge.exchange import Reply
from mendlink.judge.host import Host
from mendlink.judge.quirks import steps_for
from mendlink.judge.visit import Ask, Rules, Visit
from mendlink.model import Finding, Reason
from mendlink.net.failures import our_fault
from mendlink.net.gateway import Gateway
from mendlink.net.pacer import Lane

OnFinding = Callable[[str, Finding], None]
OnPage = Callable[[str, Visit], None]


class Checker:
    """Use it with `with`, inside the gateway's event loop; several can share one gateway, and so its pacing.

    `on_finding(link, finding)` is called for each link submitted. `hosts` holds what is known of each origin, and is
    added to. With `remember`, which a crawl needs, a link that turns up after its URL was visited costs no request;
    without it, nothing is kept of a link once it is told.
    """

    def __init__(
        self, gateway: Gateway, on_finding: OnFinding, *, hosts: dict[str, Host] | None = None, remember: bool = False
    ) -> None:
        self.gateway, self._on_finding, self._remembers = gateway, on_finding, remember
        self.manners = Manners(gateway, {} if hosts is None else hosts)
        token = os.environ.get("GITHUB_TOKEN")
        self._rules = Rules(gateway.settings, gateway.accepted, self._known_page, token, gateway.access.sign_in)
        self._jobs: dict[str, _Job] = {}
        self._visited: dict[str, _Visited] = {}
        self._fresh: dict[Lane, None] = {}
        self._settled = asyncio.Event()
        self._awaited: set[asyncio.Event] = set()
        self._error: Exception | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self.manners.driver.close()

    def submit(self, link: str, *, trusted: bool = False) -> None:
        """`link` is a serialised web URL. `trusted` says that the user wrote it, so it may be a private address."""
        url, _, fragment = link.partition("#")
        anchors = bool(fragment) and self._rules.settings.anchors and anchor_of(fragment) is not None
        self._enter(Ask(url, trusted, anchors), link)

    def fetch(self, url: str, on_page: OnPage, *, trusted: bool = False) -> None:
        """Checks a URL and reads it whole. The visit has no `arrival` if it failed or was read for someone else."""
        self._enter(Ask(url, trusted, body=True), on_page)

    async def read(self, url: str, *, trusted: bool = False) -> Visit:
        visits, arrived = [], asyncio.Event()

        def on_page(_: str, visit: Visit) -> None:
            visits.append(visit)
            arrived.set()

        self.fetch(url, on_page, trusted=trusted)
        await self.until(arrived)
        return visits[0]

    async def drain(self) -> None:
        """Waits until every link has been told, those submitted meanwhile included."""
        while self._jobs or self._error:
            self._settled.clear()
            await self.until(self._settled)

    async def until(self, event: asyncio.Event) -> None:
        """Waits for an event that a callback will set, and raises what any callback has raised."""
        if self._error is None:
            self._awaited.add(event)
            await event.wait()
            self._awaited.discard(event)
        if self._error:
            raise self._error

    def _enter(self, ask: Ask, waiter: str | OnPage) -> None:
        url = ask.url
        if (earlier := self._visited.get(url)) and earlier.answers(ask):
            return self._tell(url, waiter, earlier.visit)
        job = self._jobs.get(url)
        if job is None:
            lane = self.gateway.lane(url)
            host = self.manners.meet(urls.origin_of(url), lane, ask.trusted)
            job = self._jobs[url] = _Job(self, ask, waiter, lane, host)
            self.gateway.pacer.defer(lane, job)
            if not self._fresh:
                asyncio.get_running_loop().call_soon(self._dispatch)
            self._fresh[lane] = None
        elif job.started and not _covers(job.ask, ask):
            job.late = job.late or []
            job.late.append((ask, waiter))
        else:
            job.others = job.others or []
            job.others.append(waiter)
            job.ask.trusted |= ask.trusted
            job.ask.anchors |= ask.anchors
            job.ask.body |= ask.body
        return None

    def _dispatch(self) -> None:
        lanes, self._fresh = self._fresh, {}
        self.gateway.pacer.dispatch(*lanes)

    def _start(self, job: "_Job") -> None:
        if self._closed:
            self.gateway.pacer.finish(job.lane)
        elif (earlier := self._visited.get(job.ask.url)) and earlier.answers(job.ask):
            job.finish(earlier.visit)  # Another link was redirected here meanwhile.
        elif job.host.given_up:
            job.finish(Visit(job.host.given_up))
        else:
            self.manners.driver.advance(steps_for(job.ask, job.host, self._rules), job.finish)

    def _finish(self, job: "_Job", visit: Visit) -> None:
        self.gateway.pacer.finish(job.lane)
        if self._closed:
            return
        ask = job.ask
        del self._jobs[ask.url]
        try:
            if job.host.exhausted:
                self.manners.after_link(urls.origin_of(ask.url), job.host, visit.finding, ask.trusted)
            if self._remembers:
                visit = self._remember(ask, visit)
            self._tell(ask.url, job.waiter, visit)
            for waiter in job.others or ():
                self._tell(ask.url, waiter, visit)
            for later, waiter in job.late or ():
                self._enter(later, waiter)
        except Exception as error:  # A callback's fault must reach whoever waits, not the event loop's log.
            self._error = error
            for event in self._awaited:
                event.set()
        if not self._jobs:
            self._settled.set()

    def _tell(self, url: str, waiter: str | OnPage, visit: Visit) -> None:
        if not isinstance(waiter, str):
            waiter(url, visit)
        elif visit.ids is None or not self._rules.settings.anchors:
            self._on_finding(waiter, visit.finding)
        else:
            self._on_finding(waiter, visit.finding_for(anchor_of(waiter.partition("#")[2])))

    def _remember(self, ask: Ask, visit: Visit) -> Visit:
        """Keeps the visit without its page, under the URL that it ended at too."""
        arrival = visit.arrival
        if arrival and arrival.redirects and visit.finding.reason is Reason.OK and not arrival.own_fragment:
            if arrival.method == "HEAD" and (earlier := self._visited.get(arrival.url)):
                visit = structs.replace(visit, ids=earlier.visit.ids, blind=earlier.visit.blind)
            elif ask.body:
                direct = structs.replace(visit.finding, redirects=())
                self._visited[arrival.url] = _Visited(ask, structs.replace(visit, finding=direct, arrival=None))
        self._visited[ask.url] = _Visited(ask, structs.replace(visit, arrival=None))
        return visit

    def _known_page(self, url: str) -> Reply | None:
        """Stands in for a page that a redirect leads to, if it was read before and was fine."""
        earlier = self._visited.get(url)
        if earlier and earlier.ask.body and earlier.visit.ids is not None and not earlier.visit.finding.redirects:
            return Reply(earlier.visit.finding.status or 200, "\ncontent-type: text/html")
        return None


def _covers(made: Ask, wanted: Ask) -> bool:
    return made.body or (not wanted.body and made.anchors >= wanted.anchors)


class _Visited(Struct, gc=False):
    ask: Ask
    visit: Visit

    def answers(self, wanted: Ask) -> bool:
        return _covers(self.ask, wanted) or self.visit.finding.reason is not Reason.OK


class _Job(Struct, gc=False):
    """One URL, and the links and readers that wait for it. `late` ones want more than it had begun to fetch."""

    checker: Checker
    ask: Ask
    waiter: str | OnPage
    lane: Lane
    host: Host
    others: list[str | OnPage] | None = None
    late: list[tuple[Ask, str | OnPage]] | None = None
    started: bool = False

    def start(self) -> None:
        self.started = True
        self.checker._start(self)

    def finish(self, result: Visit | Exception) -> None:
        if isinstance(result, Exception):
            result = Visit(our_fault(f"mendlink failed on it with {type(result).__name__}; please report this"))
        self.checker._finish(self, result)


async def check_links(
    gateway: Gateway, links: Iterable[str], *, trusted: bool = False, hosts: dict[str, Host] | None = None
) -> dict[str, Finding]:
    """The finding of each of these serialised web URLs."""
    findings: dict[str, Finding] = {}
    with Checker(gateway, findings.__setitem__, hosts=hosts) as checker:
        for link in links:
            checker.submit(link, trusted=trusted)
        await checker.drain()
    return findings
