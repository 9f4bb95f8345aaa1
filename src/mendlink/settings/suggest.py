"""The settings of the suggester."""

from msgspec import Struct


class SuggestSettings(Struct, frozen=True, kw_only=True):
    """Each field is a key in `mendlink.toml` and a `MENDLINK_*` variable; docs/suggesting.md describes them."""

    semantic: bool = False
    model_dir: str | None = None
    cache_dir: str | None = None
