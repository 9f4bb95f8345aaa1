"""Live progress on stderr, when that is a terminal."""

import os
import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

_DELAY_SECONDS = 0.3  # A run that ends sooner never pays for importing rich.


class ProgressLine:
    """One line, which is gone when the work ends. It draws only when told to, so it starts no thread."""

    def __init__(self) -> None:
        self.is_shown = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, done: int, total: int | None, words: str) -> None:
        if not self.is_shown or time.monotonic() - self._started < _DELAY_SECONDS:
            return
        self._bar = self._bar or _start_bar()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=words, refresh=True)


def _start_bar() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(24),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("")
    bar.start()
    return bar
