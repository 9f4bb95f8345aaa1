"""The settings of `fix`, and of whatever else looks for remedies."""

import re

from mendlink import urls
from mendlink.settings.check import WAYBACK, CheckSettings, check_address
from mendlink.settings.values import Seconds
from mendlink.urls.networks import is_private_host

WAYBACK_SAVE = "https://web.archive.org/save"

_KEYS = re.compile(r"[!-9;-~]+:[!-9;-~]+")


class FixSettings(CheckSettings, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/fixing.md describes them."""

    # Where remedies come from
    moved: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    search_sites: bool = True
    # Preserving. `archive_keys` is a secret: never show it.
    archive_keys: str | None = None
    archive_save_url: str | None = None
    archive_save_interval: Seconds = 10.0
    preserve_within: Seconds = 90 * 86400.0
    # What is changed
    include_unconfirmed: bool = False
    include_drifted: bool = False
    redirects: bool = False
    robust_links: bool = False
    unlink: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        for prefix in (*self.moved, *self.moved.values()):
            check_address("moved", prefix)
        if self.archive_save_url:
            check_address("archive_save_url", self.archive_save_url)
        if self.archive_keys and not _KEYS.fullmatch(self.archive_keys):
            raise ValueError("archive_keys: write them as ACCESS:SECRET, with no space")

    @property
    def leads_to_mending(self) -> bool:
        return True

    @property
    def save_url(self) -> str | None:
        """Where captures are asked for. It is not guessed for another archive, because the keys are sent there."""
        return self.archive_save_url or (WAYBACK_SAVE if self.archive_url.rstrip("/") == WAYBACK else None)

    @property
    def why_no_captures(self) -> str | None:
        """What keeps these settings from having pages captured."""
        if self.offline or not self.archive:
            return "nothing can be captured while `offline` is on or `archive` is off"
        if not self.archive_keys:
            return "captures need keys: set MENDLINK_ARCHIVE_KEYS to ACCESS:SECRET, from archive.org/account/s3.php"
        if not self.save_url:
            return "archive_url is not the Wayback Machine, so archive_save_url must say where it takes captures"
        save, archive = urls.serialise(self.save_url), urls.serialise(self.archive_url)
        if not save or not archive or "?" in save or urls.host_of(save) != urls.host_of(archive):
            return "archive_save_url gets the keys, so it must be on the host of archive_url, and have no query"
        if not urls.is_https(save) and not is_private_host(urls.host_of(save)):
            return "archive_save_url gets the keys, so it must start with https://"
        return None
