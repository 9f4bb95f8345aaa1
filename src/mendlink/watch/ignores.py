"""A site's ignore list, and matching URLs against it."""

import fnmatch
import re
from collections.abc import Iterable

from mendlink import urls
from mendlink.model import Finding, Reason
from mendlink.store.records import Ignore, IgnoreKind


class IgnoreList:
    """Patterns know `*` alone: editors write them, and a regular expression could stall every worker."""

    def __init__(self, rules: Iterable[Ignore]) -> None:
        self._links: dict[str, Finding] = {}
        self._hosts: dict[str, Finding] = {}
        self._patterns: list[tuple[re.Pattern[str], Finding]] = []
        for rule in rules:
            what = "This link" if rule.kind is IgnoreKind.LINK else f"The {rule.kind} {rule.value}"
            finding = Finding(Reason.IGNORED, f"{what} is ignored: {rule.note}" if rule.note else f"{what} is ignored.")
            if rule.kind is IgnoreKind.PATTERN:
                literal = re.sub(r"[?[]", r"[\g<0>]", rule.value)
                self._patterns.append((re.compile(fnmatch.translate(literal)), finding))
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
        for pattern, finding in self._patterns:
            if pattern.match(url):
                return finding
        return None
