"""Leaving out the links that a script sends as a form."""

from collections.abc import Sequence

from mendlink.model import Finding, Kind, Occurrence, Reason, Target

_IS_CONTROL = Finding(Reason.POSSIBLE_ACTION, "It is a button that a script sends as a form, so it is not requested.")


def with_controls_skipped(occurrences: Sequence[Occurrence], targets: Sequence[Target]) -> list[Target]:
    """Only that occurrence is skipped: elsewhere the same address may be an ordinary link to a page."""
    control = Kind.CONTROL
    return [
        Target(target.url, _IS_CONTROL) if occurrence.kind is control else target
        for occurrence, target in zip(occurrences, targets, strict=True)
    ]
