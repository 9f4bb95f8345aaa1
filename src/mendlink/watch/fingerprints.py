"""Taking, comparing and renewing the fingerprint of a cited page. No I/O."""

from msgspec.structs import replace

from mendlink.extract.main_content import MainContent
from mendlink.model import Finding
from mendlink.repair.drift.verdict import drift_sentence
from mendlink.store.columns import storable
from mendlink.store.records import DriftedPage, SiteLink, day_of
from mendlink.suggest.drift import Fingerprint

RENEW_AFTER_DAYS = 90

_SAME_PAGE, _UNCHANGED = 0.5, 0.9  # Shares of the keywords.
_OPENING_LENGTH, _TITLE_LENGTH = 300, 200


def compared(link: SiteLink, found: Finding, content: MainContent, now: float) -> SiteLink:
    """The link once a good check has read its page."""
    content = replace(content, title=storable(content.title), text=storable(content.text))
    today = Fingerprint.of(content, day_of(now))
    if link.fingerprint is None:
        return replace(link, fingerprint=today.to_bytes())
    url, then = link.url.partition("#")[0], Fingerprint.from_bytes(link.fingerprint)
    detail = drift_sentence(url, then, found.redirects[-1].url if found.redirects else url, content)
    if not detail:
        return replace(link, fingerprint=_renewed(then, today).to_bytes(), drift=None)
    drift = DriftedPage(detail, content.title[:_TITLE_LENGTH], content.text[:_OPENING_LENGTH], today.to_bytes())
    if link.drift:
        drift = replace(drift, is_told=link.drift.is_told, is_confirmed=link.drift.is_confirmed)
    return replace(link, drift=drift)


def _renewed(then: Fingerprint, today: Fingerprint) -> Fingerprint:
    """Follows a page's slow edits. That no drift was found is not enough: a takeover often begins with a blank page.

    Spam words and a listing's layout each excuse later changes, so a renewal never brings them in.
    """
    if then.is_thin and not today.is_thin and not today.has_spam_words:
        return today  # The first check met the page before it had its text.
    kept = len(then.keywords & today.keywords) / (max(len(then.keywords), len(today.keywords)) or 1)
    is_edited = kept >= _SAME_PAGE and (kept < _UNCHANGED or today.title != then.title)
    if today.day - then.day < RENEW_AFTER_DAYS or not is_edited or today.has_spam_words > then.has_spam_words:
        return then
    return today._replace(is_listing=then.is_listing and today.is_listing)
