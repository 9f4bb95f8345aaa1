"""A seed as the user typed it, and the credentials that go with it."""

import base64
from urllib.parse import unquote

from mendlink import urls
from mendlink.settings.check import CheckSettings


def parse_seed(written: str, settings: CheckSettings) -> tuple[str, tuple[str, ...]] | None:
    """The URL without its fragment or credentials, and the header lines for its site; None if it is invalid."""
    url = urls.serialise(written)
    if url is None:
        return None
    headers = list(settings.headers)
    if settings.cookies:
        headers.append("Cookie: " + "; ".join(settings.cookies))
    login = unquote(url.split("/", 3)[2].rpartition("@")[0]) or settings.basic_auth
    if login:
        pair = login if ":" in login else f"{login}:"
        headers.append("Authorization: Basic " + base64.b64encode(pair.encode()).decode())
    return urls.without_credentials(url.partition("#")[0]), tuple(headers)
