"""Excusing a link that already failed, or pointing out the places where it is new."""

from msgspec.structs import replace

from mendlink.model import Link, Occurrence
from mendlink.report.places import place

_NEW_AT = "It is new at"


def excused(link: Link, why: str) -> Link:
    return replace(link, fails=False, excuse=why)


def with_new_places(link: Link, new: list[Occurrence]) -> Link:
    """The link with its new places first, since reports that have little room show only the first."""
    if len(new) == len(link.occurrences) or _NEW_AT in link.detail:  # The baseline may have said so already.
        return link
    fresh = set(new)
    others = f" and {len(new) - 1:,} more" if len(new) > 1 else ""
    return replace(
        link,
        detail=f"{link.detail} {_NEW_AT} {place(new[0])}{others}.".lstrip(),
        occurrences=(*new, *(at for at in link.occurrences if at not in fresh)),
    )
