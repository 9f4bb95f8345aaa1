"""What was submitted and how it ended, so that a later run polls a job and does not submit its page again."""

import asyncio

import msgspec
from msgspec import Struct

from mendlink.repair.archive.lookup import Answers
from mendlink.repair.preserve.pages import Outcome


class Submitted(Struct, frozen=True, tag=True):
    job_id: str
    at: float


class Ended(Struct, frozen=True, tag=True):
    outcome: Outcome


class Journal:
    def __init__(self, answers: Answers, archive_url: str) -> None:
        self._answers, self._archive_url = answers, archive_url

    async def recall(self, url: str, now: float) -> Submitted | Outcome | None:
        """An outcome is given only until the page may be tried again."""
        kept = await asyncio.to_thread(self._answers.recall, self._key(url), 0)
        try:
            entry: Submitted | Ended = msgspec.json.decode(kept or "", type=Submitted | Ended)
        except msgspec.DecodeError:
            return None
        if isinstance(entry, Submitted):
            return entry
        return entry.outcome if now < entry.outcome.retry_at else None

    async def record(self, url: str, entry: Submitted | Outcome, now: float) -> None:
        text = msgspec.json.encode(entry if isinstance(entry, Submitted) else Ended(entry)).decode()
        await asyncio.to_thread(self._answers.record, self._key(url), text, now)

    def _key(self, url: str) -> str:
        return f"capture {self._archive_url} {url}"
