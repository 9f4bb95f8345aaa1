"""Finding and reading a site's sitemaps."""

import re
from collections import deque
from collections.abc import AsyncGenerator

from mendlink import urls
from mendlink.engine.driver import Driver
from mendlink.extract.readers.sitemap import MAX_SITEMAP_BYTES, read_sitemap
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import ANY_TYPE, Request
from mendlink.judge.redirects import follow
from mendlink.model import Occurrence, Problem, Reason, Verdict

MAX_SITEMAPS = 1_000

_HAS_ENTRIES = re.compile(rb"<(?:loc|item|entry)\b")


async def read_sitemaps(
    driver: Driver, origin: str, declared: list[str], guessed: list[str], trusted: bool, most: int = MAX_SITEMAPS
) -> AsyncGenerator[tuple[str, list[Occurrence]] | Problem, None]:
    """Each sitemap's address with the pages that it names. One that was only guessed at need not exist."""
    queue = deque(declared or guessed)
    seen: set[str] = set()
    while queue:
        written = queue.popleft()
        url = urls.join(origin + "/", written)
        if url is None or not urls.has_web_scheme(url):
            yield Problem(origin, f"a sitemap's address is not a web URL: {written[:200]}")
            continue
        if url in seen:
            continue
        if len(seen) == most:
            yield Problem(url, f"this sitemap and the rest were not read: the limit is {most:,}")
            return
        seen.add(url)
        request = Request(url, trusted=trusted, limit=MAX_SITEMAP_BYTES + 1, other_types=ANY_TYPE, signed_in=True)
        response = await driver.run(follow(request))
        finding = judge(Observation(url, response))
        is_a_page = response.reply.is_html and not _HAS_ENTRIES.search(response.reply.body[:10_000])
        if not declared and url in guessed and finding.verdict is not Verdict.UNREACHABLE:  # noqa: SIM102
            if finding.reason is not Reason.OK or is_a_page:
                continue
        if not response.succeeded:
            message = f"the sitemap cannot be fetched. {finding.detail}"
            yield Problem(url, message, incomplete=finding.verdict is not Verdict.BROKEN)
            continue
        try:
            sitemap = read_sitemap(response.reply.body, url)
        except ValueError as error:
            yield Problem(url, f"the sitemap cannot be read: {error}")
            continue
        queue.extend(sitemap.sitemaps)
        yield url, sitemap.pages
