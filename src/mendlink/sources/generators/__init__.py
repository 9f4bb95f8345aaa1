"""Site generators, whose configs decide what the links in their sources mean. Each is a file and a row here."""

from typing import NamedTuple


class Generator(NamedTuple):
    """`project` is the `module:Class` of a `Project` in this package, imported when a folder holds one of `configs`."""

    kind: str  # The value of the `project` setting.
    configs: tuple[str, ...]  # Names of files or folders.
    project: str


GENERATORS: tuple[Generator, ...] = ()
