"""Whether a request that got a 404 was for a page, from a person."""

import re
from collections.abc import Container
from urllib.parse import unquote

from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.pages import is_own_path
from mendlink.urls.media import media_of

# Files that no page links to, but scanners ask for.
_SERVERS_FILE = re.compile(
    r"\.(?:ts|bin|ya?ml|toml|ini|conf|config|cfg|env|properties|lock|log|sql|sqlite3?|db|pem|key|sh|py"
    r"|bak|backup|old|orig|save|swp|tmp|axd|ashx|asmx)$|~$"
)
# First folders that usually serve programs or files. One in which the site has pages, such as /api/, is exempt.
_NOT_FOR_READERS = re.compile(
    r"/(api|graphql|rpc|jsonrpc|rest|oauth2?|webhooks?|ws|socket\.io|static|assets|_next|_nuxt|cdn-cgi|feed|rss"
    r"|admin|administrator|actuator|console|manager|solr|owa|ecp|autodiscover|vendor|telescope|_profiler|_ignition"
    r"|boaform|hnap1|geoserver|server-status|server-info|healthz?|metrics|pma|myadmin|phpmyadmin|wp|wordpress)(?:/|$)"
)
_PROBE = re.compile(
    r"""/\.(?!/)                                            # .env, .git, .well-known, and climbing out
      | /wp-(?:admin|login|includes|content|config|json|cron|signup|trackback)\b
      | /(?:cgi-bin/(?:luci|test|status)|node_modules/|web-inf/|meta-inf/|etc/passwd|proc/self)
      | /(?:xmlrpc|phpinfo|info|shell|cmd|eval-stdin|adminer|admin|config|db|test|upload|alfa|wso|c99|r57|\w|\d\d?)\.php
      | /feed/?$""",
    re.VERBOSE,
)
_ATTACK = re.compile(r"[\x00-\x1f<`]|\.\.[/\\]|\$[{(]|\{\{|\bunion[ +]+(?:all[ +]+)?select\b|\bsleep\(\d|php://")


def is_page_request(target: str, method: str = "GET", accept: str | None = None, sections: Container[str] = ()) -> bool:
    """False for assets, APIs and scanners' probes, which have no use for a suggestion.

    `target` is the path and query as they were sent, `accept` the header if it is known, and `sections` the first
    folders of the site's pages (`Suggester.sections`).
    """
    if method not in ("GET", "HEAD") or len(target) > MAX_PATH_LENGTH or not is_own_path(target):
        return False
    # Browsers end every Accept with */*, even for images; alone it is curl's, or a crawler's.
    if accept and "html" not in accept.lower() and not accept.lstrip().startswith(("*/*", "text/*")):
        return False
    path = unquote(target.partition("?")[0]).lower()
    if (
        (media_of(path) or _SERVERS_FILE.search(path))
        or _PROBE.search(path)
        or _ATTACK.search(unquote(unquote(target)).lower())
    ):
        return False
    folder = _NOT_FOR_READERS.match(path)
    return folder is None or folder[1] in sections
