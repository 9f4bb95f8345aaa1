"""An archive's index of captures, in Wayback's dialect and in pywb's. No I/O."""

import datetime as dt
from itertools import takewhile
from typing import Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from mendlink.repair.same_page import is_same_page

# Most dead pages have fewer captures than this, so one lookup answers for every date.
HISTORY_ROWS = 2000
NEARBY_ROWS = 200
REVISIT = "-"

_COLUMNS = ["timestamp", "original", "statuscode"]


class Capture(Struct, frozen=True, array_like=True, gc=False):
    """`status` is `-` for a revisit, which repeats earlier content of whatever kind.

    `digest` is the end of the body's hash, if the index gives one.
    """

    timestamp: str
    status: str
    digest: str = ""

    @property
    def date(self) -> dt.datetime:
        return date_of(self.timestamp)


class CaptureList(Struct, frozen=True):
    """`rows` counts those that were sent, usable or not. `excluded` says that the archive withholds captures."""

    captures: list[Capture] = []
    rows: int = 0
    is_pywb: bool = False
    excluded: bool = False


def date_of(timestamp: str) -> dt.datetime:
    """Raises ValueError."""
    if len(timestamp) != 14 or not timestamp.isascii() or not timestamp.isdigit():
        raise ValueError("not a timestamp")
    year, month, day, hour, minute, second = (
        int(timestamp[max(0, n - 2) if n > 4 else 0 : n]) for n in range(4, 15, 2)
    )
    # Old crawlers wrote leap seconds and invalid times, and the archive plays those captures all the same.
    return dt.datetime(year, month, 1, tzinfo=dt.UTC) + dt.timedelta(day - 1, hour * 3600 + minute * 60 + second)


def history_query(url: str) -> str:
    """Every capture, oldest first. `closest` and `to` are left out: both lose rows."""
    return _query(url, limit=str(HISTORY_ROWS))


def nearby_query(url: str, date: dt.datetime, statuses: str, *, is_pywb: bool) -> str:
    """The captures around a date, but for those whose status matches the pattern `statuses`.

    Excluding, unlike including, keeps revisits, which have no status in pywb.
    """
    rule = f"!~status:{statuses}" if is_pywb else f"!statuscode:{statuses}"
    closest = f"{date.astimezone(dt.UTC):%Y%m%d%H%M%S}"
    return _query(url, sort="closest", closest=closest, filter=rule, limit=str(NEARBY_ROWS))


def _query(url: str, **others: str) -> str:
    # Without these a final `*` is a wildcard, pywb answers for similar URLs, and Wayback may skip rows.
    exactly = {"matchType": "exact", "allowFuzzy": "false", "fastLatest": "false"}
    return urlencode({"url": url, "output": "json", **exactly, **others})


def read_listing(url: str, body: bytes, media_type: str) -> CaptureList:
    """The captures of `url`, without those of similar URLs. Raises ValueError for anything but an index's answer."""
    body = body.strip()
    if not body and "ndjson" not in media_type:
        raise ValueError("it is empty")
    is_pywb = not body.startswith(b"[")
    try:
        if is_pywb:
            rows = msgspec.json.Decoder(dict[str, Any]).decode_lines(body)
        else:
            names, *table = msgspec.json.decode(body, type=list[list[str]]) or [_COLUMNS]
            if not set(_COLUMNS) <= set(names):
                raise ValueError("it lacks the columns of an index")
            # An empty row comes before a key to resume from.
            rows = [dict(zip(names, row, strict=True)) for row in takewhile(bool, table)]
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not all(map(_original, rows)):
        raise ValueError("its rows do not say what was captured")
    same = {original for original in set(map(_original, rows)) if is_same_page(url, original)}
    own = [row for row in rows if _original(row) in same and not row.get("is_fuzzy")]
    captures = [_capture(row) for row in own if row.get("access", "allow") == "allow"]
    usable = [capture for capture in dict.fromkeys(captures) if capture]
    if captures and not usable:
        raise ValueError("its rows have no timestamps")
    return CaptureList(usable, len(rows), is_pywb, excluded=len(captures) < len(own))


def _original(row: dict[str, Any]) -> str:
    return str(row.get("original") or row.get("url") or "")


def _capture(row: dict[str, Any]) -> Capture | None:
    timestamp = str(row.get("timestamp"))
    try:
        date_of(timestamp)
    except (ValueError, OverflowError):
        return None
    status = str(row.get("statuscode") or row.get("status") or REVISIT)[:3]
    return Capture(timestamp, status, str(row.get("digest") or "").strip("-")[-12:])
