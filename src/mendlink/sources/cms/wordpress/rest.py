"""Requests to one site's REST API."""

import base64
import secrets
from collections.abc import AsyncIterator, Mapping
from typing import TypeVar
from urllib.parse import urlencode

import msgspec

from mendlink.judge.exchange import ANY_TYPE, Reply, Request
from mendlink.model import Note
from mendlink.net.gateway import Gateway
from mendlink.sources.cms.wordpress.records import Record
from mendlink.sources.cms.wordpress.replies import MAX_REPLY_BYTES, RestError, error_in, json_in

T = TypeVar("T")
R = TypeVar("R", bound=Record)

PAGE_SIZE = 100  # The most that WordPress gives.
MAX_PAGES = 20_000

# A cache in front of the API would show a post as it was before an edit. Many ignore this, so each URL is new too.
_HEADERS = ("Accept: application/json", "Cache-Control: no-cache")
_PRINTS_WARNINGS = Note(
    "PHP prints warnings before the REST API's answers. They were skipped; turn off WP_DEBUG_DISPLAY or display_errors."
)


class RestApi:
    """`root` ends in `/wp-json/` or `?rest_route=/`. `login` is sent there, and no redirect is followed."""

    def __init__(self, gateway: Gateway, root: str, login: str | None) -> None:
        self.gateway, self.root, self.signed_in = gateway, root, bool(login)
        self.notes: list[Note] = []
        self.is_private, self.charset = False, "utf-8"
        authorization = [f"Authorization: Basic {base64.b64encode(login.encode()).decode()}"] if login else []
        self._headers = (*_HEADERS, *authorization)

    async def get(self, route: str, shape: type[T], **query: object) -> T:
        return self._value(await self._send(route, query), shape)

    async def post(self, route: str, fields: Mapping[str, object], shape: type[T], **query: object) -> T:
        return self._value(await self._send(route, query, msgspec.json.encode(fields)), shape)

    async def delete(self, route: str) -> None:
        """Many firewalls let only GET and POST through, so WordPress takes the method from the query too."""
        await self.post(route, {}, object, _method="DELETE", force="true", _fields="deleted")

    async def pages(self, route: str, record: type[R], **query: object) -> AsyncIterator[list[R]]:
        """Each item of a collection once, though others are added or deleted meanwhile.

        The API pages by position, so a deletion moves an unread item onto a page that was already read. Pages therefore
        overlap by one item, and if that is not where it was, reading goes back until it meets an item that it knows.
        """
        seen: set[int] = set()
        offset, total, overlaps, went_back = 0, 0, False, False
        for _ in range(MAX_PAGES):
            reply = await self._send(
                route, query | {"orderby": "id", "order": "asc", "per_page": PAGE_SIZE, "offset": offset}
            )
            items: list[R] = self._value(reply, list[record])  # type: ignore[valid-type]
            stated = reply.header("x-wp-total") or ""
            before, total = total, int(stated) if stated.isdecimal() and len(stated) < 19 else 0
            if offset and (overlaps or total < before) and not (items and items[0].id in seen):
                offset, went_back = max(0, offset - PAGE_SIZE), True
                continue
            new = [item for item in items if item.id not in seen]
            if len(items) == PAGE_SIZE and not new and not went_back:
                raise RestError("the REST API gives the same page again and again; exempt it from the site's cache")
            seen.update(item.id for item in new)
            yield new
            # A page is short at the end, but also where WordPress has left out what the account may not see.
            if offset + PAGE_SIZE >= total if total else not items:
                return
            offset, overlaps = offset + PAGE_SIZE - 1, len(items) == PAGE_SIZE
            went_back = went_back and not new
        raise RestError(f"the site has more than the limit of {MAX_PAGES:,} pages of {route}")

    async def _send(self, route: str, query: Mapping[str, object], body: bytes | None = None) -> Reply:
        words = urlencode({**query, "_": secrets.token_hex(6)}, safe=",")
        request = Request(
            f"{self.root}{route}{'&' if '?' in self.root else '?'}{words}",
            "GET" if body is None else "POST",
            trusted=True,
            headers=self._headers if body is None else (*self._headers, "Content-Type: application/json"),
            limit=MAX_REPLY_BYTES,
            other_types=ANY_TYPE,
            body=body,
            configured=True,
        )
        settings = self.gateway.settings
        reply = await self.gateway.fetch(request)
        for retry in range(settings.retries):
            # A POST that failed in any other way may have been carried out.
            if reply.status != 429 and (body is not None or reply.status not in (0, 502, 503, 504)):
                break
            await self.gateway.clock.sleep(settings.wait_before(retry))
            reply = await self.gateway.fetch(request)
        return reply

    def _value(self, reply: Reply, shape: type[T]) -> T:
        value, has_warnings = json_in(reply.body)
        if error := error_in(reply, value, signed_in=self.signed_in):
            raise error
        if has_warnings and _PRINTS_WARNINGS not in self.notes:
            self.notes.append(_PRINTS_WARNINGS)
        self.is_private, self.charset = reply.private, (reply.charset or "utf-8").lower()
        try:
            return msgspec.convert(value, shape, strict=False)
        except msgspec.ValidationError as error:
            raise RestError(
                f"the REST API's answer is not WordPress's own ({error}); a plugin may change it", 500
            ) from None
