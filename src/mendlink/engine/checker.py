"""The scheduler: takes links at any time, asks for each URL once, and reports each link's finding as it comes."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Self

from msgspec import Struct, structs

from mendlink import urls
from mendlink.engine.host_policy import HostPolicy
from mendlink.extract.page import Page
from mendlink.judge.check import CheckContext, CheckRequest, CheckResult
from mendlink.judge.exchange import Reply
from mendlink.judge.host import HostState
from mendlink.judge.quirks import steps_for
from mendlink.model import Finding, Reason
from mendlink.net.failures import crashed
from mendlink.net.gateway import Gateway
from mendlink.net.pacer import Lane
from mendlink.urls.fragments import anchor_of
from mendlink.urls.routes import anchor_after

OnFinding = Callable[[str, Finding], None]
OnPage = Callable[[str, CheckResult], None]


class Checker:
    """Use it with `with`, inside the gateway's event loop; several can share one gateway, and so its pacing.

    `on_finding(link, finding)` is called for each link submitted. `hosts` holds what is known of each origin, and is
    added to. With `remember`, which a crawl needs, a link that turns up after its URL was visited costs no request;
    without it, nothing is kept of a link once its finding is delivered. `on_main(link, page)` comes before the
    finding of a link that was submitted `with_main`, if it led to a page.
    """

    def __init__(
        self,
        gateway: Gateway,
        on_finding: OnFinding,
        *,
        hosts: dict[str, HostState] | None = None,
        remember: bool = False,
        on_main: Callable[[str, Page], None] = lambda *_: None,
    ) -> None:
        self._on_main = on_main
        self.gateway, self._on_finding, self._remembers = gateway, on_finding, remember
        self.host_policy = HostPolicy(gateway, {} if hosts is None else hosts)
        token = os.environ.get("GITHUB_TOKEN")
        self._context = CheckContext(
            gateway.settings, gateway.accepted, self._known_page, token, gateway.access.sign_in
        )
        self._steps_for = steps_for
        if gateway.settings.render != "never":
            from mendlink.judge.rendering.second_opinion import check_with_browser

            self._steps_for = check_with_browser
        self._jobs: dict[str, _Job] = {}
        self._checked: dict[str, _Checked] = {}
        self._fresh: dict[Lane, None] = {}
        self._settled = asyncio.Event()
        self._awaited: set[asyncio.Event] = set()
        self._error: Exception | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self.host_policy.driver.close()

    def submit(
        self, link: str, *, trusted: bool = False, previous: Finding | None = None, with_main: bool = False
    ) -> None:
        """`link` is a serialised web URL. `trusted` says that the user wrote it, so it may be a private address.

        `previous` is what its last check found.
        """
        url, _, fragment = link.partition("#")
        anchors = bool(fragment) and self._context.settings.checks_anchor(link) and anchor_of(fragment) is not None
        self._enter(CheckRequest(url, trusted, anchors, previous=previous, with_main=with_main), link)

    def fetch(self, url: str, on_page: OnPage, *, trusted: bool = False, with_text: bool = False) -> None:
        """Checks a URL and reads it whole. The result has no `response` if it failed or was read for someone else."""
        self._enter(CheckRequest(url, trusted, body=True, with_text=with_text), on_page)

    async def read(self, url: str, *, trusted: bool = False, with_text: bool = False) -> CheckResult:
        results, arrived = [], asyncio.Event()

        def on_page(_: str, result: CheckResult) -> None:
            results.append(result)
            arrived.set()

        self.fetch(url, on_page, trusted=trusted, with_text=with_text)
        await self.until(arrived)
        return results[0]

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def drop_waiting(self) -> None:
        """The links that have not been begun get no finding. Other checkers' links on the same hosts stay queued."""
        for lane in {job.lane for job in self._jobs.values()}:
            self.gateway.pacer.drop_jobs(lane, lambda job: isinstance(job, _Job) and job.checker is self)
        self._jobs = {url: job for url, job in self._jobs.items() if job.started}

    async def drain(self) -> None:
        """Waits until every link has its finding, those submitted meanwhile included."""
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

    def _enter(self, check: CheckRequest, waiter: str | OnPage) -> None:
        url = check.url
        if (earlier := self._checked.get(url)) and earlier.answers(check):
            return self._deliver(check, waiter, earlier.result)
        job = self._jobs.get(url)
        if job is None:
            lane = self.gateway.lane(url)
            host = self.host_policy.add_link(urls.origin_of(url), lane, check.trusted)
            job = self._jobs[url] = _Job(self, check, waiter, lane, host)
            self.gateway.pacer.defer(lane, job)
            if not self._fresh:
                asyncio.get_running_loop().call_soon(self._dispatch)
            self._fresh[lane] = None
        elif job.started and not _covers(job.check, check):
            job.late = job.late or []
            job.late.append((check, waiter))
        else:
            job.others = job.others or []
            job.others.append(waiter)
            job.check.trusted |= check.trusted
            job.check.anchors |= check.anchors
            job.check.body |= check.body
            job.check.with_text |= check.with_text
            job.check.with_main |= check.with_main
        return None

    def _dispatch(self) -> None:
        lanes, self._fresh = self._fresh, {}
        self.gateway.pacer.dispatch(*lanes)

    def _start(self, job: "_Job") -> None:
        if self._closed:
            self.gateway.pacer.finish(job.lane)
        elif (earlier := self._checked.get(job.check.url)) and earlier.answers(job.check):
            job.finish(earlier.result)  # Another link was redirected here meanwhile.
        elif job.host.given_up:
            job.finish(CheckResult(job.host.given_up))
        else:
            self.host_policy.driver.advance(self._steps_for(job.check, job.host, self._context), job.finish)

    def _finish(self, job: "_Job", result: CheckResult) -> None:
        self.gateway.pacer.finish(job.lane)
        if self._closed:
            return
        check = job.check
        del self._jobs[check.url]
        try:
            if job.host.failed_links:
                self.host_policy.after_link(urls.origin_of(check.url), job.host, result.finding, check.trusted)
            if self._remembers:
                result = self._remember(check, result)
            self._deliver(check, job.waiter, result)
            for waiter in job.others or ():
                self._deliver(check, waiter, result)
            for later, waiter in job.late or ():
                self._enter(later, waiter)
        except Exception as error:  # A callback's fault must reach whoever waits, not the event loop's log.
            self._error = error
            for event in self._awaited:
                event.set()
        if not self._jobs:
            self._settled.set()

    def _deliver(self, check: CheckRequest, waiter: str | OnPage, result: CheckResult) -> None:
        settings = self._context.settings
        if result.page and isinstance(waiter, str):
            self._on_main(waiter, result.page)
        if not isinstance(waiter, str):
            waiter(check.url, result)
        elif result.scripts and "#" not in check.url and (url := result.fragment_to_render(waiter, settings)):
            self._enter(CheckRequest(url, check.trusted, anchors=True, base=result), waiter)
        elif result.ids is None or not settings.checks_anchor(waiter):
            self._on_finding(waiter, result.finding)
        else:
            self._on_finding(waiter, result.finding_for(anchor_of(anchor_after(check.url, waiter))))

    def _remember(self, check: CheckRequest, result: CheckResult) -> CheckResult:
        """Keeps the result without its page, under the URL that it ended at too."""
        response = result.response
        if response and response.redirects and result.finding.reason is Reason.OK and not response.own_fragment:
            if response.method == "HEAD" and (earlier := self._checked.get(response.url)):
                seen = earlier.result
                result = structs.replace(result, ids=seen.ids, unseen_because=seen.unseen_because, scripts=seen.scripts)
            elif check.body:
                direct = structs.replace(result.finding, redirects=())
                self._checked[response.url] = _Checked(check, structs.replace(result, finding=direct, response=None))
        self._checked[check.url] = _Checked(check, structs.replace(result, response=None))
        return result

    def _known_page(self, url: str) -> Reply | None:
        """Stands in for a page that a redirect leads to, if it was read before and was fine."""
        earlier = self._checked.get(url)
        if earlier and earlier.check.body and earlier.result.ids is not None and not earlier.result.finding.redirects:
            return Reply(earlier.result.finding.status or 200, "\ncontent-type: text/html")
        return None


def _covers(made: CheckRequest, wanted: CheckRequest) -> bool:
    return made.with_main >= wanted.with_main and (made.body or (not wanted.body and made.anchors >= wanted.anchors))


class _Checked(Struct, gc=False):
    check: CheckRequest
    result: CheckResult

    def answers(self, wanted: CheckRequest) -> bool:
        return _covers(self.check, wanted) or self.result.finding.reason is not Reason.OK


class _Job(Struct, gc=False):
    """One URL, and the links and readers that wait for it. `late` ones want more than it had begun to fetch."""

    checker: Checker
    check: CheckRequest
    waiter: str | OnPage
    lane: Lane
    host: HostState
    others: list[str | OnPage] | None = None
    late: list[tuple[CheckRequest, str | OnPage]] | None = None
    started: bool = False

    def start(self) -> None:
        self.started = True
        self.checker._start(self)

    def finish(self, result: CheckResult | Exception) -> None:
        if isinstance(result, Exception):
            result = CheckResult(crashed(result))
        self.checker._finish(self, result)


async def check_links(
    gateway: Gateway, links: Iterable[str], *, trusted: bool = False, hosts: dict[str, HostState] | None = None
) -> dict[str, Finding]:
    """The finding of each of these serialised web URLs."""
    findings: dict[str, Finding] = {}
    with Checker(gateway, findings.__setitem__, hosts=hosts) as checker:
        for link in links:
            checker.submit(link, trusted=trusted)
        await checker.drain()
    return findings
