"""The public post types, as WordPress's own sitemap names them. The REST API has only those that ask to be in it."""

import re

from mendlink import urls
from mendlink.judge.exchange import ANY_TYPE, Request
from mendlink.net.gateway import Gateway

_OF_POSTS = re.compile(
    rb"/wp-sitemap-posts-([\w-]{1,20})-1\.xml<|\?sitemap=posts&(?:amp|#0*38);sitemap-subtype=([\w-]{1,20})&"
)
_MAX_INDEX_BYTES = 1 << 20
_MOST_REQUESTS = 3


async def types_in_sitemap(gateway: Gateway, home: str) -> set[str]:
    """Those that have a published post. Empty if the sitemap is turned off, or a plugin has replaced it."""
    url = f"{home}?sitemap=index"  # With pretty permalinks, this redirects.
    for _ in range(_MOST_REQUESTS):
        request = Request(url, trusted=True, limit=_MAX_INDEX_BYTES, other_types=ANY_TYPE, configured=True)
        reply = await gateway.fetch(request)
        location = reply.header("location")
        url = (location and urls.join(url, location)) or ""
        if not url.startswith(home):
            break
    return {(pretty or plain).decode() for pretty, plain in _OF_POSTS.findall(reply.body)}
