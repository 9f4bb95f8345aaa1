"""The address that a built site gives itself in its canonical links, where no base URL was given.

A new page names its address before it is published. The address is only assumed, and other things may be published
under it, so what the folder lacks is still asked for on the web.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import unquote

from mendlink import urls
from mendlink.model import Content, Note
from mendlink.sources.files import is_within
from mendlink.sources.remapping.local_copy import LocalCopy, file_below, without_scheme
from mendlink.sources.resolving.location import found
from mendlink.sources.resolving.model import SiteModel

_PAGES_SAMPLED = 100


class CanonicalAddresses:
    def __init__(self, contents: dict[str, Content | str]) -> None:
        self._contents = contents
        self._address = cache(self._find_address)
        self._used: dict[SiteModel, str] = {}

    def copy_of(self, url: str, site: SiteModel) -> LocalCopy | None:
        address = self._address(site) if site.kind == "site" and site.address is None else None
        if address is None or not (link := without_scheme(url)).startswith(address):
            return None
        route = link[len(address) - 1 :]
        file = site.static_file(unquote(route, errors="replace")) if file_below(site.sources, route) else None
        if file is None:
            return None
        self._used[site] = address
        return LocalCopy(found(file), site.project.root, True)

    def notes(self) -> Iterator[Note]:
        for site, address in self._used.items():
            yield Note(
                f"By its canonical links, {site.files.shown_folder(site.sources)} is published at {address}, so links"
                " there are looked up locally first; --base-url names the address."
            )

    def _find_address(self, site: SiteModel) -> str | None:
        """The one that most pages agree on, since a page may name an original that is elsewhere."""
        pages = (
            (path, content.canonical)
            for path, content in self._contents.items()
            if isinstance(content, Content) and content.canonical and is_within(path, site.sources)
        )
        named = Counter(_address_named(site, *page) for page in islice(pages, _PAGES_SAMPLED))
        return next((address for address, _ in named.most_common() if address), None)


def _address_named(site: SiteModel, page: str, canonical: str) -> str | None:
    """What comes before the page's own route in its canonical link; None if that names another page."""
    link = without_scheme(urls.serialise(canonical) or "") if urls.has_web_scheme(canonical) else ""
    for at in (at for at, character in enumerate(link) if character == "/"):
        if file := site.static_file(unquote(link[at:], errors="replace")):
            return link[: at + 1] if file == page else None
    return None
