"""Between the proxy's headers, in which a character is a byte, and aiohttp's requests and responses."""

import contextlib
import re
import socket
import struct

from aiohttp import HttpVersion11, web

from mendlink.heal.messages import Header, ResponseHead, ResponsePart

_MAX_WRITE = 160 << 10  # Each write is copied, and a mended page may be large and shared by many visitors.
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")


class VisitorResponse(web.StreamResponse):
    """The site's response, with no header of aiohttp's own but for `Date` and those of the connection."""

    _send_headers_immediately = False  # They share a packet with the start of the body.

    def __init__(self, request: web.BaseRequest, head: ResponseHead) -> None:
        super().__init__(status=head.status, headers=as_text(head.headers))
        self._request, self._head = request, head
        # HTTP/1.0, which nginx speaks unless told otherwise, has no other way to end a body without a length.
        self._ends_by_closing = request.version < HttpVersion11 and head.length is None
        if self._ends_by_closing:
            self.force_close()
            self._reset_on_close(True)

    async def send(self, part: ResponsePart) -> None:
        """It returns when the visitor has taken most of it."""
        await self.prepare(self._request)
        body, start = part.body, 0
        while len(body) - start > _MAX_WRITE:
            await self.write(body[start : (start := start + _MAX_WRITE)])
        await (self.write_eof if part.last else self.write)(body[start:])
        if part.last and self._ends_by_closing:
            self._reset_on_close(False)

    def _reset_on_close(self, is_on: bool) -> None:
        """Only a reset tells such a client that the body is cut off. The kernel sends it even if we are killed."""
        if transport := self._request.transport:
            with contextlib.suppress(OSError):  # The visitor has left.
                linger = struct.pack("ii", is_on, 0)
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)

    async def _write_headers(self) -> None:
        # Its default type would make a browser download what it would otherwise show.
        for name in "content-type", "server":
            if not self._head.get(name):
                self.headers.pop(name, None)
        await super()._write_headers()


def failure(status: int, text: str) -> web.Response:
    return web.Response(status=status, text=text + "\n", headers={"Cache-Control": "no-store", "Server": "mendlink"})


def as_text(headers: list[Header]) -> list[Header]:
    """aiohttp writes headers as UTF-8. Other bytes are percent-encoded, as a browser does with them in an address."""
    return [(name.lower(), value if value.isascii() else _as_utf_8(value)) for name, value in headers]


def _as_utf_8(value: str) -> str:
    text = value.encode("latin-1").decode(errors="surrogateescape")
    return _NOT_UTF_8.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)
