"""The pages to preserve, and what became of each. The values of `Result` appear in JSON and in the store."""

from enum import StrEnum

from msgspec import Struct

from mendlink.model import Reason

# A status that is only accepted for its host shows no page that an archive could capture.
ALIVE = (Reason.OK, Reason.PERMANENT_REDIRECT, Reason.MISSING_ANCHOR, Reason.UNSEEN_ANCHOR)


class CitedPage(Struct, frozen=True):
    """`url` has no fragment. `date` is the Unix time of its latest citation, and `hops` are where it redirects."""

    url: str
    date: float
    hops: tuple[str, ...] = ()
    signs_in: bool = False  # It is written, or checked, with credentials.


class Result(StrEnum):
    CAPTURED = "captured"
    WOULD_CAPTURE = "would-capture"
    HAS_COPY = "has-copy"
    PENDING = "pending"
    LEFT = "left"
    REFUSED = "refused"
    WITHHELD = "withheld"
    NOT_ALIVE = "not-alive"


class Outcome(Struct, frozen=True):
    """`copied_at` is the Unix time of the page's copy. Before `retry_at`, asking again would change nothing."""

    url: str
    result: Result
    reason: str = ""
    snapshot: str | None = None
    copied_at: float | None = None
    retry_at: float = 0.0


_LABELS = {
    Result.CAPTURED: "captured",
    Result.WOULD_CAPTURE: "to capture",
    Result.HAS_COPY: "already in the archive",
    Result.PENDING: "still being captured",
    Result.LEFT: "left for later",
    Result.REFUSED: "refused by the archive",
    Result.WITHHELD: "not sent to the archive",
    Result.NOT_ALIVE: "not known to be alive",
}


def describe_counts(counts: dict[str, int]) -> str:
    """Such as `3 captured, 1 left for later`."""
    return ", ".join(f"{counts[result]:,} {label}" for result, label in _LABELS.items() if counts.get(result))
