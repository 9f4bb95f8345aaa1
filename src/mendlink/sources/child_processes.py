"""Running a function in another process: a fork of this one where that is safe, or else a new interpreter.

`multiprocessing` will not do, because its new interpreters run the calling program's main module again.
Both ways give a function that waits for the result, which is cut short or empty if the child failed.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Work = Callable[[], bytes]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    # A child inherits the locks that other threads hold; and on macOS the system's libraries have threads of their own.
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def forked(work: Work) -> Iterator[Work]:
    """Raises OSError if no process can be started."""
    pipe, childs_end = os.pipe()
    with open(pipe, "rb", buffering=0) as results:
        with open(childs_end, "wb") as output:
            if (child := os.fork()) == 0:
                try:
                    results.close()
                    gc.freeze()  # A search for garbage would touch, and so copy, all of the parent's memory.
                    output.write(work())
                    output.close()
                finally:
                    # The parent's exit handlers and unflushed output are not the child's to run or write.
                    os._exit(0)
        try:
            yield results.readall
        finally:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


@contextmanager
def spawned(work: Work) -> Iterator[Work]:
    """`work` is pickled. Raises OSError if no process can be started."""
    import pickle
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    # In a frozen program, or a server that embeds Python, the executable is that program.
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        raise OSError("there is no Python interpreter to start")
    # The child imports from where this process does. A relative entry may by now be in the files that are checked.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", __file__]
    order, pipe = pickle.dumps(work), subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    with child, ThreadPoolExecutor(1) as thread:
        try:
            exchange = thread.submit(child.communicate, order)
        except RuntimeError as error:
            child.kill()
            raise OSError("no thread can be started") from error
        try:
            yield lambda: exchange.result()[0]
        finally:
            child.kill()


def serve() -> None:
    """The new interpreter."""
    import pickle

    if os.path.samefile(sys.argv[1], __file__):  # Another copy of mendlink may read by other rules.
        gc.set_threshold(200_000, 50, 100)
        sys.stdout.buffer.write(pickle.load(sys.stdin.buffer)())
        sys.stdout.buffer.flush()
    os._exit(0)  # The parent is waiting, and there is nothing to tidy up.
