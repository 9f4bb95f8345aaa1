"""What a robots.txt allows, and the delay that it asks for."""

from mendlink.judge.exchange import Reply

MAX_CRAWL_DELAY = 10.0
MAX_ROBOTS_BYTES = 512 << 10
AGENT = "mendlink"


class Robots:
    """A robots.txt. Anything but a 200 allows everything."""

    def __init__(self, reply: Reply) -> None:
        self._rules = None
        if reply.status == 200 and reply.body:
            from protego import Protego

            # RFC 9309, 2.3: the file is UTF-8, whatever its headers say.
            self._rules = Protego.parse(reply.body.decode("utf-8-sig", "replace"))

    @property
    def crawl_delay(self) -> float:
        if self._rules is None:
            return 0.0
        rate = self._rules.request_rate(AGENT)
        delay = self._rules.crawl_delay(AGENT) or (rate.seconds / rate.requests if rate and rate.requests else 0.0)
        return min(delay, MAX_CRAWL_DELAY) if delay > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps) if self._rules else []

    def allows(self, url: str) -> bool:
        return self._rules is None or self._rules.can_fetch(url, AGENT)
