"""The other processes that `sharing` gives links to. This imports little, so that they can start up beside this one."""

import subprocess
import sys
from contextlib import suppress
from typing import Self

from mendlink.settings.check import CheckSettings
from mendlink.sources.child_processes import cores, start_python

MIN_LINKS_A_PROCESS = 1_500
MAX_PROCESSES = 4

_PROGRAM = "from mendlink.run.sharing import serve; serve()"

Helper = subprocess.Popen[bytes]


def processes_for(links: int, settings: CheckSettings) -> int:
    """How many are worth having, this one included.

    A redirect may lead two processes to one host, which neither could pace for the other; so wherever the user has
    asked for pacing, one process does everything.
    """
    if settings.host_interval != 0 or settings.hosts or settings.render != "never" or sys.platform == "win32":
        return 1
    return max(1, min(cores(), MAX_PROCESSES, links // MIN_LINKS_A_PROCESS))


class Helpers:
    """Use it with `with`, which ends those that still run."""

    def __init__(self) -> None:
        self._started: list[Helper] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._started:
            with suppress(BrokenPipeError), self._started.pop() as helper:
                helper.kill()

    def start(self, count: int) -> list[Helper]:
        """So many helpers, of which some may have been started before; fewer if the system has no more."""
        with suppress(OSError):
            while len(self._started) < count:
                self._started.append(start_python(_PROGRAM))
        return self._started[:count]
