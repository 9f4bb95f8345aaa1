"""Drift as a finding, for a run and for the service alike. No I/O."""

import datetime as dt

from mendlink.extract.main_content import MainContent
from mendlink.extract.page import Page
from mendlink.judge.gates import is_titled_as_gate
from mendlink.repair.addresses import is_fallback_page
from mendlink.suggest.drift import Fingerprint, how_it_drifted

_EPOCH = dt.date(1970, 1, 1)


def comparable_content(page: Page | None) -> MainContent | None:
    """A gate or a script's shell says nothing of the page behind it."""
    return None if page is None or page.script_only or is_titled_as_gate(page) else page.main


def drift_sentence(url: str, then: Fingerprint, reached: str, now: MainContent) -> str:
    """Empty if the link has not drifted. `reached` is where it leads now."""
    how = how_it_drifted(then, now, url, is_sent_to_index=reached != url and is_fallback_page(url, reached))
    day = _EPOCH + dt.timedelta(days=then.day)
    return how and f"{how[0].upper()}{how[1:]}: on {day} it was titled “{then.title}”, and now “{now.title[:100]}”."
