"""The key file, and encrypting with it."""

import contextlib
import os
import tempfile
import weakref
from typing import TYPE_CHECKING

import sqlalchemy as sa

from mendlink.model import MendlinkError

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

PREFIX = "encrypted:"  # Neither a URL nor a webhook's secret starts like this.
MAX_FILE_BYTES = 64 << 10


class KeyFileError(MendlinkError, sa.exc.DontWrapMixin):
    """Nothing can be encrypted."""


class KeyFile:
    """It holds a key a line: the first encrypts, and any decrypts. It is made when first needed, and never changed.

    A new one gets the owner and the group's permissions of the file `like`, so that whoever may use that may use it.
    """

    def __init__(self, path: str, like: str | None = None) -> None:
        self.path, self._like = path, like
        self._loaded: tuple[tuple[int, int, int], MultiFernet] | None = None

    def encrypt(self, text: str) -> str:
        try:
            if not os.path.lexists(self.path):
                self._create()
            return PREFIX + self._keys().encrypt(text.encode(errors="surrogatepass")).decode()
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else "each line must be 32 bytes in Base64"
            raise KeyFileError(
                f"no secret can be stored: the key file {self.path} cannot be used ({cause}); the setting is key_file"
            ) from None

    def decrypt(self, stored: str) -> str | None:
        """None if the key is not here."""
        from cryptography.fernet import InvalidToken

        try:
            return self._keys().decrypt(stored.removeprefix(PREFIX)).decode(errors="surrogatepass")
        except (OSError, ValueError, InvalidToken):
            return None

    def _keys(self) -> "MultiFernet":
        """A file that is put back or added to counts at once."""
        from cryptography.fernet import Fernet, MultiFernet

        status = os.stat(self.path)
        version, loaded = (status.st_ino, status.st_mtime_ns, status.st_size), self._loaded
        if loaded is None or loaded[0] != version:
            with open(self.path, encoding="utf-8-sig") as file:
                lines = file.read(MAX_FILE_BYTES).split()
            keys = [Fernet(line.replace("+", "-").replace("/", "_")) for line in lines]  # Either kind of Base64.
            loaded = self._loaded = version, MultiFernet(keys)
        return loaded[1]

    def _create(self) -> None:
        """Of several processes that try at once, one wins, and none sees half a key."""
        from cryptography.fernet import Fernet

        folder = os.path.dirname(self.path)
        os.makedirs(folder, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=folder, prefix=".mendlink-")
        try:
            with open(descriptor, "wb") as file:
                file.write(Fernet.generate_key() + b"\n")
                file.flush()
                os.fsync(descriptor)
            self._share(draft)
            try:
                os.link(draft, self.path)
            except OSError:
                if not os.path.lexists(self.path):  # Some file systems have no hard links.
                    os.rename(draft, self.path)
        finally:
            with contextlib.suppress(OSError):
                os.unlink(draft)

    def _share(self, path: str) -> None:
        if self._like and hasattr(os, "chown"):
            with contextlib.suppress(OSError):
                status = os.stat(self._like)
                os.chown(path, -1, status.st_gid)
                os.chmod(path, 0o640 if status.st_mode & 0o020 else 0o600)
                os.chown(path, status.st_uid, -1)


# A column's type is told nothing of its database but the dialect, of which each engine has its own.
_KEY_FILES: weakref.WeakKeyDictionary[sa.Dialect, KeyFile] = weakref.WeakKeyDictionary()


def use_key_file(engine: sa.Engine, key_file: KeyFile) -> None:
    _KEY_FILES[engine.dialect] = key_file


def key_file_of(dialect: sa.Dialect) -> KeyFile:
    return _KEY_FILES[dialect]
