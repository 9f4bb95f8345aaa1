"""How long a host asks to be left alone."""

import contextlib

from mendlink.judge.exchange import Reply


def requested_wait(reply: Reply, now: float) -> float | None:
    """The seconds that a 429, a 503 or GitHub's spent quota asks for. `now` is Unix time."""
    if reply.header("x-ratelimit-remaining") == "0" and not reply.header("retry-after"):
        reset = reply.header("x-ratelimit-reset") or ""
        return max(0.0, float(reset) - now) if reset.isdecimal() and float(reset) > 1e9 else None
    text = reply.header("retry-after")
    # GitHub throttles with 403 too. Anyone else's 403 refuses one page, and must not close the whole host.
    is_throttle = reply.status != 403 or reply.header("x-ratelimit-remaining") or reply.header("x-github-request-id")
    if not text or not is_throttle:
        return None
    if text.replace(".", "", 1).isdecimal():
        return min(float(text), 1e9)
    # The host's own clock, where it shows it, makes a date mean the same however wrong either clock is.
    until = _unix_time(text)
    return None if until is None else max(0.0, until - (_unix_time(reply.header("date") or "") or now))


def _unix_time(text: str) -> float | None:
    import email.utils

    with contextlib.suppress(ValueError, OverflowError):
        if parts := email.utils.parsedate_tz(text):
            return email.utils.mktime_tz((*parts[:9], parts[9] or 0))
    return None
