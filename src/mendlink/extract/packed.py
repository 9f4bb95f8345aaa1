"""The occurrences of a page, kept packed until somebody asks for one.

A built site has hundreds of links a page, and nearly all are fine. Checking them takes only their destinations, so
objects with a place and a text are made only for those that a report shows. Nothing is read a second time for that.
"""

import marshal
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Self, overload

from mendlink.extract.words import link_text
from mendlink.model import Kind, Occurrence

# A link as the parser gives it: its line and its column from 0, its destination, its untidied text, its kind's value.
RawLink = tuple[tuple[int, int], str, str, str]
PackedFields = tuple[str, list[str], bool, bytes]

_KINDS = {kind.value: kind for kind in Kind}
_MARSHAL_VERSION = 2  # Later versions look for repeated objects, which takes longer than writing them again.


class PackedOccurrences(Sequence[Occurrence]):
    """It equals the list that it stands for."""

    def __init__(self, source: str, destinations: list[str], may_have_controls: bool, links: bytes) -> None:
        self._source, self.destinations, self.may_have_controls = source, destinations, may_have_controls
        self._links: bytes | list[Occurrence] = links
        self._numbers: Sequence[int] | None = None  # Which of the packed links it stands for, if not all.

    @classmethod
    def of(cls, source: str, links: list[RawLink], *, may_have_controls: bool) -> Self:
        # Unlike JSON or MessagePack, marshal takes any string, a lone surrogate included.
        return cls(source, list(map(itemgetter(1), links)), may_have_controls, marshal.dumps(links, _MARSHAL_VERSION))

    def fields(self) -> PackedFields | None:
        """The arguments that make a copy for another process, if it is still as it was packed."""
        if isinstance(self._links, list) or self._numbers is not None:
            return None
        return self._source, self.destinations, self.may_have_controls, self._links

    def pick(self, numbers: Sequence[int]) -> Sequence[Occurrence]:
        """Those at these indexes, without unpacking any."""
        if isinstance(self._links, list):
            return [self._links[number] for number in numbers]
        destinations = [self.destinations[number] for number in numbers]
        picked = PackedOccurrences(self._source, destinations, self.may_have_controls, self._links)
        picked._numbers = numbers if self._numbers is None else [self._numbers[number] for number in numbers]
        return picked

    def _unpacked(self) -> list[Occurrence]:
        if isinstance(self._links, bytes):
            links: list[RawLink] = marshal.loads(self._links)
            links = links if self._numbers is None else [links[number] for number in self._numbers]
            self._links = [
                Occurrence(self._source, line, column + 1, written, link_text(text), _KINDS[kind])
                for ((line, column), _, text, kind), written in zip(links, self.destinations, strict=True)
            ]
        return self._links

    @overload
    def __getitem__(self, index: int) -> Occurrence: ...

    @overload
    def __getitem__(self, index: slice) -> list[Occurrence]: ...

    def __getitem__(self, index: int | slice) -> Occurrence | list[Occurrence]:
        return self._unpacked()[index]

    def __iter__(self) -> Iterator[Occurrence]:
        return iter(self._unpacked())

    def __len__(self) -> int:
        return len(self.destinations)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | PackedOccurrences) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self._unpacked())


def destinations_of(occurrences: Sequence[Occurrence]) -> list[str]:
    if isinstance(occurrences, PackedOccurrences):
        return occurrences.destinations
    return [found.written for found in occurrences]


def may_have_controls(occurrences: Sequence[Occurrence]) -> bool:
    return not isinstance(occurrences, PackedOccurrences) or occurrences.may_have_controls


def pick(occurrences: Sequence[Occurrence], numbers: Sequence[int]) -> Sequence[Occurrence]:
    """Those at these ascending indexes."""
    if len(numbers) == len(occurrences):
        return occurrences
    return (
        occurrences.pick(numbers) if isinstance(occurrences, PackedOccurrences) else [occurrences[n] for n in numbers]
    )
