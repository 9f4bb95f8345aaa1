"""Knowing a WordPress site by any of its pages. No I/O."""

import re

from mendlink.judge.exchange import Reply

# https://developer.wordpress.org/rest-api/using-the-rest-api/discovery/
_IN_HEADER = re.compile(r'<([^<>]+)>;\s*rel="https://api\.w\.org/"')
_IN_PAGE = re.compile(rb"""<link rel=["']https://api\.w\.org/["'] href=["']([!#-&(-~]+)""")


def advertised_api(reply: Reply) -> str | None:
    """The address of the REST API, as it is written. A page cache often keeps the page but not its headers."""
    if found := _IN_HEADER.search(reply.head):
        return found[1]
    in_page = _IN_PAGE.search(reply.body)
    return in_page[1].decode() if in_page else None
