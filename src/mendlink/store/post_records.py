"""An edit of a CMS's posts, and its change to each. A class's fields are its table's columns, in order."""

from enum import StrEnum

from msgspec import Struct


class EditState(StrEnum):
    READING = "reading"  # The preview is being made.
    READY = "ready"  # Nothing has been written, and nothing will be unless a person applies it.
    SAVING = "saving"
    SAVED = "saved"
    UNDOING = "undoing"
    UNDONE = "undone"


BUSY = (EditState.READING, EditState.SAVING, EditState.UNDOING)


class ChangeState(StrEnum):
    UNREAD = "unread"
    PLANNED = "planned"
    LEFT = "left"  # The post was not written to; `reason` says why.
    SENT = "sent"  # No answer has been recorded, so the post may have either content.
    SAVED = "saved"
    UNDONE = "undone"


class PostEdit(Struct, frozen=True):
    """A site's edits are numbered from 1. `error` says why the last step stopped short."""

    site_id: int
    number: int
    source: str
    state: EditState
    author: str
    created_at: float
    side_effects: str = ""
    error: str | None = None
    leased_until: float = 0.0


class Excerpt(Struct, frozen=True):
    """One place in a post's content, with some text on each side."""

    before: str
    old: str
    new: str
    after: str


class PostChange(Struct, frozen=True):
    """`replacements` are by the links' URLs. `old` and `new` are the whole content, in UTF-8."""

    site_id: int
    number: int
    entry_id: str
    title: str
    edit_url: str
    replacements: dict[str, str]
    state: ChangeState = ChangeState.UNREAD
    reason: str = ""
    excerpts: tuple[Excerpt, ...] = ()
    old: bytes = b""
    new: bytes = b""
