"""A site's ignore list, and matching URLs against it."""

import fnmatch
import re
from collections.abc import Iterable

from mendlink import urls
from mendlink.model import Finding, Reason
from mendlink.store.records import Ignore, IgnoreKind
from mendlink.urls.readable import readable


class IgnoreList:
    """Patterns know `*` alone: editors write them, and a regular expression could stall every worker."""

    def __init__(self, rules: Iterable[Ignore]) -> None:
        self._links: dict[str, Finding] = {}
        self._hosts: dict[str, Finding] = {}
        self._patterns: list[tuple[re.Pattern[str], re.Pattern[str], Finding]] = []
        for rule in rules:
            what = "This link" if rule.kind is IgnoreKind.LINK else f"The {rule.kind} {rule.value}"
            finding = Finding(Reason.IGNORED, f"{what} is ignored: {rule.note}" if rule.note else f"{what} is ignored.")
            if rule.kind is IgnoreKind.PATTERN:
                self._patterns.append((_compiled(rule.value), _compiled(readable(rule.value)), finding))
            else:
                (self._links if rule.kind is IgnoreKind.LINK else self._hosts)[rule.value] = finding

    def finding_of(self, url: str) -> Finding | None:
        if url in self._links:
            return self._links[url]
        if self._hosts and urls.is_web(url):
            labels = urls.host_of(url).split(".")
            for name in urls.authority_of(url), *(".".join(labels[n:]) for n in range(len(labels))):
                if name in self._hosts:
                    return self._hosts[name]
        # A pattern may have letters where the URL has escapes, or be copied from a page that shows some of each.
        letters = readable(url) if self._patterns and ("%" in url or "xn--" in url) else url
        for as_written, as_letters, finding in self._patterns:
            if as_written.match(url) or (letters != url and as_letters.match(letters)):
                return finding
        return None


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", pattern)))
