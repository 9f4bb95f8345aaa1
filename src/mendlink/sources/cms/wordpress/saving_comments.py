"""Saving a comment so that nothing but its content changes."""

import datetime as dt
from zoneinfo import ZoneInfo

from mendlink.extract.dates import first_date
from mendlink.sources.cms.interface import Entry, Outcome, SaveResult
from mendlink.sources.cms.wordpress.comment_filters import why_altered
from mendlink.sources.cms.wordpress.entries import EntryMaker
from mendlink.sources.cms.wordpress.records import Comment, Index
from mendlink.sources.cms.wordpress.replies import RestError
from mendlink.sources.cms.wordpress.rest import RestApi
from mendlink.sources.cms.wordpress.saving import EDITED, GONE, refusal, verdict, write

COMMENTS = "wp/v2/comments"

_KEPT = ("date", "date_gmt", "status", "post", "author", "author_name", "author_url")
_FIELDS = ",".join(["id", "link", "content", "author_ip", "author_user_agent", *_KEPT])


class CommentSaver:
    def __init__(self, api: RestApi, make: EntryMaker, index: Index) -> None:
        self._api, self._make, self._zone = api, make, _zone_of(index)

    async def save(self, number: int, entry: Entry, content: str) -> SaveResult:
        route = f"{COMMENTS}/{number}"
        try:
            before = await self._api.get(route, Comment, context="edit", _fields=_FIELDS)
            if before.status != "approved":
                return GONE
            if self._make.comment(before).stamp != entry.stamp:
                return EDITED
            if why := self._why_unsafe(before, content):
                return SaveResult(Outcome.REFUSED, why)
            # WordPress would put ours in their place.
            sender = {"author_ip": before.author_ip, "author_user_agent": before.author_user_agent}
            fields = {"content": content} | {name: value for name, value in sender.items() if value}
            after = await write(self._api, route, before, fields, _FIELDS)
        except RestError as error:
            return refusal(error)
        return verdict(before, after, content, _KEPT, self._make.comment(after))

    def _why_unsafe(self, comment: Comment, content: str) -> str | None:
        if why := why_altered(comment, content, self._make.addresses.home):
            return why
        local, universal = first_date([comment.date]), first_date([comment.date_gmt])
        if not local or not self._zone or local.replace(tzinfo=self._zone) != universal:
            return "it was written under another time zone, so saving would change its date"
        return None


def _zone_of(index: Index) -> dt.tzinfo | None:
    try:
        if index.timezone_string:
            return ZoneInfo(index.timezone_string)
        return dt.timezone(dt.timedelta(hours=float(index.gmt_offset or 0)))
    except (KeyError, ValueError, OSError, OverflowError):
        return None
