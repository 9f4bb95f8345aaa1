"""System programs that some tests need."""

import os
import shutil
import socket

import pytest


def missing(reason):
    """Skip with a visible reason; in CI, where everything is installed, fail."""
    if os.environ.get("REQUIRE_PROGRAMS"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(name, *folders):
    """The path of a program, on PATH or in one of `folders`."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", *map(str, folders)])
    return shutil.which(name, path=path) or missing(f"needs the program {name}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
