"""Stops, and records, any attempt of this process to reach beyond loopback, through Python's sockets or libcurl."""

import importlib.abc
import importlib.util
import ipaddress
import os
import sys
from urllib.parse import urlsplit

LOG = "LOOPBACK_FENCE_LOG"


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return not host or host == "localhost" or host.endswith(".localhost")
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _record(what):
    with open(os.environ[LOG], "a") as log:
        log.write(f"{what}\n")


def _audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not _is_local(host):
        _record(f"{event} {host}")
        raise OSError(f"tests may not reach {host}")


def _fence_curl(pycurl):
    class Curl(pycurl.Curl):
        """libcurl resolves and connects in C, where no audit hook sees it."""

        def __init__(self):
            super().__init__()
            self.host = self.proxy = ""  # Not class attributes: on a Curl, those would hide the instance's.
            super().setopt(pycurl.RESOLVER_START_FUNCTION, self._resolving)

        def setopt(self, option, value):
            if option == pycurl.URL:
                self.host = urlsplit(value).hostname
            elif option == pycurl.PROXY:
                self.proxy = value and urlsplit(value if "//" in value else f"//{value}").hostname
            elif option == pycurl.OPENSOCKETFUNCTION:
                value = self._guarded(value)
            super().setopt(option, value)

        def _resolving(self):
            host = self.proxy or self.host
            try:
                ipaddress.ip_address(host)  # Nobody is asked about a literal address; its socket is judged below.
            except ValueError:
                if not _is_local(host):
                    _record(f"libcurl looked up {host}")
                    return 1
            return 0

        def _guarded(self, open_socket):
            def guarded(purpose, where):
                opened = open_socket(purpose, where)
                if opened == pycurl.SOCKET_BAD or _is_local(where[3][0]):
                    return opened
                opened.close()
                _record(f"libcurl connected to {where[3][0]}")
                return pycurl.SOCKET_BAD

            return guarded

    pycurl.Curl = Curl


class _WhenImported(importlib.abc.MetaPathFinder):
    """Importing pycurl here would hide from the start-up tests whether the product imports it."""

    def find_spec(self, name, path, target=None):
        if name != "pycurl":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (execute(module), _fence_curl(module))
        return spec


def install():
    sys.addaudithook(_audit)
    if "pycurl" in sys.modules:  # The conftest of a folder named on the command line is loaded before the fence.
        _fence_curl(sys.modules["pycurl"])
    else:
        sys.meta_path.insert(0, _WhenImported())
