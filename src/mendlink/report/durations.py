"""Lengths of time, in words."""

from mendlink.report.text import counted

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


def duration(seconds: float) -> str:
    """Roughly: `3 hours`."""
    unit, size = next((pair for pair in _UNITS if seconds >= 1.5 * pair[1]), _UNITS[-1])
    return counted(max(1, round(seconds / size)), unit)


def period(seconds: float | None) -> str:
    """Exactly, as a setting is written: `7d`."""
    if not seconds:
        return "" if seconds is None else "0s"
    unit, size = next((pair for pair in _UNITS if seconds % pair[1] == 0), _UNITS[-1])
    return f"{seconds / size:.12g}{unit[0]}"
