"""The links that are not to be checked at all."""

from collections.abc import Iterable

from mendlink import urls
from mendlink.engine.selection import LinkSelection
from mendlink.judge.exclusions import ExcludePatterns
from mendlink.model import Finding, Reason, Target

_OFFLINE = Finding(Reason.OFFLINE, "Web links are not checked offline.")
_EXAMPLE = Finding(Reason.EXAMPLE_NAME, "Its host name is reserved for examples.")


class UrlFilter:
    def __init__(self, exclude: Iterable[str], offline: bool = False, selection: LinkSelection | None = None) -> None:
        self._patterns = ExcludePatterns(exclude) or None
        self._offline, self._selection = offline, selection
        # A site under development may well be called app.test; naming it as a seed shows that it is real.
        self.real_hosts: set[str] = set()

    def excluded(self, text: str) -> Finding | None:
        return self._patterns.finding_of(text) if self._patterns else None

    def finding_of(self, target: Target) -> Finding | None:
        """What is known of a link without asking anyone; None if it must be checked."""
        if self._patterns and (ignored := self.excluded(target.url)):
            return ignored
        if self._selection and (left_out := self._selection.finding_of(target.url)):
            return left_out
        if target.finding:
            return target.finding
        if self._offline:
            return _OFFLINE
        if urls.is_example(target.url) and urls.host_of(target.url) not in self.real_hosts:
            return _EXAMPLE
        return None
