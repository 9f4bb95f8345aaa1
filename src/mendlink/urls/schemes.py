"""Telling an application's scheme from a mistyped web scheme, and from those that a browser keeps to itself."""

from mendlink.lazy_regex import lazy_regex
from mendlink.urls.parsing import scheme_of
from mendlink.urls.typos import is_mistyped_web_scheme

# A browser refuses a redirect to these, or shows an error page.
_OF_THE_BROWSER = frozenset(
    {"about", "blob", "chrome", "data", "file", "filesystem", "javascript", "vbscript", "view-source", "ws", "wss"}
)
# `localhost:8080/a`, `example.org:8443` and `C:\a` parse as URLs with a scheme.
_NO_SCHEME = lazy_regex(r"(?i)(?:localhost|[a-z0-9-]+(?:\.[a-z0-9-]+)+):\d+(?:[/?#]|$)|[a-z]:")


def opens_an_application(url: str) -> bool:
    """Whether a browser hands this URL to another program, as it does `mailto:` and `vscode:`."""
    scheme = scheme_of(url)
    if scheme in (None, "http", "https") or scheme in _OF_THE_BROWSER or _NO_SCHEME.match(url):
        return False
    return not is_mistyped_web_scheme(scheme or "")
