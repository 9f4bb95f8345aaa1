"""Content codings, undone and done again, a chunk at a time. No I/O."""

import importlib
import sys
import zlib
from collections.abc import Callable
from typing import Any, Protocol

MAX_PAGE = 8 << 20  # Unpacked.

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class Coding(Protocol):
    """For one body. Either method may raise anything if the bytes are not what they claim to be."""

    def unpack(self, chunk: bytes) -> bytes: ...

    def pack(self, chunk: bytes, last: bool) -> bytes:
        """What it gives can be unpacked at once, without waiting for more."""


class TooLarge(ValueError):
    pass


def coding_for(name: str) -> Coding | None:
    """None for one that is unknown, or whose library is missing."""
    make = _CODINGS.get(name.strip().lower())
    try:
        return make() if make else None
    except ImportError:
        return None


class _Identity:
    def unpack(self, chunk: bytes) -> bytes:
        return chunk

    def pack(self, chunk: bytes, last: bool) -> bytes:
        return chunk


class _Frames:
    """zlib's and zstd's interface, where a body may be several frames in a row."""

    def __init__(self, reader: Callable[[], Any], writer: Callable[[], Any], flush: int) -> None:
        self._new_reader, self._new_writer, self._flush = reader, writer, flush
        self._reader, self._writer = reader(), None

    def unpack(self, chunk: bytes) -> bytes:
        plain = bytearray()
        while chunk:
            if self._reader.eof:
                self._reader = self._new_reader()
            plain += self._reader.decompress(chunk, MAX_PAGE + 1)
            if len(plain) > MAX_PAGE:
                raise TooLarge
            chunk = self._reader.unused_data
        return bytes(plain)

    def pack(self, chunk: bytes, last: bool) -> bytes:
        writer = self._writer = self._writer or self._new_writer()
        return bytes(writer.compress(chunk) + (writer.flush() if last else writer.flush(self._flush)))


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._reader, self._writer = brotli.Decompressor(), brotli.Compressor(quality=4)

    def unpack(self, chunk: bytes) -> bytes:
        plain: bytes = self._reader.process(chunk, output_buffer_limit=MAX_PAGE + 1) if chunk else b""
        if len(plain) > MAX_PAGE:
            raise TooLarge
        return plain

    def pack(self, chunk: bytes, last: bool) -> bytes:
        return bytes(self._writer.process(chunk) + (self._writer.finish() if last else self._writer.flush()))


def _zlib(bits: int) -> Coding:
    return _Frames(lambda: zlib.decompressobj(bits), lambda: zlib.compressobj(4, wbits=bits), zlib.Z_SYNC_FLUSH)


def _zstd() -> Coding:
    zstd = importlib.import_module(_ZSTD)
    return _Frames(zstd.ZstdDecompressor, zstd.ZstdCompressor, zstd.ZstdCompressor.FLUSH_BLOCK)


_CODINGS: dict[str, Callable[[], Coding]] = {
    "": _Identity,
    "identity": _Identity,
    "gzip": lambda: _zlib(31),
    "x-gzip": lambda: _zlib(31),
    "deflate": lambda: _zlib(15),
    "br": _Brotli,
    "zstd": _zstd,
}
