"""The one exception that callers need to know."""


class MendlinkError(Exception):
    """The job could not be done. The message says what was wrong, where, and what to do next."""


def missing_extra(feature: str, extra: str) -> MendlinkError:
    # mendlink is on no package index, so installing it by name would fetch nothing, or somebody else's package.
    return MendlinkError(
        f"{feature} needs the {extra} extra. In a clone of mendlink, run `uv tool install --force '.[{extra}]'`; "
        "docs/installing.md has the commands for pipx, pip and a git URL."
    )
