"""Runs the judge's generators: sends what they ask for through the gateway, and hands them the answers."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from mendlink.judge.exchange import Once, Pause, Reply, Request, Steps
from mendlink.net.clock import Timer
from mendlink.net.gateway import Gateway

T = TypeVar("T")


class Driver:
    """A generator costs a tenth of what a task does, which counts at a hundred thousand links.

    `observe` sees every reply. A generator that raises ends with the exception as its result, so that one odd host
    never ends a run; those who wait for it through `Once` have it thrown into them.
    """

    def __init__(self, gateway: Gateway, observe: Callable[[str, Reply], None] = lambda *_: None) -> None:
        self._gateway, self._observe = gateway, observe
        self._results: dict[Hashable, object] = {}
        self._waiting: dict[Hashable, list[Callable[[object], None]]] = {}
        self._pauses: dict[Steps[Any], Timer] = {}

    async def run(self, steps: Steps[T]) -> T:
        future: asyncio.Future[T | Exception] = asyncio.get_running_loop().create_future()
        self.advance(steps, lambda result: None if future.done() else future.set_result(result))
        result = await future
        if isinstance(result, Exception):
            raise result
        return result

    def advance(self, steps: Steps[T], done: Callable[[T | Exception], None], answer: object = None) -> None:
        try:
            want = steps.throw(answer) if isinstance(answer, Exception) else steps.send(answer)
        except StopIteration as stop:
            result = stop.value
        except Exception as error:
            result = error
        else:
            return self._provide(want, steps, done)
        return done(result)

    def close(self) -> None:
        for timer in self._pauses.values():
            timer.cancel()

    def _provide(self, want: Request | Pause | Once, steps: Steps[T], done: Callable[[T | Exception], None]) -> None:
        if isinstance(want, Request):
            self._gateway.send(want, partial(self._on_reply, steps, done, want.url))
        elif isinstance(want, Pause):
            self._pauses[steps] = self._gateway.clock.call_later(want.seconds, partial(self._resume, steps, done))
        elif want.key in self._results:
            self.advance(steps, done, self._results[want.key])
        elif want.key in self._waiting:
            self._waiting[want.key].append(partial(self.advance, steps, done))
        else:
            self._waiting[want.key] = [partial(self.advance, steps, done)]
            self.advance(want.steps(), partial(self._share, want.key))

    def _on_reply(self, steps: Steps[T], done: Callable[[T | Exception], None], url: str, reply: Reply) -> None:
        self._observe(url, reply)
        self.advance(steps, done, reply)

    def _resume(self, steps: Steps[T], done: Callable[[T | Exception], None]) -> None:
        del self._pauses[steps]
        self.advance(steps, done)

    def _share(self, key: Hashable, result: object) -> None:
        self._results[key] = result
        for waiter in self._waiting.pop(key):
            waiter(result)
