"""Finding a git checkout without git, which need not be installed."""

import os


def repository_of(path: str) -> str | None:
    """The top folder of the work tree that holds a path: absolute, with forward slashes."""
    path = os.path.abspath(path)
    while not os.path.lexists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return path.replace(os.sep, "/")
