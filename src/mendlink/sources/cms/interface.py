"""What mendlink needs of a CMS."""

import datetime as dt
from collections.abc import AsyncIterator, Iterable
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

from mendlink.extract.formats import Format
from mendlink.model import MendlinkError, Note, Problem


class CmsError(MendlinkError):
    """The site cannot be used. The message is one line, which names the cause and what to do."""


class Entry(Struct, frozen=True, kw_only=True):
    """A published post, page or comment.

    `id` is the CMS's own, such as `page:12`, and `name` is an address for it; a new slug changes neither. `stamp`
    changes when the entry does. `read_only` says why it cannot be saved; otherwise `content` is as it is stored.
    `own` is as for a `Document`. `author_url` is a link that is shown with the entry, and is no part of its content.
    """

    id: str
    stamp: str
    name: str
    url: str
    edit_url: str
    title: str
    date: dt.datetime | None
    content: str
    format: Format
    read_only: str = ""
    own: bool = False
    is_comment: bool = False
    author_url: str = ""


class Stamp(NamedTuple):
    """These fields of an `Entry`."""

    id: str
    name: str
    stamp: str


class Outcome(StrEnum):
    SAVED = "saved"  # It was read back as it was sent, and nothing else of it has changed.
    CHANGED_MEANWHILE = "changed-meanwhile"  # It was edited, or is no longer published; it was left alone.
    REFUSED = "refused"  # Saving would alter more than was asked, or is not allowed; it was left alone.
    ALTERED = "altered"  # It was saved, but not as it was sent. Tell a person, and save no more.


class SaveResult(Struct, frozen=True):
    """`reason` is a clause. `entry` is the entry as it was read back, if it was written to."""

    outcome: Outcome
    reason: str = ""
    entry: Entry | None = None


class Cms(Protocol):
    """One site, for one run or sweep on the loop of its gateway. Any method may raise `CmsError`.

    `url` is its home page. `notes` say what was detected or assumed so far. `side_effects` tells a person what else
    happens when entries are saved.
    """

    url: str
    notes: list[Note]
    side_effects: str

    def entries(self, since: dt.datetime | None = None) -> AsyncIterator[Entry | Problem]:
        """All that is published, or what was modified after a time. Only `stamps` notices every change."""

    def stamps(self) -> AsyncIterator[Stamp]:
        """Those of all that is published, with as little reading as the CMS allows."""

    def read(self, ids: Iterable[str]) -> AsyncIterator[Entry | Problem]:
        """Those of the entries that are still published. A `Problem` has the name of one that could not be read."""

    async def save(self, entry: Entry, content: str) -> SaveResult:
        """Replaces the content of an entry that is still as it was read. Save one at a time.

        After a `CmsError` the entry may have either content.
        """
