"""Errors about settings name them by their keys, which the API and the command line use. A form has labels instead."""

import contextlib
from collections.abc import Iterator, Mapping

from mendlink.model import MendlinkError


@contextlib.contextmanager
def labelled(labels: Mapping[str, str]) -> Iterator[None]:
    """Rewords an error of the form `key: what is wrong`."""
    try:
        yield
    except MendlinkError as error:
        key, _, fault = str(error).partition(": ")
        if key not in labels:
            raise
        raise MendlinkError(f"“{labels[key]}”: {fault}") from None
