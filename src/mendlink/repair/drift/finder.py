"""Comparing a live link with its archived copy from when it was cited."""

import datetime as dt
from enum import Enum, auto
from typing import NamedTuple

from mendlink.engine.driver import Driver
from mendlink.judge.exchange import Request
from mendlink.judge.redirects import follow
from mendlink.net.gateway import Gateway
from mendlink.repair.drift.verdict import comparable_content, drift_sentence
from mendlink.repair.remedies import Remedies, Remedy
from mendlink.suggest.drift import Fingerprint

# An older copy may be that of the address's owner before last.
MAX_DAYS_BEFORE = 2 * 365


class Drift(NamedTuple):
    detail: str
    copy: Remedy


class NoDrift(Enum):
    SAME = auto()
    NOT_COMPARED = auto()


class DriftFinder:
    def __init__(self, gateway: Gateway, remedies: Remedies) -> None:
        self._driver, self._remedies = Driver(gateway), remedies

    async def find(self, link: str, date: dt.datetime, *, trusted: bool) -> Drift | NoDrift:
        """Raises `ArchiveUnavailable`."""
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
