"""The links that `include` and `only` select. Unlike `exclude`, they keep no page from being crawled."""

import re

from mendlink import urls
from mendlink.model import Finding, Reason
from mendlink.settings.check import CheckSettings

_NOT_INCLUDED = Finding(Reason.IGNORED, "It matches no pattern of `include`.")


class LinkSelection:
    def __init__(self, settings: CheckSettings) -> None:
        self._patterns, self._only = list(map(re.compile, settings.include)), settings.only
        self._other_kind = Finding(Reason.IGNORED, f"Only {settings.only} links are checked.")
        self._own_sites: set[str] = set()
        self.add_page(settings.base_url and urls.serialise(settings.base_url))

    def add_page(self, url: str | None) -> None:
        """Links to the site of a page that was read are internal."""
        if url and self._only != "all":
            self._own_sites.add(urls.site_of(url))

    def finding_of(self, url: str) -> Finding | None:
        """None for a link that is selected."""
        if self._patterns and not any(pattern.search(url) for pattern in self._patterns):
            return _NOT_INCLUDED
        if self._only != "all" and self._is_internal(url) != (self._only == "internal"):
            return self._other_kind
        return None

    def _is_internal(self, url: str) -> bool:
        if urls.is_web(url):
            return urls.site_of(url) in self._own_sites
        return urls.scheme_of(url) in (None, "file")
