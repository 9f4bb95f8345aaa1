"""A visitor's connection, before aiohttp reads from it."""

import re
import string
from urllib.parse import quote

from mendlink.net.inbound import Connection

_REQUEST_LINE = re.compile(rb"[A-Z-]+ (/[^\0- ]*) HTTP/1\.[01]\r\n")


class VisitorConnection(Connection):
    """Percent-encodes a target's bytes that are not ASCII, as a browser would have.

    curl and some crawlers send them raw, and nginx and Apache take them, but aiohttp's parser does not.
    """

    expects_request = True  # Set again when a request has been read whole and answered.

    def begin_request(self) -> None:
        self.expects_request = False
        super().begin_request()

    def data_received(self, data: bytes) -> None:
        if self.expects_request and not data.isascii() and (line := _REQUEST_LINE.match(data)):
            data = data[: line.start(1)] + quote(line[1], string.punctuation).encode() + data[line.end(1) :]
        self.expects_request = False
        super().data_received(data)
