"""Whether a label that a project lacks was meant to be its own, though intersphinx would look for it elsewhere."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation

# Short names, such as `faq` or `install`, are alike in all projects.
_MIN_LENGTH = 10
_MIN_LIKENESS = 0.9
_MIN_FAMILY = 3
# Each comparison goes through all of a project's labels.
MAX_COMPARED_LABELS = 200


class OwnLabels:
    """All in lower case. `others` are the names of the projects that intersphinx knows."""

    def __init__(self, labels: Collection[str], documents: Iterable[str], project: str, others: Iterable[str]) -> None:
        self._labels, self._others = labels, {name.lower() for name in others}
        self._documents = {name.lower() for name in documents}
        self._project = project.lower()
        self._evidence: dict[str, Explanation | None] = {}

    def why_own(self, label: str) -> Explanation | None:
        """What shows that no other project is meant."""
        if label not in self._evidence and len(self._evidence) < MAX_COMPARED_LABELS:
            self._evidence[label] = self._find_evidence(label)
        return self._evidence.get(label)

    def _find_evidence(self, label: str) -> Explanation | None:
        start, colon, _ = label.partition(":")
        if colon and start in self._others:
            return None
        if colon and start in self._documents:
            return evidence.NO_SECTION_LABEL.named(start)
        if similar := self._similar_label(label):
            return evidence.SIMILAR_LABEL.named(similar)
        if self._has_the_projects_prefix(label):
            return evidence.NO_PREFIXED_LABEL.named(self._project)
        return None

    def _similar_label(self, label: str) -> str | None:
        """A label that differs by a typo, or by a word at the end. One with other numbers is another label."""
        if not _MIN_LENGTH <= len(label) <= 200:
            return None
        stem = _without_last_word(label)
        for other in self._labels:
            shorter = other if other == stem else label if _without_last_word(other) == label else ""
            if len(shorter) >= _MIN_LENGTH and _without_last_word(shorter):
                return other
        close = get_close_matches(label, self._labels, 1, _MIN_LIKENESS)
        return next((other for other in close if re.findall(r"\d+", other) == re.findall(r"\d+", label)), None)

    def _has_the_projects_prefix(self, label: str) -> bool:
        starts = (self._project + "-", self._project + "_")
        has_relatives = any(self._project in other for other in self._others)
        if has_relatives or not label.startswith(starts):
            return False
        return sum(other.startswith(starts) for other in self._labels) >= _MIN_FAMILY


def _without_last_word(label: str) -> str:
    return label[: max(0, *map(label.rfind, "-_ "))]
