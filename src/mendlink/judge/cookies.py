"""The cookies of one chain of redirects."""

import re

from mendlink.urls import host_of, path_of

MAX_COOKIES = 50

_ATTRIBUTE = re.compile(r";\s*(domain|path|max-age|secure)\s*(?:=\s*([^;\s]*))?", re.IGNORECASE)
_SENDABLE = re.compile(r"[ -~\x80-\xff]{1,4096}")


class Jar:
    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], tuple[str, bool]] = {}

    def keep(self, url: str, lines: list[str]) -> None:
        """Takes the `Set-Cookie` lines that `url` sent."""
        host = host_of(url)
        for line in lines:
            pair = line.partition(";")[0].strip()
            attributes = {name.lower(): value for name, value in _ATTRIBUTE.findall(line)}
            domain = attributes.get("domain", "").lower().lstrip(".")
            shared = "." in domain and f".{host}".endswith(f".{domain}")
            named = attributes.get("path", "").strip('"')
            folder = named if named.startswith("/") else path_of(url).rpartition("/")[0]
            key = (f".{domain}" if shared else host, folder.rstrip("/") + "/", pair.partition("=")[0])
            if re.fullmatch(r"0+|-\d+", attributes.get("max-age", "")):
                self._cookies.pop(key, None)
            elif _SENDABLE.fullmatch(pair) and len(self._cookies) < MAX_COOKIES:
                # Back to the bytes that came, which need not be UTF-8.
                pair = pair.encode("latin-1").decode(errors="surrogateescape")
                self._cookies[key] = pair, "secure" in attributes

    def header_for(self, url: str) -> str:
        host, path = host_of(url), path_of(url) + "/"
        return "; ".join(
            pair
            for (domain, folder, _), (pair, secure) in self._cookies.items()
            if (f".{host}".endswith(domain) if domain[0] == "." else host == domain)
            and path.startswith(folder)
            and (url.startswith("https") or not secure)
        )
