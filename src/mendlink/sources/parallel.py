"""Parsing many files on several cores. The parsers hold the interpreter's lock, so that takes processes."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from mendlink.extract.packed import PackedFields, PackedOccurrences
from mendlink.model import Content
from mendlink.sources import child_processes

# Below this, starting a process costs more than it saves.
MIN_BYTES_A_PROCESS = 2**20
# This process parses about so much while a new interpreter starts, so it takes that much more than the others.
HEAD_START_BYTES = 8 * 2**20
MAX_PROCESSES = 8
_BYTES_AN_OPENING = 2000  # Opening a file costs as much as parsing this many bytes.

Loaded = Content | str
_Sent = tuple[Loaded, PackedFields | None]


def load_all(paths: Sequence[str], load: Callable[[str], Loaded]) -> dict[str, Loaded]:
    """`load` for each path; it must be picklable. Whatever a child process fails to bring back is done in this one."""
    can_fork = child_processes.can_fork()
    own, *shares = _shares(paths, head_start=0 if can_fork else HEAD_START_BYTES)
    loaded: dict[str, Loaded] = {}
    if shares and can_fork:
        # The first file of a format imports its parser, which the children should inherit.
        loaded.update((path, load(path)) for path in {path.rpartition(".")[2]: path for path in own}.values())
    start = child_processes.forked if can_fork else child_processes.spawned
    with ExitStack() as running:
        children = []
        with suppress(OSError):
            for share in shares:
                children.append((share, running.enter_context(start(partial(_load_to_send, share, load)))))
        loaded.update((path, load(path)) for path in own if path not in loaded)
        for share, result in children:
            with suppress(msgspec.DecodeError):
                loaded.update(
                    zip(share, map(_received, msgspec.msgpack.decode(result(), type=list[_Sent])), strict=True)
                )
    return {path: loaded[path] if path in loaded else load(path) for path in paths}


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


def _load_to_send(paths: list[str], load: Callable[[str], Loaded]) -> bytes:
    return msgspec.msgpack.encode([_to_send(load(path)) for path in paths])


def _to_send(loaded: Loaded) -> _Sent:
    if isinstance(loaded, str) or not isinstance(loaded.occurrences, PackedOccurrences):
        return loaded, None
    packed = loaded.occurrences.fields()
    return replace(loaded, occurrences=[] if packed else list(loaded.occurrences)), packed


def _received(sent: _Sent) -> Loaded:
    loaded, packed = sent
    return replace(loaded, occurrences=PackedOccurrences(*packed)) if packed and isinstance(loaded, Content) else loaded
