"""The cookies of one chain of redirects. Few chains set any, so this module is imported only then."""

import email.message
import http.cookiejar
import re
import urllib.request
from typing import Any, cast

from mendlink.urls import without_credentials

MAX_COOKIES = 50

_QUOTED_PATH = re.compile(
    r'(?i)(;\s*path\s*=\s*)"([^"]*)"'
)  # Old servers write this, and `CookieJar` keeps the quotes.
_SENDABLE = re.compile(r"[\t -~\x80-\xff]{1,8192}")


class ChainCookies:
    def __init__(self) -> None:
        self._jar = http.cookiejar.CookieJar()

    def keep(self, url: str, lines: list[str]) -> None:
        """Takes the `Set-Cookie` lines that `url` sent."""
        request = urllib.request.Request(without_credentials(url))
        for line in filter(_SENDABLE.fullmatch, lines[: 2 * MAX_COOKIES]):
            for cookie in self._jar.make_cookies(cast(Any, _SetCookie(line)), request):
                if len(self._jar) < MAX_COOKIES:
                    self._jar.set_cookie_if_ok(cookie, request)

    def header_for(self, url: str) -> str:
        request = urllib.request.Request(without_credentials(url))
        self._jar.add_cookie_header(request)
        # Back to the bytes that came, which need not be UTF-8.
        return request.get_header("Cookie", "").encode("latin-1").decode(errors="surrogateescape")


class _SetCookie(email.message.Message):
    """One header, as the response that `CookieJar` expects."""

    def __init__(self, line: str) -> None:
        super().__init__()
        self["Set-Cookie"] = _QUOTED_PATH.sub(r"\1\2", line)

    def info(self) -> "_SetCookie":
        return self
