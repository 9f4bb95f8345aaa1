"""Replacing a file so that, whenever the process dies, it is wholly old or wholly new."""

import contextlib
import os
import shutil
import tempfile


class ChangedMeanwhile(OSError):
    def __init__(self) -> None:
        super().__init__(0, "it changed after it was read; run again")


def replace_file(path: str, old: bytes, new: bytes) -> None:
    """Keeps the file's permissions, its owner where we may, and any symbolic link to it. Raises OSError."""
    real = os.path.realpath(path)
    status = os.stat(real)
    # No format has this extension, so what a kill leaves behind is never read as a document.
    handle, draft = tempfile.mkstemp(".tmp", ".mendlink-", os.path.dirname(real))
    try:
        with open(handle, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(draft, -1, status.st_gid)
                os.chown(draft, status.st_uid, -1)
        shutil.copystat(real, draft)  # With extended attributes, and so access lists.
        os.utime(draft)
        with open(real, "rb") as file:
            if file.read(len(old) + 1) != old:
                raise ChangedMeanwhile
        os.replace(draft, real)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise
