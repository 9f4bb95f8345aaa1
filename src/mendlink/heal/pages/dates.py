"""When the page at an address was written, which chooses the snapshots of its dead links. No I/O."""

import os
from collections.abc import Iterable, Mapping

from mendlink.extract.dates import date_in_name
from mendlink.heal.site_address import page_key, page_name
from mendlink.suggest.address import Address, parse


class PageDates:
    """`pages` are by their keys. `files` have no address: they may be sources, or be served under any folder."""

    def __init__(self, pages: Mapping[str, float | None] = {}, files: Iterable[tuple[str, float | None]] = ()) -> None:
        self._by_key = pages
        self._by_name = {page_name(key): date for key, date in pages.items() if date is not None}
        self._files: dict[str, list[tuple[Address, float | None]]] = {}
        for name, date in files:
            address = parse("/" + name.replace(os.sep, "/"))
            self._files.setdefault(address.name, []).append((address, date))

    def of(self, target: str) -> float | None:
        """`target` is a path with any query, in any spelling."""
        key = page_key(target)
        path = key.partition("?")[0]
        if key in self._by_key:
            return _or_in_path(self._by_key[key], path)
        date = self._by_name.get(page_name(key), self._by_name.get(page_name(path))) if self._by_name else None
        if date is None and self._files:
            date = self._of_file(parse(path))
        return _or_in_path(date, path)

    def _of_file(self, page: Address) -> float | None:
        """That of the file with the page's name, and the most of its folders."""
        dates: dict[int, set[float | None]] = {}
        for file, date in self._files.get(page.name, ()):
            if all(ours == theirs for ours, theirs in zip(page.date, file.date, strict=False)):
                dates.setdefault(len(set(page.folders).intersection(file.folders)), set()).add(date)
        best = dates[max(dates)] if dates else set()
        return best.pop() if len(best) == 1 else None


def _or_in_path(date: float | None, path: str) -> float | None:
    stated = date_in_name(path) if date is None else None
    return stated.timestamp() if stated else date
