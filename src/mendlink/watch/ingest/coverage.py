"""Why a scan did not read a document, and whether so many are missing that the site has an outage. No I/O."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum, auto

from mendlink import urls
from mendlink.crawl.left_out import LeftOut
from mendlink.model import Finding, Reason, Verdict
from mendlink.report.text import counted
from mendlink.urls.sessions import without_session_id
from mendlink.watch.policy import Policy

_FEWEST_GONE = 4  # On a small site, one ordinary edit can take away half of the pages.


class Unread(IntEnum):
    """The strongest reason to keep a document comes first."""

    SOURCE_FAILED = auto()
    FAILED = auto()
    NOTICE = auto()  # Something else was served in its place.
    LIMIT = auto()
    SOFT_404 = auto()
    GONE = auto()

    @property
    def keeps(self) -> bool:
        return self <= Unread.LIMIT

    @property
    def is_trouble(self) -> bool:
        return self <= Unread.NOTICE


_BY_LEFT_OUT = {
    LeftOut.DEPTH: Unread.LIMIT,
    LeftOut.PAGES: Unread.LIMIT,
    LeftOut.TRAP: Unread.LIMIT,
    LeftOut.ROBOTS: Unread.FAILED,
    LeftOut.FAILED: Unread.FAILED,
    LeftOut.SCRIPT: Unread.FAILED,
    LeftOut.SIGNED_OUT: Unread.FAILED,
}
_LIKE_OTHERS = (LeftOut.REPEAT, LeftOut.NOINDEX, LeftOut.CANONICAL)


class Coverage:
    """What one scan has learned of the documents that it did not read whole, by their names."""

    def __init__(self, policy: Policy) -> None:
        self.is_crawled = policy.is_crawled
        self._causes: dict[str, Unread] = {}
        self._failed_sites: set[str] = set()
        self.unchanged: set[str] = set()  # They were not read, because their CMS says that they are as stored.
        self.files_failed = False  # A source other than a crawl has failed, and any of their documents may be its.

    def add(self, name: str, cause: Unread) -> None:
        """`name` is a page's, a file's, or a folder's."""
        name = without_session_id(name)
        self._causes[name] = min(cause, self._causes.get(name, cause))

    def add_failed_seed(self, seed: str) -> None:
        self._failed_sites.add(urls.site_of(seed))

    def add_answer(self, url: str, finding: Finding) -> None:
        """For a page that was asked for, and failed or sent the reader on."""
        if finding.reason in (Reason.NOT_FOUND, Reason.GONE) or finding.verdict in (Verdict.OK, Verdict.SKIPPED):
            ends_elsewhere = finding.redirects and finding.redirects[-1].url != url
            if ends_elsewhere or finding.verdict is not Verdict.OK:
                self.add(url, Unread.GONE)
        else:
            self.add(url, Unread.SOFT_404 if finding.reason is Reason.SOFT_404 else Unread.FAILED)

    def add_left_out(self, pages: Mapping[str, LeftOut]) -> None:
        """A crawl stops reading pages that all look alike, as they do behind a notice."""
        has_notices = Unread.NOTICE in self._causes.values()
        for url, why in pages.items():
            if cause := Unread.NOTICE if has_notices and why in _LIKE_OTHERS else _BY_LEFT_OUT.get(why):
                self.add(url, cause)

    def cause_of(self, name: str, *, seen: bool) -> Unread | None:
        """None for a document that was read whole, or that the scan did not come across."""
        if self.is_crawled(name):
            if not seen and urls.site_of(name) in self._failed_sites:
                return Unread.SOURCE_FAILED
            cause = self._causes.get(without_session_id(name))
            return cause if cause and (not seen or cause.is_trouble) else None
        if not seen and self.files_failed:
            return Unread.SOURCE_FAILED
        while name:
            if cause := self._causes.get(name):
                return cause
            name = name.rpartition("/")[0]
        return self._causes.get(".")


def collapse_of(missed: Counter[Unread], known: int) -> str | None:
    """Says what has happened, if it looks like an outage. `known` documents were read before it could have begun."""
    troubled = sum(count for cause, count in missed.items() if cause.is_trouble)
    doubted = troubled + missed[Unread.SOFT_404]
    gone = missed[Unread.GONE] + missed[Unread.SOFT_404]
    whole = f"the site's {counted(known, 'page')}"
    if troubled == known > 0 or (troubled > 1 and 3 * troubled >= known):
        how = "show a notice instead of their content" if 2 * missed[Unread.NOTICE] > troubled else "could not be read"
        return f"{troubled:,} of {whole} {how}"
    if gone >= _FEWEST_GONE and 2 * (gone + troubled) >= known:
        return f"{gone:,} of {whole} have gone at once"
    if doubted > 1 and 3 * doubted >= known:
        return f"{doubted:,} of {whole} show an error"
    return None
