"""The kinds of value that settings hold."""

import re
from typing import Annotated

from msgspec import Meta

# The loader knows a duration by this title, and lets it be written as "20h".
DURATION = "duration"
Seconds = Annotated[float, Meta(ge=0, le=10 * 365 * 86400, title=DURATION)]
PositiveSeconds = Annotated[float, Meta(gt=0, le=86400, title=DURATION)]
Count = Annotated[int, Meta(ge=0)]
PositiveCount = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(gt=0, le=1)]

_UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def parse_duration(text: str) -> float:
    """Seconds in `90`, `1.5s` or `20h`."""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(ms|[smhdw]|)", text.strip().lower())
    if not found:
        raise ValueError(f"{text!r} is not a duration; write seconds, or a number with ms, s, m, h, d or w, as in 20h")
    return float(found[1]) * _UNITS[found[2]]
