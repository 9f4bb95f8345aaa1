"""Why linked pages were not read, and how a report says so."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from mendlink.model import Note, Problem
from mendlink.settings.check import CheckSettings


class LeftOut(Enum):
    DEPTH = auto()
    PAGES = auto()
    TRAP = auto()
    ROBOTS = auto()
    FAILED = auto()
    SCRIPT = auto()
    SIGNED_OUT = auto()
    NOFOLLOW = auto()
    NOINDEX = auto()
    CANONICAL = auto()
    HISTORY = auto()
    REPEAT = auto()


# These are left out by choice, so the crawl still counts as whole.
_BY_CHOICE = {
    LeftOut.NOFOLLOW: "behind nofollow",
    LeftOut.NOINDEX: "like others that are marked noindex",
    LeftOut.CANONICAL: "like others whose canonical link names another page",
    LeftOut.HISTORY: "among histories, diffs, feeds and tools",
    LeftOut.REPEAT: "like others that had nothing new",
}
_NEEDS_BROWSER = "links that only a script shows are seen only with --render all"


def describe(
    pages: Mapping[str, LeftOut], where: str, settings: CheckSettings, *, advise_on_robots: bool, is_closed: bool
) -> Iterator[Note | Problem]:
    """A count and an example for each cause. `is_closed` says that robots.txt forbids the whole site."""
    limits = {
        LeftOut.DEPTH: f"the limit --depth {settings.depth} cut the crawl",
        LeftOut.PAGES: f"the limit --max-pages {settings.max_pages} cut the crawl",
        LeftOut.TRAP: "a limit on endless paths and calendars cut the crawl",
        LeftOut.ROBOTS: "robots.txt forbids crawling" + " (on your own site, pass --no-obey-robots)" * advise_on_robots,
        LeftOut.FAILED: "the site did not answer properly",
        LeftOut.SCRIPT: "the browser could not draw them" if settings.render == "all" else _NEEDS_BROWSER,
        LeftOut.SIGNED_OUT: "the site asked to sign in, in spite of the credentials",
    }
    by_cause: defaultdict[LeftOut, list[str]] = defaultdict(list)
    for url, cause in pages.items():
        by_cause[cause].append(url)
    for cause in filter(by_cause.__contains__, LeftOut):
        count, example = len(by_cause[cause]), min(by_cause[cause])
        linked, was = (f"{count:,} linked pages", "were") if count > 1 else ("1 linked page", "was")
        if cause in _BY_CHOICE:
            yield Note(f"Left out {linked} {_BY_CHOICE[cause]}, such as {example} (--crawl-all reads them).")
        else:
            message = f"{limits[cause]}: {linked} {was} not read, such as {example}"
            incomplete = (
                is_closed if cause is LeftOut.ROBOTS else cause is not LeftOut.SCRIPT or settings.render == "all"
            )
            yield Problem(where, message, incomplete=incomplete, of_site=True)
