"""What is known of one origin."""

from msgspec import Struct

from mendlink.judge.url_pattern import UrlPattern
from mendlink.model import Finding


class HostState(Struct):
    """`hard_404_sections` holds the patterns under which a made-up address gets an error status, as it should."""

    hard_404_sections: set[str] = set()
    has_soft_404s: bool = False
    crawl_delay: float | None = None  # None until robots.txt has been read.
    learned_at: float | None = None  # When the store first held the above.

    # The rest holds for this run only.
    links: int = 0
    hops: int = 0
    probed: list[UrlPattern] = []
    answered: bool = False
    failed_requests: int = 0  # Requests in a row that got no reply, or 429.
    failed_links: int = 0  # Links that used up their retries that way.
    given_up: Finding | None = None
