"""Recognising that the process has run out of something. It imports little, so that it is loaded before that."""

import contextlib
import errno
import os

_DESCRIPTORS = 10_240  # As many as macOS grants.
# What the loader, the C library, SQLite and C++ say when they get no memory.
_NO_MEMORY = ("failed to map segment", "cannot map zero-fill", "cannot allocate memory", "out of memory", "bad_alloc")


def lacking_resource(error: BaseException | None) -> str | None:
    """What the process has run out of, if that is behind the error."""
    seen = set()  # SQLAlchemy raises an error that it does not wrap as its own cause.
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        text = str(error).lower() if isinstance(error, OSError | ImportError | RuntimeError) else ""
        if isinstance(error, MemoryError) or any(words in text for words in _NO_MEMORY):
            return "memory"
        if any(os.strerror(code).lower() in text for code in (errno.EMFILE, errno.ENFILE)):
            return "file descriptors"
        if "can't start new thread" in text:
            return "memory or threads"
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    return None


def has_spare_descriptors(count: int) -> bool:
    """For libraries that abort, or blame something else, when they get none."""
    opened = []
    try:
        for _ in range(count):
            opened.append(os.open(os.devnull, os.O_RDONLY))
    except OSError as error:
        return error.errno not in (errno.EMFILE, errno.ENFILE)
    finally:
        for descriptor in opened:
            os.close(descriptor)
    return True


def claim_descriptors() -> int:
    """Raises the process's soft limit, which is often 256 or 1,024 where far more are allowed, and gives it."""
    try:
        import resource
    except ImportError:
        return 512  # What select() takes on Windows.
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (_DESCRIPTORS if limit == resource.RLIM_INFINITY else min(limit, _DESCRIPTORS) for limit in limits)
    if soft < hard:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, limits[1]))
            return hard
    return soft
