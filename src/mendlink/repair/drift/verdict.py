"""Drift as a finding, for a run and for the service alike. No I/O."""

import datetime as dt
import re

from mendlink.extract.main_content import MainContent
from mendlink.extract.page import Page
from mendlink.judge.gates import is_titled_as_gate
from mendlink.repair.addresses import is_fallback_page
from mendlink.suggest.drift import Fingerprint, how_it_drifted

_NOTICE = re.compile(
    r"(?i)\b(?:(?:subscribe|(?:sign|log) in|register) to (?:read|continue|keep|unlock|view)|subscribers only"
    r"|members only|be back (?:soon|shortly)|be right back|(?:down for|under|scheduled|undergoing) maintenance"
    r"|temporarily (?:unavailable|offline|down))\b"
)
_EPOCH = dt.date(1970, 1, 1)


def comparable_content(page: Page | None) -> MainContent | None:
    """A gate, a notice or a script's shell says nothing of the page behind it."""
    if page is None or page.main is None or page.script_only or is_titled_as_gate(page):
        return None
    return None if _NOTICE.search(f"{page.main.title} {page.main.text[:200]}") else page.main


def drift_sentence(url: str, then: Fingerprint, reached: str, now: MainContent) -> str:
    """Empty if the link has not drifted. `reached` is where it leads now."""
    how = how_it_drifted(then, now, url, is_sent_to_index=reached != url and is_fallback_page(url, reached))
    day = _EPOCH + dt.timedelta(days=then.day)
    return how and f"{how[0].upper()}{how[1:]}: on {day} it was titled “{then.title}”, and now “{now.title[:100]}”."
