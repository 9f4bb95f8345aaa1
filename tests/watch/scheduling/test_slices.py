"""Several slices in one process, which share its gateway and its transactions."""

import asyncio
import threading

import pytest

from mendlink.model import Finding, Reason
from mendlink.run import loop
from mendlink.store.tables.cache import key_of
from mendlink.watch.scheduling import runner as running
from mendlink.watch.scheduling.claims import ClaimScope
from mendlink.watch.scheduling.recorder import Recorder, SliceResults
from mendlink.watch.scheduling.slices import Slice
from tests.support.watching import eventually

OK = Finding(Reason.OK, status=200)


def test_a_slice_that_ends_early_leaves_alone_a_host_that_it_has_handed_on(watching, web, monkeypatch):
    slices, answer = [], threading.Event()
    monkeypatch.setattr(running, "Slice", lambda *arguments: slices.append(Slice(*arguments)) or slices[-1])
    slow = web.host(otherwise=lambda request: answer.wait(60) and 200, address="127.0.0.2")
    handed_on = web.host({"/first": 200}, otherwise=lambda request: answer.wait(60) and 200)
    watch = watching(host_concurrency=1)
    site = watch.citing(slow.url("/a"), handed_on.url("/first"))

    async def run():
        async with running.SliceRunner(watch.service) as runner:
            first = await runner.start_slice(ClaimScope())
            await asyncio.to_thread(eventually, lambda: slices[0].hosts == {"127.0.0.2"})
            watch.push(site, "later", links=[handed_on.url(f"/{n}") for n in range(4)])
            second = await runner.start_slice(ClaimScope())
            await asyncio.to_thread(eventually, lambda: len(handed_on.seen) > 1)
            slices[0].drain()
            answer.set()
            await asyncio.gather(first, second)

    loop.run(run())
    assert list(watch.states(site).values()) == ["healthy"] * 6


@pytest.mark.parametrize("faulty", range(3))
def test_a_fault_in_one_slices_results_does_not_cost_the_others_theirs(watch, faulty):
    urls = [f"https://h{n}.localhost/" for n in range(3)]
    site, now = watch.citing(*urls), watch.clock.now()
    results = [SliceResults(now, {key_of(url): None if url == urls[faulty] else OK}, {}, [], {}) for url in urls]

    async def run():
        recorder = Recorder(watch.service, "holder", results)
        return await asyncio.gather(*map(recorder.save, results), return_exceptions=True)

    assert [error is not None for error in loop.run(run())] == [url == urls[faulty] for url in urls]
    assert watch.states(site) == {url: "pending" if url == urls[faulty] else "healthy" for url in urls}
