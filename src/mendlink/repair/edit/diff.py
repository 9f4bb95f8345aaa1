"""A unified diff, in the file's own bytes, which is how `git apply` and `patch` want it.

It is made from the edits themselves, so no lines have to be compared.
"""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from mendlink.extract.splices import Splice, apply_splices

CONTEXT = 3

_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')


class _DiffBlock(NamedTuple):
    """The old lines from `first` up to `end` become `lines`."""

    first: int
    end: int
    lines: list[bytes]


def unified_diff(name: str, old: bytes, splices: Sequence[Splice[bytes]]) -> Iterator[bytes]:
    """Its lines. `splices` are in order. Without a `diff --git` line, git takes the name from the working folder."""
    lines = _lines(old)
    yield b"--- %b\n" % _label("a/" + name)
    yield b"+++ %b\n" % _label("b/" + name)
    hunks: list[list[_DiffBlock]] = []
    for block in _blocks(old, lines, splices):
        if hunks and block.first - hunks[-1][-1].end <= 2 * CONTEXT:
            hunks[-1].append(block)
        else:
            hunks.append([block])
    shift = 0
    for hunk in hunks:
        first, end = max(0, hunk[0].first - CONTEXT), min(len(lines), hunk[-1].end + CONTEXT)
        growth = sum(len(block.lines) - (block.end - block.first) for block in hunk)
        length = end - first + growth
        yield b"@@ -%d,%d +%d,%d @@\n" % (first + 1, end - first, first + shift + bool(length), length)
        shift += growth
        for block in hunk:
            yield from _marked(b" ", lines[first : block.first])
            yield from _marked(b"-", lines[block.first : block.end])
            yield from _marked(b"+", block.lines)
            first = block.end
        yield from _marked(b" ", lines[first:end])


def _blocks(old: bytes, lines: list[bytes], splices: Sequence[Splice[bytes]]) -> Iterator[_DiffBlock]:
    starts = [0, *accumulate(map(len, lines))]

    def line_at(offset: int) -> int:
        return min(bisect_right(starts, offset), len(lines)) - 1

    groups: list[list[Splice[bytes]]] = []
    for splice in splices:
        if groups and line_at(splice.start) <= line_at(groups[-1][-1].end) + 1:
            groups[-1].append(splice)
        else:
            groups.append([splice])
    for group in groups:
        first, end = line_at(group[0].start), line_at(group[-1].end) + 1
        yield _DiffBlock(first, end, _lines(apply_splices(old, group, starts[first], starts[end])))


def _lines(data: bytes) -> list[bytes]:
    """Git ends a line at LF alone, whatever the encoding."""
    return io.BytesIO(data).readlines()


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        if line.endswith(b"\n"):
            yield mark + line
        else:
            yield from (mark + line + b"\n", b"\\ No newline at end of file\n")


def _label(name: str) -> bytes:
    label = os.fsencode(name)
    if _NEEDS_QUOTES.search(label):
        return b'"%b"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % found[0][0], label)
    return label + b"\t" * (b" " in label)
