"""What `fix --write` did to a CMS: a file of JSON lines for each run, from which it can be taken back.

An entry's old content is on the disk before its new one is sent, so the journal holds all that a killed run did.
"""

import datetime as dt
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import msgspec
import platformdirs
from msgspec import Struct

from mendlink.model import MendlinkError


class Begun(Struct, frozen=True, tag=True):
    """`site` is the CMS's home page. `login` is a digest that tells whether a password is this run's."""

    source: str
    site: str
    at: dt.datetime
    login: str


class Saving(Struct, frozen=True, tag=True):
    id: str
    url: str
    old: str
    new: str


class NotSaved(Struct, frozen=True, tag=True):
    """It takes back the `Saving` before it."""


class Stored(Struct, frozen=True, tag=True):
    """What the CMS made of the `Saving` before it."""

    content: str


class Finished(Struct, frozen=True, tag=True):
    pass


Line = Begun | Saving | NotSaved | Stored | Finished


class Journal:
    """Methods raise `MendlinkError` if the file cannot be used."""

    def __init__(self, path: Path, begun: Begun) -> None:
        self.path, self.begun = path, begun

    @classmethod
    def begin(cls, source: str, site: str, login: str) -> Self:
        now = dt.datetime.now(dt.UTC)
        journal = cls(_folder() / f"{now:%Y%m%d-%H%M%S-%f}.jsonl", Begun(source, site, now, _digest(login, now)))
        journal.add(journal.begun)
        return journal

    @classmethod
    def newest_first(cls) -> Iterator[Self]:
        for path in sorted(_folder().glob("*.jsonl"), reverse=True):
            if isinstance(first := next(_lines(path), None), Begun):
                yield cls(path, first)

    def was_made_with(self, login: str) -> bool:
        return self.begun.login == _digest(login, self.begun.at)

    @property
    def is_finished(self) -> bool:
        return any(isinstance(line, Finished) for line in _lines(self.path))

    def changes(self) -> list[Saving]:
        """Those that were or may have been made, in order."""
        found: list[Saving] = []
        for line in _lines(self.path):
            if isinstance(line, Saving):
                found.append(line)
            elif isinstance(line, NotSaved):
                del found[-1:]
            elif isinstance(line, Stored) and found:
                found[-1] = msgspec.structs.replace(found[-1], new=line.content)
        return found

    def add(self, line: Line) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self.path, "ab") as file:
                # The line end comes first, so that a line which a crash cut short does not spoil the next.
                file.write(b"\n" + msgspec.json.encode(line))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise MendlinkError(f"the journal {self.path} cannot be written: {error.strerror}") from None

    def finish(self) -> None:
        """A run that changed nothing leaves no journal, so that `--undo` goes to the run before it."""
        if self.changes():
            self.add(Finished())
        else:
            self.path.unlink(missing_ok=True)

    def retire(self) -> None:
        """The file stays, under another name: it may hold the only copy of an old text."""
        self.path = self.path.rename(self.path.with_suffix(".undone"))


def _folder() -> Path:
    return Path(platformdirs.user_data_dir("mendlink", appauthor=False), "journals")


def _digest(login: str, salt: dt.datetime) -> str:
    return hashlib.sha256(f"{salt.isoformat()} {''.join(login.split())}".encode(errors="replace")).hexdigest()[:16]


def _lines(path: Path) -> Iterator[Line]:
    try:
        with open(path, "rb") as file:
            for text in file:
                try:
                    yield msgspec.json.decode(text, type=Line)
                except ValueError:
                    continue
    except OSError as error:
        raise MendlinkError(f"the journal {path} cannot be read: {error.strerror}") from None
