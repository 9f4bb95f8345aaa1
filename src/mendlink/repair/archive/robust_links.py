"""Robust Links: attributes that keep a link's original address and date beside its snapshot."""


def robust_link(original: str, snapshot: str, day: str) -> dict[str, str]:
    """`day` is when the link was made, as `2008-06-01`."""
    return {"data-originalurl": original, "data-versionurl": snapshot, "data-versiondate": day}
