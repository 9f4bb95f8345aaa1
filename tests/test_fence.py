"""Were the fence broken, every other test could reach the world unnoticed."""

import socket
import subprocess
import sys

import pytest

from tests.support.checking import finding_of


def test_python_may_not_look_up_a_name(escapes):
    with pytest.raises(OSError, match="may not reach"):
        socket.getaddrinfo("fence.invalid", 80)
    assert "fence.invalid" in escapes.read_text()
    escapes.unlink()


def test_a_child_process_is_fenced_too():
    code = "import pycurl; print(pycurl.Curl.__module__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "loopback_fence"


def test_libcurl_may_not_look_up_a_name(escapes):
    assert finding_of("http://fence.invalid/", retries=0).verdict != "ok"
    assert "libcurl looked up fence.invalid" in escapes.read_text()
    escapes.unlink()
