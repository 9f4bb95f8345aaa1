"""Replacing a file so that, whenever the process dies, it is wholly old or wholly new."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterable


class ChangedMeanwhile(OSError):
    def __init__(self) -> None:
        super().__init__(0, "it changed after it was read; run again")


def replace_file(path: str | os.PathLike[str], pieces: Iterable[bytes], *, expected: bytes | None = None) -> None:
    """Keeps a file's permissions, its owner where we may, and any symbolic link to it. Raises OSError.

    With `expected`, raises `ChangedMeanwhile` unless the file still holds that. A pipe or a device is written to.
    """
    real = os.path.realpath(path)
    if expected is None and not _can_replace(path, real):
        with open(path, "wb") as file:
            file.writelines(pieces)
        return
    exists = os.path.exists(real)
    # No format has this extension, so what a kill leaves behind is never read as a document.
    draft = os.path.join(os.path.dirname(real), f".mendlink-{os.urandom(8).hex()}.tmp")
    try:
        # The old file may be private, so its replacement is too until it has the old permissions.
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if exists else 0o666)) as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _copy_permissions(real, draft)
        if expected is not None:
            with open(real, "rb") as file:
                if file.read(len(expected) + 1) != expected:
                    raise ChangedMeanwhile
        try:
            os.replace(draft, real)
        except OSError as error:
            if error.errno != errno.EBUSY or expected is not None:
                raise
            shutil.copyfile(draft, real)  # A single file that is mounted into a container cannot be replaced.
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _can_replace(path: str | os.PathLike[str], real: str) -> bool:
    if not os.path.exists(path):
        return True
    # Another process keeps the file behind `/dev/stderr` or `/dev/fd/3` open, and would not see a replacement.
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return os.path.isfile(real) and not is_descriptor and os.access(os.path.dirname(real), os.W_OK)


def _copy_permissions(old: str, new: str) -> None:
    status = os.stat(old)
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copystat(old, new)  # With extended attributes, and so access lists.
    os.utime(new)
