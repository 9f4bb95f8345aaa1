"""Pages whose addresses are alike, and how many more of them are worth reading. No I/O."""

import heapq
import zlib
from enum import Enum, auto

from mendlink import urls
from mendlink.crawl.left_out import LeftOut


class FamilyKind(Enum):
    LISTED = auto()  # Named by a sitemap, or a stylesheet.
    FOLDER = auto()  # No query.
    LIST = auto()  # The pages of one list.
    QUERY = auto()  # One path, with the same names in the query.
    COMBINATION = auto()  # One path, with parameters that have all been met before: filters and sort orders.
    TOOL = auto()  # The path has a word such as `history` or `feed`.
    HISTORY = auto()  # A revision, a diff, an editor.

    @property
    def is_content(self) -> bool:
        return self not in (FamilyKind.COMBINATION, FamilyKind.TOOL, FamilyKind.HISTORY)


# How many pages with nothing new end a family. Pagination gets many; `scope.py` limits calendars separately.
_MAX_REPEATS = {
    FamilyKind.LISTED: 20,
    FamilyKind.FOLDER: 20,
    FamilyKind.LIST: 150,
    FamilyKind.QUERY: 20,
    FamilyKind.COMBINATION: 10,
    FamilyKind.TOOL: 10,
    FamilyKind.HISTORY: 2,
}
_MAX_MARKED_REPEATS = 3  # Of a query's pages, if the site itself marks each as `noindex` or as a copy.
_REPEATS_PER_NEW_PAGE = 3
_FIRST_BATCH = 3


class Family:
    def __init__(self, kind: FamilyKind) -> None:
        self.kind = kind
        self.is_unbounded = kind is FamilyKind.LISTED
        self.cause = LeftOut.HISTORY if kind in (FamilyKind.TOOL, FamilyKind.HISTORY) else LeftOut.REPEAT
        self._waiting: list[tuple[int, str]] = []
        self._taken = self._new = self._repeats = self._marked = 0

    @property
    def is_productive(self) -> bool:
        return self._new > self._repeats

    @property
    def batch_size(self) -> int:
        """How many pages to read before looking at the results again."""
        if self.is_unbounded:
            return len(self._waiting)
        most, batch = _MAX_REPEATS[self.kind], _FIRST_BATCH + 2 * self._taken
        if self.kind is FamilyKind.FOLDER:
            batch = most + self._taken
        elif self.kind is not FamilyKind.LIST and not self._new and self._marked == self._repeats > 0:
            most = min(most, _MAX_MARKED_REPEATS)
        # Links that fail or redirect say nothing of the family, and have to be asked for in any case.
        others = 0 if self._repeats else self._taken - self._new
        return max(0, min(len(self._waiting), batch, most + others + _REPEATS_PER_NEW_PAGE * self._new - self._repeats))

    def add(self, url: str) -> None:
        # In the order of a checksum the first few are a fair sample, and the same one in every run.
        heapq.heappush(self._waiting, (zlib.crc32(urls.target_of(url).encode()), url))

    def take(self, count: int) -> list[str]:
        self._taken += count
        return [heapq.heappop(self._waiting)[1] for _ in range(count)]

    def record(self, is_new: bool, mark: LeftOut | None) -> None:
        """`mark` says that the page is `noindex`, or names another as its canonical address."""
        self._new += is_new
        self._repeats += not is_new
        if mark and not is_new:
            self._marked += 1
            if self.cause is not LeftOut.HISTORY and 2 * self._marked > self._repeats:
                self.cause = mark
        self.is_unbounded |= self.kind is FamilyKind.FOLDER and mark is None
