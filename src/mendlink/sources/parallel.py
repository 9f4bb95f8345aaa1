"""Parsing many files on several cores. The parsers hold the interpreter's lock, so that takes processes."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

import msgspec

from mendlink.model import Content
from mendlink.sources import child_processes

# Below this, starting a process costs more than it saves.
MIN_BYTES_A_PROCESS = 2**20
# This process parses about so much while a new interpreter starts, so it takes that much more than the others.
HEAD_START_BYTES = 8 * 2**20
MAX_PROCESSES = 8
_BYTES_AN_OPENING = 2000  # Opening a file costs as much as parsing this many bytes.

Loaded = Content | str
T = TypeVar("T")


def load_all(paths: Sequence[str], load: Callable[[str], Loaded]) -> dict[str, Loaded]:
    """`load` for each path; it must be picklable."""
    shares = in_shares(paths, partial(_load_each, load), list[Loaded])
    loaded = {path: each for share, results in shares for path, each in zip(share, results, strict=True)}
    return {path: loaded[path] for path in paths}


def in_shares(paths: Sequence[str], work: Callable[[list[str]], T], result: type[T]) -> list[tuple[list[str], T]]:
    """Shares of the paths, each with what `work` gives for it. The share of a child that fails is done again here."""
    can_fork = child_processes.can_fork()
    own, *others = _shares(paths, head_start=0 if can_fork else HEAD_START_BYTES)
    done = []
    if others and can_fork:
        # The first file of a format imports its parser, which the children should inherit.
        first = {path.rpartition(".")[2]: path for path in own}.values()
        done.append((list(first), work(list(first))))
        own = [path for path in own if path not in first]
    start = child_processes.forked if can_fork else child_processes.spawned
    with ExitStack() as running:
        children: list[child_processes.Work] = []
        with suppress(OSError):
            for share in others:
                children.append(running.enter_context(start(partial(_encoded, work, share))))
        done += [(share, work(share)) for share in [own, *others[len(children) :]]]
        for share, wait in zip(others, children, strict=False):
            try:
                done.append((share, msgspec.msgpack.decode(wait(), type=result)))
            except msgspec.DecodeError:
                done.append((share, work(share)))
    return done


def _shares(paths: Sequence[str], head_start: int) -> list[list[str]]:
    """The paths dealt out, largest first, so that the processes finish together. The first share is this one's."""
    sizes = dict.fromkeys(paths, 0)
    for path in paths:
        with suppress(OSError):
            sizes[path] = os.stat(path).st_size + _BYTES_AN_OPENING
    worth_starting = (sum(sizes.values()) - head_start) // max(MIN_BYTES_A_PROCESS, head_start // 2)
    count = min(child_processes.cores(), MAX_PROCESSES, len(paths), worth_starting)
    if count < 2:
        return [list(paths)]
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [-head_start] + [0] * (count - 1)
    for path in sorted(paths, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(path)
        loads[lightest] += sizes[path]
    return list(filter(None, shares))


def _load_each(load: Callable[[str], Loaded], paths: list[str]) -> list[Loaded]:
    return list(map(load, paths))


def _encoded(work: Callable[[list[str]], object], paths: list[str]) -> bytes:
    return msgspec.msgpack.encode(work(paths))
