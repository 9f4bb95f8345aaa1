"""One queue a host. Nothing waits on a busy host: work is only taken up when its host can be asked."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from mendlink.net.clock import Clock, Timer

# Event loops round their timers to a millisecond, and would otherwise wake us too early again and again.
_TIMER_GRAIN = 0.001
_NOT_WORTH_A_HANDSHAKE = 1000
# So many replies in one turn of the event loop show that they wait for this process, and not it for the hosts.
_REPLIES_WHEN_BUSY = 32


class Job(Protocol):
    def start(self) -> None:
        """Begins work that may queue requests, on any lane. It must end with `Pacer.finish`."""


class Lane:
    """A host's queues. Only `net` changes them.

    `requests` belong to jobs under way and go first. A job in `backlog` costs next to nothing until it is started.
    At most `max_jobs` jobs are under way at once. `slowdown` replaces the interval while the host says 429.
    """

    __slots__ = (
        "backlog",
        "closed_until",
        "concurrency",
        "host",
        "in_flight",
        "interval",
        "jobs",
        "left_at",
        "listed",
        "max_jobs",
        "next_at",
        "requests",
        "sent_at",
        "slowdown",
        "timer",
    )

    def __init__(self, host: str, interval: float, concurrency: int) -> None:
        self.host, self.interval, self.concurrency = host, interval, concurrency
        # Most hosts have one link, and an empty deque weighs 600 bytes.
        self.requests: list[Callable[[], None]] = []
        self.backlog: deque[Job] | None = None
        self.in_flight = self.jobs = 0
        self.max_jobs = math.inf
        self.next_at = self.sent_at = self.left_at = self.closed_until = -math.inf
        self.slowdown = 0.0
        self.listed = False
        self.timer: Timer | None = None

    @property
    def waiting(self) -> int:
        return len(self.requests) + len(self.backlog or ())

    @property
    def gap(self) -> float:
        return self.slowdown if self.slowdown > self.interval else self.interval


class Pacer:
    """Lets at most `slots` requests be in flight at once; when they are scarce, the longest queues get them first."""

    def __init__(self, slots: int, clock: Clock) -> None:
        self._free, self._clock = slots, clock
        self._due: list[tuple[float, int, Lane]] = []
        self._order = itertools.count()
        self._dispatching = self._is_busy = False
        self._timed: set[Lane] = set()

    def defer(self, lane: Lane, job: Job) -> None:
        """Queues a job. Nothing starts until `dispatch`, so that the longest queues of a batch can go first."""
        if lane.backlog is None:
            lane.backlog = deque()
        lane.backlog.append(job)

    def queue(self, lane: Lane, send: Callable[[], None]) -> None:
        """Calls `send` when the host may be asked. The request must end with `complete`."""
        lane.requests.append(send)
        if not self._dispatching or not lane.listed:
            self.dispatch(lane)

    def complete(self, lanes: Sequence[Lane]) -> None:
        """Frees the slots of the requests whose replies have been handled in one turn, and fills them again."""
        self._is_busy = len(lanes) >= _REPLIES_WHEN_BUSY
        for lane in lanes:
            lane.in_flight -= 1
            self._free += 1
            self._dispatch_next(lane)
        if self._is_busy and sum(lane.in_flight > 0 for lane in set(lanes)) < _REPLIES_WHEN_BUSY:
            self._is_busy = False  # The next turn cannot be as full.
            self.dispatch()

    def _dispatch_next(self, lane: Lane) -> None:
        """An unpaced host keeps the slot, and so its connection, unless a far longer queue waits.

        Taking turns would need a connection for every host and slot, and make a handshake of every request once
        the pool is full.
        """
        if lane.backlog and not lane.interval and self._free and not self._dispatching:
            longest = -self._due[0][0] if self._due else 0
            if longest <= 4 * len(lane.backlog) + _NOT_WORTH_A_HANDSHAKE:
                was_listed, lane.listed, self._dispatching = lane.listed, True, True
                try:
                    self._serve(lane)
                finally:
                    lane.listed, self._dispatching = was_listed, False
        self.dispatch(lane)

    def finish(self, lane: Lane) -> None:
        lane.jobs -= 1
        if lane.max_jobs != math.inf:
            self.dispatch(lane)

    def lend(self, slots: int) -> None:
        """Gives up slots to another process, keeping at least one."""
        self._free = max(1, self._free - slots)

    def hold(self, lane: Lane, seconds: float) -> None:
        lane.next_at = max(lane.next_at, self._clock.monotonic() + seconds)

    def set_interval(self, lane: Lane, interval: float) -> None:
        lane.interval = interval
        lane.next_at = max(lane.next_at, lane.sent_at + interval)

    def limit_jobs(self, lane: Lane, jobs: float) -> None:
        """Lets at most so many of the host's jobs be under way at once."""
        lane.max_jobs = jobs
        self.dispatch(lane)

    def drop_jobs(self, lane: Lane, unwanted: Callable[[Job], bool]) -> None:
        """Of those that have not begun."""
        lane.backlog = deque(itertools.filterfalse(unwanted, lane.backlog or ()))

    def close_lane(self, lane: Lane, seconds: float) -> None:
        """For so long, the host's requests are turned back without being sent."""
        lane.closed_until = max(lane.closed_until, self._clock.monotonic() + seconds)
        self.release(lane)

    def release(self, lane: Lane) -> None:
        """Lifts any wait, for a host whose requests will now be answered without being sent."""
        lane.next_at = -math.inf
        if lane.timer:
            lane.timer.cancel()
            self._on_time(lane)

    def dispatch(self, *lanes: Lane) -> None:
        """Takes note of changes to these lanes, and sends whatever may be sent.

        A busy process opens no further connection to a host: that would cost a handshake and gain nothing.
        """
        for lane in lanes:
            self._list(lane)
        if self._dispatching:
            return
        self._dispatching = True
        try:
            while self._free and self._due and not (self._is_busy and _is_under_way(self._due[0][2])):
                lane = heapq.heappop(self._due)[2]
                self._serve(lane)
                lane.listed = False
                self._list(lane)
        finally:
            self._dispatching = False

    def close(self) -> None:
        for lane in self._timed:
            if lane.timer:
                lane.timer.cancel()
        self._due.clear()
        self._free = 0

    def _list(self, lane: Lane) -> None:
        if lane.listed or lane.timer or lane.in_flight >= lane.concurrency:
            return
        backlog = len(lane.backlog) if lane.backlog and lane.jobs < lane.max_jobs else 0
        if not backlog and not lane.requests:
            return
        wait = lane.next_at - self._clock.monotonic()
        if wait > 0:
            lane.timer = self._clock.call_later(max(wait, _TIMER_GRAIN), partial(self._on_time, lane))
            self._timed.add(lane)
        else:
            lane.listed = True
            # A job under way holds memory and a connection, so it goes before the equally long that have not begun.
            length = backlog + 2 * len(lane.requests)
            # Where only latency holds a host back, another request to it means another connection: spread them.
            share = length if lane.interval else length / (lane.in_flight + 1)
            heapq.heappush(self._due, (-share, next(self._order), lane))

    def _on_time(self, lane: Lane) -> None:
        lane.timer = None
        self._timed.discard(lane)
        self.dispatch(lane)

    def _serve(self, lane: Lane) -> None:
        now = self._clock.monotonic()
        if now < lane.next_at or lane.in_flight >= lane.concurrency:
            return
        if not lane.requests and lane.backlog and lane.jobs < lane.max_jobs:
            lane.jobs += 1
            lane.backlog.popleft().start()
        if lane.requests:
            lane.in_flight += 1
            self._free -= 1
            lane.sent_at, lane.next_at = now, now + lane.gap
            lane.requests.pop(0)()


def _is_under_way(lane: Lane) -> bool:
    """Whether the lane only asks for more connections than it has."""
    return lane.in_flight > 0 and not lane.interval and not lane.requests
