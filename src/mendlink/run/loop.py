"""Running a coroutine from ordinary code, on an event loop that libcurl can use."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def new_event_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.SelectorEventLoop()  # Windows would choose a loop that cannot watch sockets.
    return uvloop.new_event_loop()


def run(work: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels the work, lets it tidy up, and is then raised."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # A notebook's loop is running in this thread.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: run(work)).result()
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)
