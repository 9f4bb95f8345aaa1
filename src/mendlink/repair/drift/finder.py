"""Comparing a live link with its archived copy from when it was cited."""

import datetime as dt
from enum import Enum, auto
from typing import NamedTuple

from mendlink import urls
from mendlink.engine.driver import Driver
from mendlink.judge.actions.action_urls import why_it_may_act
from mendlink.judge.exchange import Request
from mendlink.judge.redirects import follow
from mendlink.net.gateway import Gateway
from mendlink.repair.drift.verdict import comparable_content, drift_sentence
from mendlink.repair.remedies import Remedies, Remedy
from mendlink.suggest.drift import Fingerprint
from mendlink.urls.secrets import holds_secret

# An older copy may be that of the address's owner before last.
MAX_DAYS_BEFORE = 2 * 365


class Drift(NamedTuple):
    detail: str
    copy: Remedy


class NoDrift(Enum):
    SAME = auto()
    NOT_COMPARED = auto()
    WITHHELD = auto()  # The archive is not told of it.


class DriftFinder:
    def __init__(self, gateway: Gateway, remedies: Remedies) -> None:
        self._driver, self._remedies = Driver(gateway), remedies

    async def find(self, link: str, date: dt.datetime, *, trusted: bool) -> Drift | NoDrift:
        """Raises `ArchiveUnavailable`."""
        # A live link's secret still opens its page, so the test is stricter than for a dead one.
        is_private = holds_secret(urls.target_of(link)) or why_it_may_act(link, signed_in=True)
        if is_private or self._remedies.why_not_asked(link):
            return NoDrift.WITHHELD
        url, copy = link.partition("#")[0], await self._remedies.snapshot(link, date)
        if (
            not copy
            or not copy.main
            or not copy.captured
            or (date.date() - copy.captured.date()).days > MAX_DAYS_BEFORE
        ):
            return NoDrift.NOT_COMPARED
        response = await self._driver.run(follow(Request(url, trusted=trusted, with_main=True)))
        if not response.succeeded or not (now := comparable_content(response.page)):
            return NoDrift.NOT_COMPARED
        then = Fingerprint.of(copy.main, int(copy.captured.timestamp() // 86400))
        detail = drift_sentence(url, then, response.url, now)
        return Drift(detail, copy) if detail else NoDrift.SAME
