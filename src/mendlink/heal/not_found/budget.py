"""How much of a process's time suggestions may take, so that a flood of 404s does not slow the pages that work."""

import contextlib
import time
from collections.abc import Callable, Iterator

from mendlink.net.clock import Clock

SHARE = 0.1
BURST_SECONDS = 0.5


class SuggestionBudget:
    """A token bucket of CPU seconds. Threads share it without a lock, since an error of one suggestion is harmless."""

    def __init__(self, clock: Clock, cpu_time: Callable[[], float] = time.thread_time) -> None:
        self._clock, self._cpu_time = clock, cpu_time
        self._left, self._counted_at = BURST_SECONDS, clock.monotonic()

    def is_spent(self) -> bool:
        now = self._clock.monotonic()
        self._left, self._counted_at = min(BURST_SECONDS, self._left + SHARE * (now - self._counted_at)), now
        return self._left <= 0

    @contextlib.contextmanager
    def spending(self) -> Iterator[None]:
        started = self._cpu_time()
        try:
            yield
        finally:
            self._left = max(-BURST_SECONDS, self._left - (self._cpu_time() - started))
