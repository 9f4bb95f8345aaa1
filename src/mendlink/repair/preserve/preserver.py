"""Submitting pages within the archive's limits, and following each capture to its end."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.net.gateway import Gateway
from mendlink.repair.addresses import is_fallback_page
from mendlink.repair.archive.captures import date_of
from mendlink.repair.archive.client import ArchiveUnavailable
from mendlink.repair.archive.lookup import KEPT_SECONDS, Answers
from mendlink.repair.preserve.journal import Journal, Submitted
from mendlink.repair.preserve.need import CaptureNeed
from mendlink.repair.preserve.pages import CitedPage, Outcome, Result
from mendlink.repair.preserve.replies import Failed, Job, Saved, Trouble
from mendlink.repair.preserve.save_page_now import KeysRefused, SavePageNow
from mendlink.report.text import counted
from mendlink.settings.fix import FixSettings

AT_ONCE = 3  # The lowest of the limits that are reported.
POLL_SECONDS = 5.0
PATIENCE_SECONDS = 180.0  # The archive ends a capture after two minutes.
FAILURES_BEFORE_STOP = 5

_DAY = 86400


class _Running(NamedTuple):
    page: CitedPage
    submitted: Submitted
    deadline: float


class Preserver:
    """`add` the pages in order, then `finish`. Each gets one outcome, which `report` is given.

    `stopped` says why nothing more is submitted. `is_shut_out` says that waiting will not change that.
    """

    def __init__(
        self,
        gateway: Gateway,
        settings: FixSettings,
        answers: Answers,
        report: Callable[[Outcome], Awaitable[None]],
        *,
        dry_run: bool = False,
        limit: int | None = None,
    ) -> None:
        self._clock, self._report, self._limit = gateway.clock, report, limit
        self._archive_url, self._interval = settings.archive_url.rstrip("/"), settings.archive_save_interval
        self._need, self._journal = CaptureNeed(gateway, settings, answers), Journal(answers, self._archive_url)
        self._service = None if dry_run else SavePageNow(gateway, settings)
        self._running: list[_Running] = []
        self._poll_seconds = min(max(self._interval / 2, 0.1), POLL_SECONDS)
        self._submit_at = self._poll_at = -math.inf
        self._submitted, self._failures = 0, Counter[str]()
        self.stopped, self.is_shut_out = "", False

    async def add(self, page: CitedPage) -> None:
        await self._poll()
        try:
            outcome = await self._start(page)
        except KeysRefused as error:
            self.stopped, self.is_shut_out = str(error), True
            outcome = Outcome(page.url, Result.LEFT, self.stopped)
        except ArchiveUnavailable as error:
            self._count_failure(str(error))
            outcome = Outcome(page.url, Result.LEFT, str(error))
        if outcome:
            await self._report(outcome)

    async def finish(self) -> None:
        while self._running:
            await self._wait_and_poll()

    @property
    def under_way(self) -> set[str]:
        """The pages that are submitted and have no outcome yet."""
        return {running.page.url for running in self._running}

    @property
    def seconds_to_next_submission(self) -> float:
        return max(0.0, self._submit_at - self._clock.monotonic())

    async def _start(self, page: CitedPage) -> Outcome | None:
        """None if its capture is under way."""
        if why := self._need.why_withheld(page):
            return Outcome(page.url, Result.WITHHELD, why)
        earlier = await self._journal.recall(page.url, self._clock.now())
        if isinstance(earlier, Outcome):
            return replace(earlier, result=Result.HAS_COPY) if earlier.result is Result.CAPTURED else earlier
        if earlier:
            if self._service is None:
                return Outcome(page.url, Result.PENDING, "an earlier run submitted it")
            self._follow(page, earlier)
            return None
        if self.stopped:
            return Outcome(page.url, Result.LEFT, self.stopped)
        try:
            outcome = await self._need.without_a_capture(page)
        except ArchiveUnavailable as error:
            self._count_failure(str(error), "lookups")
            return Outcome(page.url, Result.LEFT, str(error))
        self._failures["lookups"] = 0
        if outcome:
            return outcome
        if self._service is None:
            self._count_submission()
            return Outcome(page.url, Result.WOULD_CAPTURE)
        return await self._submit(self._service, page)

    async def _submit(self, service: SavePageNow, page: CitedPage) -> Outcome | None:
        while await self._wait_for_room(service):
            try:
                answer = await service.submit(page.url)
            finally:
                self._submit_at = self._clock.monotonic() + self._interval
            if isinstance(answer, Job):
                submitted = Submitted(answer.id, self._clock.now())
                await self._journal.record(page.url, submitted, submitted.at)
                self._follow(page, submitted)
                self._count_submission()
                return None
            if answer.trouble is not Trouble.NO_SLOT:
                return await self._conclude(page, answer)
            self._count_failure(answer.reason)
            self._submit_at += 6 * self._interval  # A minute, by default.
        return Outcome(page.url, Result.LEFT, self.stopped)

    async def _wait_for_room(self, service: SavePageNow) -> bool:
        """Others may use the same account, so the archive is asked before each submission."""
        while not self.stopped and (len(self._running) >= AT_ONCE or self._clock.monotonic() < self._submit_at):
            await self._wait_and_poll()
        deadline = self._clock.monotonic() + PATIENCE_SECONDS
        while not self.stopped:
            quota = await service.quota()
            if quota.is_spent:
                limit = counted(quota.daily_captures_limit or 0, "capture")
                self.stopped = f"the account has reached its limit of {limit} a day"
            elif quota.has_room:
                return True
            elif self._clock.monotonic() >= deadline:
                self.stopped = "the account has had no room for another capture for three minutes"
            else:
                await self._wait_and_poll()
        return False

    def _follow(self, page: CitedPage, submitted: Submitted) -> None:
        self._running.append(_Running(page, submitted, self._clock.monotonic() + PATIENCE_SECONDS))

    async def _wait_and_poll(self) -> None:
        await self._clock.sleep(self._poll_seconds)
        self._poll_at = -math.inf
        await self._poll()

    async def _poll(self) -> None:
        if self._service is None or not self._running or self._clock.monotonic() < self._poll_at:
            return
        for running in self._running.copy():
            if outcome := await self._outcome_of(self._service, running):
                self._running.remove(running)
                await self._report(outcome)
        self._poll_at = self._clock.monotonic() + self._poll_seconds

    async def _outcome_of(self, service: SavePageNow, running: _Running) -> Outcome | None:
        page, submitted, deadline = running
        if self.is_shut_out:
            return Outcome(page.url, Result.PENDING, self.stopped)
        try:
            answer = await service.status(Job(submitted.job_id))
        except KeysRefused as error:
            self.stopped, self.is_shut_out = str(error), True
            return Outcome(page.url, Result.PENDING, self.stopped)
        except ArchiveUnavailable as error:
            why = str(error)
        else:
            if isinstance(answer, Saved | Failed):
                return await self._conclude(page, answer)
            if answer is None or self._clock.now() > submitted.at + _DAY:
                return await self._conclude(page, Failed(Trouble.PASSING, "the archive has lost track of the capture"))
            why = "the archive has not finished it"
        if self._clock.monotonic() < deadline:
            return None
        self._count_failure(why)
        return Outcome(page.url, Result.PENDING, why)

    async def _conclude(self, page: CitedPage, answer: Saved | Failed) -> Outcome:
        outcome = self._saved(page, answer) if isinstance(answer, Saved) else self._failed(page, answer)
        await self._journal.record(page.url, outcome, self._clock.now())
        return outcome

    def _saved(self, page: CitedPage, saved: Saved) -> Outcome:
        """It is remembered, because a new capture may be missing from the index for a while."""
        self._failures["captures"], retry_at = 0, self._clock.now() + KEPT_SECONDS
        url, date = saved.url or page.url, date_of(saved.timestamp)
        if url not in (page.url, *page.hops) and is_fallback_page(page.url, url):
            return Outcome(page.url, Result.REFUSED, f"its host sent the archive to {url}", retry_at=retry_at)
        snapshot = f"{self._archive_url}/{saved.timestamp}/{url}"
        return Outcome(page.url, Result.CAPTURED, f"archived on {date:%Y-%m-%d}", snapshot, date.timestamp(), retry_at)

    def _failed(self, page: CitedPage, failed: Failed) -> Outcome:
        now = self._clock.now()
        match failed.trouble:
            case Trouble.SAVED_TODAY:
                return Outcome(page.url, Result.HAS_COPY, failed.reason, copied_at=now, retry_at=now + _DAY)
            case Trouble.REFUSED:
                return Outcome(page.url, Result.REFUSED, failed.reason, retry_at=now + KEPT_SECONDS)
            case Trouble.CLIENT_BLOCKED:
                self.stopped, self.is_shut_out = failed.reason, True
                return Outcome(page.url, Result.LEFT, failed.reason)
        # A code that we do not know may be about the account. The wait lets the next run get past these pages.
        self._count_failure(failed.reason)
        wait = _DAY if failed.trouble is Trouble.UNKNOWN else 3600
        return Outcome(page.url, Result.LEFT, failed.reason, retry_at=now + wait)

    def _count_submission(self) -> None:
        self._submitted += 1
        if self._submitted == self._limit:
            self.stopped = self.stopped or f"--limit {self._limit} is reached"

    def _count_failure(self, reason: str, of_what: str = "captures") -> None:
        self._failures[of_what] += 1
        if self._failures[of_what] >= FAILURES_BEFORE_STOP:
            self.stopped = self.stopped or f"{FAILURES_BEFORE_STOP} {of_what} in a row failed; at the last, {reason}"
