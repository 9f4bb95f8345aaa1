"""The links that `include` and `only` select. Unlike `exclude`, they keep no page from being crawled."""

import re

from mendlink import urls
from mendlink.model import Finding, Reason, Scanned, Target
from mendlink.settings.check import CheckSettings

_NOT_INCLUDED = Finding(Reason.IGNORED, "It matches no pattern of `include`.")


class LinkSelection:
    def __init__(self, settings: CheckSettings) -> None:
        self._patterns, self._only = list(map(re.compile, settings.include)), settings.only
        self._other_kind = Finding(Reason.IGNORED, f"Only {settings.only} links are checked.")
        self._own_sites: set[str] = set()
        self._as_written: set[str] = set()
        self.unmatched = list(self._patterns)
        self._add_page(settings.base_url and urls.serialise(settings.base_url))

    def add(self, scanned: Scanned) -> list[Target]:
        """Returns the targets that are included from now on, by the way in which this document writes them."""
        self._add_page(scanned.document.url)
        included = []
        for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True) if self._patterns else ():
            written, url = occurrence.written, target.url
            self.unmatched = [each for each in self.unmatched if not (each.search(url) or each.search(written))]
            if self._matches(written) and url not in self._as_written and not self._matches(url):
                self._as_written.add(url)
                included.append(target)
        return included

    def _matches(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self._patterns)

    def _add_page(self, url: str | None) -> None:
        """Links to the site of a page that was read are internal."""
        if url and self._only != "all":
            self._own_sites.add(urls.site_of(url))

    def finding_of(self, url: str) -> Finding | None:
        """None for a link that is selected."""
        if self._patterns and url not in self._as_written and not self._matches(url):
            return _NOT_INCLUDED
        if self._only != "all" and self._is_internal(url) != (self._only == "internal"):
            return self._other_kind
        return None

    def _is_internal(self, url: str) -> bool:
        if urls.is_web(url):
            return urls.site_of(url) in self._own_sites
        return urls.scheme_of(url) in (None, "file")
