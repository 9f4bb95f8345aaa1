"""The client of Save Page Now 2: the only code that holds the account's keys."""

from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from mendlink import urls
from mendlink.judge.exchange import ANY_TYPE, Reply, Request
from mendlink.model import MendlinkError
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.client import ArchiveClient
from mendlink.repair.preserve import replies
from mendlink.repair.preserve.replies import Failed, Job, Quota, Saved
from mendlink.settings.fix import FixSettings

# If the reply to a submission is lost, the next one makes no second capture.
_NOT_AGAIN_SECONDS = 86400
_TEXTS = ("message", "status_ext", "original_url")


class KeysRefused(MendlinkError):
    """Nothing can be submitted or polled."""


class SavePageNow:
    """Every method raises `ArchiveUnavailable` or `KeysRefused`. No redirect is followed, so the keys go no further."""

    def __init__(self, gateway: Gateway, settings: FixSettings) -> None:
        if why := settings.why_no_captures:
            raise MendlinkError(why)
        self._client = ArchiveClient(gateway, settings)
        self._url = (urls.serialise(settings.save_url or "") or "").rstrip("/")
        self._keys = settings.archive_keys or ""

    async def quota(self) -> Quota:
        reply = await self._send("/status/user")
        return Quota() if reply.status == 404 else replies.read_quota(self._fields(reply))

    async def submit(self, url: str) -> Job | Failed:
        # Without `skip_first_archive`, the archive would search its index only to say whether this copy is the first.
        form = urlencode({"url": url, "if_not_archived_within": _NOT_AGAIN_SECONDS, "skip_first_archive": 1})
        return replies.read_submission(self._fields(await self._send("", form.encode())))

    async def status(self, job: Job) -> Job | Saved | Failed | None:
        """None if the archive has forgotten the job."""
        reply = await self._send(f"/status/{quote(job.id, safe='')}")
        return None if reply.status == 404 else replies.read_status(job, self._fields(reply))

    async def _send(self, path: str, form: bytes | None = None) -> Reply:
        headers = ("Accept: application/json", f"Authorization: LOW {self._keys}")
        method = "POST" if form else "GET"
        request = Request(
            self._url + path, method, trusted=True, headers=headers, other_types=ANY_TYPE, body=form, configured=True
        )
        reply = await self._client.call(request)
        if reply.status in (401, 403):
            raise KeysRefused(f"the archive refuses the keys in archive_keys ({reply.status})")
        return reply

    def _fields(self, reply: Reply) -> dict[str, Any]:
        if reply.status != 200:
            raise self._client.unavailable(f"{self._url} says {reply.status}")
        try:
            fields = msgspec.json.decode(reply.body, type=dict[str, Any])
        except (ValueError, RecursionError):
            raise self._client.unavailable(f"what {self._url} sent is no answer of Save Page Now") from None
        self._client.record_success()
        # These are shown and stored, and an error may quote the request.
        return fields | {name: self._without_keys(str(fields[name])) for name in _TEXTS if fields.get(name)}

    def _without_keys(self, text: str) -> str:
        for key in sorted(self._keys.split(":"), key=len, reverse=True):
            text = text.replace(key, "(hidden)")
        return text
