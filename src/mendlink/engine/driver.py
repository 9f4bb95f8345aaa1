"""Runs the judge's generators: sends what they ask for through the gateway, and hands them the answers."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from mendlink.judge.exchange import Drawing, Once, Pause, Render, Reply, Request, Steps
from mendlink.model import MendlinkError
from mendlink.net.clock import Timer
from mendlink.net.failures import our_fault
from mendlink.net.gateway import Gateway

if TYPE_CHECKING:
    from mendlink.browser.renderer import Renderer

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
        self._renderer: Renderer | None = None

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
        if self._renderer:
            self._renderer.close()

    def _provide(
        self, want: Request | Render | Pause | Once, steps: Steps[T], done: Callable[[T | Exception], None]
    ) -> None:
        if isinstance(want, Request):
            self._gateway.send(want, partial(self._on_reply, steps, done, want.url))
        elif isinstance(want, Pause):
            self._pauses[steps] = self._gateway.clock.call_later(want.seconds, partial(self._resume, steps, done))
        elif isinstance(want, Render):
            self._render(want, partial(self.advance, steps, done))
        elif want.key in self._results:
            self.advance(steps, done, self._results[want.key])
        elif want.key in self._waiting:
            self._waiting[want.key].append(partial(self.advance, steps, done))
        else:
            self._waiting[want.key] = [partial(self.advance, steps, done)]
            self.advance(want.steps(), partial(self._share, want.key))

    def _render(self, order: Render, done: Callable[[object], None]) -> None:
        from mendlink.browser.installation import find_browser

        try:
            if self._renderer is None:
                executable = find_browser(self._gateway.settings.browser)
                from mendlink.browser.renderer import Renderer

                self._renderer = Renderer(self._gateway, executable)
        except MendlinkError as error:
            done(Drawing(url=order.request.url, reply=Reply(failure=our_fault(str(error)))))
        else:
            self._renderer.render(order, done)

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
