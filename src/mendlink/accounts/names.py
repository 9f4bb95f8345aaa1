"""Users' names, in any script."""

import unicodedata

from mendlink.accounts.callers import MAX_NAME
from mendlink.model import MendlinkError

# Besides the signs of e-mail addresses: what Catalan, Japanese, Hebrew and Tibetan write within a name, and the
# joiners of Persian and the Indic scripts.
_SIGNS = frozenset("_.@+'-\u00b7\u30fb\u05f3\u05be\u0f0b\u200c\u200d")


def normalised_name(name: str) -> str:
    """The one spelling of a name, however its letter case and accents are typed."""
    lower = unicodedata.normalize("NFKC", name.strip()).lower()
    # The lower case of Turkish İ is an i with a second dot. Phones curl an apostrophe.
    return unicodedata.normalize("NFKC", lower.replace("i\u0307", "i").replace("\u2019", "'"))


def spellings_of(name: str) -> list[str]:
    """Those under which a user may be stored, the likeliest first. Release 0.1 only lowered the case."""
    return list(dict.fromkeys([name.strip().lower(), normalised_name(name)]))


def checked_name(written: str) -> str:
    name = normalised_name(written)
    is_word = all(each in _SIGNS or unicodedata.category(each)[0] in "LMN" for each in name)
    if not (is_word and 0 < len(name) <= MAX_NAME and (name[0].isalnum() or name[0] == "_")):
        raise MendlinkError(f"a user's name is one word or an e-mail address, of up to {MAX_NAME} characters")
    return name
