"""The certificate authorities that are trusted: certifi's, the system's, and those that the usual variables name."""

import atexit
import contextlib
import functools
import os
import ssl
import tempfile
from collections.abc import Iterator
from pathlib import Path

import certifi

from mendlink.lazy_regex import lazy_regex

_FILE_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")
# Debian, Red Hat, SUSE, and Alpine with the BSDs. libcurl itself reads the stores of Windows and macOS.
SYSTEM_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_CERTIFICATE = lazy_regex(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
_MAX_FILE_BYTES = 16 << 20

_inherited = ""


def bundle_path() -> str:
    """One file that holds them all. Given a folder as well, libcurl would read the file again for every connection."""
    if os.path.exists(_inherited):
        return _inherited
    named = tuple(filter(None, map(os.environ.get, _FILE_VARIABLES)))
    folders = os.environ.get("SSL_CERT_DIR", "")
    if not os.path.exists(_bundle(named, folders)):  # Temporary files are tidied away while a service runs.
        _bundle.cache_clear()
    return _bundle(named, folders)


def inherit(path: str) -> None:
    """Uses the file of the process that started this one, which outlives it and removes the file."""
    global _inherited
    _inherited = path


def authorities() -> list[bytes]:
    """The certificates of that file, each as PEM."""
    return list(_certificates(Path(bundle_path())).values())


@functools.cache
def _bundle(named: tuple[str, ...], folders: str) -> str:
    usual = _certificates(Path(certifi.where()))
    others = {
        key: text
        for file in _files([*SYSTEM_FILES, *named, *filter(None, folders.split(os.pathsep))])
        for key, text in _certificates(file).items()
        if key not in usual
    }
    if valid := _valid(list(others.values())):
        with contextlib.suppress(OSError), tempfile.NamedTemporaryFile(prefix="mendlink-ca-", delete=False) as file:
            atexit.register(_remove, file.name, os.getpid())
            file.write(b"\n".join([*usual.values(), *valid]))
            return file.name
    return named[0] if valid and named else certifi.where()


def _files(names: list[str]) -> Iterator[Path]:
    for path in map(Path, names):
        with contextlib.suppress(OSError):
            yield from sorted(path.iterdir()) if path.is_dir() else [path]


def _certificates(file: Path) -> dict[bytes, bytes]:
    """By their text without white space, which is the same in every file."""
    try:
        with file.open("rb") as stream:
            return {b"".join(text.split()): text for text in _CERTIFICATE.findall(stream.read(_MAX_FILE_BYTES))}
    except OSError:
        return {}


def _valid(certificates: list[bytes]) -> list[bytes]:
    """One damaged certificate would make OpenSSL refuse the whole file."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return [certificate for certificate in certificates if _loads(context, certificate)]


def _loads(context: ssl.SSLContext, certificate: bytes) -> bool:
    try:
        context.load_verify_locations(cadata=certificate.decode("ascii"))
    except (ssl.SSLError, ValueError):
        return False
    return True


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child shares the file.
        with contextlib.suppress(OSError):
            os.unlink(path)
