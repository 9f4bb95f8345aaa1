"""The missing pages that people asked for, from a web server's access log."""

import gzip
import re
import sys
import zlib
from collections import Counter
from collections.abc import Container, Iterator
from urllib.parse import quote

from mendlink.model import Problem
from mendlink.suggest.address import path_of
from mendlink.suggest.requests import is_page_request
from mendlink.urls.queries import without_noise

MAX_LINE_LENGTH = 65_536
MAX_DISTINCT_PATHS = 100_000

# Common, combined and vhost_combined differ only in what comes before the time and after the status.
_ENTRY = re.compile(rb'\] "((?:[^"\\]|\\.)*+)" (\d{3})\b')
_ESCAPE = re.compile(rb"\\x([0-9A-Fa-f]{2})|\\(.)|[^ -~]+")


class NotFoundCounter:
    """Counts the 404s of any number of logs. Memory is bounded, however long they are."""

    def __init__(self, sections: Container[str] = ()) -> None:
        self.hits: Counter[str] = Counter()
        self.left_out = 0  # 404s of assets, APIs and probes.
        self._sections = sections

    def read(self, name: str) -> list[Problem]:
        """`-` is stdin. What could be read is counted, even from a log that is cut short."""
        problems = []
        parsed = unparsed = 0
        try:
            for line in _lines(name):
                if entry := _ENTRY.search(line):
                    parsed += 1
                    if entry[2] == b"404":
                        self._count(entry[1])
                elif line.strip():
                    unparsed += 1
        except (OSError, EOFError, zlib.error) as error:
            problems.append(
                Problem(name, f"cannot read the log: {getattr(error, 'strerror', None) or error}", fatal=True)
            )
        if unparsed:
            formats = "the common, combined or vhost_combined log format"
            message = f"skipped {unparsed:,} of its lines, which are not in" if parsed else "no line of it is in"
            problems.append(Problem(name, f"{message} {formats}", fatal=not parsed))
        return problems

    def _count(self, request: bytes) -> None:
        method, _, rest = _ESCAPE.sub(_percent_encoded, request).decode("ascii").partition(" ")
        target = path_of(rest.rpartition(" HTTP/")[0] or rest)
        if not is_page_request(target, method, sections=self._sections):
            self.left_out += 1
            return
        self.hits[without_noise(target)] += 1
        if len(self.hits) > MAX_DISTINCT_PATHS:
            self.hits = Counter(dict(self.hits.most_common(MAX_DISTINCT_PATHS // 2)))


def _lines(name: str) -> Iterator[bytes]:
    """Of a line past the limit, only the start. They stay bytes: a log holds requests as they came, in no encoding."""
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
        log = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        while line := log.readline(MAX_LINE_LENGTH):
            yield line
            while line and not line.endswith(b"\n"):
                line = log.readline(MAX_LINE_LENGTH)


def _percent_encoded(escape: re.Match[bytes]) -> bytes:
    """Servers write the bytes of a request that are not plain ASCII as `\\xHH`, `\\"`, or as they came."""
    return b"%" + escape[1].upper() if escape[1] else quote(escape[2] or escape[0]).encode()
