"""The settings of `fix`, and of whatever else looks for remedies."""

import re

from mendlink.settings.check import CheckSettings
from mendlink.settings.values import Seconds

WAYBACK = "https://web.archive.org/web"
WAYBACK_CDX = "https://web.archive.org/cdx/search/cdx"

_WEB_ADDRESS = re.compile(r"(?i)https?://[^\s/?#@]+(?:[/?][^\s#]*)?")


class FixSettings(CheckSettings, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/fixing.md describes them."""

    # Where remedies come from
    moved: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    archive: bool = True
    archive_url: str = WAYBACK
    archive_cdx: str | None = None
    archive_interval: Seconds = 2.5
    # What is changed
    include_unconfirmed: bool = False
    redirects: bool = False
    robust_links: bool = False
    unlink: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        addresses = [("archive_url", self.archive_url), ("archive_cdx", self.index_url)]
        addresses += [("moved", prefix) for rule in self.moved.items() for prefix in rule]
        for key, address in addresses:
            # These are written into documents, so they must hold no password; nor may the message repeat one.
            if not _WEB_ADDRESS.fullmatch(address):
                raise ValueError(f"{key}: write an http:// or https:// address, with no credentials, space or #")
        if "?" in self.archive_url:
            raise ValueError(f"archive_url: write the address that timestamps follow, such as {WAYBACK}")

    @property
    def leads_to_mending(self) -> bool:
        return True

    @property
    def index_url(self) -> str:
        """Where captures are looked up. Another archive's index is taken to be where pywb keeps it."""
        archive = self.archive_url.rstrip("/")
        return self.archive_cdx or (WAYBACK_CDX if archive == WAYBACK else f"{archive}/cdx")
