"""Whether two spellings of an address name the same page. No I/O."""

import re
from urllib.parse import unquote_to_bytes

from mendlink.judge import urls

_WWW = re.compile(r"^www\d*\.")
_DEFAULT_PORT = re.compile(r"\.?(?::(?:80|443))?$")
# Archives leave these out of their index, since each crawl was given another.
_SESSION_ID = re.compile(r"(?i)[;&](?:jsessionid|phpsessid|aspsessionid\w{8}|cfid|cftoken|sid(?==\w{32}))=[^&/]*")


def is_same_page(url: str, other: str) -> bool:
    """Letter case counts in the path and the query, though Wayback's index ignores it (internetarchive/wayback#284).

    The scheme, `www.`, a default port, percent-encoding, a final slash, the order of parameters and a session id do
    not. `url` is serialised, and `other` may be any text.
    """
    if url == other:
        return True
    if len(other) > urls.MAX_URL_LENGTH:
        return False
    serialised = urls.serialise(other if re.match(r"(?i)https?:", other) else f"http://{other}")
    return serialised is not None and _parts(url) == _parts(serialised)


def _parts(url: str) -> tuple[str, list[bytes], list[list[bytes]]]:
    host = _WWW.sub("", _DEFAULT_PORT.sub("", urls.authority_of(url)))
    path, _, query = urls.target_of(url).partition("?")
    segments = [unquote_to_bytes(segment) for segment in _SESSION_ID.sub("", path).split("/") if segment]
    pairs = filter(None, _SESSION_ID.sub("", f"&{query}").replace("+", " ").split("&"))
    parameters = [list(map(unquote_to_bytes, pair.partition("=")[::2])) for pair in pairs]
    # Sorted by name only: the order of one name's values can matter.
    return host, segments, sorted(parameters, key=lambda parameter: parameter[0])
