"""Characters that are pasted into a URL unseen, and make it another URL."""

import re
import unicodedata
from urllib.parse import unquote

# Soft hyphens, unusual spaces, zero-width characters, direction marks and the byte order mark. The two joiners are
# part of the spelling of Persian and Indic words and of emoji, so they count only after an ASCII character.
_INVISIBLE = (
    r"[\xa0\xad\u061c\u180e\u2000-\u200b\u200e\u200f\u2028-\u202f\u205f-\u2064\u2066-\u2069\ufeff\ufffc]"
    r"|(?<![^\x00-\x7f])[\u200c\u200d]"
)


def invisible_character(written: str, url: str) -> str | None:
    """The code and name of the first one that the link has as written and as resolved; a host name drops some."""
    if written.isascii() and "%" not in written:
        return None
    resolved = unquote(url)
    found = next((each for each in re.findall(_INVISIBLE, unquote(written)) if each in resolved), None)
    return found and f"U+{ord(found):04X} ({unicodedata.name(found).lower()})"
