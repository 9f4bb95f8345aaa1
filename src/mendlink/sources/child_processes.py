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
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import subprocess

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


def start_python(program: str) -> "subprocess.Popen[bytes]":
    """A new interpreter with this very mendlink, and pipes to and from it. Raises OSError if there can be none."""
    import subprocess

    # In a frozen program, or a server that embeds Python, the executable is that program.
    if getattr(sys, "frozen", False) or not os.path.basename(sys.executable or "").lower().startswith("python"):
        raise OSError("there is no Python interpreter to start")
    # The child imports from where this process does. A relative entry may by now be in the files that are checked.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    command = [sys.executable, "-P", "-c", f"from {__name__} import prepare; prepare(); {program}", __file__]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


def prepare() -> None:
    """What a new interpreter does first."""
    if not os.path.samefile(sys.argv[1], __file__):
        sys.exit(1)  # Another copy of mendlink may judge by other rules.
    gc.set_threshold(200_000, 50, 100)


@contextmanager
def spawned(work: Work) -> Iterator[Work]:
    """`work` is pickled. Raises OSError if no process can be started."""
    import pickle

    order, output = pickle.dumps(work), bytearray()

    def wait() -> bytes:
        exchange.join()
        return bytes(output)

    with start_python(f"from {__name__} import serve; serve()") as child:
        # No executor: it refuses work once the main thread has ended, while the caller's thread may go on.
        exchange = threading.Thread(target=lambda: output.extend(child.communicate(order)[0]))
        try:
            exchange.start()
        except RuntimeError as error:
            child.kill()
            raise OSError("no thread can be started") from error
        try:
            yield wait
        finally:
            child.kill()
            exchange.join()


def serve() -> None:
    """What `spawned` runs."""
    import pickle

    sys.stdout.buffer.write(pickle.load(sys.stdin.buffer)())
    sys.stdout.buffer.flush()
    os._exit(0)  # The parent is waiting, and there is nothing to tidy up.
