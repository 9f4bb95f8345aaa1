"""Text as comparable words, whatever its case, accents, script or word separators."""

import unicodedata
from functools import lru_cache

from mendlink.lazy_regex import lazy_regex

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so pairs of characters stand in for words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_UNSPACED_RUN = lazy_regex(f"([{_UNSPACED}]+)")
_WORD = lazy_regex(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_SYMBOL_NAME = lazy_regex(r"(?<=\b[CcFf])(?:#|\+\+)")
_ENDING = lazy_regex(r"(?<=[a-z]{3})(?:ations?|ments?|ings?|ions?|ie[sd]|e[sd]|(?<![su])s|e|y)$")
# In a few hundred titles these can look rare, and would then be taken to mean something.
_FILLERS = "a an and are as at be by do for from how i in is it of on or our the to us use we what why with you your"


def words(text: str) -> list[str]:
    """`HTTPServer_v2 Über` is `http server v 2 uber`. Alphabets become Latin, as they do in most sites' slugs."""
    if text.isascii():
        return _latin_words(text)
    found = []
    for position, run in enumerate(_UNSPACED_RUN.split(unicodedata.normalize("NFKC", text))):
        if position % 2:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            found += _latin_words("".join(map(_latin, run)))
    return found


def _latin_words(text: str) -> list[str]:
    text = text.replace("'", "")
    if "#" in text or "+" in text:
        text = _SYMBOL_NAME.sub(lambda symbol: "sharp" if symbol[0] == "#" else "pp", text)
    return list(map(str.lower, _WORD.findall(text)))


@lru_cache(maxsize=4096)
def _latin(character: str) -> str:
    from anyascii import anyascii  # Slow to import, and the hints of `check` rarely need it.

    # An emoji would be spelled out by name, which no slug does.
    return " " if unicodedata.category(character) == "So" else anyascii(character).lower()


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """The word without a common English ending. Both sides are stemmed alike, so other languages lose little."""
    return _ENDING.sub("", word) if word.isalpha() else word.lstrip("0") or "0"


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))


FILLERS = stems(_FILLERS)
