"""How often a caller may do something. Each process counts by itself, so that rejecting costs no query."""

import threading
from collections import Counter

from mendlink.accounts.callers import RateLimited

MAX_CALLERS = 200_000  # In one minute; any more share one limit.


class RateLimiter:
    def __init__(self, per_minute: int) -> None:
        self._per_minute, self._minute = per_minute, 0
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def count_request(self, caller: str, now: float) -> None:
        minute, second = divmod(now, 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts = int(minute), Counter()
            caller = caller if caller in self._counts or len(self._counts) < MAX_CALLERS else ""
            self._counts[caller] += 1
            if self._counts[caller] > self._per_minute:
                raise RateLimited(f"the limit is {self._per_minute} requests a minute", 60 - second)
