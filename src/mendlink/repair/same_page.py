"""Whether two spellings of an address name the same page. No I/O."""

import re
from urllib.parse import unquote_to_bytes

from mendlink import urls
from mendlink.urls.sessions import without_session_id

_WWW = re.compile(r"^www\d*\.")
_DEFAULT_PORT = re.compile(r"\.?(?::(?:80|443))?$")


def is_same_page(url: str, other: str) -> bool:
    """Letter case counts in the path and the query, though Wayback's index ignores it (internetarchive/wayback#284).

    The scheme, `www.`, a default port, percent-encoding, a final slash, the order of parameters and a session id do
    not. `url` is serialised, and `other` may be any text.
    """
    if url == other:
        return True
    if len(other) > urls.MAX_URL_LENGTH:
        return False
    serialised = urls.serialise(other if urls.names_web_scheme(other) else f"http://{other}")
    return serialised is not None and _parts(url) == _parts(serialised)


def _parts(url: str) -> tuple[str, list[bytes], list[list[bytes]]]:
    host = _WWW.sub("", _DEFAULT_PORT.sub("", urls.authority_of(url)))
    # Archives leave session ids out of their index, since each crawl was given another.
    path, _, query = urls.target_of(without_session_id(url, likely_too=True)).partition("?")
    segments = [unquote_to_bytes(segment) for segment in path.split("/") if segment]
    pairs = filter(None, query.replace("+", " ").split("&"))
    parameters = [list(map(unquote_to_bytes, pair.partition("=")[::2])) for pair in pairs]
    # Sorted by name only: the order of one name's values can matter.
    return host, segments, sorted(parameters, key=lambda parameter: parameter[0])
