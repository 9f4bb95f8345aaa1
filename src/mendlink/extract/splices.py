"""Replacing parts of a text or of bytes, and mapping offsets between the result and the original."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import AnyStr, Generic, NamedTuple


class Splice(NamedTuple, Generic[AnyStr]):
    """`new` replaces the characters or bytes from `start` to `end`."""

    start: int
    end: int
    new: AnyStr


def apply_splices(old: AnyStr, splices: Iterable[Splice[AnyStr]], start: int = 0, end: int | None = None) -> AnyStr:
    """`old[start:end]` with the splices made. Raises ValueError if they overlap or are out of order."""
    pieces: list[AnyStr] = []
    for splice in splices:
        if splice.start < start:
            raise ValueError("two changes overlap")
        pieces += [old[start : splice.start], splice.new]
        start = splice.end
    pieces.append(old[start:end])
    return old[:0].join(pieces)


class SplicedText:
    """The result of `apply_splices` as `text`, with the original offset of each of its characters."""

    def __init__(self, old: str, splices: Sequence[Splice[str]] = (), start: int = 0, end: int | None = None) -> None:
        self.text = apply_splices(old, splices, start, end)
        self._splices = splices
        # Where each unchanged run starts in the original. Run n ends at splice n.
        self._origins = [start, *(splice.end for splice in splices)]

    @cached_property
    def _starts(self) -> list[int]:
        runs = zip(self._origins, self._splices, strict=False)
        return [0, *accumulate(splice.start - origin + len(splice.new) for origin, splice in runs)]

    def origin(self, offset: int) -> int:
        """The offset in the original. Anything inside a splice's new text is at the splice's start."""
        run = bisect_right(self._starts, offset) - 1
        origin = self._origins[run] + offset - self._starts[run]
        return min(origin, self._splices[run].start) if run < len(self._splices) else origin

    def offset_of(self, origin: int) -> int:
        """The inverse of `origin`."""
        run = bisect_right(self._origins, origin) - 1
        return self._starts[run] + origin - self._origins[run]
