"""Serving under the path of `public_url`.

Routes and templates are written as if the dashboard were at `/`. The prefix is taken off each request here, and put on
each redirect and on each address in a page.
"""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Strangers' text cannot match, because templates escape its quotes.
_BEFORE_OWN_ADDRESS = re.compile(r'\s(?:href|src|action|formaction)="(?=/(?!/))')


def add_prefix(html: str, prefix: str) -> str:
    return _BEFORE_OWN_ADDRESS.sub(lambda attribute: attribute[0] + prefix, html) if prefix else html


class PathPrefix:
    """A request may come with the prefix or without it, as front servers differ."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Starlette's redirect that drops a trailing slash is absolute.
                location = headers.get("location", "").removeprefix(str(Request(scope).base_url).rstrip("/"))
                if location.startswith("/"):
                    headers["location"] = self._prefix + location
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix) or "/"}
        return await self._app(scope, receive, send_with_prefix)
