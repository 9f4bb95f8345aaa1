"""Asking an archive for the good capture nearest to a date, and for the redirects that it recorded."""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from mendlink.net.gateway import Gateway
from mendlink.repair.addresses import PERMANENT
from mendlink.repair.archive import captures
from mendlink.repair.archive.captures import REVISIT, Capture, CaptureList
from mendlink.repair.archive.client import MAX_REPLAY_BYTES, ArchiveClient, ArchiveUnavailable
from mendlink.repair.archive.incomplete import is_incomplete, is_still_compressed
from mendlink.repair.archive.replays import Replay, ReplayKind, read_replay, same_capture_at
from mendlink.settings.check import CheckSettings
from mendlink.urls.media import names_a_file

T = TypeVar("T")

KEPT_SECONDS = 30 * 86400
RECENT_SECONDS = 86400  # An older listing cannot show that nothing has been captured lately.
MAX_REPLAYS = 20
MAX_REDIRECT_REPLAYS = 3
# A parked domain is captured for years on end. After this many bad captures, each try skips more captures.
_TRIES_IN_ORDER = 8
_FIRST_STRIDE = dt.timedelta(days=15)
_LATEST = dt.datetime(2100, 1, 1, tzinfo=dt.UTC)
# Part of each stored answer's key. Raise it when answers are read differently, so that the old ones are asked again.
_ANSWER_VERSION = 3


class Answers(Protocol):
    """Where answers are kept, such as `store.queries.archive.ArchiveAnswers`. The methods are called in a thread."""

    def recall(self, question: str, since: float) -> str | None: ...

    def record(self, question: str, answer: str, now: float) -> None: ...


class Snapshot(NamedTuple):
    capture: Capture
    replay: Replay


class Archive:
    """URLs are serialised and have no fragment. Every method raises `ArchiveUnavailable` rather than guess."""

    def __init__(self, gateway: Gateway, settings: CheckSettings, answers: Answers | None) -> None:
        self._line, self._clock, self._answers = ArchiveClient(gateway, settings), gateway.clock, answers
        self.url = self._line.replay_url

    async def nearest(self, url: str, date: dt.datetime | None, *, embed: bool = False) -> Snapshot | None:
        """The capture nearest to the date that shows the page itself; with no date, the latest."""
        date = date or _LATEST
        listed = await self._captures(url, date, without="[345]..")
        candidates = [capture for capture in listed if capture.status in ("200", REVISIT)]
        candidates.sort(key=lambda capture: (abs(capture.date - date), capture.timestamp))
        # A web page at an image's address is a catch-all page.
        wanted = (ReplayKind.FILE,) if embed and names_a_file(url) else (ReplayKind.FILE, ReplayKind.PAGE)
        tried: list[Snapshot] = []
        stand_by = None
        for capture in candidates:
            if len(tried) == MAX_REPLAYS:
                break
            if _is_beside_a_bad_one(capture, tried):
                continue
            tried.append(snapshot := Snapshot(capture, await self.replay(url, capture)))
            if snapshot.replay.shown is ReplayKind.PAGE and ReplayKind.PAGE in wanted and names_a_file(url):
                stand_by = stand_by or snapshot  # A page about a file, unless the file itself was captured.
            elif snapshot.replay.shown in wanted:
                return snapshot
        if stand_by is None and any(snapshot.replay.shown is ReplayKind.UNCLEAR for snapshot in tried):
            raise self._unplayed()
        return stand_by

    async def moves(self, url: str) -> AsyncIterator[Snapshot]:
        """The permanent redirects that were recorded, latest first."""
        listed = await self._captures(url, _LATEST, without="[245]..|30[2-7]|-")
        redirects = [capture for capture in listed if capture.status in map(str, PERMANENT)]
        for capture in sorted(redirects, key=lambda capture: capture.timestamp, reverse=True)[:MAX_REDIRECT_REPLAYS]:
            replay = await self.replay(url, capture)
            if replay.shown is ReplayKind.MOVED:
                yield Snapshot(capture, replay)

    async def recent_history(self, url: str) -> CaptureList:
        """All the captures, or if they are too many, at least the latest, and the latest that are no errors."""
        history = await self._listing(url, captures.history_query(url), RECENT_SECONDS)
        if history.rows < captures.HISTORY_ROWS:
            return history
        listed = history.captures.copy()
        for without in "1..", "[45]..":  # No capture has a status of 1xx, so the first leaves nothing out.
            query = captures.nearby_query(url, _LATEST, without, is_pywb=history.is_pywb)
            listed += (await self._listing(url, query, RECENT_SECONDS)).captures
        return msgspec.structs.replace(history, captures=list(dict.fromkeys(listed)))

    async def _captures(self, url: str, date: dt.datetime, without: str) -> list[Capture]:
        """All the captures, or if they are too many, at least those around the date with the statuses wanted."""
        history = await self._listing(url, captures.history_query(url))
        if history.rows < captures.HISTORY_ROWS:
            return history.captures
        nearby = await self._listing(url, captures.nearby_query(url, date, without, is_pywb=history.is_pywb))
        return list(dict.fromkeys(history.captures + nearby.captures))

    async def _listing(self, url: str, query: str, max_age: float = KEPT_SECONDS) -> CaptureList:
        async def ask() -> CaptureList:
            reply = await self._line.look_up(query)
            refusal = f"{reply.header('x-archive-wayback-runtime-error')} {reply.body[:2000]!r}"
            if reply.status == 403 and "AccessControlException" in refusal:
                return CaptureList(excluded=True)  # The site's owner had it excluded.
            if reply.status != 200:
                raise self._line.unavailable(f"{self._line.index_url} says {reply.status}")
            try:
                if reply.cut_off:
                    raise ValueError("it was cut off")
                return captures.read_listing(url, reply.body, reply.media_type)
            except ValueError:
                raise self._line.unavailable(f"what {self._line.index_url} sent is no list of captures") from None

        return await self._cached(f"{self._line.index_url} {query}", CaptureList, ask, max_age)

    async def replay(self, url: str, capture: Capture) -> Replay:
        raw = f"{self.url}/{capture.timestamp}id_/{url}"

        async def ask() -> Replay:
            reply = await self._line.replay(raw)
            if respelled := same_capture_at(url, raw, reply):
                reply = await self._line.replay(respelled)
            if is_incomplete(reply, MAX_REPLAY_BYTES):
                which = f"its capture of {capture.date:%Y-%m-%d}"
                if is_still_compressed(reply):
                    # Only this capture is affected, so it does not count towards pausing the client.
                    raise ArchiveUnavailable(f"the archive did not answer: {which} could not be unpacked")
                raise self._line.unavailable(f"{which} was cut off or took too long")
            replay = read_replay(url, capture, raw, reply)
            # A lost capture gets a 404. Skipping one for any other error would write a worse capture into the file.
            if replay.shown is ReplayKind.UNCLEAR and reply.status != 404:
                raise self._unplayed()
            return replay

        return await self._cached(raw, Replay, ask, KEPT_SECONDS)

    def _unplayed(self) -> ArchiveUnavailable:
        return self._line.unavailable(f"{self.url} does not play the captures that {self._line.index_url} lists")

    async def _cached(self, question: str, kind: type[T], ask: Callable[[], Awaitable[T]], max_age: float) -> T:
        answers, now, question = self._answers, self._clock.now(), f"v{_ANSWER_VERSION} {question}"
        if answers and (kept := await asyncio.to_thread(answers.recall, question, now - max_age)):
            try:
                return msgspec.json.decode(kept, type=kind)
            except msgspec.DecodeError:
                pass  # Another release wrote it.
        answer = await ask()
        if answer != Replay(ReplayKind.UNCLEAR):
            self._line.record_success()
            if answers:
                await asyncio.to_thread(answers.record, question, msgspec.json.encode(answer).decode(), now)
        return answer


def _is_beside_a_bad_one(capture: Capture, tried: list[Snapshot]) -> bool:
    if len(tried) < _TRIES_IN_ORDER:
        return False
    stride = _FIRST_STRIDE * min(2 ** (len(tried) - _TRIES_IN_ORDER), 32)
    return any(abs(capture.date - bad.capture.date) < stride for bad in tried)
