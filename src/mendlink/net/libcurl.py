"""Loading libcurl, and setting the options that only some of its builds have. Import `pycurl` from here."""

import contextlib
import ctypes
import os
import ssl  # noqa: F401  It loads `_ssl`.
import sys

import pycurl

__all__ = ["pycurl", "set_if_supported"]


def _configure_openssl() -> None:
    """pycurl has no option for what `openssl.cnf` sets, and its wheel reads no such file by itself.

    An OpenSSL that Python uses too keeps the system's settings, since mail and a host application depend on them.
    """
    if (theirs := _config_loader("pycurl._pycurl")) and theirs != _config_loader("_ssl"):
        load = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ulong)(theirs)
        load(os.fsencode(os.path.join(os.path.dirname(__file__), "openssl.cnf")), None, 0)


def _config_loader(module: str) -> int | None:
    """The address of `CONF_modules_load_file` in the OpenSSL that an extension module is linked to, if it is."""
    with contextlib.suppress(OSError, AttributeError, KeyError):
        library = ctypes.CDLL(sys.modules[module].__file__)
        return ctypes.cast(library.CONF_modules_load_file, ctypes.c_void_p).value
    return None


def set_if_supported(curl: pycurl.Curl, name: str, value: object) -> None:
    """`None` unsets the option. Schannel, which libcurl uses on Windows, lacks several of OpenSSL's."""
    option = getattr(pycurl, name, None)
    try:
        if option is not None:
            curl.unsetopt(option) if value is None else curl.setopt(option, value)
    except pycurl.error as error:
        if error.args[0] not in (pycurl.E_NOT_BUILT_IN, pycurl.E_UNKNOWN_OPTION):
            raise


_configure_openssl()
