"""What Save Page Now's replies mean. No I/O."""

from enum import Enum, auto
from typing import Any

import msgspec
from msgspec import Struct

from mendlink import urls
from mendlink.repair.archive.captures import date_of

MAX_TEXT = 300


class Trouble(Enum):
    NO_SLOT = auto()  # Our account has too many captures under way.
    PASSING = auto()
    SAVED_TODAY = auto()
    REFUSED = auto()
    CLIENT_BLOCKED = auto()
    UNKNOWN = auto()


# From `not-found` on, a code tells what the page's host said to the archive, and is not about our account.
_CODES = {
    "user-session-limit": (Trouble.NO_SLOT, "the account has too many captures under way"),
    "no-browsers-available": (Trouble.PASSING, "the archive has no browser free"),
    "celery": (Trouble.PASSING, "the archive could not start the capture"),
    "cannot-fetch": (Trouble.PASSING, "the archive could not fetch the page"),
    "job-failed": (Trouble.PASSING, "the capture failed"),
    "too-many-daily-captures": (Trouble.SAVED_TODAY, "it has been captured today already"),
    "blocked-url": (Trouble.REFUSED, "the archive does not capture this address"),
    "blocked-client-ip": (Trouble.CLIENT_BLOCKED, "the archive takes no captures from this machine's address"),
    "invalid-url-syntax": (Trouble.REFUSED, "the archive finds the address invalid"),
    "filesize-limit": (Trouble.REFUSED, "it is too large for the archive"),
    "not-found": (Trouble.REFUSED, "its host tells the archive that it is not found"),
    "no-access": (Trouble.REFUSED, "its host denies the archive access"),
    "unauthorized": (Trouble.REFUSED, "its host asks the archive to sign in"),
    "blocked": (Trouble.REFUSED, "its host blocks the archive"),
    "too-many-requests": (Trouble.PASSING, "its host is throttling the archive"),
    "too-many-redirects": (Trouble.REFUSED, "its host redirects the archive too often"),
    "invalid-host-resolution": (Trouble.REFUSED, "the archive cannot resolve its host"),
}


class Job(Struct, frozen=True):
    """A capture that is under way."""

    id: str


class Saved(Struct, frozen=True):
    """`url` is what was captured, after redirects, if the archive says so."""

    timestamp: str
    url: str | None


class Failed(Struct, frozen=True):
    trouble: Trouble
    reason: str


class Quota(Struct, frozen=True):
    """The account's state. What the archive does not say is no obstacle."""

    available: int = 1
    processing: int = 0
    daily_captures: int = 0
    daily_captures_limit: int | None = None

    @property
    def is_spent(self) -> bool:
        return self.daily_captures_limit is not None and self.daily_captures >= self.daily_captures_limit

    @property
    def has_room(self) -> bool:
        """The captures under way may not be in the day's count yet."""
        limit = self.daily_captures_limit
        return self.available > 0 and (limit is None or self.daily_captures + self.processing < limit)


def read_quota(fields: dict[str, Any]) -> Quota:
    try:
        return msgspec.convert(fields, Quota, strict=False)
    except msgspec.ValidationError:
        return Quota()


def read_submission(fields: dict[str, Any]) -> Job | Failed:
    """A refusal comes with the status 200 too."""
    job_id = fields.get("job_id")
    if fields.get("status") != "error" and isinstance(job_id, str) and 0 < len(job_id) <= MAX_TEXT:
        return Job(job_id)
    return _failure(fields)


def read_status(job: Job, fields: dict[str, Any]) -> Job | Saved | Failed:
    if fields.get("status") == "error":
        return _failure(fields)
    if fields.get("status") != "success":
        return job
    timestamp, url = str(fields.get("timestamp")), str(fields.get("original_url"))
    try:
        date_of(timestamp)
    except (ValueError, OverflowError):
        return Failed(Trouble.UNKNOWN, "the archive reports a capture, but not its time")
    return Saved(timestamp, urls.serialise(url) if urls.has_web_scheme(url) else None)


def _failure(fields: dict[str, Any]) -> Failed:
    code = str(fields.get("status_ext") or "").removeprefix("error:")[:MAX_TEXT]
    if code in _CODES:
        trouble, words = _CODES[code]
        return Failed(trouble, f"{words} ({code})")
    message = str(fields.get("message") or "")[:MAX_TEXT]
    words = f"the archive says {message!r}" if message else "the archive gives no reason"
    return Failed(Trouble.UNKNOWN, f"{words} ({code})" if code else words)
