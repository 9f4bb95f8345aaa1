"""One slice of work: checks the links of a claim, records them as they come, and hands back each finished host."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from msgspec import structs

from mendlink import urls
from mendlink.engine.checker import Checker
from mendlink.extract.main_content import MainContent
from mendlink.extract.page import Page
from mendlink.judge.comparison import CAN_BE_BORNE_OUT, interception_notice, second_signs
from mendlink.judge.host import HostState
from mendlink.judge.standing import NO_CONNECTION, OUTAGE
from mendlink.model import Finding, Reason
from mendlink.repair.drift.verdict import comparable_content
from mendlink.store.queries import due
from mendlink.store.queries.due import DueLink, Queue
from mendlink.store.queries.hosts import load_hosts
from mendlink.store.records import NO_KEY
from mendlink.watch.decisions import replan_keys
from mendlink.watch.gateways import Gateways
from mendlink.watch.logs import log, log_failure
from mendlink.watch.scheduling.claims import LINKS_A_SLICE, SLICE_SECONDS, Claim
from mendlink.watch.scheduling.outage import OutageDetector
from mendlink.watch.scheduling.recorder import Recorder, SliceResults
from mendlink.watch.scheduling.recording import postpone
from mendlink.watch.service import Service, StoreError

_FLUSH_SECONDS = 0.5
_PATIENCE = (0.5, 1, 2, 4, 8)  # The waits before findings are offered to a failing database again.
_SHARED = 0  # In the place of a site's id: the checker that all sites share.
_NO_PASSWORD = Finding(Reason.OUR_FAULT, f"The password in the link {NO_KEY}, or have its page read again.")


class Slice:
    """`hosts` are those that it still holds. `on_release` is called whenever some of them have been handed back."""

    def __init__(
        self,
        service: Service,
        gateways: Gateways,
        outages: OutageDetector,
        claim: Claim,
        recorder: Recorder,
        on_release: Callable[[], None],
    ) -> None:
        self._service, self._gateways, self._outages = service, gateways, outages
        self._claim, self._recorder, self._on_release = claim, recorder, on_release
        self.hosts = {queue.host for queue in claim.links}
        self.size = sum(map(len, claim.links.values()))
        self.private_sites = claim.private_sites
        self._checkers: dict[int, Checker] = {}
        self._stack = contextlib.AsyncExitStack()
        self._known: dict[str, HostState] = {}
        self._submitted: dict[bytes, str] = {}
        self._awaited: dict[tuple[int, str], tuple[bytes, Queue]] = {}
        self._left: Counter[str] = Counter()
        self._found: dict[bytes, Finding] = {}
        self._contents: dict[bytes, MainContent] = {}
        self._heard: set[str] = set()
        # A failure to connect is held back until the slice's end shows whose fault it is.
        self._silent: dict[Queue, dict[bytes, Finding]] = {}
        self._untrusted: dict[str, tuple[bytes, Queue]] = {}  # So is a certificate from an unknown issuer.
        self._by_url: dict[str, Finding] = {}
        self._ended = asyncio.Event()
        self._draining = False
        self._deadline = time.monotonic() + 2 * SLICE_SECONDS

    async def run(self) -> None:
        service, claim = self._service, self._claim
        try:
            async with self._stack:
                readable = (link for links in claim.links.values() for link in links if not link.is_unreadable)
                origins = list({urls.origin_of(link.url) for link in readable})
                self._known.update(await service.read(load_hosts, origins, claim.begun))
                await self._check(claim.links)
                if not self._draining:
                    await self._check(await self._rest_of_the_given_up())
            await self._judge_the_silent()
            await self._judge_the_untrusted()
        finally:
            await asyncio.shield(self._flush(set(self.hosts)))

    def drain(self) -> None:
        """Lets the links under way come to their end, and begins no others."""
        self._draining = True
        for checker in self._checkers.values():
            checker.drop_waiting()

    async def _check(self, links: dict[Queue, list[DueLink]]) -> None:
        for queue, queued in links.items():
            policy = self._claim.policies[queue.site_id]
            self._found |= {link.subject: _NO_PASSWORD for link in queued if link.is_unreadable}
            queued = [link for link in queued if not link.is_unreadable]
            barred = {link.key for link in queued if not policy.wants(link.url)}
            if barred:  # The settings have changed, and the change has not reached these links yet.
                await self._service.call(replan_keys, self._service, policy.site, list(barred))
            for link in queued:
                if link.key not in barred and link.subject not in self._submitted and not self._draining:
                    await self._submit(queue, link)
        while self._awaited and (not self._draining or any(checker.is_busy for checker in self._checkers.values())):
            self._ended.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), _FLUSH_SECONDS)
            if self._awaited:
                undecided = {queue.host for queue in [*self._silent, *(queue for _, queue in self._untrusted.values())]}
                await self._flush({host for host in self.hosts if not self._left[host]} - undecided)
            # A slow host is released so that other sites get a turn. One that never answers is finished here.
            if time.monotonic() > self._deadline and (+self._left).keys() <= self._heard:
                self.drain()

    async def _submit(self, queue: Queue, link: DueLink) -> None:
        owner = _SHARED if link.subject == link.key else queue.site_id
        if owner not in self._checkers:
            gateway, hosts = self._gateways.shared, self._known
            if owner != _SHARED:
                gateway = await self._stack.enter_async_context(self._gateways.lend(self._claim.policies[owner]))
                hosts = {}
            checker = Checker(
                gateway, partial(self._on_finding, owner), hosts=hosts, on_main=partial(self._on_main, owner)
            )
            self._checkers[owner] = self._stack.enter_context(checker)
        self._submitted[link.subject] = link.url
        self._awaited[owner, link.url] = link.subject, queue
        self._left[queue.host] += 1
        with_main = self._claim.policies[queue.site_id].watches_drift(link.url)
        self._checkers[owner].submit(link.url, previous=link.previous, with_main=with_main)

    def _on_main(self, owner: int, url: str, page: Page) -> None:
        if content := comparable_content(page):
            self._contents[self._awaited[owner, url][0]] = content

    def _on_finding(self, owner: int, url: str, finding: Finding) -> None:
        subject, queue = self._awaited.pop((owner, url))
        self._left[queue.host] -= 1
        self._by_url[url] = finding
        if finding.reason in NO_CONNECTION and not finding.redirects:
            self._silent.setdefault(queue, {})[subject] = finding
        else:
            self._heard.add(queue.host)
            if finding.issuer:
                self._untrusted[url] = subject, queue
            else:
                self._found[subject] = finding
        if not self._awaited:
            self._ended.set()

    async def _rest_of_the_given_up(self) -> dict[Queue, list[DueLink]]:
        """A host that never answers is not waited for again and again: its other links get the same verdict now."""
        known = (item for checker in self._checkers.values() for item in checker.host_policy.hosts.items())
        given_up = {urls.host_of(origin + "/") for origin, host in known if host.given_up}
        until = self._claim.until
        queues = [queue for queue in self._silent if queue.host in given_up]
        rest = {queue: await self._service.read(due.due_links, queue, until, LINKS_A_SLICE) for queue in queues}
        return {
            queue: [link for link in links if link.is_unreadable or self._is_given_up(link.url)]
            for queue, links in rest.items()
        }

    def _is_given_up(self, url: str) -> bool:
        origin = urls.origin_of(url)
        return any(
            (host := checker.host_policy.hosts.get(origin)) and host.given_up for checker in self._checkers.values()
        )

    async def _judge_the_silent(self) -> None:
        findings = {subject: finding for found in self._silent.values() for subject, finding in found.items()}
        unheard = [queue for queue in self._silent if queue.host not in self._heard]
        if unheard and await self._outages.is_outage(unheard, self._heard):
            log("network.outage", level=logging.WARNING, hosts=len(unheard), links=len(findings), detail=OUTAGE)
            await self._service.write(postpone, self._service, findings, OUTAGE)
        else:
            self._found |= findings

    async def _judge_the_untrusted(self) -> None:
        issuer = await self._outages.intercepting_issuer(self._by_url) if self._untrusted else None
        findings = {subject: self._by_url[url] for url, (subject, _) in self._untrusted.items()}
        self._found |= {subject: finding for subject, finding in findings.items() if finding.issuer != issuer}
        if issuer:
            ours = [subject for subject, finding in findings.items() if finding.issuer == issuer]
            log("network.outage", level=logging.WARNING, links=len(ours), detail=interception_notice(issuer))
            await self._service.write(postpone, self._service, ours, interception_notice(issuer))

    async def _flush(self, done: set[str]) -> None:
        findings, self._found = self._found, {}
        if not findings and not done:
            return
        if any(finding.reason in CAN_BE_BORNE_OUT for finding in findings.values()):
            signs = second_signs(self._by_url, names_resolve=self._outages.names_resolve)
            findings = {
                subject: signs.get(self._submitted.get(subject, ""), finding) for subject, finding in findings.items()
            }
        # Copies, because a redirect may still add to what is known of a host while the store reads it.
        learned = {
            origin: structs.replace(host, hard_404_sections=set(host.hard_404_sections))
            for origin, host in self._known.items()
            if urls.host_of(origin + "/") in done
        }
        contents = {subject: self._contents.pop(subject) for subject in findings.keys() & self._contents.keys()}
        queues = [queue for queue in self._claim.links if queue.host in done]
        results = SliceResults(self._claim.begun, findings, contents, queues, learned)
        for wait in *_PATIENCE, None:
            try:
                await self._recorder.save(results)
                break
            except StoreError as error:
                if wait is None or self._draining:
                    raise
                log_failure("checks.unrecorded", error, retry_in=wait)
                await asyncio.sleep(wait)
        if done:
            self.hosts -= done
            self._on_release()
