"""What one commit did to the lines of one file."""

import datetime as dt
from typing import NamedTuple


class Hunk(NamedTuple):
    line: int  # Where it starts in the old file.
    removed: list[str]
    added: list[str]
    new_line: int


class Commit(NamedTuple):
    date: dt.datetime | None  # None for the first of a shallow clone, which holds everything older.
    hunks: list[Hunk]
    is_copy: bool  # The file was created here, although `--follow` goes on into a similar one.

    @property
    def removed(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.removed]

    @property
    def added(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.added]


def read_hunk(text: str) -> Hunk:
    head, *lines = text.split("\n")
    removed, added = ([line[1:] for line in lines if line[:1] == mark] for mark in "-+")
    old, new = (int(span[1:].partition(",")[0]) for span in head.split(" ")[:2])
    return Hunk(old, removed, added, new)
