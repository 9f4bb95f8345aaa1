"""A family of addresses, and made-up members of it."""

import hashlib
from typing import NamedTuple


class UrlPattern(NamedTuple):
    """A family of addresses: `pattern` has `{}` wherever they differ."""

    origin: str
    pattern: str
    numeric: bool = False

    def made_up(self, which: int) -> tuple[str, str]:
        """An address in the section that nobody has used, and the word in it that was made up."""
        number = int.from_bytes(hashlib.blake2b(f"{self}{which}".encode(), digest_size=8).digest())
        # Ids stay below 2**31, where a database's column would overflow into another kind of error.
        word = str(10**9 + number % 10**9) if self.numeric else _letters(number)
        return self.origin + self.pattern.replace("{}", word), word


def _letters(number: int) -> str:
    return "".join("bcdfghjklmnpqrstvwxz"[number // 20**place % 20] for place in range(12))
