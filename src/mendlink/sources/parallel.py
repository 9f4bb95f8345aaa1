"""Parsing many files on several cores. The parsers hold the interpreter's lock, so that takes processes."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from mendlink.model import Content

# Below this, starting a process costs more than it saves.
MIN_BYTES_A_PROCESS = 2**20
MAX_PROCESSES = 8

Loaded = Content | str


def load_all(paths: Sequence[str], load: Callable[[str], Loaded]) -> dict[str, Loaded]:
    """`load` for each path. Whatever a child process fails to bring back is done again in this one."""
    shares = _shares(paths) if _can_fork() else [list(paths)]
    loaded: dict[str, Loaded] = {}
    children: list[tuple[int, int, list[str]]] = []
    try:
        if len(shares) > 1:
            # The first file of a format imports its parser, which the children should inherit.
            for path in {os.path.splitext(path)[1]: path for path in shares[0]}.values():
                loaded[path] = load(path)
        with suppress(OSError):
            for share in shares[1:]:
                children.append((*_start(share, load), share))
        loaded.update((path, load(path)) for path in shares[0] if path not in loaded)
        for _, pipe, share in children:
            with open(pipe, "rb", closefd=False) as results, suppress(msgspec.DecodeError):
                loaded.update(zip(share, msgspec.msgpack.decode(results.read(), type=list[Loaded]), strict=True))
    finally:
        for child, pipe, _ in children:
            os.close(pipe)
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    return {path: loaded[path] if path in loaded else load(path) for path in paths}


def _can_fork() -> bool:
    # A child inherits the locks that other threads hold; and on macOS the system's libraries have threads of their own.
    return sys.platform == "linux" and threading.active_count() == 1


def _shares(paths: Sequence[str]) -> list[list[str]]:
    """The paths dealt out, largest first, so that each process has about the same number of bytes."""
    sizes = dict.fromkeys(paths, 0)
    for path in paths:
        with suppress(OSError):
            sizes[path] = os.stat(path).st_size + 2000  # Opening a file costs as much as parsing this many bytes.
    count = min(len(os.sched_getaffinity(0)), MAX_PROCESSES, len(paths), sum(sizes.values()) // MIN_BYTES_A_PROCESS)
    largest_first = sorted(paths, key=sizes.__getitem__, reverse=True)
    return [largest_first[number::count] for number in range(count)] or [list(paths)]


def _start(paths: list[str], load: Callable[[str], Loaded]) -> tuple[int, int]:
    """The id of a new child, and the pipe that its results come through."""
    pipe, childs_end = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(pipe)
        os.close(childs_end)
        raise
    if child == 0:
        try:
            os.close(pipe)
            with open(childs_end, "wb") as results:
                results.write(msgspec.msgpack.encode([load(path) for path in paths]))
        finally:
            # The parent's exit handlers and unflushed output are not the child's to run or write.
            os._exit(0)
    os.close(childs_end)
    return child, pipe
