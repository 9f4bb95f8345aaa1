"""Clocks that never make a test wait."""

import asyncio
import heapq
import itertools

from mendlink.net.clock import Clock


class ManualClock(Clock):
    """Time passes only in `advance`."""

    def __init__(self, now=1_800_000_000.0):
        self.elapsed, self._start = 0.0, now
        self._timers, self._order = [], itertools.count()

    def monotonic(self):
        return self.elapsed

    def now(self):
        return self._start + self.elapsed

    def call_later(self, seconds, action):
        timer = _Timer(action)
        heapq.heappush(self._timers, (self.elapsed + seconds, next(self._order), timer))
        return timer

    def advance(self, seconds):
        until = self.elapsed + seconds
        while self._timers and self._timers[0][0] <= until:
            self._fire()
        self.elapsed = until

    def _fire(self):
        due, _, timer = heapq.heappop(self._timers)
        if timer.action:
            self.elapsed = max(self.elapsed, due)
            timer.action()


class LeapingClock(ManualClock):
    """Leaps to the next timer as soon as `is_idle()` says that no real request is in flight."""

    def is_idle(self):
        return True

    def call_later(self, seconds, action):
        asyncio.get_running_loop().call_soon(self._leap)
        return super().call_later(seconds, action)

    def _leap(self):
        if not self.is_idle():
            asyncio.get_running_loop().call_later(0.001, self._leap)
        elif self._timers:
            self._fire()


class _Timer:
    def __init__(self, action):
        self.action = action

    def cancel(self):
        self.action = None
