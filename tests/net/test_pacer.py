import itertools
from collections import defaultdict

from hypothesis import given
from hypothesis import strategies as st

from mendlink.net.pacer import Lane, Pacer
from tests.support.clock import ManualClock


class World:
    """Hosts that answer after `latency`."""

    def __init__(self, sizes, slots, interval, concurrency, latency):
        self.clock, self.latency = ManualClock(), latency
        self.pacer = Pacer(slots, self.clock)
        self.sent, self.most_at_once, self.most_on_one = defaultdict(list), 0, 0
        self.answered = []
        self.lanes = [Lane(str(n), interval, concurrency) for n in range(len(sizes))]
        for lane, size in zip(self.lanes, sizes, strict=True):
            for _ in range(size):
                self.pacer.defer(lane, Job(self, lane))

    def run(self):
        self.pacer.dispatch(*self.lanes)
        self.clock.advance(1e6)
        return self

    def answer(self, lane):
        """Replies that come at the same time are handled together, as in one turn of the event loop."""
        if not self.answered:
            self.clock.call_later(0, self.turn)
        self.answered.append(lane)

    def turn(self):
        lanes, self.answered = self.answered, []
        self.pacer.complete(lanes)


class Job:
    def __init__(self, world, lane):
        self.world, self.lane = world, lane

    def start(self):
        self.world.pacer.queue(self.lane, self.send)

    def send(self):
        world = self.world
        world.sent[self.lane.host].append(world.clock.monotonic())
        world.most_at_once = max(world.most_at_once, sum(lane.in_flight for lane in world.lanes))
        world.most_on_one = max(world.most_on_one, self.lane.in_flight)
        world.clock.call_later(world.latency, self.complete)

    def complete(self):
        self.world.pacer.finish(self.lane)
        self.world.answer(self.lane)


@given(
    st.lists(st.integers(1, 15), min_size=1, max_size=8),
    st.integers(1, 6),
    st.sampled_from([0, 0.25, 2]),
    st.integers(1, 4),
    st.sampled_from([0.125, 1, 8]),
)
def test_everything_is_sent_and_no_limit_is_passed(sizes, slots, interval, concurrency, latency):
    world = World(sizes, slots, interval, concurrency, latency).run()
    assert [len(world.sent[lane.host]) for lane in world.lanes] == sizes
    assert all(b - a >= interval for times in world.sent.values() for a, b in itertools.pairwise(times))
    assert world.most_at_once <= slots and world.most_on_one <= concurrency


def test_the_longest_queue_starts_first_and_holds_up_no_other():
    world = World([1] * 20 + [30], slots=2, interval=1, concurrency=1, latency=0.5).run()
    assert world.sent["20"] == list(range(30))
    assert max(times[-1] for host, times in world.sent.items() if host != "20") < 10


def test_a_hold_stops_one_host_only():
    world = World([2, 2], slots=4, interval=1, concurrency=1, latency=0.5)
    world.pacer.hold(world.lanes[0], 30)
    assert world.run().sent == {"0": [30, 31], "1": [0, 1]}


def test_a_busy_process_opens_no_further_connection_until_it_has_time():
    world = World([10] * 20 + [12] * 40 + [19], slots=61, interval=0, concurrency=4, latency=1).run()
    assert world.sent["60"] == [*range(12), *[12] * 4, *[13] * 3]
    assert world.sent["59"] == list(range(12))


@given(st.lists(st.integers(1, 9), min_size=30, max_size=90), st.integers(30, 120), st.integers(1, 4))
def test_a_busy_process_sends_everything_within_the_limits(sizes, slots, concurrency):
    world = World(sizes, slots, 0, concurrency, latency=1).run()
    assert [len(world.sent[lane.host]) for lane in world.lanes] == sizes
    assert world.most_at_once <= slots and world.most_on_one <= concurrency
