"""Why a scan did not read a document, and whether so many are missing that the site has an outage. No I/O."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum, auto
from pathlib import PurePosixPath

from mendlink import urls
from mendlink.crawl.left_out import LeftOut
from mendlink.model import Finding, Reason, Verdict
from mendlink.report.text import counted
from mendlink.urls.sessions import without_session_id
from mendlink.watch.policy import Policy

FEWEST_GONE = 4  # On a small site, one ordinary edit can take away half of the pages.


class Unread(IntEnum):
    """The strongest reason to keep a document comes first."""

    SOURCE_FAILED = auto()
    FAILED = auto()
    DOUBTED = auto()  # A notice is in its place, its source is suddenly empty, or nothing names the sitemap.
    LIMIT = auto()
    SOFT_404 = auto()
    EMPTY = auto()
    GONE = auto()
    UNREACHED = auto()  # Nothing links to it, or its file is not there.
    MOVED = auto()

    @property
    def keeps(self) -> bool:
        return self <= Unread.LIMIT

    @property
    def is_trouble(self) -> bool:
        return self <= Unread.DOUBTED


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
        ends_elsewhere = bool(finding.redirects) and finding.redirects[-1].url != url
        if finding.verdict is Verdict.OK:
            if ends_elsewhere:
                self.add(url, Unread.MOVED if is_moved_for_good(finding) else Unread.GONE)
        elif finding.reason is Reason.SOFT_404:
            self.add(url, Unread.GONE if ends_elsewhere else Unread.SOFT_404)
        elif finding.verdict is Verdict.SKIPPED:
            self.add(url, Unread.UNREACHED)
        else:
            self.add(url, Unread.GONE if finding.reason in (Reason.NOT_FOUND, Reason.GONE) else Unread.FAILED)

    def add_left_out(self, pages: Mapping[str, LeftOut]) -> None:
        """A crawl stops reading pages that all look alike, as they do behind a notice."""
        has_notices = Unread.DOUBTED in self._causes.values()
        for url, why in pages.items():
            if cause := Unread.DOUBTED if has_notices and why in _LIKE_OTHERS else _BY_LEFT_OUT.get(why):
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
        if not self._causes:
            return None
        itself_and_folders = (name, *map(str, PurePosixPath(name).parents))
        return min(filter(None, map(self._causes.get, itself_and_folders)), default=None)


def is_moved_for_good(finding: Finding) -> bool:
    return all(hop.status in (301, 308) for hop in finding.redirects)


def collapse_of(missed: Counter[Unread], known: int, new: int) -> str | None:
    """Says what has happened, if it looks like an outage.

    `known` documents were read before it could have begun. Each of the `new` ones may be one of them that has moved.
    """
    troubled = sum(count for cause, count in missed.items() if cause.is_trouble)
    doubted = troubled + missed[Unread.SOFT_404]
    gone = sum(missed[cause] for cause in (Unread.SOFT_404, Unread.EMPTY, Unread.GONE, Unread.UNREACHED)) - new
    whole = counted(known, "page")
    if troubled == known > 0 or (troubled > 1 and 3 * troubled >= known):
        how = "show a notice instead of their content" if 2 * missed[Unread.DOUBTED] > troubled else "could not be read"
        return f"{troubled:,} of {whole} {how}"
    if gone >= FEWEST_GONE and 2 * (gone + troubled) >= known:
        return f"{gone:,} of {whole} have gone at once"
    if doubted > 1 and 3 * doubted >= known:
        return f"{doubted:,} of {whole} show an error"
    return None
