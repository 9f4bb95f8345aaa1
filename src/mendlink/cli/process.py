"""Sparing a process that runs one check the interpreter's housekeeping."""

import atexit
import contextlib
import gc
import os
import sys


def collect_garbage_rarely() -> None:
    """Modules and a run's links all live to the end; looking for garbage among them every 700 objects is waste."""
    gc.set_threshold(200_000, 50, 100)


class QuickExit:
    """Ends the process without freeing every link and module first.

    Make it before anything else registers an exit handler: those run in reverse order, so none is lost.
    """

    def __init__(self) -> None:
        self._status: int | None = None
        self._kept: tuple[object, ...] = ()
        atexit.register(self._exit)

    def allow(self, status: int, *kept: object) -> None:
        """For a command that has closed its files and is about to exit with `status`. `kept` are never freed."""
        self._status, self._kept = status, kept

    def _exit(self) -> None:
        if self._status is not None:
            with contextlib.suppress(OSError, ValueError):  # The usual exit reports output that was lost.
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(self._status)
