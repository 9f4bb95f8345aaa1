"""The settings of `fix`, and of whatever else looks for remedies."""

from mendlink.settings.check import CheckSettings, check_address


class FixSettings(CheckSettings, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/fixing.md describes them."""

    # Where remedies come from
    moved: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    search_sites: bool = True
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

    @property
    def leads_to_mending(self) -> bool:
        return True
