"""Running a coroutine from ordinary code, on an event loop that libcurl can use."""

import asyncio
import errno
import os
from collections.abc import Coroutine
from typing import Any, TypeVar

from mendlink.exhaustion import has_spare_descriptors, lacking_resource

T = TypeVar("T")

_LOOP_DESCRIPTORS = 16  # libuv aborts the process if it cannot set up a loop.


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
    if not has_spare_descriptors(_LOOP_DESCRIPTORS):
        work.close()
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(_unless_exhausted(work))


async def _unless_exhausted(work: Coroutine[Any, Any, T]) -> T:
    """The loop only logs what a callback raises, and the work would then wait for that callback for ever."""
    task, errors = asyncio.current_task(), list[BaseException]()

    def on_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if task and "handle" in context and lacking_resource(context.get("exception")):
            errors.append(context["exception"])
            task.cancel()
        else:
            loop.default_exception_handler(context)

    asyncio.get_running_loop().set_exception_handler(on_error)
    try:
        return await work
    except asyncio.CancelledError:
        if errors:
            raise errors[0] from None
        raise
