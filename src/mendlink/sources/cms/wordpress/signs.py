"""Knowing a WordPress site by any of its pages. No I/O."""

import re

from mendlink import urls
from mendlink.judge.exchange import Reply

# https://developer.wordpress.org/rest-api/using-the-rest-api/discovery/
_IN_HEADER = re.compile(r'<([^<>]+)>;\s*rel="https://api\.w\.org/"')
_IN_PAGE = re.compile(rb"""<link rel=["']https://api\.w\.org/["'] href=["']([!#-&(-~]+)""")


def site_behind(url: str, reply: Reply) -> str | None:
    """The address of the WordPress site that has served this page, if it has an API of its own."""
    api = urls.join(url, advertised_api(reply) or "") or ""
    home = re.sub(r"(?:index\.php/?)?(?:wp-json/|\?rest_route=/)$", "", api)
    return home if home != api and urls.is_web(home) and urls.site_of(home) == urls.site_of(url) else None


def advertised_api(reply: Reply) -> str | None:
    """The address of the REST API, as it is written. A page cache often keeps the page but not its headers."""
    if found := _IN_HEADER.search(reply.head):
        return found[1]
    in_page = _IN_PAGE.search(reply.body)
    return in_page[1].decode() if in_page else None
