"""mendlink finds dead links, watches them over time, and mends them.

The names in `__all__` are the public interface; every other module is private.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from mendlink.api import check, check_async
    from mendlink.heal.middleware.asgi import ASGIMiddleware
    from mendlink.heal.middleware.wsgi import WSGIMiddleware
    from mendlink.model import (
        Basis,
        Kind,
        Link,
        MendlinkError,
        Occurrence,
        Problem,
        Reason,
        Redirect,
        Report,
        Standing,
        Verdict,
    )

__all__ = [
    "ASGIMiddleware",
    "Basis",
    "Kind",
    "Link",
    "MendlinkError",
    "Occurrence",
    "Problem",
    "Reason",
    "Redirect",
    "Report",
    "Standing",
    "Verdict",
    "WSGIMiddleware",
    "check",
    "check_async",
]
_HOMES = {
    "check": "api",
    "check_async": "api",
    "ASGIMiddleware": "heal.middleware.asgi",
    "WSGIMiddleware": "heal.middleware.wsgi",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that the command line starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'mendlink' has no attribute {name!r}")
        return getattr(importlib.import_module(f"mendlink.{_HOMES.get(name, 'model')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
