"""The patterns of the setting `exclude`, which hold for links and for the targets of redirects."""

import re
from collections.abc import Iterable

from mendlink.model import Finding, Reason


class ExcludePatterns:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [
            (re.compile(text), Finding(Reason.IGNORED, f"It matches the pattern {text}.")) for text in patterns
        ]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def finding_of(self, text: str) -> Finding | None:
        for pattern, finding in self._patterns:
            if pattern.search(text):
                return finding
        return None
