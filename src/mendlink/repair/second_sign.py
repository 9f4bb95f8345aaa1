"""Asking an archive, which looks from elsewhere, whether a link fails for it too."""

import datetime as dt

from mendlink.judge.standing import NO_CONNECTION
from mendlink.model import Reason
from mendlink.repair.remedies import Remedies

# A link may have been failing us long before we first asked, so any good capture as recent as this speaks for it.
RECENT_SECONDS = 180 * 86400


async def ask_the_archive(remedies: Remedies, url: str, reason: Reason, last_ok_at: float | None, now: float) -> str:
    """A sentence if it does, else the empty text. Raises `ArchiveUnavailable`.

    Most pages go uncaptured for months, so the lack of a capture counts only where a failure would leave none.
    """
    since = dt.datetime.fromtimestamp(max(last_ok_at or 0, now - RECENT_SECONDS), dt.UTC)
    return await remedies.archive_sign(url, since, silence_counts=reason in NO_CONNECTION)
