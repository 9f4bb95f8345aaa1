"""Passwords, hashed with argon2id."""

import functools
import threading
import unicodedata

import argon2

from mendlink.model import MendlinkError

MIN_LENGTH = 10
MAX_LENGTH = 1_000

_hasher = argon2.PasswordHasher()
_at_once = threading.Semaphore(2)  # Each hash takes 64 MB.


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise MendlinkError(f"a password must have {MIN_LENGTH} to {MAX_LENGTH:,} characters")
    with _at_once:
        return _hasher.hash(_normalised(password))


def matches(password: str, hashed: str | None) -> bool:
    """It takes as long without a hash as with one, so that the time does not tell who has an account."""
    with _at_once:
        try:
            return _hasher.verify(hashed or _dummy_hash(), _normalised(password)) and hashed is not None
        except argon2.exceptions.VerificationError:
            return False


@functools.cache
def _dummy_hash() -> str:
    return _hasher.hash("")


def _normalised(password: str) -> str:
    """Keyboards spell an accented letter in different ways."""
    return unicodedata.normalize("NFKC", password)
