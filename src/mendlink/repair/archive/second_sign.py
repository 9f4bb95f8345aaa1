"""The archive's evidence that a link is dead, independent of what we see from here."""

import datetime as dt
from collections.abc import Sequence

from mendlink.judge.detectors.parked import is_domain_market
from mendlink.repair import addresses
from mendlink.repair.archive.captures import NEARBY_ROWS, REVISIT, Capture
from mendlink.repair.archive.lookup import MAX_REPLAYS, Archive
from mendlink.repair.archive.replays import Replay, ReplayKind
from mendlink.repair.same_page import is_same_page

_MAY_BE_GOOD = ("200", REVISIT, "301", "302", "303", "307", "308")
_MAY_BE_GONE = (*_MAY_BE_GOOD, "404", "410")
_SAME_VISIT = dt.timedelta(hours=1)


async def second_sign(archive: Archive, url: str, since: dt.datetime, *, silence_counts: bool) -> str:
    """One sentence, or "" unless it is certain that no capture since the date is good."""
    history = await archive.recent_history(url)
    if history.excluded:
        return ""
    captures = sorted(history.captures, key=lambda capture: capture.timestamp, reverse=True)
    recent = [capture for capture in captures if capture.date >= since and capture.status in _MAY_BE_GOOD]
    if MAX_REPLAYS < len(recent) < NEARBY_ROWS:  # With more, the listing may not reach back to the date.
        recent = _one_of_each_body(recent)
    if len(recent) > MAX_REPLAYS:
        return ""
    replays: dict[Capture, Replay] = {}
    for capture in recent:
        replay = replays[capture] = await archive.replay(url, capture)
        if _may_be_good(url, replay) and not _only_respells(url, capture, replay, captures):
            return ""
    for capture in captures[:MAX_REPLAYS]:
        if capture.status not in _MAY_BE_GONE:
            break
        replay = replays.get(capture) or await archive.replay(url, capture)
        if _shows_it_gone(url, replay):
            return f"The archive found it gone too, on {capture.date:%Y-%m-%d}."
        if not _only_respells(url, capture, replay, captures):
            break
    return f"The archive has no good copy since {since:%Y-%m-%d}." if silence_counts else ""


def _one_of_each_body(captures: Sequence[Capture]) -> list[Capture]:
    """Redirects all stay, since their bodies do not show where they lead."""
    pages = {capture.digest for capture in captures if capture.status == "200" and capture.digest}
    kept: dict[object, Capture] = {}
    for capture in captures:
        is_a_page = capture.status in ("200", REVISIT) and capture.digest in pages
        kept.setdefault(capture.digest if is_a_page else capture, capture)
    return list(kept.values())


def _may_be_good(url: str, replay: Replay) -> bool:
    if replay.location:
        return not addresses.is_fallback_page(url, replay.location) and not _shows_it_gone(url, replay)
    # A capture that the archive has lost may have been the real page.
    return replay.shown in (ReplayKind.PAGE, ReplayKind.FILE, ReplayKind.UNCLEAR)


def _shows_it_gone(url: str, replay: Replay) -> bool:
    if replay.location:
        return addresses.is_home_or_error(url, replay.location) or is_domain_market(replay.location)
    return replay.shown is ReplayKind.GONE


def _only_respells(url: str, capture: Capture, replay: Replay, captures: Sequence[Capture]) -> bool:
    """Whether it only redirects to https or `www.`, where the crawler went on to make the capture that counts."""
    if not replay.location or not is_same_page(url, replay.location):
        return False
    others = (other for other in captures if other.timestamp != capture.timestamp and other.status != capture.status)
    return any(abs(other.date - capture.date) <= _SAME_VISIT for other in others)
